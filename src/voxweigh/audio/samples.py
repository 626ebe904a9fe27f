"""Samples of any number type as float32 at full scale ±1."""

import numpy as np

from voxweigh.arrays import Array
from voxweigh.errors import InputError
from voxweigh.long_arrays import extremes

MAX_AMPLITUDE = 2.0**31
"""Some programs store unscaled integers as floats. Anything larger is not audio."""
NO_SAMPLES = "there are no samples; check that the recording was saved completely"


def to_float(samples: Array) -> Array:
    """Float32 input is returned as it is."""
    if samples.dtype == np.float32:
        return samples
    with np.errstate(over="ignore", invalid="ignore"):
        floats = samples.astype(np.float32)
    if samples.dtype.kind in "iu":
        floats *= np.float32(2.0 ** (1 - 8 * samples.dtype.itemsize))
    if samples.dtype.kind == "u":
        floats -= 1
    return floats


def check_samples(samples: Array) -> None:
    if not len(samples):
        raise InputError(NO_SAMPLES)
    lowest, highest = extremes(samples)
    if not (lowest >= -MAX_AMPLITUDE and highest <= MAX_AMPLITUDE):
        raise InputError(
            "some samples are NaN, infinite or far beyond full scale; export the recording again "
            "from its source"
        )
