"""Faults in files of many kinds are reported or refused, and whole files raise no alarm."""

import io
import struct
from functools import cache

import av
import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.audio.loading import load
from voxweigh.errors import InputError

KINDS = {
    "flac": ("flac", "flac", {}),
    "mp3": ("mp3", "libmp3lame", {}),
    "mp3 without length": ("mp3", "libmp3lame", {"write_xing": "0"}),
    "adts": ("adts", "aac", {}),
    "fragmented mp4": ("mp4", "aac", {"movflags": "empty_moov", "frag_duration": "1000000"}),
    "matroska": ("matroska", "aac", {}),
    "live webm": ("webm", "libopus", {"live": "1"}),
    "opus": ("ogg", "libopus", {}),
    "wma": ("asf", "wmav2", {}),
    "transport stream": ("mpegts", "aac", {}),
    "flv": ("flv", "aac", {}),
    "amr": ("amr", "libopencore_amrnb", {}),
    "adpcm wav": ("wav", "adpcm_ima_wav", {}),
    "wav": ("wav", "pcm_s16le", {}),
    "aiff": ("aiff", "pcm_s16be", {}),
    "au": ("au", "pcm_mulaw", {}),
    "caf": ("caf", "pcm_s16le", {}),
    "w64": ("w64", "pcm_s16le", {}),
}
UNCHECKED = {"avi": ("avi", "libmp3lame", {}), "mpeg": ("mpeg", "mp2", {})}
COMPRESSED = [kind for kind, (_, codec, _) in KINDS.items() if "pcm" not in codec]


@pytest.fixture(scope="module")
def encode(warble):
    @cache
    def encode(kind, rate=16_000, channels=1):
        container, codec, options = (KINDS | UNCHECKED)[kind]
        rate = 8000 if kind == "amr" else rate
        layout = "mono" if channels == 1 else "stereo"
        samples = np.tile(soxr.resample(warble, 16_000, rate), (channels, 1))
        file = io.BytesIO()
        with av.open(file, "w", container, container_options=options) as output:
            stream = output.add_stream(codec, rate=rate, layout=layout)
            stream.bit_rate = 12_200 if kind == "amr" else 40_000
            frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            frame.sample_rate, frame.pts = rate, 0
            output.mux(stream.encode(frame) + stream.encode())
        return file.getvalue()

    return encode


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "evidence"

    def read(data, **options):
        path.write_bytes(data)
        return load(path, **options)

    return read


def with_size(wav, size):
    at = wav.index(b"data") + 4
    return wav[:at] + struct.pack("<I", size) + wav[at + 4 :]


@pytest.mark.parametrize("kind", KINDS)
def test_whole_files_raise_no_alarm(encode, read, kind):
    recording = read(encode(kind))
    assert recording.seconds == pytest.approx(6, abs=0.2)
    assert recording.source.notes == ()


@pytest.mark.parametrize("kind", KINDS)
def test_truncation_is_reported(encode, read, kind):
    data = encode(kind)
    recording = read(data[: len(data) * 2 // 3 + 7])
    assert recording.source.truncated
    assert 2.5 < recording.seconds < 4.5


@pytest.mark.parametrize("kind", COMPRESSED)
def test_damage_midway_is_reported(encode, read, kind):
    data = encode(kind)
    middle = len(data) // 2
    recording = read(data[:middle] + bytes(900) + data[middle + 900 :])
    assert "damaged" in " ".join(recording.source.notes)


@pytest.mark.parametrize("kind", KINDS)
def test_joined_files_are_read_whole_or_refused(encode, read, kind):
    try:
        outcome = read(encode(kind) * 2).seconds
    except InputError as error:
        outcome = str(error)
    assert outcome == pytest.approx(12, abs=0.4) or "joined end to end" in outcome


@pytest.mark.parametrize("kind", UNCHECKED)
def test_formats_that_hide_faults_say_so(encode, read, kind):
    recording = read(encode(kind))
    assert recording.seconds == pytest.approx(6, abs=0.2)
    assert "unnoticed" in recording.source.notes[0]


def test_lost_audio_keeps_later_times_right(encode, read):
    data = encode("flac")
    whole, damaged = read(data), read(data[:30_000] + data[36_000:])
    assert "replaced by silence" in " ".join(damaged.source.notes)
    assert np.array_equal(damaged.samples[64_000:], whole.samples[64_000:])


def test_one_wrong_bit_in_flac_is_found(encode, read):
    data = bytearray(encode("flac"))
    data[len(data) // 2] ^= 1
    assert "damaged" in " ".join(read(data).source.notes)


@pytest.mark.parametrize("kind", ["mp3 without length", "adts", "transport stream", "opus"])
def test_rate_and_channels_may_change(encode, read, kind):
    first, second = encode(kind), encode(kind, 24_000, 2)
    recording = read(first + second)
    assert recording.seconds == pytest.approx(12, abs=0.3)
    assert recording.source.channels == 2
    assert "number of channels changes" in " ".join(recording.source.notes)
    assert read(first + second, channel=2).seconds == recording.seconds
    for part in np.array_split(recording.samples, 2):
        spectrum = abs(np.fft.rfft(part))
        assert 110 < spectrum.argmax() / 6 < 215  # The fundamental's glide, at the right speed.


@pytest.mark.parametrize("stated", [0, 16_000, 90_000])
def test_flac_with_a_wrong_length_is_read_whole(encode, read, stated):
    data = encode("flac")
    assert len(read(data[:22] + stated.to_bytes(4) + data[26:]).samples) == 96_000


@pytest.mark.parametrize(
    "tail",
    [
        b"LIST\4\0\0\0INFO",
        b"cue \3\0\0\0abc\0id3 \2\0\0\0ab",
        b"note\3\0\0\0abcJUNK\2\0\0\0ab",
        b"TAG" + bytes(125),
        b"LIST\xff\0\0\0IN",
    ],
)
def test_chunks_after_wav_audio_are_not_audio(encode, read, tail):
    recording = read(encode("wav") + tail)
    assert np.array_equal(recording.samples, read(encode("wav")).samples)
    assert recording.source.notes == ()


@pytest.mark.parametrize("kind", ["wav", "adpcm wav"])
@pytest.mark.parametrize("size", [0, 4096, 0xFFFFFFFF])
def test_wav_with_a_wrong_length_is_read_whole(encode, read, kind, size):
    recording = read(with_size(encode(kind), size))
    assert np.array_equal(recording.samples, read(encode(kind)).samples)
    assert not recording.source.truncated
    assert bool(recording.source.notes) == (size != 0xFFFFFFFF)


def test_wav_header_that_contradicts_itself(encode, read):
    data = encode("wav")
    assert "8000 Hz and 16000 Hz" in read(data[:24] + b"\x40\x1f" + data[26:]).source.notes[0]
    with pytest.raises(InputError, match="contradicts"):
        read(data[:22] + b"\2" + data[23:])


def test_aiff_with_too_short_a_length_is_refused(encode, read):
    data = encode("aiff")
    at = data.index(b"SSND") + 4
    with pytest.raises(InputError, match=r"too short|damaged"):
        read(data[:at] + (32_008).to_bytes(4) + data[at + 4 :])


def test_sphere(read, warble):
    file = io.BytesIO()
    soundfile.write(file, warble, 16_000, format="NIST")
    data = file.getvalue()
    assert read(data[:100_000]).source.truncated
    with pytest.raises(InputError, match="sph2pipe"):
        read(data.replace(b"-s3 pcm", b"-s27 ulaw,embedded-shorten-v2.00"))


@pytest.mark.parametrize("tag", [b"TAG" + b"x" * 125, b"APETAGEX" + bytes(200), bytes(600)])
def test_tags_after_mp3_are_no_damage(encode, read, tag):
    assert read(encode("mp3") + tag).source.notes == ()


@pytest.mark.parametrize("kind", KINDS)
@given(at=st.integers(0, 700), patch=st.binary(min_size=1, max_size=4), cut=st.booleans())
def test_a_damaged_header_never_crashes(encode, read, kind, at, patch, cut):
    data = encode(kind)[:6000]
    try:
        outcome = np.isfinite(read(data[:at] + patch + data[at + len(patch) :] * cut).samples).all()
    except InputError as error:
        outcome = "\n" not in str(error)
    assert outcome


def test_gaps_that_would_fill_hours_are_refused_before_decoding(read, monkeypatch):
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as output:
        stream = output.add_stream("pcm_s16le", rate=8000, layout="mono")
        for number in range(800):
            frame = av.AudioFrame.from_ndarray(np.ones((1, 80), np.int16), "s16", "mono")
            frame.sample_rate, frame.pts = 8000, number * 59 * 8000
            output.mux(stream.encode(frame))
    monkeypatch.delattr("voxweigh.audio.streams.StreamReader.read")
    with pytest.raises(InputError, match="over the limit of 12 hours"):
        read(file.getvalue())
