"""Whatever happens to a file, its parser gives a result or an InputError."""

import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.audio import containers, wav
from voxweigh.audio.file_bytes import SEARCH_BYTES, FileBytes
from voxweigh.audio.labels import read_labels
from voxweigh.audio.manifests import read_speech, read_trials
from voxweigh.audio.selection import parse_ranges
from voxweigh.audio.sndfile import raw_layout
from voxweigh.audio.textgrid import format_textgrid
from voxweigh.errors import InputError
from voxweigh.simulate.chains import read_chain
from voxweigh.workflows.casework.details import read_details
from voxweigh.workflows.evaluate import evaluate

KEY = "questioned,known,same,log10_lr,condition\na,k,1,2.5,x\nb,k,0,-1,x\nc,k,0,,y\n"
FILES = {
    "audacity.txt": (read_labels, "0.5\t2.25\tAnn\n\\\t10\t20\n3\t4\tBo\n"),
    "saved.txt": (read_labels, 'start;end\n0,5;2,25;Ann\n"3";"4";"Bo"\n'),
    "who.rttm": (read_labels, "SPEAKER r 1 0.5 1.7 <NA> <NA> Ann <NA> <NA>\n" * 2),
    "who.TextGrid": (read_labels, format_textgrid({"Ann": [(1, 2)], "Bo": [(2, 3)]}, 4)),
    "speech.csv": (read_speech, 'path,speaker,session,channel,ranges\na,A,1,2,"1-2, 0:04-"\n'),
    "trials.csv": (read_trials, "Title\nquestioned;known;known_labels;known_speaker\na;b;l;A\n"),
    "key.csv": (lambda path: evaluate(path, key=path), KEY),
    "case.toml": (read_details, 'language = "Dutch"\n[verbal_scale]\nweak = 2\nstrong = 99.5\n'),
    "chain.json": (read_chain, '[{"step": "band", "low_hz": 300, "high_hz": 3400}]'),
}
TEXTS = {
    "ranges": (parse_ranges, "12.5-30, 1:05-1:20; 1:02:00-"),
    "raw": (raw_layout, "mulaw:8000:2"),
    "chain": (read_chain, "band 300 3400; noise white 10; codec gsm"),
}
HEADS = [
    b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x80\x3e\0\0\2\0\x10\0data\4\0\0\0abcd",
    b"fLaC\0\0\0\x22\x10\0\x10\0\0\0\1\0\0\x40\1\xf4\0\xf0\0\0\x20\0" + bytes(16) + b"\xff\xf8ab\1",
    b"OggS\0\2" + bytes(20) + b"\1\3abcOggS\0\4" + bytes(20) + b"\1\0",
    b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\1mdat\0\0\0\0\0\0\0\x18" + bytes(8),
    b"\x1a\x45\xdf\xa3\x81\0\x18\x53\x80\x67\xff\x1f\x43\xb6\x75\xff\xa3\x82ab",
    b"ID3\3\0\0\0\0\0\1a\xff\xfb\x90\0Xing\0\0\0\3\0\0\0\1\0\0\1\0",
]
CONTAINERS = ["mov", "matroska", "asf", "avi", "aiff", "w64", "au", "caf", "mp3", "mpegts"]
AWKWARD = [*"\"',;\t\r\n\0\\=-.:#![]{} ²\ufeff\x85", "1e999", "nan", "9" * 400]

edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 6),
        st.binary(max_size=3) | st.sampled_from(AWKWARD).map(str.encode),
    ),
    min_size=1,
    max_size=4,
)


def edited(content, changes):
    for place, cut, patch in changes:
        at = int(place * len(content))
        content = content[:at] + patch + content[at + cut :]
    return content


@pytest.mark.parametrize("name", FILES)
@given(changes=edits)
def test_text_files(tmp_path_factory, name, changes):
    read, text = FILES[name]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(text)
    assert read(path)
    path.write_bytes(edited(text.encode(), changes))
    with suppress(InputError):
        result = read(path)
        if read is read_labels:
            assert all(0 <= label.start < label.end < np.inf for label in result)


@pytest.mark.parametrize("name", TEXTS)
@given(changes=edits)
def test_options(name, changes):
    parse, text = TEXTS[name]
    assert parse(text)
    typed = edited(text.encode(), changes).decode(errors="replace").replace("\0", "")
    with suppress(InputError):
        parse(typed)


@pytest.mark.parametrize("head", HEADS, ids=lambda head: head[:8].hex())
@given(changes=edits)
def test_container_headers(head, changes):
    data = FileBytes(io.BytesIO(edited(head, changes)))
    assert all(containers.stated_bytes(kind, data) >= 0 for kind in CONTAINERS)
    assert containers.ogg_layout(data).links[-1][1] == len(data)
    containers.flac_ends_as_stated(data), containers.is_joined(data)
    with suppress(InputError):
        wav.read_header(data)


@given(st.integers(-4, 4), st.integers(0, 8), st.integers(-9, 9), st.integers(-9, 9))
def test_a_file_is_searched_and_sliced_like_bytes(shift, start, low, high):
    content = bytes(SEARCH_BYTES[0] + shift) + b"OggS1234"
    data = FileBytes(io.BytesIO(content))
    assert data.find(b"OggS", start) == content.find(b"OggS", start)
    assert (data.find(b"none", start), data[low:high]) == (-1, content[low:high])
