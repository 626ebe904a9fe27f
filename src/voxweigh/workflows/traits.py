"""What the calibration knows of one side, and the range of that which was validated.

A side's traits are one vector: those of `TRAITS`, then its voice's `damage`.
"""

import msgspec
import numpy as np

from voxweigh.arrays import Array
from voxweigh.quality.conditions import TELEPHONE_BAND_HZ, Conditions
from voxweigh.speakers.protocol import PART_SECONDS, Voice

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
    "self_score": ("", 0),
}
"""What it means to pass the validated range, and on which side of it that is a fault."""
CALIBRATED = 8
"""The first so many enter the calibration. Of the others, it uses only the range or the surplus."""
COLUMN = {name: number for number, name in enumerate(TRAITS)}
RANGE_PERCENTILES = (0.2, 99.8)
LEAST_DEVIATION = 1e-3
"""For a trait that a kind of system lacks."""

_FAULTY_SIDES = np.array([side for _, side in TRAITS.values()])


class Ranges(msgspec.Struct, frozen=True):
    """Of each trait over the calibration data."""

    lows: tuple[float, ...]
    highs: tuple[float, ...]
    means: tuple[float, ...]
    deviations: tuple[float, ...]
    usual_self_score: tuple[float, ...]
    """Its regression on duration and damage."""
    surplus_deviation: float

    def standardised(self, traits: Array) -> Array:
        """Held within the range: better speech than was validated earns no extra credit."""
        held = traits[..., : len(TRAITS)].clip(self.lows, self.highs)
        return np.asarray((held - self.means) / self.deviations)

    def excesses(self, traits: Array) -> Array:
        """How many deviations each trait lies past the range, on its faulty side."""
        own = traits[..., : len(TRAITS)]
        beyond = (own - own.clip(self.lows, self.highs)) / self.deviations
        return np.asarray(np.maximum(beyond * _FAULTY_SIDES, 0))

    def surplus(self, traits: Array) -> Array:
        """By how many deviations the self-score is higher than usual in such conditions."""
        usual = _predictors(self.standardised(traits)) @ self.usual_self_score
        return np.asarray((traits[..., COLUMN["self_score"]] - usual) / self.surplus_deviation)


def traits_of(conditions: Conditions, voice: Voice) -> Array:
    # Bands that noise hides are a matter of clarity, not of the channel.
    channel_hz = conditions.bandwidth_hz if conditions.is_telephone_band else TELEPHONE_BAND_HZ
    values = conditions._asdict() | {
        "log_pse_seconds": np.log(min(conditions.pse_seconds, PART_SECONDS)),
        "log_channel_hz": np.log1p(channel_hz),
        "log_oddness": np.log(conditions.oddness + 1e-3),
        "novelty": voice.novelty,
        "strain": voice.strain,
        "self_score": voice.self_score,
    }
    return np.append([values[name] for name in TRAITS], voice.damage)


def fit_ranges(traits: Array) -> Ranges:
    own = traits[:, : len(TRAITS)]
    lows, highs = np.percentile(own, RANGE_PERCENTILES, axis=0)
    means, deviations = own.mean(axis=0), np.maximum(own.std(axis=0), LEAST_DEVIATION)
    predictors = _predictors((own.clip(lows, highs) - means) / deviations)
    self_scores = own[:, COLUMN["self_score"]]
    usual = np.linalg.lstsq(predictors, self_scores)[0]
    spread = max(float(np.std(self_scores - predictors @ usual)), LEAST_DEVIATION)
    lows, highs, means, deviations, weights = (
        tuple(column.tolist()) for column in (lows, highs, means, deviations, usual)
    )
    return Ranges(lows, highs, means, deviations, weights, spread)


def _predictors(standardised: Array) -> Array:
    """Not oddness, novelty or strain, which unknown damage raises along with the self-score."""
    seconds = standardised[..., :1]
    ordinary = standardised[..., : COLUMN["log_oddness"]]
    return np.concatenate([np.ones_like(seconds), ordinary, seconds**2], axis=-1)
