"""A case folder as the workbench edits it. A change is on disk when its method returns."""

import stat
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from threading import RLock
from typing import Any

from voxweigh.audio.labels import Label, write_labels
from voxweigh.audio.selection import Item, Selection
from voxweigh.errors import InputError
from voxweigh.files import sha256_of
from voxweigh.workflows.casework import record as stored
from voxweigh.workflows.casework.details import CaseDetails
from voxweigh.workflows.workbench.cached import key_of
from voxweigh.workflows.workbench.draft import (
    DRAFT_FILE,
    Draft,
    Exhibit,
    Role,
    read_draft,
    write_draft,
)
from voxweigh.workflows.workbench.names import NotFoundError, inside, portable_name

RECORDINGS, SELECTIONS, CACHE = "recordings", "selections", ".cache"
SELECTED_LABEL = "selected"
OWNER_ONLY = 0o700

_EDITING = RLock()


@dataclass(frozen=True)
class Case:
    folder: Path

    def path(self, *parts: str | Path) -> Path:
        return inside(self.folder, *parts)

    def read(self) -> Draft:
        """A case that the command line began starts from the details of its last run."""
        if self.path(DRAFT_FILE).exists():
            return read_draft(self.path(DRAFT_FILE))
        last = self.last_run()
        return Draft(last.details if last else CaseDetails())

    def last_run(self) -> stored.CaseRecord | None:
        path = self.path(stored.CASE_FILE)
        return stored.read_case(path) if path.exists() else None

    def runs(self) -> list[stored.CaseRecord]:
        for path in (self.folder / stored.RUNS).glob(f"*/{stored.CASE_FILE}"):
            self.path(path)
        self.path(stored.CASE_FILE)
        return stored.earlier_runs(self.folder)

    def exhibit(self, name: str) -> Exhibit:
        for exhibit in self.read().exhibits:
            if exhibit.name == name:
                return exhibit
        raise NotFoundError(f"{name}: is no recording of this case; load the page again")

    def item(self, exhibit: Exhibit) -> Item:
        selection = Selection(exhibit.channel, exhibit.ranges, raw=exhibit.raw)
        return Item(self.path(RECORDINGS, exhibit.name), selection)

    def cache(self, exhibit: Exhibit) -> Path:
        """For all that is worked out from this recording, and can be worked out again."""
        return self.path(CACHE, key_of(exhibit.name, exhibit.sha256))

    def change(self, **fields: Any) -> None:
        """Set fields of the `Draft`."""
        with _EDITING:
            write_draft(replace(self.read(), **fields), self.path(DRAFT_FILE))

    def choose(self, name: str, **fields: Any) -> None:
        """Set fields of an `Exhibit`."""
        with _EDITING:
            chosen = replace(self.exhibit(name), **fields)
            self._write_selection(chosen)
            self.change(
                exhibits=tuple(chosen if e.name == name else e for e in self.read().exhibits)
            )

    def add(self, file: Path, uploaded_as: str, role: Role) -> Exhibit:
        """Move `file` in. If the last run had it in this role, that run's selection returns."""
        sha256, last = sha256_of(file), self.last_run()
        sides = {"questioned": slice(1), "known": slice(1, None), "aside": slice(0)}
        earlier = [e for e in (last.recordings[sides[role]] if last else ()) if e.sha256 == sha256]
        with _EDITING:
            exhibits = self.read().exhibits
            exhibit = Exhibit(self._free_name(uploaded_as, exhibits), uploaded_as, sha256, role)
            if earlier:
                then = earlier[0]
                exhibit = replace(exhibit, channel=then.channel, ranges=then.ranges, raw=then.raw)
            self.path(RECORDINGS).mkdir(OWNER_ONLY, exist_ok=True)
            file.replace(self.item(exhibit).path).chmod(stat.S_IRUSR)
            self._write_selection(exhibit)
            self.change(exhibits=(*exhibits, exhibit))
        return exhibit

    def remove(self, name: str) -> None:
        """Delete the case's copy of a recording that no comparison has used."""
        with _EDITING:
            exhibit = self.exhibit(name)
            for run in self.runs():
                if any(
                    (Path(e.path).name, e.sha256) == (name, exhibit.sha256) for e in run.recordings
                ):
                    raise InputError(
                        f"{name}: comparison {run.run} cannot be replayed without it; "
                        "set it aside instead"
                    )
            self.change(exhibits=tuple(e for e in self.read().exhibits if e.name != name))
            self._write_selection(replace(exhibit, ranges=()))
            if (path := self.item(exhibit).path).exists():
                path.chmod(stat.S_IWUSR)  # Windows deletes no read-only file.
                path.unlink()

    def _free_name(self, uploaded_as: str, exhibits: tuple[Exhibit, ...]) -> str:
        wanted = Path(portable_name(uploaded_as))
        taken = {each.name.casefold() for each in exhibits}
        taken |= {each.name.casefold() for each in self.path(RECORDINGS).glob("*")}
        numbered = (f"{wanted.stem} ({number}){wanted.suffix}" for number in count(2))
        return next(name for name in chain([wanted.name], numbered) if name.casefold() not in taken)

    def _write_selection(self, exhibit: Exhibit) -> None:
        """As labels, for the command line and for Audacity."""
        path = self.path(SELECTIONS, f"{exhibit.name}.txt")
        if exhibit.ranges:
            labels = [Label(*span, SELECTED_LABEL) for span in exhibit.ranges]
            write_labels(path, labels, seconds=labels[-1].end, recording_name=exhibit.name)
        else:
            path.unlink(missing_ok=True)


def check_unchanged(path: Path, sha256: str) -> None:
    """What is compared must be what was heard and assessed."""
    if not path.is_file() or sha256_of(path) != sha256:
        raise InputError(f"{path}: is missing or has changed since it was added; add it again")
