import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from voxweigh.audio.labels import Label, read_labels, write_labels
from voxweigh.errors import InputError

LABELS = [Label(0.5, 2, "Ann"), Label(1.5, 3.25, "Łuk"), Label(4, 5, "Ann")]


def praat_grid(path, tiers, command="Save as text file"):
    grid = call("Create TextGrid", 0, 6, " ".join([*tiers, "bell"]), "bell")
    for tier, intervals in enumerate(tiers.values(), 1):
        for start, end, text in intervals:
            call(grid, "Insert boundary", tier, start)
            call(grid, "Insert boundary", tier, end)
            index = call(grid, "Get interval at time", tier, (start + end) / 2)
            call(grid, "Set interval text", tier, index, text)
    call(grid, "Insert point", len(tiers) + 1, 1, "ding")
    call(grid, command, str(path))
    return path


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file"])
@pytest.mark.parametrize("other", ["Bob", "Łuk"])
def test_a_tier_for_each_speaker(tmp_path, command, other):
    tiers = {"Ann": [(0.5, 2, 'say "12"!\n[3] x = 4'), (4, 5, "no")], other: [(1.5, 3.25, "no")]}
    path = praat_grid(tmp_path / "a.TextGrid", tiers, command)
    assert path.read_bytes().startswith(b"\xfe\xff") == (other == "Łuk")
    assert read_labels(path) == [LABELS[0], Label(1.5, 3.25, other), LABELS[2]]


def test_speakers_as_interval_texts(tmp_path):
    turns = [(1, 2, "A"), (3, 4, "B")]
    expected = [Label(*turn) for turn in turns]
    words = [(1, 1.8, "hello"), (3, 3.8, "bye")]
    path = tmp_path / "a.TextGrid"
    assert read_labels(praat_grid(path, {"turns": turns})) == expected
    assert {label.speaker for label in read_labels(path, speaker="turns")} == {"turns"}
    assert read_labels(praat_grid(path, {"words": words, "Speaker": turns})) == expected
    assert read_labels(praat_grid(path, {"words": words, "who": turns}), speaker="a") == expected


def test_speakers_of_other_tiers_are_kept_for_overlap(tmp_path):
    tiers = {"left": [(1, 3, "A"), (4, 5, "C")], "right": [(2, 2.5, "B"), (5.2, 5.5, "D")]}
    labels = read_labels(praat_grid(tmp_path / "a.TextGrid", tiers), speaker="A")
    assert Label(1, 3, "A") in labels
    assert Label(2, 2.5, "B") in labels


def test_praat_reads_what_is_written(tmp_path):
    write_labels(tmp_path / "a.TextGrid", LABELS, seconds=6, recording_name="a")
    grid = parselmouth.read(str(tmp_path / "a.TextGrid"))
    assert [call(grid, "Get tier name", tier) for tier in (1, 2)] == ["Ann", "Łuk"]
    assert call(grid, "Get number of intervals", 1) == 5
    assert call(grid, "Get end time of interval", 2, 2) == 3.25
    write_labels(tmp_path / "a.TextGrid", [], seconds=6, recording_name="a")
    assert call(parselmouth.read(str(tmp_path / "a.TextGrid")), "Get end time") == 6


@pytest.mark.parametrize("suffix", [".TextGrid", ".txt", ".rttm"])
@given(st.lists(st.sampled_from(["A", 'b"c', "Łuk", "speaker", "12", "!x"]), max_size=5))
def test_round_trip(tmp_path_factory, suffix, speakers):
    path = tmp_path_factory.getbasetemp() / f"labels{suffix}"
    labels = [Label(index + 0.125, index + 1.001, name) for index, name in enumerate(speakers)]
    labels = [Label(label.start, round(label.end, 3), label.speaker) for label in labels]
    write_labels(path, labels, seconds=9, recording_name="my call")
    assert read_labels(path) == labels


def test_audacity_labels(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(b"\xef\xbb\xbf1,5\t2,5\tMr X\r\n\\\t100\t900\r\n\r\n3\t3\tpoint\r\n4\t5\t\r\n")
    assert read_labels(path) == [Label(1.5, 2.5, "Mr X"), Label(4, 5, "unnamed")]


def test_recordings_of_one_rttm_are_not_blended(tmp_path):
    path = tmp_path / "a.rttm"
    path.write_text(
        ";; remark\nSPKR-INFO one 1 <NA> <NA> <NA> unknown A <NA>\n"
        "SPEAKER one 1 1 2 <NA> <NA> A <NA> <NA>\nSPEAKER two.wav 1 5 1 <NA> <NA> A <NA>\n"
    )
    assert read_labels(path, recording_name="one") == [Label(1, 3, "A")]
    assert read_labels(path, recording_name="two") == [Label(5, 6, "A")]
    for name in (None, "three"):
        with pytest.raises(InputError, match=r"several recordings \('one', 'two\.wav'\)"):
            read_labels(path, recording_name=name)


def test_real_rttm(shared):
    labels = read_labels(shared / "data/conversations/ami_trn00.rttm")
    assert len({label.speaker for label in labels}) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"1\t2\tA\n5\t3\tA", "line 2.*reversed"),
        (b"1\tnan\tA", "line 1.*not a number"),
        (b"hello there", "line 1.*Audacity"),
        (b"SPEAKER a 1 1 2 <NA> <NA> Mr X <NA> <NA>", "line 1.*without spaces"),
        (b'File type = "ooTextFile"\n"TextGrid"\n0\n6\n<exists>\n1\n"IntervalTier"', "incomplete"),
        (b"1\t2\tJos\xe9\n", "UTF-8"),
    ],
)
def test_bad_labels(tmp_path, content, cause):
    (tmp_path / "labels").write_bytes(content)
    with pytest.raises(InputError, match=f"labels: .*{cause}"):
        read_labels(tmp_path / "labels")


def test_unknown_extension(tmp_path):
    with pytest.raises(InputError, match="TextGrid"):
        write_labels(tmp_path / "a.csv", LABELS, seconds=6, recording_name="a")


@pytest.mark.parametrize(
    "text",
    [
        '"0.5"\t"2.25"\t"Ann B"\n',
        "0,5;2,25;Ann B\r\n;;\r\n",
        "0.5,2.25,Ann B\n,,\n",
        '"0,5","2,25","Ann B"\n',
        "0,5 2,25 Ann B\n",
        "Labels of call 2\n\nstart\tend\tname\n0.5\t2.25\tAnn B\n",
        "#start\n# 1 2 old\n0.5\t2.25\tAnn B\n",
    ],
)
def test_labels_as_a_spreadsheet_saves_them(tmp_path, text):
    (tmp_path / "l.txt").write_text(text)
    assert read_labels(tmp_path / "l.txt") == [Label(0.5, 2.25, "Ann B")]


@pytest.mark.parametrize(
    "text",
    [
        "#DIV/0!\t2.25\tA\n3\t4\tB\n",
        "n/a;2,25;A\n3;4;B\n",
        "0,5,2,25,A\n",
        "xSPEAKER r 1 0 1 <NA> <NA> A <NA> <NA>\nSPEAKER r 1 2 1 <NA> <NA> B <NA> <NA>\n",
    ],
)
def test_a_spoilt_label_is_never_dropped_in_silence(tmp_path, text):
    (tmp_path / "l.txt").write_text(text)
    with pytest.raises(InputError, match="line 1"):
        read_labels(tmp_path / "l.txt")


def test_rttm_files_joined_with_their_byte_order_marks(tmp_path):
    line = "\ufeffSPEAKER r 1 {} 1 <NA> <NA> A <NA> <NA>\n"
    (tmp_path / "l.rttm").write_text(line.format(0) + line.format(2), "utf-8")
    assert read_labels(tmp_path / "l.rttm") == [Label(0, 1, "A"), Label(2, 3, "A")]
