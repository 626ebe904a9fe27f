"""Signs of truncation and damage in the bytes of a file, which decoders pass over in silence."""

import re
import struct
from dataclasses import dataclass
from itertools import pairwise

from voxweigh.audio.file_bytes import FileBytes

OGG_FIRST_PAGE, OGG_LAST_PAGE = 2, 4
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
MATROSKA_SEGMENT, MATROSKA_CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
MP3_KILOBITS = (
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
)
"""Layer III bit rates by index, for MPEG-2 and for MPEG-1."""
AMR_NO_DATA = 0x78

_SIGNATURE = re.compile(
    rb"(?s)....(ftyp....)|(?:FORM|RIFF)....((?:AIF.|AVI )....)|#!AMR"
    rb"|(?:\x1a\x45\xdf\xa3|\x30\x26\xb2\x75|riff|caff|FLV\x01|\.snd|NIST)...."
)


@dataclass(frozen=True)
class OggLayout:
    links: list[tuple[int, int]]
    """Byte ranges of the complete streams that are chained end to end."""
    truncated: bool
    pages_missing: bool


def ogg_layout(data: FileBytes) -> OggLayout:
    starts, unfinished = [0], set()
    next_pages: dict[int, int] = {}
    pages_missing = cut = False
    position, previous_flags = 0, OGG_FIRST_PAGE
    while 0 <= (position := data.find(b"OggS\0", position)) <= len(data) - 27:
        flags, serial, page, segments = struct.unpack("<5xB8xII4xB", data[position : position + 27])
        if flags & OGG_FIRST_PAGE and not previous_flags & OGG_FIRST_PAGE:
            starts.append(position)
            next_pages.clear()
        pages_missing |= next_pages.get(serial, page) != page
        next_pages[serial], previous_flags = page + 1, flags
        unfinished.add(serial)
        if flags & OGG_LAST_PAGE:
            unfinished.remove(serial)
        position += 27 + segments + sum(data[position + 27 : position + 27 + segments])
        cut = position > len(data)
    return OggLayout(list(pairwise([*starts, len(data)])), cut or bool(unfinished), pages_missing)


def flac_ends_as_stated(data: FileBytes) -> bool:
    """Whether the frame that the header makes the last one closes the file, and no other."""
    if len(data) < 42 or _has_second_flac_header(data):
        return False
    block = int.from_bytes(data[10:12])
    largest_frame_bytes = int.from_bytes(data[15:18])
    samples = int.from_bytes(data[21:26]) & (2**36 - 1)
    if not (block and largest_frame_bytes and 0 < samples < 0x10FFFF * block):
        return False
    tail = data[-largest_frame_bytes:]

    def has_frame(number: int) -> bool:
        coded = chr(number).encode("utf-8", "surrogatepass")  # FLAC numbers frames in UTF-8.
        return re.search(rb"(?s)\xff\xf8.." + re.escape(coded), tail) is not None

    last = (samples - 1) // block
    return has_frame(last) and not has_frame(last + 1)


def _has_second_flac_header(data: FileBytes) -> bool:
    at = 0
    while (at := data.find(b"fLaC", at + 4)) >= 0:
        if re.match(rb"[\0\x80]\0\0\x22", data[at + 4 : at + 8]):
            return True
    return False


def is_joined(data: FileBytes) -> bool:
    """Whether the file's signature comes again. Most readers would stop there without a word."""
    signature = _SIGNATURE.match(data[:16])
    return signature is not None and data.find(signature[signature.lastindex or 0], 16) >= 0


def is_bad_frame(codec: str, frame: bytes) -> bool:
    """Faults in a frame's header that the decoder would hide."""
    if codec == "mp3":
        return frame[0] != 0xFF or len(frame) < _mp3_frame_bytes(frame)
    # AMR: three bits are always zero, and one marks the frame as good unless it has no data.
    return frame[0] & 0x87 != 0x04 and frame[0] != AMR_NO_DATA


def _mp3_frame_bytes(header: bytes) -> int:
    """The size that a Layer III frame gives itself, or 0 if it gives none."""
    if len(header) < 3 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2 or header[2] & 12 == 12:
        return 0
    version = header[1] >> 3 & 3
    rate = (44100, 48000, 32000)[header[2] >> 2 & 3] >> (2, 2, 1, 0)[version]
    bits = 1000 * MP3_KILOBITS[version == 3][header[2] >> 4]
    return bits and (144 if version == 3 else 72) * bits // rate + (header[2] >> 1 & 1)


def boxes(data: FileBytes) -> dict[bytes, int]:
    """Where each kind of top-level box of an MP4 file ends, by its own account."""
    ends = {}
    start = 0
    while start + 16 <= len(data):
        size, name, long_size = struct.unpack(">I4sQ", data[start : start + 16])
        size = long_size if size == 1 else size
        if size < 8 or not name.isalnum():
            break
        start = ends[name] = start + size
    return ends


def stated_bytes(container: str, data: FileBytes) -> int:
    """How long the file must be at least, by its headers; 0 if they do not say."""
    head = data[:4096]
    match container:
        case "mov":
            ends = boxes(data)
            return max(ends.get(name, 0) for name in (b"mdat", b"moof", b"moov"))
        case "matroska":
            return _matroska_bytes(data)
        case "asf" if (at := head.find(ASF_FILE_PROPERTIES)) >= 0:
            return int.from_bytes(head[at + 40 : at + 48], "little")
        case "avi" if head[4:8] != b"\xff" * 4:
            return int.from_bytes(head[4:8], "little")
        case "aiff":
            return int.from_bytes(head[4:8])
        case "w64" if head[23:24] < b"\x7f":
            return int.from_bytes(head[16:24], "little")
        case "au" if head[8:12] != b"\xff" * 4:
            return int.from_bytes(head[4:8]) + int.from_bytes(head[8:12])
        case "caf" if (at := data[: 1 << 16].find(b"data\0\0\0")) >= 0:
            return at + 12 + int.from_bytes(data[at + 4 : at + 12])
        case "mp3":
            return _xing_bytes(data)
        case "mpegts" if head[:1] == head[188:189] == b"G":
            return -(-len(data) // 188) * 188
    return 0


def _xing_bytes(data: FileBytes) -> int:
    start = 0
    if data[:3] == b"ID3":
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(data[6:10][::-1]))
    found = re.search(
        rb"(?s)(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", data[start : start + 64]
    )
    # Writers differ on whether the count takes in the tags, so the tag in front is not added.
    return int.from_bytes(found[1]) if found else 0


def _matroska_bytes(data: FileBytes) -> int:
    """Live recordings leave the sizes of segment and clusters open; their blocks have sizes."""
    position = 0
    while position < len(data):
        name = data[position : position + 9 - data[position].bit_length()]
        position += len(name)
        if len(name) > 4:
            return 0
        if position >= len(data):
            return position + 1
        width = 9 - data[position].bit_length()
        all_ones = (1 << 7 * width) - 1
        size = int.from_bytes(data[position : position + width]) & all_ones
        position += width
        if size != all_ones or name not in (MATROSKA_SEGMENT, MATROSKA_CLUSTER):
            position += size
    return position
