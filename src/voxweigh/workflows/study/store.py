"""A study's folder: its tables, and the finished jobs that let it resume."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, field, fields
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from voxweigh.arrays import Array
from voxweigh.audio.tables import write_table
from voxweigh.errors import InputError
from voxweigh.files import PathLike, atomic_file, check_output, sha256_of
from voxweigh.workflows.parallel import release, run_jobs
from voxweigh.workflows.resume import digest
from voxweigh.workflows.study.results import Claim, Kind, Study
from voxweigh.workflows.system import BUNDLED, frame_model_sha256

Setup = TypeVar("Setup")
Job = TypeVar("Job")
Arrays = dict[str, Array]

FORMAT = 1
RECORD_FILE, REPORT_FILE = "study.json", "report.html"
DECIMALS = 5


@dataclass(frozen=True)
class Store:
    """Results are named by the `repr` of all that they depend on, which holds no path."""

    folder: Path = field(repr=False)
    workers: int | None = field(repr=False)

    def path(self, name: str) -> Path:
        return self.folder / "cache" / name

    def run(
        self,
        function: Callable[[Setup, Job], Arrays],
        setup: Setup,
        jobs: Sequence[Job],
        description: str,
    ) -> list[str]:
        """The name of each job's result. Only those that no earlier run finished are computed."""
        recipe = name_of(function.__module__, function.__name__, setup)
        names = [name_of(recipe, job) + ".safetensors" for job in jobs]
        paths = map(self.path, names)
        pending = [(path, job) for path, job in zip(paths, jobs, strict=True) if not path.exists()]
        list(run_jobs(partial(_keep, function, setup), pending, description, workers=self.workers))
        return names

    def read(self, name: str) -> Arrays:
        try:
            return load_file(self.path(name))
        except (OSError, SafetensorError) as error:
            raise InputError(
                f"{self.path(name)}: is damaged; delete it and run the study again"
            ) from error

    def gathered(self, names: Iterable[str]) -> Arrays:
        """The results joined along their first axis."""
        parts = [self.read(name) for name in names]
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def open_store(out: PathLike, kind: Kind, workers: int | None) -> Store:
    """A new or empty folder, or one in which the same kind of study was begun."""
    record = Path(out, RECORD_FILE)
    content = msgspec.json.encode({"format": FORMAT, "study": kind})
    if not (record.is_file() and record.read_bytes() == content):
        check_output(out, folder=True)
        with atomic_file(record) as draft:
            draft.write_bytes(content)
    return Store(Path(out).absolute(), workers)


def save_tables(study: Study, inputs: Sequence[PathLike]) -> None:
    """An earlier run's report, and its tables that are now empty, go: they would mislead."""
    paths = {name: study.folder / f"{name}.csv" for name in ("claims", *study.tables)}
    for path in (study.folder / REPORT_FILE, *paths.values()):
        check_output(path, inputs=inputs, folder=False)
    for path in (study.folder / REPORT_FILE, *paths.values()):
        path.unlink(missing_ok=True)
    write_table(paths["claims"], [each.name for each in fields(Claim)], map(astuple, study.claims))
    for name, table in study.tables.items():
        if len(table):
            cells = (_rounded(column).tolist() for column in table.columns.values())
            write_table(paths[name], list(table.columns), zip(*cells, strict=True))


def name_of(*recipe: object) -> str:
    return digest(_release(), recipe)[:32]


@cache
def _release() -> list[str]:
    return [release(), frame_model_sha256(), sha256_of(BUNDLED / "p563_style.json")]


def _keep(function: Callable[[Setup, Job], Arrays], setup: Setup, task: tuple[Path, Job]) -> None:
    path, job = task
    arrays = {name: np.ascontiguousarray(array) for name, array in function(setup, job).items()}
    with atomic_file(path) as draft:
        draft.touch(0o600)  # It may hold voices.
        draft.write_bytes(save(arrays))


def _rounded(column: Array) -> Array:
    return column.astype(float).round(DECIMALS) if column.dtype.kind == "f" else column
