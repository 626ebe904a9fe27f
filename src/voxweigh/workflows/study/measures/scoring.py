"""Measuring each excerpt in each noise, and scoring it against clean ones with every system."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.measures import MEASURES, measure
from voxweigh.quality.verdict import LEAST_PSE_SECONDS, unsuitability
from voxweigh.quality.weights import frame_weights
from voxweigh.speakers.protocol import pooled_voice
from voxweigh.workflows.sides import Side
from voxweigh.workflows.study.clips import Clip
from voxweigh.workflows.study.noises import CLEAN, Damage, Noises, heard
from voxweigh.workflows.study.store import Arrays
from voxweigh.workflows.study.trials import NO_VECTOR, Question, Trials, score_matrix
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.traits import traits_of

SNRS_DB = (0.0, 5.0, 10.0, 15.0, 20.0)
CONDITION_TITLES = {
    "net_speech_seconds": "Net speech",
    "pse_seconds": "Pure-speech equivalent",
    "clarity": "Clarity",
}
TITLES = {name: entry.title for name, entry in MEASURES.items()} | CONDITION_TITLES
NAMES = list(TITLES)
PAPER_MEASURES = {"klpc": "KLPC", "kcep": "KCEP", "hd": "HD", "p563_style": "P.563-style"}


@dataclass(frozen=True)
class Setup:
    seconds: float
    noises: Noises
    kinds: tuple[str, ...]
    systems: tuple[tuple[str, str], ...]
    """Each one's name and the hash of its record."""

    @property
    def damages(self) -> list[Damage]:
        return [CLEAN, *(Damage(kind, snr_db) for kind in self.kinds for snr_db in SNRS_DB)]

    @property
    def system_names(self) -> list[str]:
        return [name for name, _ in self.systems]

    def hear(self, clip: Clip, damage: Damage) -> Analysis:
        return heard(clip, self.seconds, self.noises.step(damage, clip))


class Measured(NamedTuple):
    """The second axis of each array is `Setup.damages`. What cannot be measured is NaN."""

    measures: Array
    """Shape (clips, damages, measures)."""
    matched: Array
    """Each excerpt's score against its own clean self, shape (clips, damages, systems)."""
    scores: Array
    log10_lrs: Array
    """This and `scores` have shape (trials, damages, systems). A declined trial has no LR."""


def by_noise(values: Array) -> Array:
    """The axis of damages as (kinds, SNRs), without the clean one."""
    kinds = (values.shape[1] - 1) // len(SNRS_DB)
    return values[:, 1:].reshape(len(values), kinds, len(SNRS_DB), *values.shape[2:])


def measure_all(setup: Setup, trials: Trials) -> Measured:
    store = setup.noises.store
    known = store.run(_enrol, setup, trials.clips, "Enrolling")
    names = store.run(_question, setup, trials.questions(known), "Measuring and scoring")
    return Measured(**store.gathered(names))


def _enrol(setup: Setup, clip: Clip) -> Arrays:
    analysis = setup.hear(clip, CLEAN).trimmed
    return {
        f"{number}.{part}": array
        for number, name in enumerate(setup.system_names)
        for part, array in _side(load_system(name), analysis)._asdict().items()
    }


def _question(setup: Setup, question: Question) -> Arrays:
    analyses = [setup.hear(question.clip, damage).trimmed for damage in setup.damages]
    declined = [bool(unsuitability(each.once(conditions_of))) for each in analyses]
    stored = [setup.noises.store.read(name) for name in question.known]
    scores, log10_lrs = [], []
    for number, system in enumerate(map(load_system, setup.system_names)):
        ours = [_side(system, analysis) for analysis in analyses]
        theirs = [ours[0], *(Side(s[f"{number}.vector"], s[f"{number}.traits"]) for s in stored)]
        vectors = ([side.vector for side in sides] for sides in (ours, theirs))
        scores.append(score_matrix(system.model.scores, *vectors))
        log10_lrs.append(_weighed(system, np.where(declined, np.nan, scores[-1]), ours, theirs))
    return {
        "measures": np.array([[_measures(analysis) for analysis in analyses]], float),
        "matched": np.stack(scores, axis=-1)[:1],
        "scores": np.stack(scores, axis=-1)[1:],
        "log10_lrs": np.stack(log10_lrs, axis=-1)[1:],
    }


def _measures(analysis: Analysis) -> list[float | None]:
    found = analysis.once(conditions_of)._asdict() | measure(analysis)
    return [found[name] for name in NAMES]


def _side(system: System, analysis: Analysis) -> Side:
    """Also of speech that `compare` would decline, or strong noise would lose its worst cases."""
    conditions = analysis.once(conditions_of)
    weights = frame_weights(analysis, system.record.weighting, system.record.ramps)
    if not conditions.pse_seconds or np.count_nonzero(weights) * HOP_SECONDS < LEAST_PSE_SECONDS:
        return Side(NO_VECTOR, NO_VECTOR)
    voice = pooled_voice(system.model, [system.listener.observe(analysis)])
    return Side(voice.vector, traits_of(conditions, voice))


def _weighed(system: System, scores: Array, ours: Sequence[Side], theirs: Sequence[Side]) -> Array:
    log10_lrs = np.full_like(scores, np.nan)
    rows, columns = np.nonzero(~np.isnan(scores))
    if len(rows):
        log10_lrs[rows, columns] = system.record.weigher.log10_lrs(
            scores[rows, columns],
            np.array([ours[column].traits for column in columns.tolist()]),
            np.array([theirs[row].traits for row in rows.tolist()]),
        )
    return log10_lrs
