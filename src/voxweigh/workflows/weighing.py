"""From a score and the traits of both sides to a bounded likelihood ratio."""

from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from voxweigh.arrays import Array
from voxweigh.evidence.bounds import elub
from voxweigh.evidence.calibration import Calibration, Terms, fit_calibration
from voxweigh.workflows.traits import CALIBRATED, COLUMN, TRAITS, Ranges, fit_ranges

OUT_OF_RANGE = "outside the validated range"
BOTH_ODD = "unusual damage on both sides, which can make two voices look alike"
BOTH_STRIKING = (
    "Each recording scores higher than usual against itself. This system cannot tell whether a "
    "rare voice or shared damage is the cause, so the LR was moved toward 1. `neural` is surer."
)
DECIMALS = 4

BOTH_ODD_PERCENTILE = 99.5
"""One odd side only lowers scores. Two may share their damage, so their range is narrower."""
FADE_DEVIATIONS = 1.0
"""This far past the range the LR has reached 1, and is withheld."""
RELIABLE_PSE_SECONDS = 0.5
"""The scale on which evidence vanishes as a side's usable speech does."""
NO_FLOOR = 1e-300

WARY_SURPLUS = -0.5
"""The usual lesser surplus of two self-scores. Above it, support for one speaker is weakened."""
WARY_DEVIATIONS = 2.0
LEAST_CREDIT = 0.1
"""What is left of a log LR so many deviations higher. It keeps the order of the scores."""
NEAR_DEVIATIONS = 2.0
"""The scale on which two sides' traits count as alike."""

_ODDNESS = COLUMN["log_oddness"]


class LabelledTrials(NamedTuple):
    """A row for each trial."""

    scores: Array
    questioned: Array
    known: Array
    """This and `questioned` are traits."""
    same: Array
    weights: Array
    session_pairs: Array
    """One number for all trials that come from the same two recording sessions."""
    is_strange: Array
    """Such trials teach the calibration caution, but do not widen the validated range."""


class Weigher(msgspec.Struct, frozen=True):
    quality_aware: bool
    ranges: Ranges
    calibration: Calibration
    bounds: tuple[float, float]
    both_odd_above: float
    wary_above: float | None
    """None for a kind of system without self-scores."""

    def log10_lrs(self, scores: Array, questioned: Array, known: Array) -> Array:
        """NaN where a side is so far outside the validated range that the LR is withheld."""
        terms = _terms(scores, questioned, known, self.ranges, self.quality_aware)
        bounded = self.calibration.log10_lrs(terms).clip(*self.bounds)
        bounded *= np.where(bounded > 0, self.credit(questioned, known), 1)
        trust = self.trust(questioned, known)
        return np.where(trust > 0, (trust * bounded).round(DECIMALS) + 0.0, np.nan)

    def trust(self, questioned: Array, known: Array) -> Array:
        """The factor on log LR: 1 within the validated range, and falling to 0 past it."""
        ours, theirs = (self.ranges.excesses(side).max(axis=-1) for side in (questioned, known))
        shared = self.shared_excess(questioned, known)
        return np.asarray(faded(ours) * faded(theirs) * faded(shared))

    def credit(self, questioned: Array, known: Array) -> Array:
        """The factor on a positive log LR.

        Damage can raise a score only by as much as it raises both sides' scores against themselves.
        """
        surplus = lesser_surplus(questioned, known, self.ranges)
        if self.wary_above is None:
            return np.ones_like(surplus)
        return np.asarray((1 - (surplus - self.wary_above) / WARY_DEVIATIONS).clip(LEAST_CREDIT, 1))

    def unbounded(self) -> "Weigher":
        """Without floor, bounds or wariness, so that it keeps the order of all scores."""
        calibration = replace(self.calibration, floor=NO_FLOOR)
        return replace(self, calibration=calibration, bounds=(-np.inf, np.inf), wary_above=None)

    def faults(self, traits: Array) -> list[str]:
        """The ways in which one side is outside the validated range."""
        excesses = self.ranges.excesses(traits)
        found = zip(TRAITS.values(), excesses, strict=True)
        return list(dict.fromkeys(fault for (fault, _), excess in found if excess))

    def shared_excess(self, questioned: Array, known: Array) -> Array:
        """How many deviations both sides' channels are odder than the validated range."""
        beyond = _lesser_oddness(questioned, known) - self.both_odd_above
        return np.asarray(np.maximum(beyond, 0) / self.ranges.deviations[_ODDNESS])


def fit_weigher(trials: LabelledTrials, *, quality_aware: bool) -> Weigher:
    sides = trials.questioned[~trials.is_strange], trials.known[~trials.is_strange]
    ranges = fit_ranges(np.vstack(sides))
    terms = _terms(trials.scores, trials.questioned, trials.known, ranges, quality_aware)
    both_odd = float(np.percentile(_lesser_oddness(*sides), BOTH_ODD_PERCENTILE))
    wary_above = WARY_SURPLUS if quality_aware and any(ranges.usual_self_score) else None
    blank = Weigher(quality_aware, ranges, Calibration((), (), 0), (0, 0), both_odd, wary_above)
    trust = blank.trust(trials.questioned, trials.known)
    calibration = fit_calibration(terms, trials.same, trials.weights * trust)
    # All degraded copies of one pair of sessions are together one piece of evidence.
    pair_weights = (
        trials.weights / np.bincount(trials.session_pairs, trials.weights)[trials.session_pairs]
    )
    bounds = elub(trust * calibration.log10_lrs(terms), trials.same, weights=pair_weights)
    return replace(blank, calibration=calibration, bounds=bounds)


def _terms(
    scores: Array, questioned: Array, known: Array, ranges: Ranges, quality_aware: bool
) -> Terms:
    """All but the constant and the means are there to keep shared damage from being evidence."""
    ones = np.ones((len(scores), 1))
    if not quality_aware:
        return Terms(scores, ones, ones, ones[:, 0])
    ours, theirs = (ranges.standardised(side)[:, :CALIBRATED] for side in (questioned, known))
    likeness = np.einsum("ij,ij->i", questioned[:, len(TRAITS) :], known[:, len(TRAITS) :])
    nearness = np.exp(-np.square((ours - theirs)[:, 1:] / NEAR_DEVIATIONS).sum(axis=1))
    lesser = np.minimum(ours[:, 0], theirs[:, 0]), lesser_surplus(questioned, known, ranges)
    slope = np.column_stack([ones, (ours + theirs) / 2, ours * theirs, nearness, *lesser])
    offset = np.column_stack([slope, likeness])
    return Terms(scores, slope, offset, _reliability(questioned) * _reliability(known))


def faded(excess: Array) -> Array:
    return np.asarray(np.maximum(1 - excess / FADE_DEVIATIONS, 0))


def lesser_surplus(questioned: Array, known: Array, ranges: Ranges) -> Array:
    return np.asarray(np.minimum(ranges.surplus(questioned), ranges.surplus(known)))


def _lesser_oddness(questioned: Array, known: Array) -> Array:
    return np.asarray(np.minimum(questioned[..., _ODDNESS], known[..., _ODDNESS]))


def _reliability(traits: Array) -> Array:
    return np.asarray(-np.expm1(-np.exp(traits[:, 0]) / RELIABLE_PSE_SECONDS))
