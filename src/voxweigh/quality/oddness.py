"""How unusual a recording's channel is, beside the conditions that training simulates.

A speaker model cannot discount damage that it has never met. Two recordings with the same such
damage look like one voice, so it is detected here from the sound alone.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from voxweigh.arrays import Array
from voxweigh.long_arrays import piecewise, stretches, weighted_sum

USUAL_CHANNELS_PATH = Path(__file__).parent.parent / "bundled" / "usual_channels.safetensors"
BANDS = 16
RANGE = 1e-5
"""Of the strongest band's power. Anything lower is absent, however the file was stored."""
CHANGE_FRAMES = 3
SHRINKAGE = 0.1


def oddness(fbank: Array, weights: Array) -> float:
    """A squared Mahalanobis distance, scaled to average 1 in training."""
    usual = _usual_channels()
    return float(
        np.sum(np.square((signature(fbank, weights) - usual["mean"]) @ usual["whitening"]))
    )


def signature(fbank: Array, weights: Array) -> Array:
    """For each band: its level in speech, how much that varies, and how fast."""
    power = piecewise(lambda some: np.exp(some).reshape(len(some), BANDS, -1).sum(axis=2), fbank)
    shares = weights / weights.sum()
    strongest = weighted_sum(shares, power).max()
    levels = piecewise(lambda some: np.log(some / strongest + RANGE), power)
    mean = weighted_sum(shares, levels)
    spread = np.sqrt(weighted_sum(shares, levels, lambda some: np.square(some - mean)))
    earlier, later = levels[:-CHANGE_FRAMES], levels[CHANGE_FRAMES:]
    changes = sum(
        shares[CHANGE_FRAMES:][rows] @ np.abs(later[rows] - earlier[rows])
        for rows in stretches(later)
    )
    return np.concatenate([mean - mean.mean(), spread, changes])


def fit_usual_channels(signatures: Array) -> dict[str, Array]:
    mean, deviations = signatures.mean(axis=0), signatures.std(axis=0)
    variances, axes = np.linalg.eigh(np.corrcoef(signatures.T))
    whitening = axes / np.sqrt(variances + SHRINKAGE) / deviations[:, None]
    whitening /= np.sqrt(np.square((signatures - mean) @ whitening).sum(axis=1).mean())
    return {"mean": mean, "whitening": np.ascontiguousarray(whitening)}


@cache
def _usual_channels() -> dict[str, Array]:
    return load_file(USUAL_CHANNELS_PATH)
