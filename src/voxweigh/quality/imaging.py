"""Spectral images, which resampling without a filter leaves.

They make any two voices look alike to every speaker model, yet hardly change the spectrum's
outline. They give themselves away by their clock: the power of the signal's steps follows it.
"""

import numpy as np
from scipy import fft

from voxweigh.arrays import Array
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.long_arrays import piecewise, rows_at

BLOCK = 2048
MOST_BLOCKS = 64
LOWEST_CLOCK_HZ = 1500
"""Above the harmonics of a voice's own pulses that stay put."""
LOUD_PERCENTILE = 60


def imaging(wide: Array) -> float:
    """The depth of the steadiest fast rhythm in the power of 16 kHz samples, from 0 to 1.

    It is the median over loud blocks, in which neither a voice nor a tone under it holds one.
    """
    blocks = wide[: len(wide) // BLOCK * BLOCK].reshape(-1, BLOCK)
    levels = piecewise(lambda some: np.einsum("ij,ij->i", some, some), blocks)
    if not levels.any():
        return 0.0
    loud = np.flatnonzero((levels >= np.percentile(levels, LOUD_PERCENTILE)) & (levels > 0))
    power = np.square(np.diff(rows_at(blocks, loud[:: 1 + len(loud) // MOST_BLOCKS])))
    spectra = np.abs(fft.rfft(power, BLOCK))
    depths = spectra[:, LOWEST_CLOCK_HZ * BLOCK // WIDE_RATE :] / (spectra[:, :1] + 1e-20)
    ordered = np.sort(depths.T.copy())  # Several times as fast as `np.median`.
    return float((ordered[:, len(depths) // 2] + ordered[:, (len(depths) - 1) // 2]).max() / 2)
