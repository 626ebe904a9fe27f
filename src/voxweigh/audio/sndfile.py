"""Decoding with libsndfile: the quick way for WAV, intact FLAC and headerless samples."""

import os
import re
from io import BufferedReader
from typing import Any

import soundfile

from voxweigh.audio.decoded import Channel, Decoded, wanted_channels
from voxweigh.audio.limits import check_layout, check_length
from voxweigh.errors import InputError
from voxweigh.long_arrays import Collector

BLOCK_FRAMES = 1 << 18
RAW_ENCODINGS = {
    "s16le": ("PCM_16", "LITTLE"),
    "s16be": ("PCM_16", "BIG"),
    "s24le": ("PCM_24", "LITTLE"),
    "s32le": ("PCM_32", "LITTLE"),
    "f32le": ("FLOAT", "LITTLE"),
    "s8": ("PCM_S8", "FILE"),
    "u8": ("PCM_U8", "FILE"),
    "mulaw": ("ULAW", "FILE"),
    "alaw": ("ALAW", "FILE"),
}


def raw_layout(raw: str) -> dict[str, Any]:
    """libsndfile's options for a description such as "s16le:8000" or "mulaw:8000:2"."""
    match = re.fullmatch(r"(\w+):(\d{1,9})(?::([1-9]\d{0,8}))?", "".join(raw.lower().split()))
    if not match or match[1] not in RAW_ENCODINGS:
        raise InputError(
            f"cannot read --raw {raw[:40]!r}; give encoding:rate or encoding:rate:channels, like "
            f"s16le:8000, with one of {', '.join(RAW_ENCODINGS)}"
        )
    subtype, endian = RAW_ENCODINGS[match[1]]
    rate, channels = int(match[2]), int(match[3] or 1)
    check_layout(rate, channels)
    return {
        "format": "RAW",
        "subtype": subtype,
        "endian": endian,
        "samplerate": rate,
        "channels": channels,
    }


def decode(file: BufferedReader, channel: int | None, codec: str, **layout: Any) -> Decoded | None:
    """None if libsndfile meets an error, or finds fewer samples than it expected."""
    # libsndfile moves the descriptor, which must be where the buffered file believes it is.
    position = os.lseek(file.fileno(), 0, os.SEEK_CUR)
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    try:
        with soundfile.SoundFile(file.fileno(), closefd=False, **layout) as sound:
            rate, frames = sound.samplerate, sound.frames
            check_layout(rate, sound.channels)
            numbers = wanted_channels(channel, sound.channels)
            check_length(frames / rate, frames * len(numbers))
            kept = {number: Collector(share=1 / len(numbers)) for number in numbers}
            for start in range(0, frames, BLOCK_FRAMES):
                count = min(BLOCK_FRAMES, frames - start)
                block = sound.read(count, "float32", always_2d=True)
                if len(block) < count:
                    return None
                for number, samples in kept.items():
                    samples.append(block[:, number - 1])
            channels = [Channel(n, samples.finish(), rate, codec) for n, samples in kept.items()]
            return Decoded(channels, sound.channels)
    except soundfile.LibsndfileError:
        return None
    finally:
        os.lseek(file.fileno(), position, os.SEEK_SET)
