"""The folder of cases, and the systems and populations on offer. The browser picks by name."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from voxweigh.audio.manifests import SELECTION_COLUMNS, read_speech
from voxweigh.audio.reading import listing
from voxweigh.errors import InputError
from voxweigh.files import PathLike, atomic_folder, check_output
from voxweigh.simulate.chains import read_codecs
from voxweigh.workflows.casework.details import CaseDetails
from voxweigh.workflows.casework.population import Population
from voxweigh.workflows.casework.record import CASE_FILE
from voxweigh.workflows.models import model_path
from voxweigh.workflows.system import BUNDLED_NAMES, System, load_system
from voxweigh.workflows.workbench.case import OWNER_ONLY, Case
from voxweigh.workflows.workbench.draft import DRAFT_FILE, Method
from voxweigh.workflows.workbench.names import NotFoundError, portable_name

POPULATIONS, SCRATCH, LOCK = "populations", ".scratch", ".lock"
MOST_FILTER_VALUES = 20
"""A column with more, such as a duration, is no way to choose a population."""


@dataclass(frozen=True)
class CaseEntry:
    name: str
    changed: datetime


@dataclass(frozen=True)
class SystemEntry:
    name: str
    population: str
    is_ready: bool
    """False while its network is not installed."""


@dataclass(frozen=True)
class PopulationEntry:
    speakers: int
    recordings: int
    columns: dict[str, list[str]]
    """What rows can be chosen by, with the values that occur."""


class Workspace:
    def __init__(
        self, root: PathLike, *, populations: Sequence[PathLike] = (), systems: Sequence[str] = ()
    ) -> None:
        self.root = Path(root).resolve()
        self.scratch = self.root / SCRATCH
        self._populations = [Path(each).absolute() for each in populations]
        self._systems = [*BUNDLED_NAMES, *(load_system(each).name for each in systems)]
        if self.root.is_file():
            raise InputError(f"{root}: is a file; give a folder for the cases")
        if _is_case(self.root):
            raise InputError(f"{root}: is a case; give the folder that holds it")
        if missing := [each for each in self._populations if not each.exists()]:
            raise InputError(f"{missing[0]}: no such manifest or folder; check the name")
        check_output(self.root / LOCK)

    @contextmanager
    def held(self) -> Iterator[None]:
        """For one server at a time, which may then clear what a killed one left."""
        self.root.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.root / LOCK).acquire(blocking=False)
        except Timeout as error:
            raise InputError(
                f"{self.root}: another workbench is using it; use that one, or stop it first"
            ) from error
        with lock:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(OWNER_ONLY)
            yield

    @contextmanager
    def incoming(self) -> Iterator[Path]:
        """A file for an upload to be written to, which no case sees until it is whole."""
        with TemporaryDirectory(dir=self.scratch) as folder:
            yield Path(folder, "upload")

    def cases(self) -> list[CaseEntry]:
        """The one that was changed last comes first."""
        entries = [
            CaseEntry(folder.name, datetime.fromtimestamp(folder.stat().st_mtime, UTC))
            for folder in _visible(self.root)
            if _is_case(folder)
        ]
        return sorted(entries, key=lambda entry: entry.changed, reverse=True)

    def case(self, name: str) -> Case:
        for folder in _visible(self.root):
            if folder.name == name and _is_case(folder):
                return Case(folder)
        raise NotFoundError(f"{name}: is no case of this workspace; choose one from the list")

    def create(self, reference: str) -> Case:
        name = portable_name(reference)
        taken = {POPULATIONS, *(path.name.casefold() for path in self.root.iterdir())}
        if name.casefold() in taken:
            raise InputError(
                f"{name}: is already in use; open that case, or give another reference"
            )
        with atomic_folder(self.root / name) as folder:
            folder.chmod(OWNER_ONLY)
            Case(folder).change(details=CaseDetails(reference=reference.strip()))
        return Case(self.root / name)

    def systems(self) -> list[SystemEntry]:
        entries = []
        for name in dict.fromkeys(self._systems):
            record = load_system(name).record
            model = record.network and record.network.name
            is_ready = not model or model_path(model).is_file()
            entries.append(SystemEntry(name, record.population, is_ready))
        return entries

    def system(self, method: Method) -> System:
        if method.system not in (None, *self._systems):
            raise NotFoundError(
                f"{method.system}: is no system on offer; choose another, or start the workbench "
                "with --system"
            )
        return load_system(method.system)

    def populations(self) -> dict[str, Path]:
        """Those given at the start, by their paths, and those in the workspace, by their names."""
        folder = self.root / POPULATIONS
        own = _visible(folder) if folder.is_dir() else []
        kept = {path.name: path for path in own if path.is_dir() or path.suffix.lower() == ".csv"}
        return {str(path): path for path in self._populations} | kept

    def population(self, method: Method) -> Population | None:
        if method.population is None:
            return None
        for codecs in filter(None, (method.questioned_codecs, method.known_codecs)):
            if not re.fullmatch(r"[\w\s:,;-]+", codecs):  # A chain could name any file.
                raise InputError(f"{codecs[:60]!r} are no codecs; write them like amr-nb:7400, mp3")
            read_codecs(codecs)
        return Population(
            self._speech(method.population),
            method.where,
            questioned_codecs=method.questioned_codecs,
            known_codecs=method.known_codecs,
        )

    def describe(self, population: str) -> PopulationEntry:
        rows = read_speech(self._speech(population))
        values = {
            column: sorted({row.columns[column] for row in rows} - {""})
            for column in (rows[0].columns if rows else ())
            if column not in SELECTION_COLUMNS
        }
        columns = {name: own for name, own in values.items() if 1 < len(own) <= MOST_FILTER_VALUES}
        return PopulationEntry(len({row.speaker for row in rows}), len(rows), columns)

    def _speech(self, name: str) -> Path:
        offered = self.populations()
        if name not in offered:
            raise NotFoundError(
                f"{name}: is no population on offer; choose {listing(offered) or 'none'}, or "
                "start the workbench with --population"
            )
        return offered[name]


def _visible(folder: Path) -> list[Path]:
    """Without links, which may lead out of the workspace, and names that are not valid text."""
    paths = (path for path in folder.iterdir() if not path.is_symlink())
    return sorted(path for path in paths if not re.search(r"^\.|[\ud800-\udfff]", path.name))


def _is_case(folder: Path) -> bool:
    """False too for a folder that may not be entered, where `Path.is_file` would raise."""
    return any(os.path.isfile(folder / name) for name in (DRAFT_FILE, CASE_FILE))  # noqa: PTH113
