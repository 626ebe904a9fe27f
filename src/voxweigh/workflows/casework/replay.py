"""Running a stored case again from its audio, to see whether its result holds."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from voxweigh.audio.manifests import SpeechEntry
from voxweigh.audio.tables import read_table
from voxweigh.errors import InputError
from voxweigh.files import PathLike, sha256_of
from voxweigh.simulate.chains import with_files
from voxweigh.workflows.casework import record as stored
from voxweigh.workflows.casework.held_out import HeldOutTrials
from voxweigh.workflows.casework.items import StoredItem
from voxweigh.workflows.casework.population import LIKE, Population
from voxweigh.workflows.compare import Comparison, compare
from voxweigh.workflows.system import BUNDLED_NAMES, System, load_system

TOLERANCE = 0.02
"""In log10 LR, or 5 % of the LR: above the rounding of other processors and of the bounds."""
CLLR_TOLERANCE = 0.005


@dataclass(frozen=True)
class Replay:
    run: int
    holds: bool
    tolerance: float
    recorded_log10_lr: float | None
    replayed_log10_lr: float | None
    was_run: bool
    """False if a recording was missing or changed, so that nothing could be compared."""
    files_checked: int
    differences: tuple[str, ...]
    notes: tuple[str, ...]
    """What differs without bearing on `holds`, such as a library's version."""

    def summary(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


def replay(
    case: PathLike,
    *,
    run: int | None = None,
    search: Sequence[PathLike] = (),
    system: PathLike | System | None = None,
    workers: int | None = None,
) -> Replay:
    """Check and repeat the last run of a case folder, or another, using nothing that is cached.

    Files are sought where they lay relative to the folder, then where they were, then by hash in
    and below the folders of `search`. `system` is for a trained system that now lies elsewhere.
    """
    place = Path(case).absolute()
    place = place.parent if place.name == stored.CASE_FILE else place
    folder = place.parent.parent if place.parent.name == stored.RUNS else place
    place = place if run is None else stored.run_folder(folder, run)
    record = stored.read_case(place / stored.CASE_FILE)
    finder = _Finder(record.folder, folder, [Path(each) for each in search])
    chosen = load_system(system or _system_place(record, folder))
    recordings = [finder.find(each).item for each in record.recordings]
    with TemporaryDirectory(prefix="voxweigh-") as cache:
        population = _population(record.population, finder, cache) if record.population else None
        result = None
        if not finder.faults:
            result = compare(
                recordings[0],
                recordings[1:],
                system=chosen,
                population=population,
                override=record.override,
                scale=record.details.scale,
                workers=workers,
            )
    hashes = stored.stored_system(chosen).hashes
    differences = finder.faults + [
        f"The system's {part} is not the recorded one: its hash differs."
        for part, sha256 in record.system.hashes.items()
        if hashes.get(part) != sha256
    ]
    if result:
        differences += _changes(record, result, place / stored.TRIALS_FILE)
    notes = [
        f"{name} was {record.versions.get(name)} and is now {now}."
        for name, now in stored.software_versions().items()
        if record.versions.get(name) != now
    ]
    return Replay(
        record.run,
        not differences,
        TOLERANCE,
        record.result["log10_lr"],
        result.log10_lr if result else None,
        result is not None,
        len(finder.checked),
        tuple(dict.fromkeys(differences)),
        tuple(notes),
    )


class _Finder:
    """Finds files by their hashes, and keeps a sentence for each that it cannot."""

    def __init__(self, was: str, folder: Path, search: list[Path]) -> None:
        if missing := [each for each in search if not each.is_dir()]:
            raise InputError(f"{missing[0]}: is no folder; give the one that holds the recordings")
        self.was, self.folder, self.search = was, folder, search
        self.faults: list[str] = []
        self.checked: set[str] = set()

    def find(self, item: StoredItem) -> StoredItem:
        self.checked.add(item.path)
        near = [p for p in stored.places_of(item.path, self.was, self.folder) if p.is_file()]
        found = next((p for p in near if _sha256(p) == item.sha256), None)
        if found := found or self._by_hash.get(item.sha256):
            return replace(item, path=str(found))
        name = PureWindowsPath(item.path).name  # Reads slashes of either kind.
        self.faults.append(
            f"{near[0]} has changed or is unreadable: its SHA-256 should be {item.sha256}."
            if near
            else f"{name} was not found; give the folder that holds it with --search."
        )
        return item

    @cached_property
    def _by_hash(self) -> dict[str, Path]:
        paths = (path for top in (self.folder, *self.search) for path in sorted(top.rglob("*")))
        return {sha256: path.absolute() for path in paths if (sha256 := _sha256(path))}


def _sha256(path: Path) -> str | None:
    """None for what cannot be read: one such file in a folder must not end the search."""
    with suppress(OSError):
        return sha256_of(path) if path.is_file() else None
    return None


def _system_place(record: stored.CaseRecord, folder: Path) -> PathLike:
    name = record.system.name
    if name in BUNDLED_NAMES:
        return name
    return next((p for p in stored.places_of(name, record.folder, folder) if p.is_dir()), name)


def _population(population: stored.StoredPopulation, finder: _Finder, cache: str) -> Population:
    moved = {each.path: finder.find(each).path for each in population.files}
    chains = (
        with_files(chain, lambda path: moved.get(path, path))
        for chain in (population.questioned_chain, population.known_chain)
    )
    entries = tuple(
        SpeechEntry(finder.find(m.audio).item, m.speaker, m.session, {"sex": m.sex, LIKE: m.like})
        for m in population.members
    )
    questioned, known = chains
    return Population(
        population.source,
        population.where,
        questioned,
        known,
        seed=population.seed,
        cache=cache,
        entries=entries,
    )


def _changes(record: stored.CaseRecord, result: Comparison, table: Path) -> Iterator[str]:
    before = record.result
    figures = [
        ("The log10 LR", before["log10_lr"], result.log10_lr, TOLERANCE),
        ("The lower bound", before["bounds"][0], result.bounds[0], TOLERANCE),
        ("The upper bound", before["bounds"][1], result.bounds[1], TOLERANCE),
    ]
    if result.verbal != before.get("verbal") and result.log10_lr == before["log10_lr"]:
        yield f"The words for the LR were {before.get('verbal')!r} and are now {result.verbal!r}."
    if result.validation:
        cllr = (before.get("validation") or {}).get("cllr")
        now = result.validation.figures.cllr
        figures.append(("The validation's Cllr", cllr, now, CLLR_TOLERANCE))
    for name, old, new, tolerance in figures:
        if (old is None) != (new is None) or (old is not None and abs(old - new) > tolerance):
            yield "{} was {} and is now {}.".format(
                name, *("not given" if value is None else value for value in (old, new))
            )
    if result.validation:
        yield from _trial_changes(table, record.trials_sha256, result.validation.trials)


def _trial_changes(path: Path, sha256: str | None, trials: HeldOutTrials) -> Iterator[str]:
    if _sha256(path) != sha256:
        yield f"{path} is missing or has changed: its SHA-256 is not the recorded {sha256}."
        return
    table = read_table(path, ["questioned", "known", "log10_lr"])
    if (table["questioned"], table["known"]) != (trials.questioned.tolist(), trials.known.tolist()):
        yield f"The validation had {len(table):,} trials and has {len(trials.same):,} other ones."
        return
    shifts = abs(np.nan_to_num(table.numbers("log10_lr")) - np.nan_to_num(trials.log10_lr))
    if moved := int((shifts > TOLERANCE).sum()):
        yield f"{moved:,} validation trials moved, by up to {shifts.max():.3f} in log10 LR."
