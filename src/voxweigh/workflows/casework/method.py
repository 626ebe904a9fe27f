"""Everything that is fitted to a population: adaptation, cohort, calibration, bounds and range.

`fit_method` sees nothing but the versions that it is given. The case and the validation both go
through it, and through `Method.weigh`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from voxweigh.arrays import Array
from voxweigh.evidence.bounds import elub
from voxweigh.evidence.calibration import Calibration
from voxweigh.evidence.recalibration import plain_terms, recalibrate
from voxweigh.speakers.adaptation import adapted, cohort_of
from voxweigh.speakers.protocol import SpeakerModel
from voxweigh.workflows.casework.versions import Version
from voxweigh.workflows.sides import Examined, Side, side_of
from voxweigh.workflows.system import System
from voxweigh.workflows.traits import TRAITS, Ranges
from voxweigh.workflows.weighing import BOTH_ODD, DECIMALS, Weigher, faded, lesser_surplus

RECENTRING = 0.25
"""The share taken off of how much better than usual a recording scores against its cohort. The
system has a cohort of its own, and on calibration speakers a larger share did harm."""
MARGIN_DEVIATIONS = 0.75
"""A few dozen speakers do not span what the next one may measure in the same conditions."""
SHARED_PERCENTILE = 99
"""Damage that both sides share is validated as far as this share of the trials has it."""
MOST_DIFFERENT = 40_000
"""More different-speaker trials hardly change a fit of three numbers."""
BLOCK_TRIALS = 100_000


class Pairs(NamedTuple):
    """A row for each trial. The first two are places among the versions of either side."""

    questioned: Array
    known: Array
    same: Array
    weights: Array
    """All trials of one pair of sessions together count once."""


@dataclass(frozen=True, eq=False)
class Scorer:
    system: System
    model: SpeakerModel

    def stack(self, versions: Sequence[Version]) -> Side:
        return stacked([self.side([each.examined], each.side) for each in versions])

    def one(self, recordings: Sequence[Examined]) -> Side:
        """A stack of the one voice in these recordings."""
        return stacked([self.side(recordings, side_of(self.system.model, recordings))])

    def side(self, recordings: Sequence[Examined], trained: Side) -> Side:
        """`trained` is the side under the system's own model, whose traits it keeps."""
        if self.model is self.system.model:
            return trained
        return Side(side_of(self.model, recordings).vector, trained.traits)

    def scores(self, questioned: Side, known: Side) -> Array:
        """The system's own ln LR without floor, bounds or range; shape (questioned, known).

        It allows for each recording's quality, which a few dozen speakers could not teach.
        """
        weigher = self.system.record.weigher
        unlimited = replace(weigher.unbounded(), both_odd_above=np.inf)
        raw = self.model.scores(questioned.vector, known.vector)
        ours, theirs = (_held(side.traits, weigher.ranges) for side in (questioned, known))
        blocks = np.array_split(np.arange(raw.size), 1 + raw.size // BLOCK_TRIALS)
        values = [
            unlimited.log10_lrs(
                raw.flat[cells], ours[cells // len(theirs)], theirs[cells % len(theirs)]
            )
            for cells in blocks
        ]
        return np.asarray(np.log(10) * np.concatenate(values).reshape(raw.shape))


class Reference(NamedTuple):
    """The population's versions of one side."""

    voices: Side
    """Stacked."""
    speakers: Array
    ranges: Ranges


@dataclass(frozen=True, eq=False)
class Method:
    scorer: Scorer
    references: tuple[Reference, Reference]
    """Questioned-like and known-like."""
    usual: float
    """What the two cohort means of a trial add up to, on average over the population."""
    shared_allowance: float
    """How far the population's own trials go past the system's limit on shared damage."""
    wary: Weigher
    """The system's own, wary only of self-scores above those of the population's own trials."""
    calibration: Calibration
    bounds: tuple[float, float]

    def weigh(self, questioned: Side, known: Side) -> Array:
        """Log10 LRs of stacked sides, shape (questioned, known); NaN where one is withheld."""
        sides = list(zip((questioned, known), self.references, strict=True))
        actual = self._log10_lrs(questioned, known)
        # Better speech than the population's earns no extra credit.
        held = [Side(side.vector, _held(side.traits, own.ranges)) for side, own in sides]
        weaker = np.median([actual, self._log10_lrs(*held), np.zeros_like(actual)], axis=0)
        weaker *= np.where(
            weaker > 0, self.wary.credit(questioned.traits[:, None], known.traits), 1
        )
        trust = np.outer(*(faded(own.ranges.excesses(s.traits).max(axis=1)) for s, own in sides))
        trust *= faded(self._shared_excess(questioned, known))
        return np.where(trust > 0, (trust * weaker).round(DECIMALS) + 0.0, np.nan)

    def faults(self, questioned: Side, known: Side) -> list[list[str]]:
        """For each side's first row, the ways in which it is worse than all of the population."""
        weigher = self.scorer.system.record.weigher
        shared = [BOTH_ODD] if self._shared_excess(questioned, known)[0, 0] else []
        return [
            replace(weigher, ranges=own.ranges).faults(side.traits[0]) + shared
            for side, own in zip((questioned, known), self.references, strict=True)
        ]

    def _log10_lrs(self, questioned: Side, known: Side) -> Array:
        scores, (ours, theirs) = self.scorer.scores, self.references
        typical = np.add.outer(
            cohort_of(scores(questioned, theirs.voices), theirs.speakers).means,
            cohort_of(scores(ours.voices, known).T, ours.speakers).means,
        )
        centred = _recentred(scores(questioned, known), typical - self.usual)
        values = self.calibration.log10_lrs(plain_terms(centred.ravel()))
        return np.asarray(values.clip(*self.bounds).reshape(centred.shape))

    def _shared_excess(self, questioned: Side, known: Side) -> Array:
        weigher = self.scorer.system.record.weigher
        excess = weigher.shared_excess(questioned.traits[:, None], known.traits)
        return np.asarray(np.maximum(excess - self.shared_allowance, 0))


def fit_method(system: System, questioned: Sequence[Version], known: Sequence[Version]) -> Method:
    everyone = [*questioned, *known]
    speech = [each.examined.speech for each in everyone if each.examined.speech]
    scorer = Scorer(system, adapted(system.model, speech))
    voices = scorer.stack(questioned), scorer.stack(known)
    ours, theirs = _numbered([each.speaker for each in everyone], len(questioned))
    scores = scorer.scores(*voices)
    rows, columns, same, weights = trial_pairs(questioned, known)
    # As for the case, neither of a trial's speakers is in its cohort.
    typical = cohort_of(scores, theirs, ours).means_without(rows, theirs[columns])
    typical += cohort_of(scores.T, ours, theirs).means_without(columns, ours[rows])
    usual = float(np.average(typical, weights=weights))
    centred = _recentred(scores[rows, columns], typical - usual)
    calibration = recalibrate(centred, same, weights, speakers=len(set(ours[rows[same]])))
    bounds = elub(calibration.log10_lrs(plain_terms(centred)), same, weights=weights)
    shared = system.record.weigher.shared_excess(voices[0].traits[:, None], voices[1].traits)
    references = (
        Reference(voices[0], ours, _range(voices[0], system)),
        Reference(voices[1], theirs, _range(voices[1], system)),
    )
    allowance = float(np.percentile(shared[rows, columns], SHARED_PERCENTILE))
    wary = _wary(system.record.weigher, voices[0].traits[rows], voices[1].traits[columns])
    return Method(scorer, references, usual, allowance, wary, calibration, bounds)


def _wary(weigher: Weigher, questioned: Array, known: Array) -> Weigher:
    if weigher.wary_above is None:
        return weigher
    usual = float(np.median(lesser_surplus(questioned, known, weigher.ranges)))
    return replace(weigher, wary_above=max(weigher.wary_above, usual))


def trial_pairs(questioned: Sequence[Version], known: Sequence[Version]) -> Pairs:
    """Of different sessions and, where the manifest tells, never of different sexes."""
    everyone, count = [*questioned, *known], len(questioned)
    speaker = _numbered([each.speaker for each in everyone], count)
    session = _numbered([repr((each.speaker, each.session)) for each in everyone], count)
    sex = np.split(np.array([each.sex for each in everyone]), [count])
    same = np.equal.outer(*speaker)
    one_sex = (sex[0][:, None] == sex[1]) | np.logical_or.outer(sex[0] == "", sex[1] == "")
    different = np.flatnonzero(~same & one_sex)
    if len(different) > MOST_DIFFERENT:
        different = np.random.default_rng(0).choice(different, MOST_DIFFERENT, replace=False)
    cells = np.sort(np.append(np.flatnonzero(same & np.not_equal.outer(*session)), different))
    rows, columns = np.divmod(cells, len(known))
    first, second = np.sort([session[0][rows], session[1][columns]], axis=0)
    _, pair, sizes = np.unique(first * len(everyone) + second, False, True, True)
    return Pairs(rows, columns, same[rows, columns], 1 / sizes[pair])


def _numbered(names: Sequence[str], count: int) -> list[Array]:
    """The numbers of the first `count` names, and of the rest."""
    return np.split(np.unique(names, return_inverse=True)[1], [count])


def stacked(sides: Sequence[Side]) -> Side:
    return Side(*(np.array(column, np.float64) for column in zip(*sides, strict=True)))


def _recentred(scores: Array, likeness: Array) -> Array:
    """Nothing is added for voices unlike the population's: it may be the wrong population."""
    return np.asarray(scores - RECENTRING * np.maximum(likeness, 0))


def _held(traits: Array, ranges: Ranges) -> Array:
    own, damage = np.split(traits, [len(TRAITS)], axis=1)
    return np.hstack([own.clip(ranges.lows, ranges.highs), damage])


def _range(side: Side, system: System) -> Ranges:
    """That of these versions, with a margin toward worse speech in the system's own deviations."""
    own, traits = system.record.weigher.ranges, side.traits[:, : len(TRAITS)]
    worse = np.array([side for _, side in TRAITS.values()]) * own.deviations * MARGIN_DEVIATIONS
    lows, highs = traits.min(axis=0) + worse.clip(max=0), traits.max(axis=0) + worse.clip(min=0)
    return replace(own, lows=tuple(lows.tolist()), highs=tuple(highs.tolist()))
