"""Long work in child processes: it can be stopped, and it never holds up the server."""

import multiprocessing
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, RLock
from typing import Literal, NamedTuple

from voxweigh.workflows.workbench.child import GRACE_SECONDS, Stage, live

Kind = Literal["decoding", "whole", "selection", "speakers", "comparison", "plot"]
Work = Callable[[], object]

POLL_SECONDS = 0.05
DIED = "the work ended unexpectedly, perhaps for lack of memory; try again, or select less"

if sys.platform == "win32":
    _CONTEXT = multiprocessing.get_context("spawn")
else:
    _CONTEXT = multiprocessing.get_context("forkserver")


class Slot(NamedTuple):
    """Holds one job at a time. Jobs of one kind run in turn, which bounds their memory."""

    owner: Path
    kind: Kind


@dataclass(frozen=True)
class Progress:
    state: Literal["waiting", "running", "failed"]
    seconds: int = 0
    stage: Stage | None = None
    error: str | None = None


class Job:
    def __init__(self, work: Work, goal: object, queue: ThreadPoolExecutor, scratch: Path) -> None:
        self.goal = goal
        self._error: str | None = None
        self._asked = time.monotonic()
        self._stage: Stage | None = None
        self._stopping = Event()
        self._future = queue.submit(self._run, work, scratch)

    @property
    def progress(self) -> Progress | None:
        """None once it has succeeded."""
        if self._future.done():
            return Progress("failed", error=self._error) if self._error else None
        seconds = int(time.monotonic() - self._asked)
        return Progress("running" if self._future.running() else "waiting", seconds, self._stage)

    def stop(self) -> None:
        self._stopping.set()
        self._future.cancel()

    def wait(self) -> None:
        if not self._future.cancelled():
            wait([self._future])

    def _run(self, work: Work, scratch: Path) -> None:
        self._error = DIED
        reader, writer = _CONTEXT.Pipe(duplex=False)
        with reader, TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as own:
            process = _CONTEXT.Process(target=live, args=(work, own, writer))
            with writer:
                process.start()
            self._error = self._follow(reader)
            if self._stopping.is_set():
                process.terminate()
            process.join(GRACE_SECONDS)
            process.kill()
            process.join()

    def _follow(self, reader: Connection) -> str | None:
        while not self._stopping.is_set():
            if reader.poll(POLL_SECONDS):
                try:
                    message: Stage | str | None = reader.recv()
                except EOFError:
                    return DIED
                if not isinstance(message, Stage):
                    return message
                self._stage = message
        return None


class Jobs:
    def __init__(self, scratch: Path, *, preload: Sequence[str] = ()) -> None:
        """`preload` names modules to import once, and not again for every job."""
        self._scratch, self._lock = scratch, RLock()
        self._jobs: dict[Slot, Job] = {}
        self._queues: dict[Kind, ThreadPoolExecutor] = {}
        _CONTEXT.set_forkserver_preload(list(preload))

    def start(self, slot: Slot, work: Work, *, goal: object = None) -> Job:
        """In the place of the slot's job, unless that is at work on the same goal, or failed."""
        with self._lock:
            job = self._jobs.get(slot)
            if job is None or job.goal != goal or job.progress is None:
                self.stop(slot)
                queue = self._queues.setdefault(slot.kind, ThreadPoolExecutor(1))
                job = self._jobs[slot] = Job(work, goal, queue, self._scratch)
            return job

    def progress(self, slot: Slot) -> Progress | None:
        with self._lock:
            return self._jobs[slot].progress if slot in self._jobs else None

    def stop(self, slot: Slot) -> None:
        """Also forgets a failure."""
        with self._lock:
            if job := self._jobs.pop(slot, None):
                job.stop()

    def end(self, is_meant: Callable[[Slot], bool]) -> None:
        """Stop these jobs, and wait until their processes are gone."""
        with self._lock:
            ending = {slot: job for slot, job in self._jobs.items() if is_meant(slot)}
            for slot in ending:
                self.stop(slot)
        for job in ending.values():
            job.wait()
