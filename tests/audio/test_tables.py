from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.audio import tables
from voxweigh.audio.tables import parse_path, read_table, write_table
from voxweigh.errors import InputError

REQUIRED = ["path", "log10_lr"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "path,log10_lr\né.wav,-1.5\nb.wav,\n",
        "Path; Log10 LR \r\né.wav;-1,5\r\n;\r\n\r\nb.wav;\r\n",
        "PATH\tlog10_lr\t\ré.wav\t−1.5\t\rb.wav\t\t",
        'Case 12, path list\n\nsep=,\n"path", "log10_lr"\n é.wav , "-1,5"\nb.wav,\n',
        ",path,log10_lr\n0,é.wav,-15e-1,,\n,path,log10_lr\n1,b.wav,\n",
    ],
)
def test_tables_as_saved(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    table = read_table(tmp_path / "t.csv", REQUIRED)
    assert table.columns == tuple(REQUIRED)
    assert [row["path"] for row in table] == table["path"] == ["é.wav", "b.wav"]
    np.testing.assert_array_equal(table.numbers("log10_lr"), [-1.5, np.nan])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        ("path,score\na,1", "no column 'log10_lr'"),
        ("path,log10_lr\n", "no rows"),
        ("path,log10_lr,Path\na,1,b", "line 1: column path is repeated"),
        ("title\npath,log10_lr\n\na,1,5", "line 4: has 3 cells"),
        ("path,log10_lr\na", "line 2: has 1 cells"),
        ('path,log10_lr\na,1\n"b,2\nc,3', "line 3: .*quotation"),
        ('path,log10_lr\n"a\nb",1\nc,inf', "line 4, column log10_lr: 'inf' is not a number"),
        ("path;log10_lr\na;1.234,5", "line 2, column log10_lr"),
    ],
)
def test_bad_tables(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=rf"t\.csv: .*{cause}"):
        read_table(tmp_path / "t.csv", REQUIRED).numbers("log10_lr")


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_MEGABYTES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 0)
    (tmp_path / "t.csv").write_text("path\n" + "a\n" * 100)
    with pytest.raises(InputError, match="over the limit"):
        read_table(tmp_path / "t.csv", ["path"])


def test_a_file_without_line_ends_is_not_read_whole(tmp_path):
    (tmp_path / "t.csv").write_text("path\n" + "a," * tables.MAX_LINE_BYTES)
    with pytest.raises(InputError, match="a line over the limit"):
        read_table(tmp_path / "t.csv", ["path"])


def test_only_the_columns_asked_for_are_kept(tmp_path):
    (tmp_path / "t.csv").write_text("id,path,sex\n1,a,F\n")
    table = read_table(tmp_path / "t.csv", ["path"], optional=["sex", "age"])
    assert list(table) == [{"path": "a", "sex": "F"}]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    row = ["=1+1", "@a", "-1+2", "-1.5", -1.5, np.float32(0.25), None, np.nan, Path("+a")]
    write_table(tmp_path / "t.csv", list("abcdefghi"), [row, {"b": "x"}])
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines[1:] == ["'=1+1,'@a,'-1+2,-1.5,-1.5,0.25,,,'+a", ",x,,,,,,,"]


@given(st.lists(st.text("'=+-@1.,;\" \t\r\né\x1c"), min_size=1, max_size=20))
def test_round_trip_is_exact(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_table(path, ["cell", "row"], [(cell, row) for row, cell in enumerate(cells)])
    assert read_table(path, ["cell"])["cell"] == cells


def test_windows_paths(tmp_path):
    assert parse_path(r".\audio\a.wav", tmp_path) == tmp_path / "audio" / "a.wav"
