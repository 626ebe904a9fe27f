"""The one way in for audio: a file or an array becomes a Recording."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.channels import choose_channel
from voxweigh.audio.decoded import Channel, Decoded, wanted_channels
from voxweigh.audio.decoding import decode_file
from voxweigh.audio.limits import check_layout, check_length
from voxweigh.audio.reading import located
from voxweigh.audio.recording import Recording, Source, Span
from voxweigh.audio.samples import check_samples, to_float
from voxweigh.audio.selection import Item, Selection, parse_ranges, select
from voxweigh.errors import InputError
from voxweigh.files import PathLike
from voxweigh.long_arrays import pieces, piecewise

AudioLike: TypeAlias = str | os.PathLike[str] | Item | Array | Recording

TRUNCATED_NOTE = "The file is truncated: it ends before its audio does."


def load(
    source: AudioLike,
    *,
    sample_rate: int | None = None,
    channel: int | None = None,
    ranges: str | Iterable[Span] = (),
    labels: PathLike | None = None,
    speaker: str | None = None,
    raw: str | None = None,
) -> Recording:
    """One channel of a file or array, at its stored rate, cut to the selection.

    An array needs `sample_rate`, and has shape (samples,) or channels along its shorter axis.
    The other options are those of `Selection`, and take the place of an Item's own. Times are
    always the file's, also for a Recording that is already a selection.
    """
    options: dict[str, Any] = {
        "channel": channel,
        "ranges": (parse_ranges(ranges) if isinstance(ranges, str) else tuple(ranges)) or None,
        "labels": None if labels is None else Path(labels),
        "speaker": speaker,
        "raw": raw,
    }
    selection = source.selection if isinstance(source, Item) else Selection()
    selection = replace(selection, **{k: v for k, v in options.items() if v is not None})
    if isinstance(source, Recording):
        if channel not in (None, source.channel) or sample_rate not in (None, source.sample_rate):
            raise InputError(
                f"{source.source.path or 'the array'}: is loaded as channel {source.channel} at "
                f"{source.sample_rate} Hz; leave out channel and sample_rate, or load it again"
            )
        return select(source, selection)
    if isinstance(source, str | os.PathLike | Item):
        path = Path(source.path if isinstance(source, Item) else source)
        if sample_rate is not None:
            raise InputError(f"{path}: sample_rate is for arrays; for a headerless file give raw")
        decoded, sha256 = decode_file(path, selection.channel, selection.raw)
        return select(_recording(decoded, str(path), sha256), selection)
    with located("the array"):
        decoded, sha256 = _decode_array(np.asarray(source), sample_rate, selection)
    return select(_recording(decoded, None, sha256), selection)


def _recording(decoded: Decoded, path: str | None, sha256: str) -> Recording:
    chosen, notes = decoded.channels[0], decoded.notes
    with located(path or "the array"):
        for channel in decoded.channels:
            check_samples(channel.samples)
        if len(decoded.channels) > 1:
            chosen, note = choose_channel(decoded.channels)
            notes += (note,)
    source = Source(
        path=path,
        sha256=sha256,
        seconds=len(chosen.samples) / chosen.sample_rate,
        sample_rate=chosen.sample_rate,
        channels=decoded.channel_count,
        truncated=decoded.truncated,
        codec=chosen.codec,
        notes=(TRUNCATED_NOTE, *notes) if decoded.truncated else notes,
    )
    return Recording(chosen.samples, chosen.sample_rate, source, chosen.number)


def _decode_array(array: Array, rate: int | None, selection: Selection) -> tuple[Decoded, str]:
    if rate is None or rate % 1:
        raise InputError("its rate is not known; give sample_rate as a whole number of hertz")
    if selection.raw is not None:
        raise InputError("raw is for headerless files; leave it out")
    is_integer = array.dtype.kind in "iu" and array.dtype.itemsize <= 4
    if not (is_integer or array.dtype.kind == "f"):
        raise InputError(f"{array.dtype} has no known full scale; give floats, int16 or int32")
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"has shape {array.shape}; give (samples,) or (samples, channels)")
    rows = np.atleast_2d(array)
    rows = rows.T if len(rows) > rows.shape[1] else rows
    check_layout(rate, len(rows))
    numbers = wanted_channels(selection.channel, len(rows))
    check_length(rows.shape[1] / rate, rows.shape[1] * len(numbers))
    digest = hashlib.sha256()
    channels = []
    for number, row in enumerate(rows, 1):
        samples = piecewise(lambda piece: to_float(piece.copy()), row)
        for piece in pieces(samples):
            digest.update(piece.data)
        if number in numbers:
            channels.append(Channel(number, samples, int(rate), None))
    return Decoded(channels, len(rows)), digest.hexdigest()
