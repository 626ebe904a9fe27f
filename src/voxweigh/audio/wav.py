"""What a WAV header claims, checked against the file. Decoders take its word."""

import re
import struct
from dataclasses import dataclass

from voxweigh.audio.file_bytes import FileBytes
from voxweigh.errors import InputError

MAGICS = (b"RIFF", b"RIFX", b"RF64", b"BW64")
UNKNOWN_SIZES = (0, 0x7FFFFFFF, 0xFFFFFFFF, 0x7FFFF000)
"""What recorders and programs that write to a pipe leave in place of a length."""
PCM, FLOAT, ALAW, MULAW, G721, EXTENSIBLE = 1, 3, 6, 7, 0x40, 0xFFFE
MAX_CHUNKS = 1000
"""Real files have a dozen."""

_INCOMPLETE = "the WAV header is incomplete or damaged; copy the file again from its source"


@dataclass(frozen=True)
class WavHeader:
    codec: str | None
    """Named only where libsndfile is the decoder to use."""
    needs_sndfile: bool
    """FFmpeg turns big-endian and G.721 files into noise without an error."""
    truncated: bool
    length_unknown: bool
    runs_on: bool
    """Audio goes on past the stated length."""
    notes: tuple[str, ...]


def read_header(data: FileBytes) -> WavHeader:
    order = ">" if data[:4] == b"RIFX" else "<"
    chunks: dict[bytes, bytes] = {}
    start = 12
    try:
        for _ in range(MAX_CHUNKS):
            name, size = struct.unpack(f"{order}4sI", data[start : start + 8])
            start += 8
            if name == b"data":
                break
            chunks[name] = data[start : start + min(size, 40)]
            start += size
            start += size % 2 and data[start : start + 1] == b"\0"
        else:
            raise InputError(_INCOMPLETE)
        fields = struct.unpack_from(f"{order}HHIIHH", chunks[b"fmt "])
        tag, channels, rate, bytes_per_second, frame_bytes, bits = fields
        if tag == EXTENSIBLE:
            (tag,) = struct.unpack_from(f"{order}H", chunks[b"fmt "], 24)
        if b"ds64" in chunks:
            (size,) = struct.unpack_from("<Q", chunks[b"ds64"], 8)
    except (struct.error, KeyError) as error:
        raise InputError(_INCOMPLETE) from error

    notes = []
    if tag in (PCM, FLOAT, ALAW, MULAW):
        if not frame_bytes or frame_bytes != channels * -(-bits // 8):
            raise InputError(
                "the WAV header contradicts itself on channels and sample size; export the "
                "recording again from its source"
            )
        if bytes_per_second != rate * frame_bytes:
            notes.append(
                f"The header gives both {rate} Hz and {bytes_per_second / frame_bytes:g} Hz. The "
                "first was used: check by ear that the speed is right."
            )
    end = start + size
    runs_on = end < len(data) and not is_metadata(data, end, order)
    if runs_on:
        notes.append("The header gives too short a length. All audio after it was read as well.")
    endian = "be" if order == ">" else "le"
    codecs = {
        PCM: "pcm_u8" if bits <= 8 else f"pcm_s{bits}{endian}",
        FLOAT: f"pcm_f{bits}{endian}",
        ALAW: "pcm_alaw",
        MULAW: "pcm_mulaw",
        G721: "adpcm_g726",
    }
    return WavHeader(
        codec=codecs.get(tag),
        needs_sndfile=order == ">" or tag == G721,
        truncated=end > len(data) and size not in UNKNOWN_SIZES,
        length_unknown=runs_on or size in UNKNOWN_SIZES,
        runs_on=runs_on,
        notes=tuple(notes),
    )


def is_metadata(data: FileBytes, start: int, order: str) -> bool:
    """Whether the file holds only chunks, tags or a pad byte from `start` on."""
    for _ in range(MAX_CHUNKS):
        start += data[start : start + 1] == b"\0"
        head = data[start : start + 8]
        if head[:4] in MAGICS:
            raise InputError("several WAV files are joined end to end; split them or export again")
        if len(head) < 8 or head.startswith((b"TAG", b"ID3", b"APETAGEX")):
            return True
        start += 8 + struct.unpack(f"{order}I", head[4:])[0]
        if not re.fullmatch(rb"[\w ]{4}", head[:4]) or start > len(data):
            return head[:4] in (b"LIST", b"id3 ")
    return False
