"""The share of samples that sit on a ceiling, whatever gain was applied after it."""

import numpy as np

from voxweigh.arrays import Array
from voxweigh.long_arrays import extremes, pieces
from voxweigh.quality.analysis import Analysis

PLATEAU = 0.99
"""Of the extreme. The margin allows for rounding and dither after attenuation."""
SHOULDER = 0.95
"""Unclipped sound, even a sine, has more samples between this and the plateau than on it."""
FEWEST_SAMPLES = 10
"""The crest of one low note can put fewer on the plateau."""


def clipping(analysis: Analysis) -> float | None:
    samples = analysis.recording.samples[analysis.sounding]
    if not len(samples):
        return None
    lowest, highest = extremes(samples)
    if lowest == highest:
        return None
    return (_at_ceiling(samples, 1, highest) + _at_ceiling(samples, -1, -lowest)) / len(samples)


def _at_ceiling(samples: Array, sign: int, extreme: float) -> int:
    near = plateau = 0
    is_flat = False
    for piece in pieces(samples):
        heights = sign * piece
        on_top = np.flatnonzero(heights > PLATEAU * extreme)
        near += int(np.count_nonzero(heights > SHOULDER * extreme))
        plateau += len(on_top)
        # A tone that is sampled at a few phases only piles up too, but never three times in a row.
        is_flat |= bool((on_top[2:] - on_top[:-2] == 2).any())
    return plateau if is_flat and plateau > max(near / 2, FEWEST_SAMPLES) else 0
