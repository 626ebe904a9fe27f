"""Steps of what recorders, phones and meeting programs do to sound."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator
from scipy import ndimage, signal

from voxweigh.arrays import Array
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.simulate.steps.base import PACKET_SAMPLES, BaseStep, Decibels, Share, rms

TRANSFORM_FRAME = 512
NOISE_PERCENTILE = 20
LARGEST_BOOST = 10
"""Of gain control, over the gain at the mean level. Silence would otherwise have no limit."""


class Suppression(BaseStep, frozen=True):
    """Noise suppression: `strength` times the steady noise's power is taken from each bin."""

    strength: Annotated[float, Meta(gt=0, le=100)] = 4.0
    floor_db: Annotated[float, Meta(ge=-100, le=0)] = -20.0

    def apply(self, samples: Array, chance: Generator) -> Array:
        spectrum = _spectrum(samples)
        power = np.square(np.abs(spectrum))
        steady = np.percentile(ndimage.uniform_filter1d(power, 5), NOISE_PERCENTILE, axis=1)
        kept = 1 - self.strength * steady[:, None] / (power + 1e-20)
        gain = np.sqrt(kept.clip(10 ** (self.floor_db / 10), 1))
        return _sound(spectrum * gain, len(samples))


class Thinning(BaseStep, frozen=True):
    """Only the strongest `share` of each moment's frequencies is kept, as by a starved codec."""

    share: Share = 0.15

    def apply(self, samples: Array, chance: Generator) -> Array:
        sizes = np.abs(spectrum := _spectrum(samples))
        return _sound(spectrum * (sizes >= np.quantile(sizes, 1 - self.share, 0)), len(samples))


class Gate(BaseStep, frozen=True):
    """Silence wherever the level is under `threshold_db`, relative to the mean level."""

    threshold_db: Decibels = -12.0

    def apply(self, samples: Array, chance: Generator) -> Array:
        level = ndimage.uniform_filter1d(np.square(samples), PACKET_SAMPLES)
        return np.asarray(samples * (level > rms(samples) ** 2 * 10 ** (self.threshold_db / 10)))


class GainControl(BaseStep, frozen=True):
    """Changes of level over more than `seconds` shrink by `ratio`, in decibels."""

    seconds: Annotated[float, Meta(ge=0.002, le=60)] = 0.1
    ratio: Annotated[float, Meta(ge=1, le=100)] = 4.0

    def apply(self, samples: Array, chance: Generator) -> Array:
        power = np.square(samples / (rms(samples) or 1), dtype=np.float64)
        level = ndimage.uniform_filter1d(power, round(self.seconds * WIDE_RATE))
        gain = level.clip(LARGEST_BOOST**-2) ** ((1 / self.ratio - 1) / 2)
        return np.asarray(samples * gain, np.float32)


class Overdrive(BaseStep, frozen=True):
    """Soft saturation. At 0 dB it sets in at the mean level."""

    drive_db: Decibels = 0.0

    def apply(self, samples: Array, chance: Generator) -> Array:
        knee = (rms(samples) or 1) / 10 ** (self.drive_db / 20)
        return np.asarray(knee * np.tanh(samples / knee), np.float32)


class Rattle(BaseStep, frozen=True):
    """A loudspeaker that swings further one way. At a `depth` of 1 the other way is lost."""

    depth: Share = 0.3

    def apply(self, samples: Array, chance: Generator) -> Array:
        return np.asarray(samples + self.depth * np.abs(samples), np.float32)


class Quantisation(BaseStep, frozen=True):
    """Rounding to so many bits between the peaks."""

    bits: Annotated[int, Meta(ge=2, le=24)]

    def apply(self, samples: Array, chance: Generator) -> Array:
        step = (np.abs(samples).max() or 1) / 2 ** (self.bits - 1)
        return np.asarray(np.round(samples / step) * step, np.float32)


def _spectrum(samples: Array) -> Array:
    padded = np.pad(samples, (0, TRANSFORM_FRAME))
    return np.asarray(signal.stft(padded, nperseg=TRANSFORM_FRAME)[2])


def _sound(spectrum: Array, length: int) -> Array:
    return np.asarray(signal.istft(spectrum)[1][:length], np.float32)
