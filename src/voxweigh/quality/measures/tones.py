"""Steady lines in the spectrum below 4 kHz: mains hum, and other tones."""

import numpy as np
from scipy import fft

from voxweigh.arrays import Array
from voxweigh.dsp.frames import NARROW_RATE
from voxweigh.dsp.spectra import decibels
from voxweigh.long_arrays import release
from voxweigh.quality.analysis import Analysis

WINDOW_SAMPLES = NARROW_RATE // 2
"""Bins of 2 Hz. No voice holds its pitch that closely for three quarters of a recording."""
SHORTEST_SAMPLES = 3 * NARROW_RATE
FEWEST_WINDOWS = 12
MOST_WINDOWS = 64
PROMINENCE = 10.0
"""In power over the surroundings. The steady spectrum of noise has no such peaks."""
LOWEST_HZ = 40
MAINS_HZ = (50, 60)
HIGHEST_HUM_HZ = 900
"""Above this, a round frequency is as likely to be a test or signalling tone."""
ABSENT_DB = -60.0

_WINDOW = np.hanning(WINDOW_SAMPLES).astype(np.float32)
_BINS_HZ = fft.rfftfreq(WINDOW_SAMPLES, 1 / NARROW_RATE)[:-1]
_LINE_BINS = np.arange(-2, 3)
_SURROUNDINGS = abs(np.arange(-10, 11)) > _LINE_BINS[-1]


def hum_db(analysis: Analysis) -> float | None:
    """Power of the lines at multiples of 50 Hz, or of 60 Hz, relative to the whole signal."""
    levels = analysis.once(_hum_and_tones)
    return levels[0] if levels else None


def tones_db(analysis: Analysis) -> float | None:
    """Power of all other lines, relative to the whole signal."""
    levels = analysis.once(_hum_and_tones)
    return levels[1] if levels else None


def _hum_and_tones(analysis: Analysis) -> tuple[float, ...]:
    step = NARROW_RATE / analysis.recording.sample_rate
    start = round(analysis.sounding.start * step)
    length = round((analysis.sounding.stop - analysis.sounding.start) * step) - 1
    if length < SHORTEST_SAMPLES:
        return ()
    count = min(max(length // WINDOW_SAMPLES, FEWEST_WINDOWS), MOST_WINDOWS)
    starts = start + np.linspace(0, length - WINDOW_SAMPLES, count, dtype=int)
    windows = np.stack([analysis.narrow[first : first + WINDOW_SAMPLES] for first in starts])
    release(analysis.narrow)
    windows -= windows.mean(axis=1, keepdims=True)
    power = np.square(np.abs(fft.rfft(windows * _WINDOW)[:, :-1]))
    hz, line_power = _lines(np.sort(power.T)[:, count // 4])
    shares = line_power / max(power.sum() / count, 1e-20)
    is_hum = max((_on_mains(hz, mains) for mains in MAINS_HZ), key=lambda on: shares[on].sum())
    return tuple(max(float(decibels(shares[on].sum())), ABSENT_DB) for on in (is_hum, ~is_hum))


def _lines(spectrum: Array) -> tuple[Array, Array]:
    """The frequency and power of each narrow peak."""
    floor = np.convolve(spectrum, _SURROUNDINGS / _SURROUNDINGS.sum(), "same")
    peaks = np.flatnonzero((spectrum > PROMINENCE * floor) & (_BINS_HZ >= LOWEST_HZ))
    around = spectrum.take(peaks[:, None] + _LINE_BINS, mode="clip")
    is_top = _LINE_BINS[around.argmax(axis=1)] == 0
    power = around.sum(axis=1) - len(_LINE_BINS) * floor[peaks]
    return _BINS_HZ[peaks[is_top]], power[is_top]


def _on_mains(hz: Array, mains_hz: int) -> Array:
    """Within a bin of a harmonic, which covers the drift of a power grid."""
    offset = abs(hz - mains_hz * np.rint(hz / mains_hz))
    return np.asarray((offset <= _BINS_HZ[1]) & (hz <= HIGHEST_HUM_HZ))
