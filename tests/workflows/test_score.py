import csv
import shutil

import numpy as np
import pytest
import soundfile

import voxweigh
from voxweigh.workflows import parallel
from voxweigh.workflows.score import RESULT_COLUMNS


@pytest.fixture
def trials(tmp_path, known, same_voice):
    for name, source in (("k.wav", known), ("=q.wav", same_voice)):
        soundfile.write(tmp_path / name, voxweigh.load(source, ranges="0-6").samples, 48_000)
    soundfile.write(tmp_path / "silence.wav", np.zeros(16_000), 16_000)
    shutil.copy(tmp_path / "k.wav", tmp_path / "copy.wav")
    (tmp_path / "text.wav").write_text("not audio")
    names = ["=q.wav", "silence.wav", "copy.wav", "text.wav", "absent.wav"]
    path = tmp_path / "trials.csv"
    path.write_text(
        "Item;Questioned;Known\n" + "".join(f"{n};{q};k.wav\n" for n, q in enumerate(names))
    )
    return path


def test_each_row_gets_its_own_outcome(trials, tmp_path):
    result = voxweigh.score(trials, out=tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert list(rows[0]) == ["item", "questioned", "known", *RESULT_COLUMNS]
    assert [row["status"].split(":")[0] for row in rows] == [
        "ok",
        "declined",
        "declined",
        "error",
        "error",
    ]
    assert float(rows[0]["log10_lr"]) == result.log10_lr[0] > 0
    assert {row["score"] + row["log10_lr"] for row in rows[1:]} == {""}
    assert rows[0]["questioned"] == "'=q.wav"
    assert len(result.errors) == 2


def test_the_network_runs_in_8_bits_unless_asked_and_the_table_says_which(
    installed, tmp_path, known, same_voice
):
    trials, out = tmp_path / "pair.csv", tmp_path / "out.csv"
    trials.write_text(f"questioned,known\n{same_voice},{known}\n")
    exact, fast = voxweigh.score(trials, exact=True), voxweigh.score(trials, out=out)
    assert (exact.precision, exact.score[0]) == ("full", voxweigh.compare(same_voice, known).score)
    assert 0 < abs(fast.score[0] - exact.score[0]) < 2
    assert out.read_text().splitlines()[1].endswith(",ok,neural,int8")
    assert voxweigh.score(trials, system="ivector").precision == "full"


def test_worker_processes_give_the_same_numbers(trials, monkeypatch):
    alone = voxweigh.score(trials, workers=1)
    monkeypatch.setattr(parallel, "JOBS_WORTH_PROCESSES", 1)
    np.testing.assert_array_equal(voxweigh.score(trials, workers=2).score, alone.score)


@pytest.mark.parametrize("name", ["trials.csv", "k.wav"])
def test_an_input_is_never_overwritten(trials, name):
    before = (trials.parent / name).read_bytes()
    with pytest.raises(voxweigh.InputError, match="replace an input"):
        voxweigh.score(trials, out=trials.parent / name)
    assert (trials.parent / name).read_bytes() == before


def test_a_table_without_one_usable_recording_still_gets_its_statuses(trials):
    trials.write_text("questioned,known\nsilence.wav,silence.wav\n")
    assert voxweigh.score(trials).status.tolist() == [
        "declined: the questioned recording is unsuitable"
    ]
