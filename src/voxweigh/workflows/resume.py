"""Keeping a batch's finished results until it ends, so that an interrupted one can go on.

A result is one private file, named after its job. It is used again only if its stamp is still
right: a hash of the content of the job's files, the system and the release.
"""

import hashlib
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from voxweigh.audio.reading import open_input
from voxweigh.audio.selection import Item
from voxweigh.errors import InputError
from voxweigh.files import sha256_of
from voxweigh.workflows.models import model_path
from voxweigh.workflows.packing import pack, unpack
from voxweigh.workflows.parallel import finished_jobs, in_order, progress, release

Job = TypeVar("Job")
Result = TypeVar("Result")

KEPT_DAYS = 7
"""Voice data of a batch that nobody resumed is deleted by the first batch after this."""
CHECKSUM_BYTES = 4


def unfinished_folder() -> Path:
    return model_path("campplus").parent.with_name("unfinished")


def file_sha256(path: Path) -> str:
    """Of a user's file: what is wrong with it becomes an InputError."""
    with open_input(path):
        return sha256_of(path)


def content_key(item: Item) -> str:
    """Changes with the audio file's content, the selection or its labels, not with their place."""
    chosen = item.selection
    # The recording's name picks its lines from an RTTM that labels several.
    labels = chosen.labels and (file_sha256(chosen.labels), item.path.stem, chosen.speaker)
    return digest(file_sha256(item.path), chosen.channel, chosen.ranges, chosen.raw, labels)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@dataclass
class Journal:
    """A context that deletes all the results that it kept, if its block succeeds."""

    setup: str
    """Changes with anything but a job's own files that shapes results."""
    folder: Path = field(default_factory=unfinished_folder)
    _paths: list[Path] = field(default_factory=list)
    _can_write: bool = True

    def __enter__(self) -> "Journal":
        with suppress(OSError):
            for path in self.folder.iterdir():
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
                    path.unlink()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None and self._paths:
            for path in self._paths:
                with suppress(OSError):
                    path.unlink()
            with suppress(OSError):  # Another batch may have results there.
                self.folder.rmdir()

    def run(
        self,
        function: Callable[[Job], Result],
        jobs: Sequence[Job],
        description: str,
        *,
        kind: Any,
        key: Callable[[Job], str],
        workers: int | None = None,
    ) -> Iterator[Result]:
        """As `run_jobs`, for results of type `kind`. One that is an InputError is not kept.

        `key` hashes a job's files. Jobs of one `description` and `repr` must be the same work.
        """
        stamp, here = partial(_stamp, digest(release(), self.setup), key), Path.cwd()
        paths = [self.folder / digest(description, here, job) for job in jobs]
        self._paths += paths
        found = [index for index, path in enumerate(paths) if os.access(path, os.R_OK)]
        stamps = {index: stamp(jobs[index]) for index in progress(found, "Checking finished work")}
        done = {index for index in found if _read(paths[index], stamps[index])}
        if done:
            print(f"Resuming: {len(done):,} of {len(jobs):,} are already done.", file=sys.stderr)
        left = [index for index in range(len(jobs)) if index not in done]

        def keeping() -> Iterator[tuple[int, Result]]:
            # A lone job has nothing to resume, so its file need not be hashed.
            task = partial(_stamped, function, stamp if len(jobs) > 1 else None)
            rest = [jobs[index] for index in left]
            for place, (own, result) in finished_jobs(task, rest, description, workers=workers):
                if own and not isinstance(result, InputError):
                    self._write(paths[left[place]], own, result)
                yield place, result

        fresh = in_order(keeping())
        for index, job in enumerate(jobs):
            if index not in done:
                result = next(fresh)
                if index == left[-1]:
                    next(fresh, None)  # Lets the pool close before the caller goes on.
                yield result
            elif packed := _read(paths[index], stamps[index]):
                yield unpack(packed, kind)
            else:  # A batch that shares this job has ended meanwhile.
                yield function(job)

    def _write(self, path: Path, stamp: bytes, result: object) -> None:
        """A write that is cut short fails its checksum."""
        if not self._can_write:
            return
        try:
            packed = pack(result)
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with open(path, "wb", opener=partial(os.open, mode=0o600)) as file:
                file.write(stamp + _checksum(packed) + packed)
        except UnicodeEncodeError:  # A file name that is not text; that one job is repeated.
            pass
        except OSError as error:
            self._can_write = False
            print(
                f"{self.folder}: cannot be written ({error.strerror}), so this batch will not "
                "resume if it is interrupted; set VOXWEIGH_HOME to another folder.",
                file=sys.stderr,
            )


def _stamp(setup: str, key: Callable[[Job], str], job: Job) -> bytes | None:
    try:
        return digest(setup, key(job)).encode()
    except InputError:
        return None


def _stamped(
    function: Callable[[Job], Result], stamp: Callable[[Job], bytes | None] | None, job: Job
) -> tuple[bytes | None, Result]:
    """The stamp comes first, so a file that changes during the job will not match it later."""
    return stamp(job) if stamp else None, function(job)


def _read(path: Path, stamp: bytes | None) -> bytes | None:
    with suppress(OSError):
        if stamp and (content := path.read_bytes()).startswith(stamp):
            packed = content[len(stamp) + CHECKSUM_BYTES :]
            if content.startswith(stamp + _checksum(packed)):
                return packed
    return None


def _checksum(packed: bytes) -> bytes:
    return zlib.crc32(packed).to_bytes(CHECKSUM_BYTES)
