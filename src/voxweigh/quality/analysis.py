"""What all measures share, each part computed once and only when asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.recording import Recording
from voxweigh.dsp.fbank import fbank
from voxweigh.dsp.frames import NARROW_RATE, WIDE_RATE, frame_power, resample
from voxweigh.long_arrays import extremes, piecewise, stretches
from voxweigh.quality.frame_model import FrameEstimates, estimate_frames

LOUD_SPEECH_POWER = 0.01
"""Loud frames are brought to this power, so that nothing measured later depends on gain."""
AUDIBLE_RANGE = 1e-6
"""Frames this far in power below the loudest are silence, which must not move the level."""
SPEECH_PROBABILITY = 0.5
PAUSE_FRAMES = 30
DIGITAL_SILENCE_POWER = LOUD_SPEECH_POWER * 1e-8
DITHER_AMPLITUDE = 5e-4
"""Of the peak: a few steps of 16-bit audio at an ordinary level."""
SHORTEST_PADDING_SECONDS = 0.05

T = TypeVar("T")


class Analysis:
    """A recording on the 10 ms grid. Every per-frame array has `frame_count` rows."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording

    @property
    def wide(self) -> Array:
        """The samples at 16 kHz and a fixed level."""
        return self._levelled[0]

    @property
    def power(self) -> Array:
        """Mean square of each frame of `wide`."""
        return self._levelled[1]

    @property
    def frame_count(self) -> int:
        return len(self.power)

    @cached_property
    def _levelled(self) -> tuple[Array, Array]:
        samples = resample(self.recording.samples, self.recording.sample_rate, WIDE_RATE)
        power = frame_power(samples, WIDE_RATE)
        gain = np.float32(levelling_gain(power))
        return piecewise(lambda piece: piece * gain, samples), power * gain * gain

    @cached_property
    def narrow(self) -> Array:
        """The samples at 8 kHz and the level of `wide`."""
        return resample(self.wide, WIDE_RATE, NARROW_RATE)

    @cached_property
    def fbank(self) -> Array:
        return fbank(self.wide)

    @cached_property
    def estimates(self) -> FrameEstimates:
        return estimate_frames(self.fbank, self.power)

    @cached_property
    def is_speech(self) -> Array:
        return self.estimates.speech > SPEECH_PROBABILITY

    @cached_property
    def is_silent(self) -> Array:
        """Frames of digital silence, which have no spectrum and are not the noise floor."""
        return self.power < DIGITAL_SILENCE_POWER

    @cached_property
    def talking(self) -> slice:
        """The frames from the first of speech to the last, with a pause on either side."""
        speech = np.flatnonzero(self.is_speech)
        if not len(speech):
            return slice(0, 0)
        return slice(max(speech[0] - PAUSE_FRAMES, 0), speech[-1] + PAUSE_FRAMES)

    @cached_property
    def sounding(self) -> slice:
        """The recording's own samples without zeros at either end, or dithered silence at first."""
        samples = self.recording.samples
        start = _first(lambda piece: piece != 0, samples)
        if start == len(samples):
            return slice(0, 0)
        lowest, highest = extremes(samples)
        limit = DITHER_AMPLITUDE * max(highest, -lowest)
        onset = _first(lambda piece: abs(piece) > limit, samples)
        is_padded = onset - start > SHORTEST_PADDING_SECONDS * self.recording.sample_rate
        stop = len(samples) - _first(lambda piece: piece != 0, samples[::-1])
        return slice(onset if is_padded else start, stop)

    @property
    def trimmed(self) -> "Analysis":
        """The same recording from its first sound on, so that padding cannot move the frames."""
        return self._from_first_sound if self.sounding.start else self

    @cached_property
    def _from_first_sound(self) -> "Analysis":
        samples = self.recording.samples[self.sounding.start :]
        return Analysis(replace(self.recording, samples=samples))

    def once(self, compute: Callable[["Analysis"], T]) -> T:
        """The result of `compute` for this recording, kept for the next measure that needs it."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        return cast(T, self._results[compute])

    @cached_property
    def _results(self) -> dict[object, Any]:
        return {}


def _first(test: Callable[[Array], Array], samples: Array) -> int:
    """The place of the first sample that passes, or else their number."""
    for rows in stretches(samples):
        if (passes := test(samples[rows])).any():
            return int(rows.start + passes.argmax())
    return len(samples)


def levelling_gain(power: Array) -> float:
    """The factor on the samples that brings loud frames to `LOUD_SPEECH_POWER`."""
    audible = power[power > AUDIBLE_RANGE * power.max(initial=0)]
    if not len(audible):
        return 1.0
    return float(np.sqrt(LOUD_SPEECH_POWER / float(np.percentile(audible, 90))))
