"""A comparison that is kept: a case folder with a report, and all that is needed to replay it."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from voxweigh.audio.loading import load
from voxweigh.audio.recording import Recording
from voxweigh.audio.selection import Item
from voxweigh.errors import InputError
from voxweigh.files import PathLike, atomic_file, atomic_folder, check_output, sha256_of
from voxweigh.report.case_page import case_page, write_page
from voxweigh.workflows.casework import record as stored
from voxweigh.workflows.casework.details import CaseDetails, read_details
from voxweigh.workflows.casework.population import Population
from voxweigh.workflows.compare import Comparison, compare
from voxweigh.workflows.system import System, load_system

Evidence = PathLike | Item | Recording
"""Headerless audio is given as an Item, as a Recording does not say how it was read."""


@dataclass(frozen=True)
class CaseRun:
    comparison: Comparison
    run: int
    folder: Path
    """This run's own, which is never written to again."""

    @property
    def report(self) -> Path:
        return self.folder / stored.REPORT_FILE


def run_case(
    questioned: Evidence,
    known: Evidence | Sequence[Evidence],
    *,
    out: PathLike,
    system: PathLike | System | None = None,
    population: PathLike | Population | None = None,
    details: PathLike | CaseDetails | None = None,
    override: str | None = None,
    workers: int | None = None,
) -> CaseRun:
    """`compare`, added as the next run to the case folder `out`, also if it is declined.

    `details` is a case file. Without one, those of the case's last run are kept.
    """
    folder, chosen = Path(out).absolute(), load_system(system)
    earlier = _open_case(folder)
    kept = earlier[-1].details if earlier else CaseDetails()
    described = kept if details is None else read_details(details)
    sources = [
        questioned,
        *([known] if isinstance(known, str | os.PathLike | Item | Recording) else known),
    ]
    recordings = [load(source) for source in sources]
    items = tuple(
        stored.stored_recording(each, source.selection.raw if isinstance(source, Item) else None)
        for source, each in zip(sources, recordings, strict=True)
    )
    result = compare(
        recordings[0],
        recordings[1:],
        system=chosen,
        population=population,
        override=override,
        scale=described.scale,
        workers=workers,
    )
    earlier = _open_case(folder)  # Another run may have ended meanwhile.
    run, validation = len(earlier) + 1, result.validation
    place = stored.run_folder(folder, run)
    with atomic_folder(place) as draft:
        if validation:
            validation.trials.write(draft / stored.TRIALS_FILE)
        record = stored.CaseRecord(
            format=stored.FORMAT,
            run=run,
            created=stored.now(),
            folder=str(folder),
            result=result.summary(),
            details=described,
            override=override,
            recordings=items,
            system=stored.stored_system(chosen),
            versions=stored.software_versions(),
            trials_sha256=sha256_of(draft / stored.TRIALS_FILE) if validation else None,
            population=stored.stored_population(validation) if validation else None,
        )
        stored.write_json(record, draft / stored.CASE_FILE)
        page = case_page(result, recordings, [*earlier, record], chosen)
        write_page(page, draft / stored.REPORT_FILE)
    _show_on_top(place, folder, had_trials=bool(earlier and earlier[-1].trials_sha256))
    return CaseRun(result, run, place)


def _open_case(folder: Path) -> list[stored.CaseRecord]:
    """Its runs so far. The folder may hold other files, such as the recordings."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file; give a new folder, or that of this case")
    earlier = stored.earlier_runs(folder)
    own = [stored.REPORT_FILE] if earlier else []
    own += [stored.TRIALS_FILE] if earlier and earlier[-1].trials_sha256 else []
    for name in {stored.REPORT_FILE, stored.TRIALS_FILE} - {*own}:
        if (folder / name).exists():
            raise InputError(
                f"{folder / name}: is not this case's; move it, or choose a new folder"
            )
    check_output(stored.run_folder(folder, len(earlier) + 1), folder=True)
    return earlier


def _show_on_top(place: Path, folder: Path, *, had_trials: bool) -> None:
    for name in (stored.TRIALS_FILE, stored.REPORT_FILE, stored.CASE_FILE):
        if (place / name).exists():
            with atomic_file(folder / name) as draft:
                shutil.copyfile(place / name, draft)
        elif had_trials:
            (folder / name).unlink(missing_ok=True)  # It stays in its own run's folder.
