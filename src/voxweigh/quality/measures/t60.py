"""Reverberation time, from how fast the sound dies away where speech stops."""

import numpy as np
from scipy import ndimage

from voxweigh.arrays import Array
from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.dsp.spectra import decibels
from voxweigh.long_arrays import piecewise
from voxweigh.quality.analysis import Analysis

BAND_EDGES_HZ = (200, 500, 900, 1500, 2400, 3700)
"""Speech stops more often in one band than in all."""
SMOOTHING_FRAMES = 3
PEAK_FRAMES = 11
PEAK_RANGE_DB = 30.0
TIMED_FALL_DB = (10.0, 20.0)
"""Below a peak. The fall before this is the voice's own ending and the loss of the direct sound."""
NOISE_MARGIN_DB = 3.0
NEW_SOUND_DB = 4.0
"""A rise of this much ends a free decay."""
LONGEST_DECAY_FRAMES = 120
FEWEST_DECAYS = 5
BLOCK_PEAKS = 4096

_BAND_STARTS = np.searchsorted(BAND_CENTRES_HZ, BAND_EDGES_HZ)


def t60(analysis: Analysis) -> float | None:
    """In seconds. None where noise or ceaseless sound hides the decays."""
    if not analysis.is_speech.any():
        return None
    frames = analysis.talking
    bands = piecewise(_band_power, analysis.fbank[frames])[~analysis.is_silent[frames]].T
    times = np.sort(_decay_times(decibels(ndimage.uniform_filter1d(bands, SMOOTHING_FRAMES))))
    if len(times) < FEWEST_DECAYS:
        return None
    # The mean of the middle half: as robust as the median, and steadier.
    return float(np.quantile(times, np.linspace(0.25, 0.75, 21)).mean())


def _band_power(fbank: Array) -> Array:
    return np.add.reduceat(np.exp(fbank[:, : _BAND_STARTS[-1]]), _BAND_STARTS[:-1], axis=1)


def _decay_times(levels_db: Array) -> Array:
    """The time that each free decay in (bands, frames) would take to fall by 60 dB."""
    ordered = np.sort(levels_db)
    floor, loud = (ordered[:, [int(share * ordered.shape[1])]] for share in (0.03, 0.995))
    lowest_peak = np.maximum(floor + NOISE_MARGIN_DB + TIMED_FALL_DB[1], loud - PEAK_RANGE_DB)
    is_peak = levels_db == ndimage.maximum_filter1d(levels_db, PEAK_FRAMES)
    peaks = np.argwhere(is_peak & (levels_db > lowest_peak))
    blocks = np.array_split(peaks, 1 + len(peaks) // BLOCK_PEAKS)
    return np.concatenate([_times_after(levels_db, *block.T) for block in blocks])


def _times_after(levels_db: Array, bands: Array, peaks: Array) -> Array:
    """Of the peaks that a free decay follows."""
    upper, lower = TIMED_FALL_DB
    frames = np.minimum(peaks[:, None] + np.arange(LONGEST_DECAY_FRAMES), levels_db.shape[1] - 1)
    falls = levels_db[bands, peaks, None] - levels_db[bands[:, None], frames]
    deepest = np.maximum.accumulate(falls, axis=1)
    is_free = np.logical_and.accumulate(deepest - falls < NEW_SOUND_DB, axis=1)
    decays = deepest[(is_free & (deepest > lower)).any(axis=1)]
    seconds = (_crossing(decays, lower) - _crossing(decays, upper)) * HOP_SECONDS
    return np.asarray(seconds * 60 / (lower - upper))


def _crossing(decays: Array, fall_db: float) -> Array:
    """The fractional frame at which each decay passes `fall_db`."""
    rows, after = np.arange(len(decays)), (decays > fall_db).argmax(axis=1)
    above, below = decays[rows, after - 1], decays[rows, after]
    return np.asarray(after - (below - fall_db) / (below - above))
