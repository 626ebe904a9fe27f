import kaldi_native_fbank
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.audio.loading import load
from voxweigh.dsp.fbank import fbank
from voxweigh.dsp.frames import frame_blocks, frame_count, frame_power, runs
from voxweigh.dsp.mfcc import deltas, mfcc


def kaldi_fbank(samples):
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(16_000, samples)
    bank.input_finished()
    return np.reshape([bank.get_frame(i) for i in range(bank.num_frames_ready)], (-1, 80))


def test_matches_kaldi_on_real_speech(shared):
    samples = load(shared / "formats/reference/speaker_a.flac").samples
    np.testing.assert_allclose(fbank(samples), kaldi_fbank(samples), atol=2e-3)


@given(st.integers(0, 60_000), st.sampled_from([0, 1e-4, 0.3]), st.sampled_from([0, 0.01]))
def test_matches_kaldi_at_any_length_level_and_offset(length, level, offset):
    noise = np.random.default_rng(length).standard_normal(length)
    samples = (level * (noise + offset)).astype(np.float32)
    np.testing.assert_allclose(fbank(samples), kaldi_fbank(samples), atol=5e-3)


@pytest.mark.parametrize("length", [200, 320, 512])
def test_frames_of_every_length_share_their_centres(length):
    ramp = np.arange(30_000, dtype=np.float32)
    frames = np.concatenate(list(frame_blocks(ramp, 8000, length, frame_count(len(ramp), 8000))))
    np.testing.assert_array_equal(frames[:, length // 2], 100 + 80 * np.arange(373))


@given(st.integers(0, 3000), st.sampled_from([0, 0.5]))
def test_frame_power_is_each_frame_s_variance(length, offset):
    samples = (np.random.default_rng(length).normal(0, 1e-3, length) + offset).astype(np.float32)
    expected = [samples[t : t + 400].astype(float).var() for t in range(0, length - 399, 160)]
    np.testing.assert_allclose(frame_power(samples, 16_000), expected, rtol=1e-3)


def test_runs():
    assert runs(np.array([1, 1, 0, 0, 1, 0, 1], bool)).tolist() == [[0, 2], [4, 5], [6, 7]]


def test_gain_moves_only_the_first_cepstral_coefficient():
    noise = np.random.default_rng(0).standard_normal(8000).astype(np.float32)
    change = mfcc(fbank(10 * noise), 14) - mfcc(fbank(noise), 14)
    assert (change[:, 0] > 1).all()
    np.testing.assert_allclose(change[:, 1:], 0, atol=1e-3)


def test_the_delta_of_a_line_is_its_slope():
    np.testing.assert_allclose(deltas(3.0 * np.arange(20)[:, None])[2:-2], 3)
