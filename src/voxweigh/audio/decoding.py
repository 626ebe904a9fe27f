"""File to channels of samples. The content chooses the decoder; a name counts only without one."""

import hashlib
import re
from dataclasses import replace
from io import BufferedReader
from pathlib import Path
from typing import Any

from voxweigh.audio import containers, sndfile, wav
from voxweigh.audio.decoded import Decoded
from voxweigh.audio.file_bytes import FileBytes
from voxweigh.audio.reading import located, open_input
from voxweigh.errors import InputError

SELF_DESCRIBING_SUFFIXES = {".gsm": "gsm", ".g722": "g722", ".g729": "g729"}
"""Headerless, but the codec fixes the rate."""
HEADERLESS_SUFFIXES = {".pcm", ".raw", ".ul", ".ulaw", ".mulaw", ".al", ".alaw", ".sln", ".vox"}
GSM_FRAME_BYTES = 33

_HEADER = re.compile(
    rb"(?s)RIF[FX]|RF64|BW64|riff|fLaC|OggS|FORM|caff|NIST_1A|#!AMR|ID3[\2-\4]|\.snd|....ftyp"
    rb"|FLV\x01|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75"
)
_PLAYLIST = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*(#EXTM3U|ffconcat|\[playlist\]|<asx|<\?wpl)")


def decode_file(path: Path, channel: int | None, raw: str | None) -> tuple[Decoded, str]:
    """The audio and the SHA-256 of the file, both from one read-only handle."""
    with open_input(path) as file, located(path):
        if not (data := FileBytes(file)):
            raise InputError("the file is empty; copy it again from its source")
        decoded = _decode(file, data, path.suffix.lower(), channel, raw)
        file.seek(0)
        return decoded, hashlib.file_digest(file, "sha256").hexdigest()


def _decode(
    file: BufferedReader, data: FileBytes, suffix: str, channel: int | None, raw: str | None
) -> Decoded:
    head = data[:1024]
    if _PLAYLIST.match(head):
        raise InputError("is a playlist, not audio; name the audio file itself")
    if not _HEADER.match(head):
        return _decode_headerless(file, data, suffix, channel, raw)
    if raw is not None:
        raise InputError("has a header that says how it is stored; leave out --raw")
    if head[:4] in wav.MAGICS and b"WAVE".startswith(head[8:12]):
        return _decode_wav(file, data, channel)
    is_whole_flac = head[:4] == b"fLaC" and containers.flac_ends_as_stated(data)
    if is_whole_flac and (decoded := sndfile.decode(file, channel, "flac")):
        return decoded
    if containers.is_joined(data):
        raise InputError("several files are joined end to end; split them or export again")
    if head[4:8] == b"ftyp" and not 0 < containers.boxes(data).get(b"moov", 0) <= len(data):
        raise InputError(
            "is truncated, and its index (moov) is missing or incomplete; copy it again from its "
            "source, or have it repaired"
        )
    if head.startswith(b"NIST_1A") and b"shorten" in head:
        raise InputError("is SPHERE compressed with shorten; convert it with sph2pipe")
    return _with_ffmpeg(file, data, channel)


def _decode_headerless(
    file: BufferedReader, data: FileBytes, suffix: str, channel: int | None, raw: str | None
) -> Decoded:
    if raw is not None:
        layout = sndfile.raw_layout(raw)
        codec = f"pcm_{raw.split(':')[0].strip().lower()}"
        if not (decoded := sndfile.decode(file, channel, codec, **layout)):
            raise InputError(f"cannot be read as {raw}; check --raw")
        return replace(decoded, notes=(f"The file has no header, and was read as {raw}.",))
    container = SELF_DESCRIBING_SUFFIXES.get(suffix)
    is_false_gsm = container == "gsm" and not _is_gsm(data)
    if suffix in HEADERLESS_SUFFIXES or is_false_gsm:
        raise InputError(
            "is headerless, so its encoding and rate are needed; give them like --raw s16le:8000 "
            "or --raw mulaw:8000"
        )
    decoded = _with_ffmpeg(file, data, channel, container=container)
    if container:
        note = f"The file has no header, and was read as {container.upper()} because of its name."
        return replace(decoded, notes=(note, *decoded.notes))
    return decoded


def _is_gsm(data: FileBytes) -> bool:
    """Each frame opens with the same four bits."""
    step = GSM_FRAME_BYTES << 12
    starts = (data[at : at + step][::GSM_FRAME_BYTES] for at in range(0, len(data), step))
    return all(byte >> 4 == 0xD for block in starts for byte in block)


def _decode_wav(file: BufferedReader, data: FileBytes, channel: int | None) -> Decoded:
    header = wav.read_header(data)
    decoded = None
    if header.codec and not header.runs_on:
        decoded = sndfile.decode(file, channel, header.codec)
    if not decoded and header.needs_sndfile:
        raise InputError("the WAV header is damaged; export the recording again from its source")
    decoded = decoded or _with_ffmpeg(file, data, channel, ignore_length=header.runs_on)
    # Without a length, FFmpeg takes the short last packet of a whole file for a cut one.
    truncated = header.truncated or (decoded.truncated and not header.length_unknown)
    return replace(decoded, truncated=truncated, notes=header.notes + decoded.notes)


def _with_ffmpeg(
    file: BufferedReader, data: FileBytes, channel: int | None, **options: Any
) -> Decoded:
    from voxweigh.audio import ffmpeg  # Slow to import, and not needed for WAV and FLAC.

    return ffmpeg.decode(file, data, channel, **options)
