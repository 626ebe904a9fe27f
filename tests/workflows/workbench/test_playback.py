import io

import numpy as np
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.audio.loading import load
from voxweigh.workflows.workbench.playback import JoinedWav

RECORDING = load(
    np.random.default_rng(0).integers(-32768, 32767, 44100, np.int16), sample_rate=44100
)
SPANS = [(0.013, 0.1), (0.25, 0.251), (0.9, 1.0)]
WAV = JoinedWav(RECORDING, SPANS)


def test_it_plays_exactly_the_samples_that_are_compared():
    samples, rate = soundfile.read(io.BytesIO(WAV.read(0, WAV.size)), dtype="float32")
    assert rate == 44100
    assert np.array_equal(samples, load(RECORDING, ranges=SPANS).samples)


@given(st.integers(0, 60) | st.integers(0, WAV.size + 9), st.integers(0, 9000))
def test_any_bytes_are_those_of_the_whole_file(start, count):
    assert WAV.read(start, start + count) == WAV.read(0, WAV.size)[start : start + count]


def test_gain_clips_and_does_not_wrap_around():
    wav = JoinedWav(RECORDING, [(0, np.inf)], gain=8)
    samples, _ = soundfile.read(io.BytesIO(wav.read(0, wav.size)))
    assert np.allclose(samples, (8 * RECORDING.samples).clip(-1, 1), atol=1e-4)


def test_no_stretches_give_an_empty_sound():
    wav = JoinedWav(RECORDING, [])
    assert soundfile.info(io.BytesIO(wav.read(0, 999))).frames == 0
