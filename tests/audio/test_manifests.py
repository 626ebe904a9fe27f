import math

import pytest

from voxweigh.audio.manifests import read_items, read_speech, read_trials
from voxweigh.audio.selection import Item, Selection
from voxweigh.errors import InputError


def test_speech_manifest(tmp_path):
    (tmp_path / "m.csv").write_text(
        "Path;Speaker;Session;Sex;Channel;Ranges;Labels;Label speaker;Raw;Room\n"
        "x\\a.wav;007;s1;F;2;1-2, 5-;a.rttm;B;;hall\n"
        "b.pcm;007;s2;F;;;;;alaw:8000;\n"
    )
    first, second = read_speech(tmp_path / "m.csv")
    selection = Selection(2, ((1, 2), (5, math.inf)), tmp_path / "a.rttm", "B")
    assert first.item == Item(tmp_path / "x/a.wav", selection)
    assert (first.speaker, first.session) == ("007", "s1")
    assert (first.columns["sex"], first.columns["room"]) == ("F", "hall")
    assert second.item == Item(tmp_path / "b.pcm", Selection(raw="alaw:8000"))
    assert read_items(tmp_path / "m.csv") == [first.item, second.item]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,,s,,", "line 2, column speaker: is empty"),
        ("a,Ann,s,,\nb,ann,s,,", "line 3, column speaker: .*letter case"),
        (",A,s,,", "line 2, column path: is empty"),
        ("a,A,s,phone,", "line 2, column channel: 'phone' is not a channel"),
        ("a,A,s,0,", "line 2, column channel"),
        ("a,A,s,,5-3", "line 2, column ranges"),
        ("a,A,s,,\n./a,B,s,,", "line 3, column path: line 2 gives the same audio"),
    ],
)
def test_bad_manifests(tmp_path, rows, cause):
    (tmp_path / "m.csv").write_text(f"path,speaker,session,channel,ranges\n{rows}")
    with pytest.raises(InputError, match=cause):
        read_speech(tmp_path / "m.csv")


def test_folders(tmp_path):
    with pytest.raises(InputError, match="no audio files"):
        read_items(tmp_path)
    audio = ["19/198/0.flac", "19/227/0.WAV", "26/495/0.flac"]
    for name in [*audio, "19/198/19.trans.txt", "19/198/._0.flac", ".trash/a/b.wav", "README"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "19/circle").symlink_to(tmp_path)
    entries = read_speech(tmp_path)
    assert [f"{e.speaker}/{e.session}/{e.item.path.name}" for e in entries] == audio
    assert read_items(tmp_path) == [Item(tmp_path / name) for name in audio]
    with pytest.raises(InputError, match="speaker/session/file"):
        read_speech(tmp_path / "19/198")


def test_trials_name_each_recording_once(tmp_path):
    (tmp_path / "t.csv").write_text(
        "questioned,known,questioned_channel,known_labels,known_speaker\n"
        "a.wav,b.wav,,,ls19\n.\\b.wav,a.wav,,,ls26\na.wav,b.wav,2,b.txt,X\n"
    )
    trials = read_trials(tmp_path / "t.csv")
    a, b = tmp_path / "a.wav", tmp_path / "b.wav"
    labelled = Item(b, Selection(labels=tmp_path / "b.txt", speaker="X"))
    assert trials.items == [Item(a), Item(b), Item(a, Selection(channel=2)), labelled]
    assert (trials.questioned.tolist(), trials.known.tolist()) == ([0, 1, 2], [1, 0, 3])
    assert trials.table["questioned"] == ["a.wav", ".\\b.wav", "a.wav"]


def test_the_corpus_manifest(shared):
    entries = read_speech(shared / "data/speech/train/manifest.csv")
    assert (len(entries), len({entry.speaker for entry in entries})) == (625, 233)
    assert all(entry.item.path.is_file() for entry in entries)


@pytest.mark.parametrize(
    ("second", "column"), [("Jose\u0301,s2", "speaker"), ("Jos\u00e9,S1", "session")]
)
def test_one_name_spelled_two_ways_is_not_counted_as_two(tmp_path, second, column):
    text = f"path,speaker,session\na.wav,Jos\u00e9,s1\nb.wav,{second}\n"
    (tmp_path / "m.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"line 3, column {column}"):
        read_speech(tmp_path / "m.csv")
