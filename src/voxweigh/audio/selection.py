"""Which channel and which stretches of a file are meant."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from voxweigh.audio.labels import read_labels
from voxweigh.audio.reading import folded, listing, parse_number
from voxweigh.audio.recording import Recording, Span
from voxweigh.audio.spans import intersect, merge, subtract, total_seconds
from voxweigh.errors import InputError
from voxweigh.long_arrays import joined, pieces

END_SLACK_SECONDS = 0.25
"""Programs disagree on a file's length by this much codec padding, and people round."""

_TIME = r"(?:\d+:){0,2}(?:\d+(?:[.,]\d+)?|\.\d+)"
_RANGE = re.compile(rf"({_TIME})-({_TIME})?")


@dataclass(frozen=True)
class Selection:
    """The default is all of a file."""

    channel: int | None = None
    """Counted from 1, through all of the file's audio tracks."""
    ranges: tuple[Span, ...] = ()
    """In the file's own time. An infinite end is the end of the file."""
    labels: Path | None = None
    speaker: str | None = None
    """Whose stretches to take from `labels`."""
    raw: str | None = None
    """How headerless audio is stored, as encoding:rate or encoding:rate:channels."""


@dataclass(frozen=True)
class Item:
    """A file and the part of it that is meant."""

    path: Path
    selection: Selection = Selection()


def parse_ranges(text: str) -> tuple[Span, ...]:
    """Sorted, merged spans from text such as "12.5-30, 1:05-1:20, 1:02:00-"."""
    tidy = re.sub(r"\s*(?:[-–\u2014−]|\bto\b)\s*", "-", text.lower())
    spans: list[Span] = []
    for word in re.split(r"[;\s]+", tidy):
        word = word.strip(",")
        for part in word.split(",") if word.count("-") > 1 else filter(None, [word]):
            match = _RANGE.fullmatch(part)
            if not match:
                raise InputError(
                    f"cannot read the time range {word[:60]!r}; write ranges like "
                    "'12.5-30, 1:05-1:20, 90-', with a space after each comma between ranges"
                )
            spans.append((_seconds(match[1]), _seconds(match[2]) if match[2] else math.inf))
    return tuple(_checked(spans))


def select(recording: Recording, selection: Selection) -> Recording:
    """The stretches that both the ranges and the labels allow, joined end to end."""
    name = recording.source.path or "the array"
    if selection.speaker is not None and selection.labels is None:
        raise InputError(f"{name}: a speaker is named but no label file; add --labels FILE")
    if not selection.ranges and selection.labels is None:
        return recording
    held = list(recording.spans) or [(0.0, recording.seconds)]
    wanted, notes = held, recording.source.notes
    if selection.ranges:
        ranges = _checked(selection.ranges)
        _check_inside(ranges, recording, "the range")
        wanted = intersect(wanted, ranges)
    if selection.labels is not None:
        own, others = _labelled(recording, selection.labels, selection.speaker)
        _check_inside(own, recording, f"from {selection.labels}, the label")
        wanted = intersect(wanted, own)
        if overlap := total_seconds(intersect(wanted, others)):
            notes += (f"{overlap:.2f} s in which another labelled speaker talks were left out.",)
        wanted = subtract(wanted, others)
    rate = recording.sample_rate
    cuts = merge((round(start * rate), round(end * rate)) for start, end in wanted)
    if not cuts:
        raise InputError(
            f"{name}: nothing is left of the selection; check that ranges and labels share some "
            "time in which no other labelled speaker talks"
        )
    starts = [round(start * rate) for start, _ in held]
    offsets = [0, *accumulate(round(end * rate) - round(start * rate) for start, end in held)]
    parts = []
    for start, end in cuts:
        index = bisect_right(starts, start) - 1
        shift = offsets[index] - starts[index]
        parts.append(recording.samples[int(start) + shift : int(end) + shift])
    return replace(
        recording,
        samples=joined(piece.copy() for part in parts for piece in pieces(part)),
        source=replace(recording.source, notes=notes),
        spans=tuple((start / rate, end / rate) for start, end in cuts),
    )


def source_spans(recording: Recording, spans: Iterable[Span]) -> list[Span]:
    """Times in the selected samples as times in the file. A span across a join is split."""
    if not recording.spans:
        return list(spans)
    joins = [0.0, *accumulate(end - start for start, end in recording.spans)]
    half_sample = 0.5 / recording.sample_rate
    mapped = []
    for start, end in spans:
        index = max(bisect_right(joins, start) - 1, 0)
        while index < len(recording.spans) and joins[index] < end:
            first, last = recording.spans[index]
            shift = first - joins[index]
            piece = max(start + shift, first), min(end + shift, last)
            if piece[1] - piece[0] > half_sample:
                mapped.append(piece)
            index += 1
    return mapped


def _seconds(text: str) -> float:
    parts = [parse_number(part) for part in text.split(":")]
    if any(part >= 60 for part in parts[1:]):
        raise InputError(f"{text!r} is not a time; minutes and seconds after a colon end at 59")
    return float(sum(part * 60**power for power, part in enumerate(reversed(parts))))


def _checked(spans: Iterable[Span]) -> list[Span]:
    spans = [(float(start), float(end)) for start, end in spans]
    for start, end in spans:
        if not 0 <= start < end:
            raise InputError(
                f"the range {start:g}-{end:g} s is empty or negative; give a start from 0, "
                "then a later end"
            )
    return merge(spans)


def _check_inside(spans: list[Span], recording: Recording, what: str) -> None:
    source = recording.source
    for start, end in spans:
        if start >= source.seconds or source.seconds + END_SLACK_SECONDS < end < math.inf:
            raise InputError(
                f"{source.path or 'the array'}: {what} {start:g}-{end:g} s reaches outside the "
                f"{'truncated ' if source.truncated else ''}recording, which lasts "
                f"{source.seconds:.2f} s; correct the times"
            )


def _labelled(
    recording: Recording, path: Path, speaker: str | None
) -> tuple[list[Span], list[Span]]:
    """The stretches of the chosen speaker, and those of everybody else."""
    name = recording.source.path and Path(recording.source.path).stem
    labels = read_labels(path, recording_name=name, speaker=speaker)
    speakers = list(dict.fromkeys(label.speaker for label in labels))
    if not speakers:
        raise InputError(f"{path}: labels no stretch of time; label the speaker's intervals")
    if speaker is None:
        chosen = speakers
    elif speaker in speakers:
        chosen = [speaker]
    else:
        chosen = [name for name in speakers if folded(name) == folded(speaker.strip())]
    if len(chosen) != 1:
        cause = "labels several speakers" if speaker is None else f"has no speaker {speaker!r}"
        raise InputError(f"{path}: {cause}; choose with --speaker from {listing(speakers)}")
    own = [(label.start, label.end) for label in labels if label.speaker == chosen[0]]
    others = [(label.start, label.end) for label in labels if label.speaker != chosen[0]]
    return merge(own), merge(others)
