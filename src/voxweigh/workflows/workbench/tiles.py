"""Waveform and spectrogram in tiles, whose cost does not depend on the recording's length.

At level n a column stands for 2**n samples. Fine levels are worked out from the samples when
they are asked for, and coarse ones are stored.
"""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import fft

from voxweigh.arrays import Array
from voxweigh.dsp.frames import HOP_SECONDS

TILE_COLUMNS = 512
ROWS = 128
HIGHEST_HZ = 8000
WINDOW_SECONDS = 0.01
"""About a pitch period of a low voice, so that formants show."""
FLAT_AT_HZ = 1000
"""Levels are tilted by 6 dB an octave around it, as speech falls by about as much."""
FLOOR_DB, STEPS_PER_DB = -140, 1.5
"""Stored levels fill a byte."""
SHOWN_RANGE_DB = 55
LOUD_PERCENTILE = 99.9
STORED_COLUMNS_PER_SECOND = 16
"""At most. A tile of any finer level then needs about half a minute of audio or less."""
COLUMN = np.dtype([("low", "f4"), ("high", "f4"), ("levels", "u1", ROWS)])


def top_hz(rate: int) -> float:
    return ROWS * rate / _fft_size(rate)


def first_stored_level(rate: int) -> int:
    return (rate // STORED_COLUMNS_PER_SECOND).bit_length()


def columns_of(samples: Array, rate: int, level: int, index: int) -> Array:
    """One tile, of type `COLUMN`. The last is shorter, and any beyond it are empty."""
    step, length = 2**level, round(WINDOW_SECONDS * rate)
    start = index * TILE_COLUMNS * step
    own = samples[start : start + TILE_COLUMNS * step]
    edges = np.arange(0, len(own), step)
    columns = np.zeros(len(edges), COLUMN)
    if not len(own):
        return columns
    columns["low"], columns["high"] = (f.reduceat(own, edges) for f in (np.minimum, np.maximum))
    hop = min(step, 2 ** (length.bit_length() - 1))
    centres = start + np.arange(0, len(own), hop) + hop // 2
    frames = samples.take(centres[:, None] + np.arange(length) - length // 2, mode="clip")
    window = np.hanning(length).astype(np.float32)
    spectra = fft.rfft(frames * (window / window.sum()), _fft_size(rate))[:, :ROWS]
    tilt = (np.arange(ROWS, dtype=np.float32) + 0.5) * (top_hz(rate) / ROWS / FLAT_AT_HZ)
    decibels = 20 * np.log10(np.abs(spectra) * tilt + 10 ** (FLOOR_DB / 20))
    steps = _means((decibels - FLOOR_DB) * STEPS_PER_DB, step // hop)
    columns["levels"] = steps.round().clip(0, 255)
    return columns


def stored_levels(samples: Array, rate: int) -> Iterator[tuple[int, Array]]:
    """Each level's number and all its columns, until one column is the whole recording."""
    level = first_stored_level(rate)
    tiles = range(-(-len(samples) // (TILE_COLUMNS * 2**level)))
    columns = np.concatenate([columns_of(samples, rate, level, index) for index in tiles])
    yield level, columns
    while len(columns) > 1:
        pairs = np.arange(0, len(columns), 2)
        halved = np.zeros(len(pairs), COLUMN)
        halved["low"] = np.minimum.reduceat(columns["low"], pairs)
        halved["high"] = np.maximum.reduceat(columns["high"], pairs)
        halved["levels"] = _means(columns["levels"], 2).round()
        level, columns = level + 1, halved
        yield level, columns


def loud_level(columns: Array) -> float:
    """What a spectrogram shows as black."""
    shares = np.cumsum(np.histogram(columns["levels"], 256, (0, 256))[0]) / columns["levels"].size
    return max(float(np.searchsorted(shares, LOUD_PERCENTILE / 100)), SHOWN_RANGE_DB * STEPS_PER_DB)


def spectrogram_png(columns: Array, loud: float) -> bytes:
    """Dark on white, with low frequencies at the bottom."""
    lightness = (loud - columns["levels"].T[::-1]) / (SHOWN_RANGE_DB * STEPS_PER_DB)
    buffer = io.BytesIO()
    picture = Image.fromarray((255 * lightness.clip(0, 1)).astype(np.uint8))
    picture.save(buffer, "png", compress_level=1)
    return buffer.getvalue()


def track_tile(track: Array, rate: int, level: int, index: int) -> Array:
    """The mean in each column of a track on the 10 ms grid, which is zero beyond its end."""
    columns = index * TILE_COLUMNS + np.arange(TILE_COLUMNS + 1.0)
    edges = (columns * 2**level / rate / HOP_SECONDS).astype(int)
    starts, stops = edges[:-1], np.maximum(edges[1:], edges[:-1] + 1)
    sums = np.append(0, np.cumsum(track[starts[0] : stops[-1]], dtype=np.int64))
    before, after = (sums.take(ends - starts[0], mode="clip") for ends in (starts, stops))
    return np.asarray((after - before) / (stops - starts))


def _fft_size(rate: int) -> int:
    return int(fft.next_fast_len(round(ROWS * rate / min(HIGHEST_HZ, rate / 2)), real=True))


def _means(rows: Array, count: int) -> Array:
    """Of each `count` rows; the last group may have fewer."""
    edges = np.arange(0, len(rows), count)
    sizes = np.diff(edges, append=len(rows)).astype(np.float32)
    return np.asarray(np.add.reduceat(rows, edges, dtype=np.float32) / sizes[:, None])
