"""Steps that add reflections."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator, default_rng
from scipy import signal

from voxweigh.arrays import Array
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.simulate.steps.base import BaseStep, Decibels, Seed, read_wide


class Room(BaseStep, frozen=True):
    """A measured impulse response."""

    path: str

    def apply(self, samples: Array, chance: Generator) -> Array:
        return _convolve(samples, read_wide(self.path))


class SyntheticRoom(BaseStep, frozen=True):
    """A direct sound and a noise tail whose highs die sooner, as they do in rooms."""

    t60: Annotated[float, Meta(ge=0.02, le=20)]
    direct_to_reverberant_db: Decibels = 0.0
    seed: Seed = 0

    def apply(self, samples: Array, chance: Generator) -> Array:
        return _convolve(samples, self.response())

    def response(self) -> Array:
        seconds = np.arange(int(WIDE_RATE * self.t60)) / WIDE_RATE
        noise = default_rng(self.seed).standard_normal(len(seconds))
        lows = signal.sosfilt(signal.butter(2, 3000, fs=WIDE_RATE, output="sos"), noise)
        decay = 10 ** (-3 * seconds / self.t60)
        tail = (lows * decay + (noise - lows) * decay**1.3) * (seconds > 0.003)
        response = tail / np.linalg.norm(tail) / 10 ** (self.direct_to_reverberant_db / 20)
        response[0] = 1
        return np.asarray(response, np.float32)


class Echo(BaseStep, frozen=True):
    """One reflection: from a table or a pipe within a few ms, or from a far wall or line."""

    seconds: Annotated[float, Meta(ge=0.0002, le=2)]
    level_db: Decibels = -6.0

    def apply(self, samples: Array, chance: Generator) -> Array:
        late = np.pad(samples, (round(self.seconds * WIDE_RATE), 0))[: len(samples)]
        return np.asarray(samples + late * np.float32(10 ** (self.level_db / 20)))


def _convolve(samples: Array, response: Array) -> Array:
    unit_response = response / np.linalg.norm(response)
    return np.asarray(signal.oaconvolve(samples, unit_response)[: len(samples)])
