from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.audio.loading import load
from voxweigh.audio.manifests import read_speech
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.quality import fingerprint as module
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.fingerprint import fingerprint, shared_audio, sharing_scores
from voxweigh.simulate.steps import Band, Codec, Noise, SyntheticRoom, degrade

EXAMPLES = Path(__file__).parents[2] / "examples"
SECOND = WIDE_RATE
PHONE = (Band(300, 3400), Codec("gsm"))


def read(source):
    return degrade(load(source), ()).samples[: 12 * SECOND]


def through(samples, *chain):
    return degrade(load(samples, sample_rate=WIDE_RATE), chain).samples


def print_of(samples):
    return fingerprint(Analysis(load(np.float32(samples), sample_rate=WIDE_RATE)))


def shares(one, other):
    return shared_audio([print_of(one), print_of(other)], [0], [1]).item()


@pytest.fixture(scope="module")
def speech():
    """One voice, two texts."""
    return [read(EXAMPLES / f"synthetic_{side}_a.opus") for side in ("known", "questioned")]


@pytest.fixture(scope="module")
def prints(speech):
    one, other = speech
    signals = [one, other, one[5 * SECOND + 33 :], through(other, *PHONE), np.zeros(SECOND)]
    return [print_of(signal) for signal in signals]


@pytest.mark.parametrize(
    "chain",
    [
        (),
        PHONE,
        (Codec("mp3", 16_000),),
        (Codec("opus-nb"),),
        (Codec("amr-nb"),),
        (Noise(("white",), 15),),
    ],
)
def test_finds_two_seconds_of_a_quieter_copy(speech, chain):
    one, _ = speech
    assert shares(one[: 7 * SECOND], 0.05 * through(one[5 * SECOND + 77 :], *chain))


@given(st.integers(0, 9 * SECOND), st.integers(0, 9 * SECOND))
def test_finds_a_passage_spliced_in_at_any_sample(speech, prints, start, place):
    one, other = speech
    spliced = np.insert(other, place, one[start : start + 2 * SECOND])
    assert shared_audio([prints[0], print_of(spliced)], [0], [1])


def test_finds_a_copy_of_a_poor_recording(speech):
    poor = through(speech[0], SyntheticRoom(0.6), Noise(("white",), 3))
    assert shares(poor, through(poor[99:], *PHONE))


def test_is_blind_to_gain(speech, prints):
    assert np.bitwise_count(print_of(speech[0] / 50).bits ^ prints[0].bits).mean() < 0.1


def test_neighbouring_stretches_share_nothing(speech):
    assert not shares(*np.split(speech[0], 2))


@pytest.mark.parametrize("lead", ["silence", "tone", "beeps", "noise"])
def test_a_common_opening_without_speech_is_not_shared_audio(speech, lead):
    seconds = np.arange(4 * SECOND) / SECOND
    opening = {
        "silence": 0 * seconds,
        "tone": 0.1 * np.sin(2 * np.pi * 425 * seconds),
        "beeps": 0.1
        * np.sin(2 * np.pi * (700 + 90 * (seconds // 0.25 % 5)) * seconds)
        * (seconds % 0.25 < 0.15),
        "noise": np.random.default_rng(0).normal(0, 0.05, len(seconds)),
    }[lead]
    assert not shares(*(np.r_[opening, samples] for samples in speech))


def test_a_pair_does_not_depend_on_its_order_or_its_batch(prints, monkeypatch):
    first, second = np.indices((5, 5)).reshape(2, -1)
    alone = [
        sharing_scores([prints[j], prints[i]], [0], [1])[0]
        for i, j in zip(first, second, strict=True)
    ]
    origins = np.array([0, 1, 0, 1, np.nan])
    assert (shared_audio(prints, first, second) == (origins[first] == origins[second])).all()
    monkeypatch.setattr(module, "BLOCK_KEYS", 1000)
    monkeypatch.setattr(module, "BLOCK_HITS", 50)
    monkeypatch.setattr(module, "BLOCK_PROPOSALS", 100)
    assert sharing_scores(prints, first, second).tolist() == alone


def test_nothing_to_compare():
    assert shared_audio([], [], []).shape == (0,)
    assert not shares(np.full(100, 0.1), np.full(100, 0.1))


def test_a_loop_is_found_with_a_bounded_number_of_keys(speech):
    passage = speech[0][SECOND : 3 * SECOND]
    looped = print_of(np.tile(passage, 40))
    assert np.bincount(looped.keys).max() == module.MOST_REPEATS
    assert shared_audio([looped, print_of(passage)], [0], [1])


def test_loud_babble_in_common_is_not_shared_audio(shared, monkeypatch):
    entries = read_speech(shared / "data/speech/calibration/manifest.csv")[:8]
    voices = [samples / samples.std() / 30 for samples in (read(each.item) for each in entries)]
    babble = Noise((str(shared / "data/noise/train/babble_train_1.flac"),), 5)
    first, second = np.triu_indices(len(voices), 1)
    mistaken = []
    for seed in range(3):
        background = babble.render(voices[0], np.random.default_rng(seed))
        prints = [print_of(voice + background) for voice in voices]
        with monkeypatch.context() as patch:
            patch.setattr(module, "LEAST_TALKER_LEAD", 0)
            unguarded = shared_audio(prints, first, second).sum()
        mistaken.append((unguarded, shared_audio(prints, first, second).sum()))
    unguarded, guarded = np.sum(mistaken, axis=0)
    assert guarded < unguarded / 3


def test_real_speech_is_shared_but_a_common_background_is_not(shared):
    entries = read_speech(shared / "data/speech/calibration/manifest.csv")
    one, other = [read(entry.item) for entry in entries if entry.speaker == entries[0].speaker][:2]
    assert shares(one, through(one[9 * SECOND + 5 :], *PHONE))
    for path in sorted((shared / "data/noise/train").glob("*.flac")):
        background = Noise((str(path),), 10).render(one, np.random.default_rng(0))
        assert not shares(one + background, other * one.std() / other.std() + background), path
