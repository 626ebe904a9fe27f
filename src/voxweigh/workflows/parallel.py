"""Running many jobs, on this machine's cores or on a cluster, with progress."""

import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures.process import BrokenProcessPool
from contextlib import chdir
from functools import cache, partial
from pathlib import Path
from threading import Event, Lock, Thread
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import ThreadpoolController, threadpool_limits
from tqdm import tqdm

from voxweigh.errors import InputError
from voxweigh.workflows.cluster import cluster_results, current_client

Job = TypeVar("Job")
Result = TypeVar("Result")

JOBS_WORTH_PROCESSES = 64
"""Fewer are done sooner on threads than worker processes can start."""

_ONE_JOB = Lock()


def progress(items: Iterable[Job], description: str, *, total: int | None = None) -> Iterator[Job]:
    """A bar on standard error, once the work has lasted a second; in a log, an update a minute."""
    interval = 0.1 if sys.stderr.isatty() else 60
    total = len(items) if isinstance(items, Sized) else total
    bar = tqdm(
        desc=description, total=total, delay=1, mininterval=interval, miniters=0, smoothing=0
    )
    ended = Event()

    def keep_time() -> None:
        """One item may be a recording of hours."""
        while not ended.wait(1):
            with bar.get_lock():
                bar.update(0)

    Thread(target=keep_time, daemon=True).start()
    try:
        for item in items:
            yield item
            with bar.get_lock():
                bar.update()
    finally:
        ended.set()
        bar.close()


def run_jobs(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    description: str,
    *,
    workers: int | None = None,
    threads: bool = False,
) -> Iterator[Result]:
    """Results in the order of `jobs`. Each job has one core, so none depends on `workers`.

    Inside `on_cluster` the jobs go to the cluster, unless they share memory as `threads`.
    """
    return in_order(finished_jobs(function, jobs, description, workers=workers, threads=threads))


def finished_jobs(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    description: str,
    *,
    workers: int | None = None,
    threads: bool = False,
) -> Iterator[tuple[int, Result]]:
    """Each job's index and result, as soon as it is done."""
    numbered, task = list(enumerate(jobs)), partial(_numbered, function)
    if not threads and (client := current_client.get()):
        remote = partial(_on_worker, release(), Path.cwd(), task)
        yield from progress(cluster_results(client, remote, numbered), description, total=len(jobs))
        return
    count = max(1, min(workers or cpu_count(), len(jobs)))
    if threads or len(jobs) < JOBS_WORTH_PROCESSES:
        backend = parallel_config("threading")
    else:
        backend = parallel_config("loky", inner_max_num_threads=1, initializer=_ignore_ctrl_c)
        task = partial(_in_folder, Path.cwd(), task)  # Processes outlive a change of folder.
    with backend:
        pool = Parallel(count, return_as="generator_unordered")
    with threadpool_limits(1):
        results = pool(map(delayed(task), numbered))
        try:
            yield from progress(results, description, total=len(jobs))
        except BrokenProcessPool as error:
            raise InputError(
                "a worker process was ended, as when memory runs out; run the command again, "
                "with fewer --workers if it recurs"
            ) from error
        finally:
            # A batch that stops early has its reason, and joblib's remarks would bury it.
            warnings.filterwarnings("ignore", r"\d+ tasks|A generator produced", module="joblib")
            results.close()


def in_order(results: Iterable[tuple[int, Result]]) -> Iterator[Result]:
    early: dict[int, Result] = {}
    due = 0
    for index, result in results:
        early[index] = result
        while due in early:
            yield early.pop(due)
            due += 1


@cache
def release() -> str:
    from importlib.metadata import version

    return version("voxweigh")


def _ignore_ctrl_c() -> None:
    """It reaches every process of the terminal. The first one ends the others."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _numbered(function: Callable[[Job], Result], job: tuple[int, Job]) -> tuple[int, Result]:
    return job[0], function(job[1])


def _in_folder(folder: Path, function: Callable[[Job], Result], job: Job) -> Result:
    with chdir(folder):
        return function(job)


def _on_worker(wanted: str, folder: Path, function: Callable[[Job], Result], job: Job) -> Result:
    """One job at a time, as the current folder and the limit on cores are the whole process's."""
    if release() != wanted:
        raise InputError(f"a worker has voxweigh {release()}, not {wanted}; install the same")
    if not folder.is_dir():
        raise InputError(f"{folder}: a worker cannot see it; run from a folder that all share")
    with _ONE_JOB, _thread_pools().limit(limits=1):
        return _in_folder(folder, function, job)


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding them takes longer than a short job."""
    return ThreadpoolController()
