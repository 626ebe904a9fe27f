"""Steps of microphones and lines."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator, default_rng
from scipy import fft, signal

from voxweigh.arrays import Array
from voxweigh.dsp.frames import WIDE_RATE, resample
from voxweigh.simulate.codecs import through_codec
from voxweigh.simulate.steps.base import PACKET_SAMPLES, BaseStep, Hertz, Seed, Share, Spread
from voxweigh.simulate.synthetic_noise import recolour


class Microphone(BaseStep, frozen=True):
    """A random smooth frequency response."""

    spread_db: Spread
    tilt_db: Annotated[float, Meta(ge=-20, le=20)] = 0.0
    seed: Seed = 0

    def apply(self, samples: Array, chance: Generator) -> Array:
        character = default_rng(self.seed)
        return recolour(samples, character, spread_db=self.spread_db, tilt_db=self.tilt_db)


class Band(BaseStep, frozen=True):
    """A Butterworth band-pass."""

    low_hz: Hertz
    high_hz: Hertz
    order: Annotated[int, Meta(ge=1, le=20)] = 4

    def apply(self, samples: Array, chance: Generator) -> Array:
        edges = (self.low_hz, self.high_hz)
        sections = signal.butter(self.order, edges, "bandpass", fs=WIDE_RATE, output="sos")
        return np.asarray(signal.sosfilt(sections, samples), np.float32)


class LowPass(BaseStep, frozen=True):
    """A steep limit, as storage at twice this rate sets."""

    high_hz: Annotated[float, Meta(ge=500, lt=WIDE_RATE / 2)]

    def apply(self, samples: Array, chance: Generator) -> Array:
        stored = resample(np.pad(samples, (0, PACKET_SAMPLES)), WIDE_RATE, 2 * self.high_hz)
        return resample(stored, 2 * self.high_hz, WIDE_RATE)[: len(samples)]


class Clipping(BaseStep, frozen=True):
    """Saturation of this share of the samples."""

    share: Annotated[float, Meta(gt=0, le=0.9)]

    def apply(self, samples: Array, chance: Generator) -> Array:
        limit = np.quantile(np.abs(samples), 1 - self.share)
        return np.asarray(samples.clip(-limit, limit), np.float32)


class Codec(BaseStep, frozen=True):
    name: str
    bit_rate: int | None = None

    def apply(self, samples: Array, chance: Generator) -> Array:
        return through_codec(samples, WIDE_RATE, self.name, self.bit_rate)


class PacketLoss(BaseStep, frozen=True):
    """This share of 20 ms packets falls silent, `burst` at a time."""

    share: Annotated[float, Meta(gt=0, le=0.9)]
    burst: Annotated[int, Meta(ge=1, le=500)] = 2

    def apply(self, samples: Array, chance: Generator) -> Array:
        span = PACKET_SAMPLES * self.burst
        arrived = chance.random(len(samples) // span + 1) >= self.share
        return np.asarray(samples * np.repeat(arrived, span)[: len(samples)])


class Mistuning(BaseStep, frozen=True):
    """Every frequency moves by the same amount, as in a sideband radio or a voice changer."""

    shift_hz: Annotated[float, Meta(ge=-2000, le=2000)]

    def apply(self, samples: Array, chance: Generator) -> Array:
        analytic = signal.hilbert(samples, fft.next_fast_len(len(samples)))[: len(samples)]
        return np.asarray(np.real(analytic * _carrier(self.shift_hz, len(samples))), np.float32)


class Tremolo(BaseStep, frozen=True):
    """The level swings at a steady rate, as behind a fan or with a faulty power supply."""

    rate_hz: Annotated[float, Meta(ge=0.1, le=2000)]
    depth: Share = 0.5

    def apply(self, samples: Array, chance: Generator) -> Array:
        swing = 1 + self.depth * _carrier(self.rate_hz, len(samples)).real
        return np.asarray(samples * swing, np.float32)


def _carrier(hz: float, length: int) -> Array:
    return np.asarray(np.exp(2j * np.pi * hz / WIDE_RATE * np.arange(length)))
