"""Steps that change the duration."""

from typing import Annotated

from msgspec import Meta
from numpy.random import Generator

from voxweigh.arrays import Array
from voxweigh.dsp.frames import WIDE_RATE, resample
from voxweigh.simulate.steps.base import BaseStep, Factor, excerpt


class Excerpt(BaseStep, frozen=True):
    """A stretch from a random place; all of a shorter recording."""

    seconds: Annotated[float, Meta(ge=0.1, le=86_400)]

    def apply(self, samples: Array, chance: Generator) -> Array:
        return excerpt(samples, min(round(self.seconds * WIDE_RATE), len(samples)), chance)


class Speed(BaseStep, frozen=True):
    """Faster and higher, or slower and lower: in effect another speaker."""

    factor: Factor

    def apply(self, samples: Array, chance: Generator) -> Array:
        return resample(samples, WIDE_RATE * self.factor, WIDE_RATE)
