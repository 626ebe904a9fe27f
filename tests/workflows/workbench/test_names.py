from contextlib import suppress
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.errors import InputError
from voxweigh.workflows.workbench.names import inside, portable_name


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("2031/17", "2031-17"),
        ("Gespräch 1.WAV", "Gespräch 1.WAV"),
        ("../../x.wav", "-..-x.wav"),
        (".hidden.gsm", "hidden.gsm"),
        ("NUL.wav", "_NUL.wav"),
        ("a\u202evaw.exe", "a-vaw.exe"),
        ("語" * 200 + ".g722", "語" * 40 + ".g722"),
    ],
)
def test_names_stay_recognisable_and_keep_the_suffix_that_may_tell_the_codec(text, name):
    assert portable_name(text) == name


@given(st.text() | st.text("./\\: c\0"))
def test_any_text_gives_one_visible_name_or_is_refused(text):
    with suppress(InputError):
        name = portable_name(text)
        assert PureWindowsPath(name).parts == (name,)
        assert not name.startswith(".")
        assert len(name.encode()) < 200


def test_no_path_leads_out(tmp_path):
    folder = tmp_path / "case"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)
    assert inside(folder, "a", "b") == folder / "a/b"
    for part in ("..", "../case2", "a/../../x", str(tmp_path), "link/x", "a\0"):
        with pytest.raises(InputError, match="outside the case"):
            inside(folder, part)
