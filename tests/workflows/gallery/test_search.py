import json

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import voxweigh
from voxweigh.cli.main import main
from voxweigh.speakers.variation import DAMAGE_AXES
from voxweigh.workflows.gallery import voices
from voxweigh.workflows.gallery.database import open_gallery
from voxweigh.workflows.gallery.enroll import enroll
from voxweigh.workflows.gallery.ranking import MOST_STRANGERS, TAIL, expected_strangers
from voxweigh.workflows.gallery.search import search
from voxweigh.workflows.traits import TRAITS


def test_each_lr_is_that_of_compare_whatever_the_blocks(gallery, suspects, readers, monkeypatch):
    questioned = voxweigh.load(readers[2][1].item, ranges="0-8")
    (found,) = search(gallery, questioned)
    assert found.candidates[0].speaker == readers[2][0].speaker
    assert found.candidates[0].log10_lr >= found.candidates[1].log10_lr
    for each in found.candidates[:2]:
        known = list((suspects / each.speaker).rglob("*.wav"))
        compared = voxweigh.compare(questioned, known, system="ivector")
        assert each.log10_lr == pytest.approx(compared.log10_lr, abs=2e-4)
    monkeypatch.setattr(voices, "BLOCK_BYTES", 1)
    assert search(gallery, questioned, top=3)[0].candidates == found.candidates[:3]


def test_an_enrolled_recording_is_no_comparison(gallery, suspects):
    taken = min(suspects.rglob("*.wav"))
    (found,) = search(gallery, taken, ranges="2-9")
    first = found.candidates[0]
    assert (first.speaker, first.log10_lr) == (taken.parent.parent.name, None)
    assert first.same_audio
    assert not first.supported


def test_a_voice_that_cannot_be_weighed_is_not_dropped_silently(gallery, readers):
    with open_gallery(gallery) as database:
        (voice,) = database.execute("SELECT voice FROM speakers WHERE id = 1").fetchone()
        row = np.frombuffer(voice, voices.STORED).copy()
        row[list(TRAITS).index("novelty") - len(TRAITS) - DAMAGE_AXES] += 100
        database.execute("UPDATE speakers SET voice = ? WHERE id = 1", (row.tobytes(),))
    (found,) = search(gallery, readers[0][1].item, ranges="0-6")
    assert len(found.candidates) == 3
    assert any("1 enrolled speaker(s) could not be ranked" in reason for reason in found.reasons)


def test_the_same_lr_means_less_in_a_larger_gallery():
    assert expected_strangers(np.array([3.0]), 5) == pytest.approx(0.005)
    assert expected_strangers(np.array([3.0]), 5000) == pytest.approx(5)


@given(st.floats(0, 30), st.floats(0.1, 10), st.sampled_from([100, 10_000]))
def test_strangers_are_rarely_supported_however_wrong_the_calibration(shift, scale, size):
    galleries = np.sort(np.random.default_rng(0).normal(shift, scale, (200, size)))
    chances = [expected_strangers(best, size).min() for best in galleries[:, -TAIL - 1 :]]
    assert np.mean(np.array(chances) < MOST_STRANGERS) <= MOST_STRANGERS


def test_one_person_under_three_names_is_supported_thrice():
    strangers = np.random.default_rng(0).normal(-4, 1, 500)
    supported = expected_strangers(np.append([12, 11, 11], strangers), 503) < MOST_STRANGERS
    assert np.flatnonzero(supported).tolist() == [0, 1, 2]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code or 0, *capsys.readouterr()


def test_a_conversation_is_searched_speaker_by_speaker(
    installed, suspects, readers, tmp_path, capsys
):
    gallery, talk = tmp_path / "gallery.db", tmp_path / "talk.wav"
    assert enroll(gallery, suspects).system == "neural"
    suspect, stranger = (voxweigh.load(readers[n][1].item).samples for n in (1, 9))
    turns = [each[n * 240_000 :][:240_000] for n in range(2) for each in (suspect, stranger)]
    soundfile.write(talk, np.concatenate(turns), 48_000)

    status, out, _ = run(capsys, "search", gallery, talk)
    assert status == 3
    assert "Add --diarize" in out
    status, out, _ = run(capsys, "search", gallery, talk, "--diarize", "--json", "--top", 2)
    first, second = map(json.loads, out.splitlines())
    assert (status, first["heading"]) == (0, "investigative leads, not evidence for court")
    assert [each["supported"] for each in first["candidates"]] == [True, False]
    assert first["candidates"][0]["speaker"] == readers[1][0].speaker
    assert all(end < 5.5 or 9.5 < start < end < 15.5 for start, end in first["times"])
    assert second["conclusion"].startswith("Nobody here is supported")

    (tmp_path / "talk.csv").write_text("path,speaker,session\ntalk.wav,blend,1\n")
    status, _, err = run(capsys, "enroll", gallery, tmp_path / "talk.csv")
    assert status == 2
    assert "several people" in err


def test_the_commands(gallery, readers, tmp_path, capsys):
    name, path = readers[0][0].speaker, readers[0][1].item.path
    status, out, err = run(capsys, "search", gallery, tmp_path / "no.wav", path, "--ranges", "0-6")
    assert status == 2
    assert "no such file" in err
    assert "not evidence for court" in out
    assert run(capsys, "gallery", "remove", gallery, name)[0] == 0
    listed = run(capsys, "gallery", "list", gallery, "--json")[1].splitlines()
    assert [json.loads(line)["speaker"] for line in listed] == [r[0].speaker for r in readers[1:4]]
