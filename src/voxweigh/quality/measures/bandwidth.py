"""The highest frequency that carries speech, up to the 8 kHz that the analysis sees.

A band carries speech if it is loud enough not to be a codec's spill, and if its level moves,
which that of dither and hiss does not.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.long_arrays import joined, rows_at, stretches
from voxweigh.quality.analysis import Analysis

POOLED_FRAMES = 5
"""Averaged in dB, like neighbouring bands, which calms both noise and clicks."""
MOST_FRAMES = 100_000
"""Of a longer recording, an even sample of about a quarter of an hour settles the quantiles."""
QUIET_AND_LOUD = (0.15, 0.98)
"""Quantiles over time. Only the few fricatives reach the top bands."""
LEVEL_RAMP_DB = (-28.0, -24.0)
"""Relative to the telephone band, after pre-emphasis. Lossy codecs spill 30 to 40 dB under it."""
SWING_RAMP_DB = (4.0, 5.0)
"""Steady noise swings by about 3 dB."""

_REFERENCE_BANDS = (BAND_CENTRES_HZ > 300) & (BAND_CENTRES_HZ < 3000)
_MIDPOINTS_HZ = (BAND_CENTRES_HZ[1:] + BAND_CENTRES_HZ[:-1]) / 2
_WIDTHS_HZ = np.diff(_MIDPOINTS_HZ, prepend=0, append=WIDE_RATE / 2)
_NEIGHBOURS = sum(np.eye(len(_WIDTHS_HZ), k=step, dtype=np.float32) for step in (-1, 0, 1))
_NEIGHBOURS /= np.sum(_NEIGHBOURS, axis=1, keepdims=True)


def bandwidth_hz(analysis: Analysis) -> float | None:
    speech = np.flatnonzero(analysis.is_speech)
    if len(speech) + 1 < 2 * POOLED_FRAMES:
        return None
    logs = rows_at(analysis.fbank, speech)
    stride = 1 + len(logs) // MOST_FRAMES
    pools = sliding_window_view(logs, POOLED_FRAMES, axis=0)
    pooled = joined(
        np.asarray(sum(np.moveaxis(pools[rows][-rows.start % stride :: stride], 2, 0)))
        for rows in stretches(pools)
    )
    ranks = [int(quantile * len(pooled)) for quantile in QUIET_AND_LOUD]
    ordered = np.sort(_NEIGHBOURS @ np.transpose(pooled))
    quiet, loud = ordered[:, ranks].T * (10 / np.log(10) / POOLED_FRAMES)
    level = loud - np.median(loud[_REFERENCE_BANDS])
    present = np.interp(level, LEVEL_RAMP_DB, (0, 1)) * np.interp(
        loud - quiet, SWING_RAMP_DB, (0, 1)
    )
    # Counting doubtful bands in part keeps the result from jumping. Holes lower down do not count.
    below_the_top = np.maximum.accumulate(present[::-1])[::-1]
    highest_hz = round(float(below_the_top @ _WIDTHS_HZ))
    return min(float(highest_hz), analysis.recording.sample_rate / 2) or None
