"""From a score and the traits of both sides to a bounded likelihood ratio.

A side's traits are one vector: those of `TRAITS`, then its voice's `damage`.
"""

from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from voxweigh.arrays import Array
from voxweigh.evidence.bounds import elub
from voxweigh.evidence.calibration import Calibration, Terms, fit_calibration
from voxweigh.quality.conditions import TELEPHONE_BAND_HZ, Conditions
from voxweigh.speakers.protocol import PART_SECONDS, Voice

OUT_OF_RANGE = "outside the validated range"
BOTH_ODD = "unusual damage on both sides, which can make two voices look alike"
DECIMALS = 4

TRAITS = {
    "log_pse_seconds": ("too short", -1),
    "clarity": ("too noisy", -1),
    "telephone_share": ("", 0),
    "reverberance": ("too reverberant", 1),
    "overlap": ("too much overlap", 1),
    "log_oddness": ("an unusual channel", 1),
    "novelty": ("unlike the training speech", 1),
    "strain": ("unlike the training speech", 1),
    "log_channel_hz": ("too narrow a band", -1),
}
"""What it means to pass the validated range, and on which side of it that is a fault."""
CALIBRATED = 8
"""The first so many enter the calibration. The others only limit its range."""
RANGE_PERCENTILES = (0.2, 99.8)
BOTH_ODD_PERCENTILE = 99.5
"""One odd side only lowers scores. Two may share their damage, so their range is narrower."""
FADE_DEVIATIONS = 1.0
"""This far past the range the LR has reached 1, and is withheld."""
RELIABLE_PSE_SECONDS = 0.5
"""The scale on which evidence vanishes as a side's usable speech does."""
NO_FLOOR = 1e-300

_ODDNESS = list(TRAITS).index("log_oddness")
_FAULTY_SIDES = np.array([side for _, side in TRAITS.values()])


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


class Ranges(msgspec.Struct, frozen=True):
    """Of each trait over the calibration data."""

    lows: tuple[float, ...]
    highs: tuple[float, ...]
    means: tuple[float, ...]
    deviations: tuple[float, ...]

    def standardised(self, traits: Array) -> Array:
        """Held within the range: better speech than was validated earns no extra credit."""
        held = traits[..., : len(TRAITS)].clip(self.lows, self.highs)
        return np.asarray((held - self.means) / self.deviations)

    def excesses(self, traits: Array) -> Array:
        """How many deviations each trait lies past the range, on its faulty side."""
        own = traits[..., : len(TRAITS)]
        beyond = (own - own.clip(self.lows, self.highs)) / self.deviations
        return np.asarray(np.maximum(beyond * _FAULTY_SIDES, 0))


class Weigher(msgspec.Struct, frozen=True):
    quality_aware: bool
    ranges: Ranges
    calibration: Calibration
    bounds: tuple[float, float]
    both_odd_above: float

    def log10_lrs(self, scores: Array, questioned: Array, known: Array) -> Array:
        """NaN where a side is so far outside the validated range that the LR is withheld."""
        terms = _terms(scores, questioned, known, self.ranges, self.quality_aware)
        bounded = self.calibration.log10_lrs(terms).clip(*self.bounds)
        trust = self.trust(questioned, known)
        return np.where(trust > 0, (trust * bounded).round(DECIMALS) + 0.0, np.nan)

    def trust(self, questioned: Array, known: Array) -> Array:
        """The factor on log LR: 1 within the validated range, and falling to 0 past it."""
        ours, theirs = (self.ranges.excesses(side).max(axis=-1) for side in (questioned, known))
        shared = self.shared_excess(questioned, known)
        return np.asarray(faded(ours) * faded(theirs) * faded(shared))

    def unbounded(self) -> "Weigher":
        """Without floor or bounds, so that it keeps the order of all scores."""
        calibration = replace(self.calibration, floor=NO_FLOOR)
        return replace(self, calibration=calibration, bounds=(-np.inf, np.inf))

    def faults(self, traits: Array) -> list[str]:
        """The ways in which one side is outside the validated range."""
        excesses = self.ranges.excesses(traits)
        found = zip(TRAITS.values(), excesses, strict=True)
        return list(dict.fromkeys(fault for (fault, _), excess in found if excess))

    def shared_excess(self, questioned: Array, known: Array) -> Array:
        """How many deviations both sides' channels are odder than the validated range."""
        beyond = _lesser_oddness(questioned, known) - self.both_odd_above
        return np.asarray(np.maximum(beyond, 0) / self.ranges.deviations[_ODDNESS])


def traits_of(conditions: Conditions, voice: Voice) -> Array:
    # Bands that noise hides are a matter of clarity, not of the channel.
    channel_hz = conditions.bandwidth_hz if conditions.is_telephone_band else TELEPHONE_BAND_HZ
    values = conditions._asdict() | {
        "log_pse_seconds": np.log(min(conditions.pse_seconds, PART_SECONDS)),
        "log_channel_hz": np.log1p(channel_hz),
        "log_oddness": np.log(conditions.oddness + 1e-3),
        "novelty": voice.novelty,
        "strain": voice.strain,
    }
    return np.append([values[name] for name in TRAITS], voice.damage)


def fit_weigher(trials: LabelledTrials, *, quality_aware: bool) -> Weigher:
    sides = trials.questioned[~trials.is_strange], trials.known[~trials.is_strange]
    traits = np.vstack(sides)[:, : len(TRAITS)]
    lows, highs = np.percentile(traits, RANGE_PERCENTILES, axis=0)
    columns = lows, highs, traits.mean(axis=0), np.maximum(traits.std(axis=0), 1e-3)
    ranges = Ranges(*(tuple(column.tolist()) for column in columns))
    terms = _terms(trials.scores, trials.questioned, trials.known, ranges, quality_aware)
    both_odd = float(np.percentile(_lesser_oddness(*sides), BOTH_ODD_PERCENTILE))
    blank = Weigher(quality_aware, ranges, Calibration((), (), 0), (0, 0), both_odd)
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
    """The products and the likeness of damage are what keep shared damage from being evidence."""
    ones = np.ones((len(scores), 1))
    if not quality_aware:
        return Terms(scores, ones, ones, ones[:, 0])
    ours, theirs = (ranges.standardised(side)[:, :CALIBRATED] for side in (questioned, known))
    likeness = np.einsum("ij,ij->i", questioned[:, len(TRAITS) :], known[:, len(TRAITS) :])
    slope = np.hstack([ones, (ours + theirs) / 2, ours * theirs])
    offset = np.column_stack([slope, likeness])
    return Terms(scores, slope, offset, _reliability(questioned) * _reliability(known))


def faded(excess: Array) -> Array:
    return np.asarray(np.maximum(1 - excess / FADE_DEVIATIONS, 0))


def _lesser_oddness(questioned: Array, known: Array) -> Array:
    return np.asarray(np.minimum(questioned[..., _ODDNESS], known[..., _ODDNESS]))


def _reliability(traits: Array) -> Array:
    return np.asarray(-np.expm1(-np.exp(traits[:, 0]) / RELIABLE_PSE_SECONDS))
