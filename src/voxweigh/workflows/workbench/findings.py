"""Assessments and speakers of a decoded channel, kept in its folder."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voxweigh.audio.labels import read_labels
from voxweigh.audio.recording import Span
from voxweigh.audio.spans import intersect, subtract
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.files import atomic_file
from voxweigh.workflows.assess import Assessment, assess
from voxweigh.workflows.batch import system_digest
from voxweigh.workflows.diarization import diarize
from voxweigh.workflows.system import System
from voxweigh.workflows.workbench.cached import key_of, read_cached, write_cached
from voxweigh.workflows.workbench.sound import Sound
from voxweigh.workflows.workbench.tiles import track_tile

SPEAKERS_FILE = "speakers.json"


@dataclass(frozen=True)
class Speakers:
    origin: str
    alone: dict[str, list[Span]]
    """When each talks and nobody else does."""


def assessment_key(system: System, ranges: Sequence[Span]) -> str:
    return key_of(system_digest(system), ranges)


def make_assessment(sound: Sound, ranges: Sequence[Span], system: str, key: str) -> None:
    found = assess(sound.recording, system=system, ranges=ranges)
    frames = (found.tracks["seconds"] / HOP_SECONDS).astype(int)
    weights_percent = np.zeros(frames.max(initial=0) + 1, np.uint8)
    weights_percent[frames] = (100 * found.tracks["weight"]).round()
    with atomic_file(sound.path(f"{key}.npy")) as draft:
        np.save(draft, weights_percent)
    write_cached(replace(found, tracks={}), sound.path(f"{key}.json"))


def read_assessment(sound: Sound, key: str) -> Assessment | None:
    """Without its tracks."""
    return read_cached(sound.path(f"{key}.json"), Assessment)


def quality_tile(sound: Sound, key: str, level: int, index: int) -> list[int]:
    """The mean weight in each column, in percent."""
    means = track_tile(sound.mapped(f"{key}.npy"), sound.facts.source.sample_rate, level, index)
    return list(means.round().astype(int).tolist())


def find_speakers(sound: Sound, count: int | None, system: str) -> None:
    found = diarize(sound.recording, speakers=count, system=system)
    origin = f"Found by {found.system}; their number was {'given' if count else 'estimated'}."
    alone = {name: found.alone(name) for name in found.speakers}
    write_cached(Speakers(origin, alone), sound.path(SPEAKERS_FILE))


def import_speakers(sound: Sound, labels: Path, *, name: str, recording_name: str) -> None:
    """From a TextGrid, Audacity or RTTM file that was uploaded as `name`."""
    turns: dict[str, list[Span]] = defaultdict(list)
    for label in read_labels(labels, recording_name=recording_name):
        turns[label.speaker].append((label.start, label.end))
    alone = {}
    for speaker, own in turns.items():
        others = (span for other, spans in turns.items() if other != speaker for span in spans)
        left = subtract(intersect(own, [(0, sound.facts.source.seconds)]), others)
        # Labels that were meant to meet leave slivers, which no region could hold.
        alone[speaker] = [(start, end) for start, end in left if end - start >= HOP_SECONDS]
    write_cached(Speakers(f"Read from {name}.", alone), sound.path(SPEAKERS_FILE))


def read_speakers(sound: Sound) -> Speakers | None:
    return read_cached(sound.path(SPEAKERS_FILE), Speakers)
