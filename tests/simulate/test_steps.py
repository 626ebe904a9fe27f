import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from voxweigh.audio.loading import load
from voxweigh.simulate import steps
from voxweigh.simulate.codecs import CODECS
from voxweigh.simulate.scenes import Materials, random_scene, strange_scene, with_device
from voxweigh.simulate.steps import Chain, degrade
from voxweigh.simulate.synthetic_noise import SYNTHETIC_NOISES


@pytest.fixture(scope="module")
def speech(examples):
    return degrade(load(examples / "synthetic_known_a.opus", ranges="1-4"), ())


def power_db(samples):
    return 10 * np.log10(np.mean(samples**2))


@pytest.mark.parametrize("source", SYNTHETIC_NOISES)
@pytest.mark.parametrize("snr_db", [-5, 20])
def test_noise_lies_at_the_stated_snr(speech, source, snr_db):
    added = degrade(speech, (steps.Noise((source,), snr_db),)).samples - speech.samples
    assert power_db(speech.samples) - power_db(added) == pytest.approx(snr_db, abs=0.01)


def test_bursts_cover_their_share():
    tone = load(np.sin(np.arange(16_000 * 120) / 5), sample_rate=16_000)
    added = degrade(tone, (steps.Noise(("white",), 0, share=0.3),)).samples - tone.samples
    assert np.mean(abs(added) > 1e-4) == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("name", CODECS)
def test_a_codec_changes_the_speech_but_keeps_its_timing_and_band(speech, name):
    coded = degrade(speech, (steps.Codec(name),)).samples
    correlation = signal.correlate(coded, speech.samples)
    assert abs(correlation.argmax() + 1 - len(coded)) < 160
    assert 0.6 < correlation.max() / np.linalg.norm(coded) / np.linalg.norm(speech.samples) < 1
    hz, spectrum = signal.welch(coded, 16_000)
    assert (spectrum[hz > 4300].sum() < 1e-4 * spectrum.sum()) == (CODECS[name].rate == 8000)


@pytest.mark.parametrize("t60", [0.3, 1.2])
def test_a_synthetic_room_decays_at_its_t60(t60):
    response = steps.SyntheticRoom(t60).response()
    low = signal.sosfilt(signal.butter(4, 1500, fs=16_000, output="sos"), response)
    decay_db = 10 * np.log10(np.cumsum(low[::-1] ** 2)[::-1] / np.sum(low**2))
    samples_for_20_db = np.count_nonzero((decay_db < -10) & (decay_db > -30))
    assert 3 * samples_for_20_db / 16_000 == pytest.approx(t60, rel=0.15)


def test_clipping_saturates_its_share(speech):
    clipped = abs(degrade(speech, (steps.Clipping(0.1),)).samples)
    assert np.mean(clipped == clipped.max()) == pytest.approx(0.1, abs=0.002)


def after(step, samples):
    return degrade(load(samples.astype(np.float32), sample_rate=16_000), (step,)).samples


def tone(hz):
    return 0.1 * np.sin(2 * np.pi * hz * np.arange(16_000) / 16_000)


def amplitudes(samples):
    """Of one second, by the hertz."""
    return abs(np.fft.rfft(samples)) / 8000


def test_an_echo_cancels_the_tone_that_it_meets_half_a_period_late():
    echo = steps.Echo(0.001, 0)
    assert abs(after(echo, tone(500))[16:]).max() < 1e-6
    assert after(echo, tone(1000)).max() == pytest.approx(0.2)


def test_mistuning_moves_a_tone_and_leaves_no_mirror():
    found = amplitudes(after(steps.Mistuning(-70), tone(1000)))
    assert found[[930, 1000, 1070]] == pytest.approx([0.1, 0, 0], abs=1e-4)


def test_tremolo_gives_side_bands_of_half_its_depth():
    found = amplitudes(after(steps.Tremolo(30, 0.6), tone(1000)))
    assert found[[970, 1000, 1030]] == pytest.approx([0.03, 0.1, 0.03], abs=1e-4)


def test_gain_control_shrinks_a_change_of_level_by_its_ratio():
    levelled = after(steps.GainControl(0.05, 4), np.append(tone(500), tone(500) / 4))
    change_db = power_db(levelled[2000:14_000]) - power_db(levelled[18_000:30_000])
    assert change_db == pytest.approx(20 * np.log10(4) / 4, abs=0.05)


def test_overdrive_adds_odd_harmonics_only():
    found = amplitudes(after(steps.Overdrive(6), tone(500)))
    assert found[1500] > found[500] / 10 > 100 * found[1000]


def test_a_rattle_adds_the_even_harmonics_of_a_rectified_tone():
    found = amplitudes(after(steps.Rattle(0.3), tone(100)))
    assert found[[100, 200, 300]] == pytest.approx([0.1, 0.04 / np.pi, 0], abs=1e-4)


def test_a_gate_silences_what_is_under_its_threshold_and_nothing_else():
    samples = np.concatenate([tone(500), tone(500) / 2, tone(500) / 10])
    gated = after(steps.Gate(-12), samples)
    assert gated[:31_500] == pytest.approx(samples[:31_500], abs=1e-7)
    assert not gated[32_500:].any()


def test_thinning_drops_the_weaker_of_two_tones():
    found = amplitudes(after(steps.Thinning(3 / 257), tone(1000) + tone(3000) / 10))
    assert found[[1000, 3000]] == pytest.approx([0.1, 0], abs=1e-3)


def test_quantisation_follows_the_rule_of_6_db_a_bit():
    error = after(steps.Quantisation(8), tone(997)) - tone(997)
    assert power_db(tone(997)) - power_db(error) == pytest.approx(6.02 * 8 + 1.76, abs=0.3)


def test_suppression_takes_steady_noise_to_its_floor_and_spares_a_passing_tone():
    noise = np.random.default_rng(0).normal(0, 0.003, 48_000)
    found = after(steps.Suppression(30, -20), noise + np.pad(tone(1000), (32_000, 0)))
    assert power_db(found[:30_000]) - power_db(noise) == pytest.approx(-20, abs=0.5)
    assert power_db(found[33_000:47_000]) == pytest.approx(power_db(tone(1000)), abs=0.1)


@given(st.integers(0, 2**31), st.sampled_from([160, 1600]))
def test_devices_and_strange_steps_leave_short_silence_finite(seed, length):
    rng = np.random.default_rng(seed)
    silence = load(np.zeros(length, np.float32), sample_rate=16_000)
    chain = *strange_scene(Materials(), rng), *with_device((), rng)
    assert np.isfinite(degrade(silence, chain).samples).all()


@given(st.integers(0, 2**31))
def test_any_scene_survives_json_and_repeats_exactly(speech, examples, seed):
    files = (str(examples / "synthetic_questioned_b.opus"),)
    rng = np.random.default_rng(seed)
    scene = with_device(random_scene(Materials(noises=files, talkers=files), rng), rng)
    stored = msgspec.json.decode(msgspec.json.encode(scene), type=Chain)
    first, second = (degrade(speech, chain, seed=seed).samples for chain in (scene, stored))
    np.testing.assert_array_equal(first, second)
    assert first.dtype == np.float32
    assert first.shape == speech.samples.shape
    assert np.isfinite(first).all()
