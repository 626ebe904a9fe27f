"""Decoding with FFmpeg, through PyAV: compressed audio, video files and all that is damaged."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import av
from av.container import InputContainer

from voxweigh.audio import containers, wav
from voxweigh.audio.decoded import Decoded, wanted_channels
from voxweigh.audio.file_bytes import FileBytes
from voxweigh.audio.limits import check_layout, check_length
from voxweigh.audio.streams import StreamReader
from voxweigh.audio.tracks import GAP_SECONDS, MAX_GAP_SECONDS
from voxweigh.errors import InputError

CHECKED_CONTAINERS = (
    "aac,aiff,amr,asf,au,caf,flac,flv,matroska,mov,mp3,mpegts,nistsphere,ogg,w64,wav"
)
UNCHECKED_CONTAINERS = "ac3,ape,avi,dhav,dss,eac3,ilbc,loas,mpeg,mxf,qcp,rm"
"""A cut or a gap in these may leave no sign."""
CONTAINERS = f"{CHECKED_CONTAINERS},{UNCHECKED_CONTAINERS}"
"""None of these opens other files, and each is recognised by its content."""

NOT_AUDIO = (
    "is not audio in a known format, or its header is damaged; if it is headerless, give its "
    "encoding and rate, like --raw s16le:8000"
)


def decode(
    file: BinaryIO,
    data: FileBytes,
    channel: int | None,
    *,
    container: str | None = None,
    ignore_length: bool = False,
) -> Decoded:
    """`container` names the format of a headerless file; others are told by their content."""
    options = {"protocol_whitelist": "none", "format_whitelist": container or CONTAINERS}
    if ignore_length:
        options["ignore_length"] = "1"
    notes, truncated, links = [], False, [(0, len(data))]
    if data[:4] == b"OggS":
        ogg = containers.ogg_layout(data)
        truncated = ogg.truncated
        if ogg.pages_missing:
            notes.append("The file is damaged: Ogg pages are missing.")
        if len(ogg.links) > 1:
            links = ogg.links
            notes.append(f"The file chains {len(links)} recordings, which were joined.")

    def opening(start: int, end: int) -> InputContainer:
        return _open(file if len(links) == 1 else io.BytesIO(data[start:end]), container, options)

    seconds = 0.0
    for link in links:
        with opening(*link) as opened:
            seconds = _check_size(opened, channel, seconds)

    readers: dict[int, StreamReader] = {}
    for link in links:
        with opening(*link) as opened:
            kind = opened.format.name.split(",")[0]
            counts = [stream.channels for stream in opened.streams.audio]
            if len(links) > 1 and len(counts) > 1:
                raise InputError("chains recordings of several tracks; export the part you need")
            readers = readers or _readers(opened, kind, channel)
            truncated |= not _read(opened, readers)

    if kind in UNCHECKED_CONTAINERS.split(","):
        notes.append(f"In this format ({kind}), missing audio can go unnoticed.")
    truncated |= containers.stated_bytes(kind, data) > len(data)
    channels = []
    for index, reader in readers.items():
        channels += reader.channels()
        truncated |= reader.truncated
        notes += reader.notes()
        most = max(reader.track.channel_counts)
        if len(counts) > 1 and most != counts[index]:
            raise InputError("a track's channels change midway; export the part you need")
        counts[index] = most
        if kind == "aiff" and not wav.is_metadata(data, reader.end_byte or len(data), ">"):
            raise InputError("the header gives too short a length; export the recording again")
    wanted_channels(channel, sum(counts))
    return Decoded(channels, sum(counts), truncated, tuple(dict.fromkeys(notes)))


def _open(file: BinaryIO, container: str | None, options: dict[str, str]) -> InputContainer:
    file.seek(0)
    try:
        opened = av.open(file, "r", container, container_options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        raise InputError(NOT_AUDIO) from error
    streams = opened.streams.audio
    if not streams:
        opened.close()
        raise InputError("has no audio track; check that this is the right file")
    if not all(stream.codec_context and stream.channels for stream in streams):
        opened.close()
        raise InputError(
            "has an audio track whose codec is unknown or whose header is damaged; export it as "
            "WAV with the program that made it"
        )
    return opened


def _packets(opened: InputContainer) -> Iterator[Any]:
    """Audio packets, then None if the container could not be read to its end."""
    try:
        yield from opened.demux(opened.streams.audio)
    except (av.FFmpegError, OSError, IndexError):  # PyAV cannot index a stream that appears late.
        yield None


def _check_size(opened: InputContainer, channel: int | None, seconds_before: float) -> float:
    """Add up packets, and the gaps that silence would fill, without decoding anything."""
    streams = opened.streams.audio
    for stream in streams:
        check_layout(stream.rate, sum(stream.channels for stream in streams))
    ticks = dict.fromkeys((stream.index for stream in streams), 0)
    ends: dict[int, int] = {}
    units = {stream.index: float(stream.time_base or 0) for stream in streams}
    rates = [stream.rate for stream in streams for _ in range(stream.channels)]
    samples_per_second = max(rates) if channel else sum(rates)
    seconds = seconds_before
    for packet in _packets(opened):
        if packet is not None and packet.duration:
            index = packet.stream_index
            ticks[index] += packet.duration
            if (start := packet.pts) is not None:
                gap = start - ends.get(index, start)
                ticks[index] += gap * (GAP_SECONDS < gap * units[index] <= MAX_GAP_SECONDS)
                ends[index] = start + packet.duration
            seconds = max(seconds, seconds_before + ticks[index] * units[index])
            check_length(seconds, seconds * samples_per_second)
    return seconds


def _readers(opened: InputContainer, kind: str, channel: int | None) -> dict[int, StreamReader]:
    """By place among the audio tracks, for those that may hold a channel that is wanted."""
    streams = opened.streams.audio
    # A lone track may gain channels later, so the number is checked again at the end.
    if len(streams) > 1 or (channel is not None and channel < 1):
        wanted_channels(channel, sum(stream.channels for stream in streams))
    readers = {}
    first = 1
    for index, stream in enumerate(streams):
        if channel is None or len(streams) == 1 or first <= channel < first + stream.channels:
            readers[index] = StreamReader(stream, kind, first, channel)
        first += stream.channels
    return readers


def _read(opened: InputContainer, readers: dict[int, StreamReader]) -> bool:
    """Whether the container could be read to its end."""
    by_stream = {}
    for index, reader in readers.items():
        stream = opened.streams.audio[index]
        reader.start(stream)
        by_stream[stream.index] = reader
    for packet in _packets(opened):
        if packet is None:
            return False
        if packet.stream.index in by_stream:
            by_stream[packet.stream.index].read(packet)
    return True
