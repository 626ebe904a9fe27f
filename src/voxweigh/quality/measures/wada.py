"""SNR from the distribution of amplitudes (WADA, after Kim and Stern), which needs no pauses.

Clean speech is taken to have gamma-distributed amplitudes, and noise to be Gaussian.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy import special

from voxweigh.arrays import Array
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.long_arrays import pieces
from voxweigh.quality.analysis import Analysis

GAMMA_SHAPE = 0.4
SNRS_DB = np.arange(-20.0, 61)
"""Beyond these the curve is too flat to invert."""
SILENT_RUN = 64
"""So many zeros in a row are digital silence, which is left out."""
SMALLEST_AMPLITUDE = 1e-20


def wada_snr_db(analysis: Analysis) -> float | None:
    if not analysis.is_speech.any():
        return None
    hop, frames = analysis.recording.sample_rate * HOP_SECONDS, analysis.talking
    samples = analysis.recording.samples[round(frames.start * hop) : round(frames.stop * hop)]
    rows = samples[: len(samples) // SILENT_RUN * SILENT_RUN].reshape(-1, SILENT_RUN)

    def sounds() -> Iterator[Array]:
        return filter(len, (some[some.any(axis=1)].ravel() for some in pieces(rows)))

    found = [(len(some), some.sum(), abs(some[some != 0]).min()) for some in sounds()]
    if not found:
        return None
    counts, sums, steps = np.array(found).T
    count, step = counts.sum(), float(steps.min())
    offset = np.float32(step * round(sums.sum() / count / step))
    # A sample that was rounded to zero counts as the geometric mean of what rounds to zero.
    least = max(step / (2 * np.e), SMALLEST_AMPLITUDE)
    amplitudes = (np.maximum(abs(some - offset), least) for some in sounds())
    totals = np.array([(some.sum(), np.log(some).sum()) for some in amplitudes], float).sum(axis=0)
    statistic = np.log(totals[0] / count) - totals[1] / count
    return float(np.interp(statistic, wada_curve(), SNRS_DB))


@cache
def wada_curve() -> Array:
    """ln(mean |x|) - mean(ln |x|) at each of `SNRS_DB`, by numerical integration."""
    # Means over unit Gaussian noise n, for each amplitude s of the speech.
    s = np.geomspace(1e-4, 1e5, 1500)
    mean_abs = s * special.erf(s / np.sqrt(2)) + np.sqrt(2 / np.pi) * np.exp(-s * s / 2)
    slope = np.sqrt(2) * special.dawsn(s / np.sqrt(2)) * s  # of the mean of ln |s + n|, over ln s
    mean_log = (np.cumsum(slope) - slope / 2) * np.log(s[1] / s[0])
    mean_log -= (np.euler_gamma + np.log(2)) / 2
    scales = np.sqrt(10 ** (SNRS_DB / 10) / (GAMMA_SHAPE * (GAMMA_SHAPE + 1)))
    below = special.gammainc(GAMMA_SHAPE, np.sqrt(s[1:] * s[:-1]) / scales[:, None])
    chances = np.diff(below, prepend=0, append=1)
    return np.asarray(np.log(chances @ mean_abs) - chances @ mean_log)
