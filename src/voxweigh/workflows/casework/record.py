"""case.json: all that is needed to run a comparison again, and what it gave.

A case folder keeps each run in runs/001, runs/002 and so on, and a copy of the last at its top.
"""

import json
import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from voxweigh.audio.reading import open_text
from voxweigh.audio.recording import Recording
from voxweigh.errors import InputError
from voxweigh.files import sha256_of
from voxweigh.simulate.chains import files_of
from voxweigh.simulate.steps import Chain
from voxweigh.workflows.casework.details import CaseDetails
from voxweigh.workflows.casework.items import StoredItem, stored_file
from voxweigh.workflows.casework.survey import Member
from voxweigh.workflows.casework.validate import PopulationValidation
from voxweigh.workflows.system import RECORD_FILE, System

FORMAT = 1
CASE_FILE, REPORT_FILE, TRIALS_FILE, RUNS = "case.json", "report.html", "trials.csv", "runs"
LIBRARIES = ("voxweigh", "numpy", "scipy", "av", "soundfile", "soxr", "onnxruntime")


class StoredSystem(msgspec.Struct, frozen=True):
    name: str
    hashes: dict[str, str]
    """SHA-256 of each part."""


class StoredPopulation(msgspec.Struct, frozen=True):
    source: str
    where: dict[str, tuple[str, ...]]
    seed: int
    questioned_chain: Chain
    known_chain: Chain
    files: tuple[StoredItem, ...]
    """The noises and rooms of the chains."""
    members: tuple[Member, ...]


class CaseRecord(msgspec.Struct, frozen=True):
    format: int
    run: int
    created: str
    folder: str
    """Where the case folder was, so that files that moved along with it can be found."""
    result: dict[str, Any]
    """As `compare --json` prints it."""
    details: CaseDetails
    override: str | None
    recordings: tuple[StoredItem, ...]
    """The questioned one, then the known ones."""
    system: StoredSystem
    versions: dict[str, str]
    trials_sha256: str | None
    population: StoredPopulation | None


def write_json(contents: object, path: Path) -> None:
    text = json.dumps(msgspec.to_builtins(contents), indent=1, allow_nan=False)
    path.write_text(f"{text}\n", "ascii")


def read_case(path: Path) -> CaseRecord:
    with open_text(path, max_megabytes=200) as file:
        text = file.read()
    try:
        fields = msgspec.convert(json.loads(text), dict[str, Any])
        if is_current := fields.get("format") == FORMAT:
            record = msgspec.convert(fields, CaseRecord)
            msgspec.convert(record.result, _Outcome)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is damaged ({error}); restore it from a copy") from error
    if not is_current:
        raise InputError(
            f"{path}: has format {fields.get('format')}, not {FORMAT}; upgrade voxweigh"
        )
    if len(record.recordings) < 2:
        raise InputError(f"{path}: names no known recording; restore it from a copy")
    return record


class _Outcome(msgspec.Struct):
    """What readers of a stored result rely on."""

    log10_lr: float | None
    bounds: tuple[float, float]
    system: str
    population: str
    validation: dict[str, Any] | None = None


def earlier_runs(folder: Path) -> list[CaseRecord]:
    """Oldest first. A run that was removed or damaged is an error: the report lists them all."""
    names = (path.name for path in (folder / RUNS).glob("[0-9]*"))
    last = max((int(name) for name in names if name.isdecimal()), default=0)
    if (folder / CASE_FILE).exists():
        last = max(last, read_case(folder / CASE_FILE).run)
    return [read_case(run_folder(folder, run) / CASE_FILE) for run in range(1, last + 1)]


def run_folder(folder: Path, run: int) -> Path:
    return folder / RUNS / f"{run:03}"


def stored_recording(recording: Recording, raw: str | None) -> StoredItem:
    source = recording.source
    if source.path is None:
        raise InputError(
            "an array cannot be replayed; save it as a file, and give that to the case"
        )
    path = str(Path(source.path).absolute())
    return StoredItem(path, source.sha256, recording.channel, recording.spans, raw)


def stored_system(system: System) -> StoredSystem:
    record, network = system.record, system.listener.network
    hashes = {
        "calibration": sha256_of(system.folder / RECORD_FILE),
        "speaker model": record.model_sha256,
        "frame model": record.frame_model_sha256,
    }
    return StoredSystem(system.name, hashes | ({"network": sha256_of(network)} if network else {}))


def stored_population(validation: PopulationValidation) -> StoredPopulation:
    population, figures = validation.population, validation.figures
    chains = figures.questioned.chain, figures.known.chain
    return StoredPopulation(
        str(Path(population.speech).absolute()),
        population.filters,
        population.seed,
        *chains,
        tuple(map(stored_file, files_of((*chains[0], *chains[1])))),
        validation.members,
    )


def software_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES} | {"Python": platform.python_version()}


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def places_of(path: str, was: str, folder: Path) -> Iterator[Path]:
    """Where a file may be now that the case folder, which `was` elsewhere, is `folder`."""
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        yield Path(os.path.normpath(folder / os.path.relpath(path, was)))
    yield Path(path)
