"""What all steps share."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta
from numpy.random import Generator

from voxweigh.arrays import Array
from voxweigh.audio.loading import load
from voxweigh.audio.recording import Recording
from voxweigh.dsp.frames import WIDE_RATE, resample

PACKET_SAMPLES = WIDE_RATE // 50

# Limits that `chains.checked` holds a user's steps to.
Seed = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(gt=0, le=1)]
Decibels = Annotated[float, Meta(ge=-100, le=100)]
Spread = Annotated[float, Meta(ge=0, le=40)]
Factor = Annotated[float, Meta(ge=0.25, le=4)]
Hertz = Annotated[float, Meta(ge=10, lt=WIDE_RATE / 2)]


class BaseStep(
    msgspec.Struct, frozen=True, tag_field="step", tag=str.lower, forbid_unknown_fields=True
):
    pass


def wide(recording: Recording) -> Array:
    return resample(recording.samples, recording.sample_rate, WIDE_RATE)


def read_wide(path: str) -> Array:
    return _decoded(path, Path(path).stat().st_mtime_ns)


@lru_cache(maxsize=128)
def _decoded(path: str, modified_ns: int) -> Array:
    return wide(load(path))


def rms(samples: Array) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))


def excerpt(samples: Array, length: int, chance: Generator) -> Array:
    if len(samples) < length:
        return np.resize(np.roll(samples, chance.integers(len(samples))), length)
    start = chance.integers(len(samples) - length + 1)
    return samples[start : start + length]
