import pytest

from voxweigh.errors import InputError
from voxweigh.workflows.casework.details import read_details


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_case_file_as_editors_save_it(tmp_path, encoding):
    text = (
        'Reference = 2031\r\ntime-gap = "drei Wochen früher"\r\n[verbal_scale]\r\nb = 50\r\na = 5'
    )
    (tmp_path / "case.toml").write_bytes(text.encode(encoding))
    details = read_details(tmp_path / "case.toml")
    assert (details.reference, details.time_gap) == ("2031", "drei Wochen früher")
    assert details.scale.bands == ((5, "a"), (50, "b"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("language: Dutch", "is not TOML"),
        pytest.param("notes = " + "[" * 5000, "is not TOML", id="deep"),
        pytest.param("reference = " + "9" * 5000, "is not TOML", id="endless number"),
        ('langauge = "Dutch"', "unknown field `langauge`; the fields are"),
        ("[verbal_scale]\nweak = 0.5", "rising LRs of 1 or more"),
    ],
)
def test_a_wrong_case_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "case.toml").write_text(text)
    with pytest.raises(InputError, match=rf"case\.toml: .*{cause}"):
        read_details(tmp_path / "case.toml")
