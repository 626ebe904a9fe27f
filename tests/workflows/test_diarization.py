import numpy as np
import pytest
import soundfile

import voxweigh
from voxweigh import InputError
from voxweigh.audio.labels import read_labels
from voxweigh.audio.manifests import read_speech
from voxweigh.audio.spans import intersect, total_seconds
from voxweigh.cli.main import main
from voxweigh.simulate.steps import Band, Codec, Noise, degrade
from voxweigh.workflows.diarization import diarize
from voxweigh.workflows.training.copies import grouped

RATE = 16_000
TURNS = [(0, 0, 5), (1, 5, 9), (2, 9, 14), (0, 14, 17), (2, 17, 21), (1, 21, 26)]


@pytest.fixture(scope="module")
def readers(shared):
    entries = read_speech(shared / "data/speech/calibration/manifest.csv")
    women = [
        own[0] for own in grouped(entries, lambda e: e.speaker) if own[0].columns["sex"] == "F"
    ]
    voices = [degrade(voxweigh.load(entry.item), ()).samples for entry in women[:3]]
    return [0.03 * np.resize(each, 26 * RATE) / each.std() for each in voices]


@pytest.fixture(scope="module")
def talk(readers, tmp_path_factory):
    path = tmp_path_factory.mktemp("talk") / "a talk.wav"
    turns = [readers[who][start * RATE : end * RATE] for who, start, end in TURNS]
    soundfile.write(path, np.concatenate(turns), RATE)
    return path


def right_share(found, shift=0):
    own = [[(a + shift, b + shift) for who, a, b in TURNS if who == each] for each in range(3)]
    spans = [found.alone(name) for name in found.speakers]
    return sum(map(total_seconds, map(intersect, spans, own))) / sum(map(total_seconds, spans))


@pytest.mark.parametrize("system", ["ivector", "neural"], indirect=True)
@pytest.mark.parametrize("channel", [(), (Band(300, 3400), Codec("gsm"))], ids=["clean", "phone"])
def test_three_women_in_turn(talk, system, channel):
    found = diarize(degrade(voxweigh.load(talk), channel), system=system)
    assert found.speakers == ("speaker1", "speaker2", "speaker3")
    assert right_share(found) > 0.95
    assert sum(turn.end - turn.start for turn in found.turns) > 21


def test_times_are_the_files_despite_padding_and_ranges(talk):
    padded = np.pad(voxweigh.load(talk).samples, (3 * RATE, 0))
    found = diarize(padded, sample_rate=RATE, speakers=3, ranges="1-10, 11-")
    assert right_share(found, shift=3) > 0.95
    assert not intersect([(turn.start, turn.end) for turn in found.turns], [(0, 3), (10, 11)])


def test_overlap_is_marked_and_given_to_both(readers):
    seconds = np.arange(20 * RATE) / RATE
    mixed = readers[0][: 20 * RATE] * (seconds < 12) + readers[1][: 20 * RATE] * (seconds > 8)
    found = diarize(mixed, sample_rate=RATE, speakers=2)
    inside = total_seconds(intersect(found.overlap, [(8, 12)]))
    assert inside > max(1, 0.9 * total_seconds(found.overlap))
    both = ([(t.start, t.end) for t in found.turns if t.speaker == name] for name in found.speakers)
    assert intersect(*both) == list(found.overlap)


@pytest.mark.parametrize("system", ["gmm", "neural"], indirect=True)
def test_assess_notices_turns_but_not_one_voice_under_another(talk, readers, system):
    blended = voxweigh.assess(talk, system=system)
    assert (blended.several_speakers, blended.verdict) == (True, "limited")
    assert "diarize" in blended.reasons[0]
    assert blended.expected_error is None
    soundfile.write(other := talk.with_name("other.wav"), readers[1], RATE)
    one = voxweigh.load(readers[0], sample_rate=RATE)
    for damage in Noise((str(other),), 0, 0.4), Noise(("white",), -10, 0.5):
        assert not voxweigh.assess(degrade(one, (damage,)), system=system).several_speakers


@pytest.mark.parametrize("suffix", [".rttm", ".TextGrid", ".txt"])
def test_the_labels_choose_one_speaker(talk, tmp_path, suffix):
    labels = tmp_path / f"who{suffix}"
    with pytest.raises(SystemExit) as stopped:
        main(["diarize", str(talk), "--out", str(labels)])
    assert not stopped.value.code
    assert len({label.speaker for label in read_labels(labels)}) == 3
    chosen = voxweigh.assess(talk, labels=labels, speaker="speaker2")
    assert not chosen.several_speakers
    assert total_seconds(intersect(chosen.ranges, [(5, 9), (21, 26)])) > 7


def test_little_or_no_speech(known, tmp_path):
    for samples in np.zeros(RATE), np.ones(10):
        silent = diarize(samples, sample_rate=RATE)
        assert silent.speakers == silent.turns == ()
        assert "No speech" in silent.notes[0]
    assert diarize(known, ranges="0-2").speakers == ("speaker1",)
    with pytest.raises(InputError, match="too little to tell 3"):
        diarize(known, ranges="0-2", speakers=3)
    with pytest.raises(InputError, match="label format"):
        silent.export(tmp_path / "who.csv")


def test_score_declines_several_speakers_as_compare_does(talk, known, same_voice, tmp_path):
    rows = [(talk, known), (known, talk), (same_voice, known)]
    table = tmp_path / "trials.csv"
    table.write_text("questioned,known\n" + "".join(f"{q},{k}\n" for q, k in rows))
    scores = voxweigh.score(table)
    assert scores.status.tolist() == [
        "declined: the questioned recording holds several speakers",
        "declined: the known recording holds several speakers",
        "ok",
    ]
    alone = [voxweigh.compare(*row).log10_lr for row in rows]
    assert alone == [None, None, scores.log10_lr[2]]
