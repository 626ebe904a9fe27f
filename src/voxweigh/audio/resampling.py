"""Samples at another rate."""

import math

import soxr

from voxweigh.arrays import Array
from voxweigh.long_arrays import joined, stretches


def resample(samples: Array, rate: float, new_rate: float) -> Array:
    """Of floats with shape (samples,) or (samples, channels)."""
    if rate == new_rate:
        return samples
    stream = soxr.ResampleStream(rate, new_rate, math.prod(samples.shape[1:]), samples.dtype)
    return joined(
        stream.resample_chunk(samples[rows], last=rows.stop == len(samples))
        for rows in stretches(samples)
    )
