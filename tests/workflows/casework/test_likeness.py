import numpy as np
import pytest

from voxweigh.audio.loading import load
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.fingerprint import fingerprint, shared_audio
from voxweigh.simulate import steps
from voxweigh.simulate.chains import read_chain
from voxweigh.workflows.casework.degrade import degrade
from voxweigh.workflows.casework.likeness import ASSUMED_CODEC, History, part_seconds
from voxweigh.workflows.casework.sketch import sketch


@pytest.fixture(scope="module")
def voices(shared):
    return [load(shared / f"data/lossless/{name}.flac") for name in ("ls1188", "ls1651", "ls1686")]


def kinds(chain):
    return [type(step).__name__ for step in chain]


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        ("none", []),
        ("noise coloured 6", ["ShapedNoise"]),
        ("noise white 10; band 300 3400; codec amr-nb", ["ShapedNoise", "Band", "Codec"]),
        ("lowpass 5000; clipping 0.05", ["Clipping"]),
        ("synthetic-room 0.9 -3", ["SyntheticRoom"]),
        ("packet-loss 0.1", ["PacketLoss"]),
    ],
)
def test_another_voice_comes_to_measure_as_the_example_does(voices, truth, expected):
    example = degrade(voices[0], truth).recording
    result = degrade(voices[1], like=example)
    assert set(expected) <= set(kinds(result.chain)) if expected else not result.chain
    wanted, found = (conditions_of(Analysis(each)) for each in (example, result.recording))
    assert found.clarity == pytest.approx(wanted.clarity, abs=0.12)
    assert found.reverberance == pytest.approx(wanted.reverberance, abs=0.1)
    assert found.is_telephone_band == wanted.is_telephone_band


def test_the_noises_spectrum_is_read_from_the_pauses(voices):
    levels_db = tuple(np.linspace(0, -30, len(steps.SHAPE_HZ)).tolist())
    noisy = steps.degrade(voices[0], (steps.ShapedNoise(levels_db, 5),))
    errors = np.subtract(sketch(Analysis(noisy)).noise.levels_db, levels_db)[3:]
    assert np.ptp(errors) < 6


def test_the_other_partys_speech_is_not_carried_over(voices):
    """The other party talks quietly in the pauses, as an echo of the far end does."""
    talker, other, member = (steps.degrade(each, ()).samples for each in voices)
    call = np.concatenate([talker[:64_000], 0.05 * other[:96_000], talker[64_000:]])
    call = degrade(load(call, sample_rate=16_000), "noise white 12").recording
    result = degrade(voices[2], like=call)
    assert kinds(result.chain) == ["ShapedNoise"]
    added = result.recording.samples - member
    correlation = np.fft.irfft(np.fft.rfft(added, 2**19) * np.fft.rfft(other, 2**19).conj())
    assert abs(correlation).max() < 0.05 * np.linalg.norm(added) * np.linalg.norm(other)
    prints = [fingerprint(Analysis(each)) for each in (voices[1], result.recording)]
    assert not shared_audio(prints, [0], [1])[0]


def test_a_declared_codec_history_replaces_the_guess(voices):
    call = degrade(voices[0], "band 300 3400; codec gsm").recording
    chain = degrade(voices[1], like=call, codecs="AMR-NB:7400, mp3").chain
    assert chain[-2:] == (steps.Codec("amr-nb", 7400), steps.Codec("mp3"))
    assert ASSUMED_CODEC not in chain


def test_telephone_audio_goes_through_no_second_line():
    line = read_chain("excerpt 5; band 300 3400; codec gsm")
    assert History(True, steps.Codec("g711-alaw")).still_needed(line) == line[:1]
    assert History(False, None).still_needed(line) == line
    noisy = History(True, steps.Codec("g711-alaw")).still_needed(
        read_chain("noise white 5; codec gsm")
    )
    assert kinds(noisy) == ["Noise", "LowPass"]


def test_a_codec_is_left_out_only_if_the_file_has_had_it_at_that_rate_or_a_lower():
    stored = History(False, steps.Codec("opus", 16_000))
    chain = read_chain("codec opus 24000; codec opus; codec opus 12000; codec mp3")
    assert stored.still_needed(chain) == chain[2:]


@pytest.mark.parametrize(("whole", "part"), [(4, 4), (30, 30), (36, 18), (1200, 30)])
def test_the_duration_to_match_is_that_of_one_voice(whole, part):
    assert part_seconds(whole) == part
