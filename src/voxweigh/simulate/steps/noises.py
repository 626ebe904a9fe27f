"""Steps that add a sound."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.random import Generator, default_rng
from scipy import fft, ndimage, signal, special

from voxweigh.arrays import Array
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.simulate.steps.base import (
    PACKET_SAMPLES,
    BaseStep,
    Decibels,
    Factor,
    Seed,
    Share,
    Spread,
    excerpt,
    read_wide,
    rms,
)
from voxweigh.simulate.steps.timing import Speed
from voxweigh.simulate.synthetic_noise import SYNTHETIC_NOISES, recolour

GATE_RAMP = np.hanning(321) / np.hanning(321).sum()
SHAPE_HZ = np.geomspace(62.5, 8000, 22)
"""Thirds of an octave."""
SWING_TURNS_PER_SECOND = 1.5


class Noise(BaseStep, frozen=True):
    """The sum of `sources`, each a file or a synthetic noise's name, below the mean power."""

    sources: Annotated[tuple[str, ...], Meta(min_length=1)]
    snr_db: Decibels
    share: Share = 1.0
    """Of the time, in stretches of about a second. `snr_db` holds while the noise is on."""
    speed: Factor = 1.0
    spread_db: Spread = 0.0
    """With `speed`, makes many noises of one recording."""
    seed: Seed = 0

    def apply(self, samples: Array, chance: Generator) -> Array:
        return np.asarray(samples + self.render(samples, chance))

    def render(self, samples: Array, chance: Generator) -> Array:
        """What `apply` adds."""
        character, length = default_rng(self.seed), len(samples)
        noise = np.zeros(length, np.float32)
        for source in self.sources:
            if source in SYNTHETIC_NOISES:
                layer = SYNTHETIC_NOISES[source](length, character, chance)
            else:
                layer = excerpt(read_wide(source), int(length * self.speed) + 2, chance)
                layer = Speed(self.speed).apply(layer, chance)[:length]
            noise += layer / (rms(layer) or 1)
        if self.spread_db:
            noise = recolour(noise, character, spread_db=self.spread_db)
        noise *= rms(samples) / (rms(noise) or 1) / 10 ** (self.snr_db / 20)
        return noise * _gate(length, self.share, chance) if self.share < 1 else noise


class ShapedNoise(BaseStep, frozen=True):
    """Random noise with a measured spectrum and unsteadiness. It holds no recorded sound."""

    levels_db: Annotated[
        tuple[Decibels, ...], Meta(min_length=len(SHAPE_HZ), max_length=len(SHAPE_HZ))
    ]
    """Power density at `SHAPE_HZ`."""
    snr_db: Decibels
    swing_db: Annotated[tuple[Decibels, ...], Meta(min_length=1)] = (0.0,)
    """Rising levels, at each of which the noise spends the same share of the time."""

    def apply(self, samples: Array, chance: Generator) -> Array:
        length, size = len(samples), fft.next_fast_len(len(samples), real=True)
        shape = np.interp(fft.rfftfreq(size, 1 / WIDE_RATE), SHAPE_HZ, _gains(self.levels_db))
        spectrum = chance.standard_normal(2 * len(shape), np.float32).view(np.complex64)
        noise = fft.irfft(spectrum * shape.astype(np.float32), size)[:length]
        gains = _gains(self.swing_db)
        swing = (gains / rms(gains))[(_drift(length, chance) * len(gains)).astype(int)]
        swing = ndimage.uniform_filter1d(swing, PACKET_SAMPLES)
        level = rms(samples) / (rms(noise) or 1) / 10 ** (self.snr_db / 20)
        return np.asarray(samples + level * noise * swing.astype(np.float32))


def _gains(levels_db: tuple[float, ...]) -> Array:
    return np.asarray(10 ** (np.array(levels_db) / 20))


def _drift(length: int, chance: Generator) -> Array:
    """A slow random course that spends equal time everywhere from 0 to just under 1."""
    times = np.arange(length // PACKET_SAMPLES + 1) * PACKET_SAMPLES / WIDE_RATE
    turn, part = np.divmod(times * SWING_TURNS_PER_SECOND + chance.random(), 1)
    turns = chance.standard_normal(int(turn[-1]) + 2)
    course = np.interp(turn + part, np.arange(len(turns)), turns) / np.hypot(part, 1 - part)
    return np.repeat(special.ndtr(course.clip(-5, 5)), PACKET_SAMPLES)[:length]


def _gate(length: int, share: float, chance: Generator) -> Array:
    gate, position, is_open = np.zeros(length, np.float32), 0, chance.random() < share
    while position < length:
        span = 1 + int(WIDE_RATE * chance.uniform(0.5, 4) * (share if is_open else 1 - share))
        gate[position : position + span] = is_open
        position, is_open = position + span, not is_open
    return np.asarray(signal.oaconvolve(gate, GATE_RAMP.astype(np.float32), "same"))
