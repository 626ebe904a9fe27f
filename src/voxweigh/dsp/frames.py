"""The 10 ms grid that every per-frame array shares.

Frame t is centred 12.5 ms + t × 10 ms into the signal, which is where Kaldi puts it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxweigh.arrays import Array
from voxweigh.audio.resampling import resample as resample
from voxweigh.long_arrays import piecewise, release

WIDE_RATE = 16_000
NARROW_RATE = 8_000
FRAMES_PER_SECOND = 100
HOP_SECONDS = 1 / FRAMES_PER_SECOND
FRAME_SECONDS = 0.025
BLOCK_FRAMES = 256
"""Frames handled at once: few enough for their spectra to stay in the processor's cache."""


def frame_count(sample_count: int, rate: int) -> int:
    """How many whole 25 ms frames a signal holds."""
    return max(0, 1 + (sample_count - round(FRAME_SECONDS * rate)) // (rate // FRAMES_PER_SECOND))


def frame_blocks(samples: Array, rate: int, length: int, count: int) -> Iterator[Array]:
    """The first `count` frames of `length` samples, as read-only (frames, length) blocks.

    Frames longer than 25 ms keep their centre on the grid, and see zeros past the signal's ends.
    """
    hop = rate // FRAMES_PER_SECOND
    lead = (length - round(FRAME_SECONDS * rate)) // 2
    for first in range(0, count, BLOCK_FRAMES):
        start = first * hop - lead
        stop = start + (min(BLOCK_FRAMES, count - first) - 1) * hop + length
        piece = samples[max(start, 0) : stop]
        if len(piece) < stop - start:
            before = max(-start, 0)
            piece = np.pad(piece, (before, stop - start - before - len(piece)))
        yield sliding_window_view(piece, length)[::hop]
        release(samples[max(start, 0) : stop])


def frame_power(samples: Array, rate: int) -> Array:
    """Mean square of each 25 ms frame about its own mean, shape (frames,)."""
    if not frame_count(len(samples), rate):
        return np.zeros(0, np.float32)
    # Frames overlap, so each 5 ms cell is summed once: a frame is five cells, and a hop two.
    size = rate // FRAMES_PER_SECOND // 2
    cells = samples[: len(samples) // size * size].reshape(-1, size)
    means, variances = piecewise(_moments, cells).T
    fives = [slice(first, len(cells) - 4 + first, 2) for first in range(5)]
    within = np.mean([variances[rows] for rows in fives], axis=0)
    return np.asarray(within + np.var([means[rows] for rows in fives], axis=0))


def _moments(cells: Array) -> Array:
    means = np.einsum("ij->i", cells) / cells.shape[1]
    centred = cells - means[:, None]
    return np.column_stack([means, np.einsum("ij,ij->i", centred, centred) / cells.shape[1]])


def runs(flags: Array) -> Array:
    """Start and stop index of each stretch of true values, shape (stretches, 2)."""
    return np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0)).reshape(-1, 2)
