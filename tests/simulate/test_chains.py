import json
import shutil

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from voxweigh.audio.loading import load
from voxweigh.errors import InputError
from voxweigh.simulate import steps
from voxweigh.simulate.chains import read_chain, read_codecs
from voxweigh.simulate.scenes import Materials, random_scene

TONE = load(np.sin(np.arange(16_000 * 60) / 5), sample_rate=16_000)


@pytest.mark.parametrize(
    "text",
    [
        "noise white 7.5; band 300 3400; codec amr-nb 7400",
        " Noise white snr_db=7,5;BAND high_hz=3400 low_hz=300 ; codec AMR-NB bit_rate=7400;",
    ],
)
def test_a_typed_chain(text):
    assert read_chain(text) == (
        steps.Noise(("white",), 7.5),
        steps.Band(300, 3400),
        steps.Codec("amr-nb", 7400),
    )


def test_files_may_be_quoted_and_lie_beside_a_stored_chain(tmp_path, examples):
    noise = shutil.copy(examples / "synthetic_known_a.opus", tmp_path / "a b; c.opus")
    (tmp_path / "chain.json").write_text(json.dumps([{"step": "room", "path": noise.name}]))
    assert read_chain(f'room "{noise}"') == read_chain(tmp_path / "chain.json")
    assert read_chain(f'room "{noise}"') == (steps.Room(str(noise)),)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("reverse 3", "is no step"),
        ("noise white", "snr_db"),
        ("noise white nan", "snr_db"),
        ("noise pink 10", "no such file"),
        ("band 3400 300", "below its start"),
        ("band 300 9000", "high_hz"),
        ("codec g729", "is no codec"),
        ("codec amr-nb 9000", "4750, 5900"),
        ("clipping 5", "share"),
        ("clipping 0.1 0.2", "too many"),
        ("excerpt secs=3", "secs"),
        ([steps.SyntheticRoom(0)], "t60"),
        ([steps.PacketLoss(0.1, 0)], "burst"),
        ("absent.json", "no such file"),
    ],
)
def test_a_wrong_step_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        read_chain(given)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[" * 100_000, "is not JSON"),
        (b'[{"step": "excerpt", "seconds": ' + b"9" * 5000 + b"}]", "is not JSON"),
        (b'[{"step": "codec", "name": "\\ud800"}]', "codec"),
        (b'[{"step": "codec", "name": "gsm\xff"}]', "is not UTF-8"),
        (b'[{"step": "codec", "name": "wax"}]', r"json: 'wax' is no codec"),
    ],
    ids=["deep", "endless number", "half a letter", "Latin-1", "unknown codec"],
)
def test_a_wrong_chain_file_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "chain.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_chain(tmp_path / "chain.json")


def test_no_codec_is_a_history_too():
    assert read_codecs("none") == ()


@given(st.integers(0, 2**31))
def test_the_limits_admit_every_random_scene(seed):
    scene = random_scene(Materials(), np.random.default_rng(seed))
    assert msgspec.to_builtins(read_chain(scene)) == msgspec.to_builtins(scene)


def test_shaped_noise_has_its_snr_its_slope_and_its_bursts():
    levels_db = tuple(np.linspace(0, -42, len(steps.SHAPE_HZ)).tolist())  # 6 dB an octave
    noise = steps.ShapedNoise(levels_db, 10, (0, 0, 0, 40))
    added = steps.degrade(TONE, (noise,)).samples - TONE.samples
    assert 10 * np.log10(0.5 / np.mean(added**2)) == pytest.approx(10, abs=1)
    _, spectrum = signal.welch(added, 16_000, nperseg=320)
    assert 10 * np.log10(spectrum[10] / spectrum[80]) == pytest.approx(18, abs=1.5)
    assert np.mean(added.reshape(-1, 1600).var(axis=1) > 0.02) == pytest.approx(0.25, abs=0.1)


def test_a_low_pass_keeps_what_is_below_and_nothing_above():
    white = load(np.random.default_rng(0).normal(0, 0.1, 32_001), sample_rate=16_000)
    samples = steps.degrade(white, (steps.LowPass(2500),)).samples
    hz, spectrum = signal.welch(samples, 16_000)
    assert len(samples) == 32_001
    assert spectrum[hz > 2700].max() < 1e-5 * spectrum[(hz > 100) & (hz < 2200)].min()
