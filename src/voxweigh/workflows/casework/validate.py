"""How well a system does on a population, in the conditions of a case or in given ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.loading import AudioLike, load
from voxweigh.audio.manifests import SIDES
from voxweigh.errors import InputError
from voxweigh.evidence.intervals import speaker_interval
from voxweigh.evidence.metrics import cllr, eer_percent, performance
from voxweigh.files import PathLike
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.verdict import unsuitability
from voxweigh.workflows.casework.held_out import HeldOutTrials, held_out_trials
from voxweigh.workflows.casework.method import Method, fit_method, trial_pairs
from voxweigh.workflows.casework.population import (
    Population,
    as_population,
    check_enough,
    paired_speakers,
    read_population,
)
from voxweigh.workflows.casework.simulation import (
    Simulation,
    Target,
    chain_for,
    match_of,
    read_request,
)
from voxweigh.workflows.casework.sketch import sketch
from voxweigh.workflows.casework.store import Store, default_cache
from voxweigh.workflows.casework.survey import Member, sift, survey
from voxweigh.workflows.casework.versions import Version, make_versions, sessions_for
from voxweigh.workflows.sides import Origin, examine
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.weighing import DECIMALS

RESAMPLES = 400
USELESS_CLLR = 1.0
"""What always saying LR = 1 costs."""


class Figures(msgspec.Struct, frozen=True):
    """Of trials that were weighed without their own speakers. Intervals cover 95 %."""

    cllr: float
    cllr_interval: tuple[float, float]
    cllr_min: float
    eer_percent: float
    eer_interval: tuple[float, float]
    misleading_same_percent: float
    misleading_different_percent: float
    withheld_percent: float
    same_trials: int
    different_trials: int
    same_session_pairs: int
    different_session_pairs: int
    """Trials come from several versions of each session, and only these are distinct evidence."""
    speakers: int
    paired_speakers: int
    """Those who gave same-speaker trials."""
    sessions: int
    bounds: tuple[float, float]
    """The least and the most log10 LR that the whole population supports."""
    questioned: Simulation
    known: Simulation
    left_out: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class PopulationValidation:
    system: str
    population: Population
    figures: Figures
    members: tuple[Member, ...] = field(repr=False)
    trials: HeldOutTrials = field(repr=False)
    method: Method = field(repr=False)

    @property
    def is_informative(self) -> bool:
        """To two decimals: bounds that close in on LR = 1 bring a useless method just under 1."""
        return round(self.figures.cllr, 2) < USELESS_CLLR

    def summary(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return dict(msgspec.to_builtins(self.figures))


def validate(
    population: PathLike | Population,
    *,
    system: PathLike | System | None = None,
    questioned_like: AudioLike | None = None,
    known_like: AudioLike | None = None,
    workers: int | None = None,
) -> PopulationValidation:
    """Validate without a case. A side with neither chain nor example is left as it is."""
    chosen = load_system(system)
    targets, case = {}, []
    for side, source in zip(SIDES, (questioned_like, known_like), strict=True):
        if source is not None:
            analysis = Analysis(load(source))
            name = analysis.recording.source.path or "the array"
            examined = examine(analysis, chosen.listener)
            if reason := unsuitability(examined.conditions):
                raise InputError(f"{name}: is unsuitable as an example. {reason}")
            targets[side] = Target(sketch(analysis), examined.conditions)
            case.append((name, examined.origin))
    return validate_for(as_population(population), chosen, targets, case, workers)


def validate_for(
    population: Population,
    system: System,
    targets: Mapping[str, Target],
    case: Sequence[tuple[str, Origin]],
    workers: int | None,
) -> PopulationValidation:
    """`targets` are by side. `case` names the recordings that must not be in the population."""
    requests = {side: read_request(population, side) for side in SIDES}
    entries = read_population(population)
    versions: dict[str, list[Version]] = {}
    simulations: dict[str, Simulation] = {}
    with TemporaryDirectory(prefix="voxweigh-", ignore_cleanup_errors=True) as scratch:
        store = Store(Path(population.cache or default_cache()), Path(scratch))
        found, left_out = sift(survey(entries, store, workers), case, store)
        sessions = {side: sessions_for(side, found) for side in SIDES}
        firsts = [(s.recordings[0].member, side) for side in SIDES for s in sessions[side]]
        after = f"with {len(left_out)} duplicate, case or unsuitable recordings left out, "
        check_enough(population, [(m.speaker, m.session, side) for m, side in firsts], after)
        for side, own in sessions.items():
            chain, source = chain_for(requests[side], targets.get(side), own, store)
            made, unsuitable = make_versions(
                side, own, chain, system=system, store=store, seed=population.seed, workers=workers
            )
            versions[side] = made
            simulations[side] = Simulation(
                chain,
                source,
                len(made),
                unsuitable,
                sum(each.is_marked for each in own),
                sum(each.history.is_telephone_band for each in own),
                match_of(made, targets.get(side)) if made else {},
            )
    rows = [(each.speaker, each.session, side) for side in SIDES for each in versions[side]]
    check_enough(population, rows, "in these conditions, which leave too little speech, ")
    trials = held_out_trials(system, *versions.values(), store=store, workers=workers)
    method = fit_method(system, *versions.values())
    pairs = trial_pairs(*versions.values())
    figures = Figures(
        **_performance(trials),
        same_session_pairs=round(pairs.weights[pairs.same].sum()),
        different_session_pairs=round(pairs.weights[~pairs.same].sum()),
        speakers=len({row[0] for row in rows}),
        paired_speakers=len(paired_speakers(rows)),
        sessions=len({row[:2] for row in rows}),
        bounds=method.bounds,
        questioned=simulations["questioned"],
        known=simulations["known"],
        left_out=tuple(left_out),
    )
    members = tuple(each.member for each in found)
    return PopulationValidation(system.name, population, figures, members, trials, method)


def _performance(trials: HeldOutTrials) -> dict[str, Any]:
    values, same = np.nan_to_num(trials.log10_lr), trials.same
    figures = vars(performance(values, same)).copy()
    del figures["min_dcf"]
    figures["withheld_percent"] = 100 * float(np.isnan(trials.log10_lr).mean())
    figures = {name: round(value, DECIMALS) for name, value in figures.items()}
    for name, metric in {"cllr_interval": cllr, "eer_interval": eer_percent}.items():
        interval = speaker_interval(
            partial(_weighted, metric, values, same),
            trials.questioned_speaker,
            trials.known_speaker,
            resamples=RESAMPLES,
        )
        figures[name] = round(interval.lower, DECIMALS), round(interval.upper, DECIMALS)
    return figures


def _weighted(metric: Callable[..., float], log10_lr: Array, same: Array, weights: Array) -> float:
    return metric(log10_lr, same, weights=weights)
