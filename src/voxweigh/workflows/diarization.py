"""Who spoke when."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from scipy import ndimage

from voxweigh.arrays import Array
from voxweigh.audio.labels import Label, write_labels
from voxweigh.audio.loading import AudioLike, load
from voxweigh.audio.recording import Span
from voxweigh.audio.selection import source_spans
from voxweigh.audio.spans import merge, subtract
from voxweigh.dsp.frames import FRAME_SECONDS, HOP_SECONDS, runs
from voxweigh.errors import InputError
from voxweigh.files import PathLike, check_output
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.measures.overlap import OVERLAP_PROBABILITY
from voxweigh.quality.verdict import unsuitability
from voxweigh.quality.weights import learned_weights
from voxweigh.speakers.boundaries import frame_voices
from voxweigh.speakers.clustering import MOST_GROUPS
from voxweigh.speakers.windows import WINDOW_FRAMES
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.voices_in_turn import grouped_windows, separating, speech_at

LABEL_SUFFIXES = (".rttm", ".textgrid", ".txt")
LONGEST_PAUSE_FRAMES = 80
"""A speaker who goes on within this time has kept the turn."""
OVERLAP_FRAMES = 31
"""The probability is a mean over so many frames: less than a word is not marked."""
NOBODY = -1


@dataclass(frozen=True)
class Diarization:
    """Times are the file's."""

    path: str | None
    sha256: str
    seconds: float
    channel: int
    system: str
    """The one that told the voices apart."""
    speakers: tuple[str, ...]
    """In the order in which they first talk."""
    turns: tuple[Label, ...]
    """Where two talk at once, both have one."""
    overlap: tuple[Span, ...]
    notes: tuple[str, ...]

    def alone(self, speaker: str) -> list[Span]:
        """When only this speaker talks, to give to `load` as `ranges`."""
        if speaker not in self.speakers:
            raise InputError(f"{speaker!r} is no speaker here; choose from {self.speakers}")
        own = [(turn.start, turn.end) for turn in self.turns if turn.speaker == speaker]
        return subtract(own, self.overlap)

    def summary(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return dict(msgspec.to_builtins(self))

    def export(self, path: PathLike) -> None:
        """Write the turns as labels: .rttm, .TextGrid or Audacity's .txt."""
        check_label_file(path, self.path)
        name = Path(self.path or "array").stem
        write_labels(path, self.turns, seconds=self.seconds, recording_name=name)


def diarize(
    source: AudioLike,
    *,
    speakers: int | None = None,
    system: PathLike | System | None = None,
    **selection: Any,
) -> Diarization:
    """`speakers` is how many talk, if that is known. Further options are those of `load`."""
    if speakers is not None and not 1 <= speakers <= MOST_GROUPS:
        raise InputError(f"--speakers is {speakers}; give 1 to {MOST_GROUPS}, or leave it out")
    chosen, whole = separating(load_system(system)), Analysis(load(source, **selection))
    recording, analysis = whole.recording, whole.trimmed
    lead_seconds = whole.sounding.start / recording.sample_rate + (FRAME_SECONDS - HOP_SECONDS) / 2

    def spans(flags: Array) -> list[Span]:
        found = source_spans(recording, map(tuple, runs(flags) * HOP_SECONDS + lead_seconds))
        return merge((round(float(start), 3), round(float(end), 3)) for start, end in found)

    voices = _voices(analysis, chosen, speakers)
    overlap = _overlap(analysis) & (voices != NOBODY)
    second = _second_voices(voices, overlap)
    order = dict.fromkeys(voices[voices != NOBODY].tolist())
    names = {voice: f"speaker{number}" for number, voice in enumerate(order, 1)}
    turns = [
        Label(*span, name)
        for voice, name in names.items()
        for span in spans((voices == voice) | (second == voice))
    ]
    return Diarization(
        path=recording.source.path,
        sha256=recording.source.sha256,
        seconds=recording.source.seconds,
        channel=recording.channel,
        system=chosen.name,
        speakers=tuple(names.values()),
        turns=tuple(sorted(turns)),
        overlap=tuple(spans(overlap)),
        notes=(
            *recording.source.notes,
            *filter(None, [unsuitability(analysis.once(conditions_of))]),
        ),
    )


def check_label_file(path: PathLike, recording: PathLike | None) -> None:
    if Path(path).suffix.lower() not in LABEL_SUFFIXES:
        raise InputError(f"{path}: unknown label format; end it in .rttm, .TextGrid or .txt")
    check_output(path, inputs=[recording] if recording else [], folder=False)


def _voices(analysis: Analysis, system: System, count: int | None) -> Array:
    """Of each frame; NOBODY between turns."""
    frames = np.flatnonzero(analysis.once(learned_weights))
    if count and count > max(len(frames) // WINDOW_FRAMES, 1):
        raise InputError(
            f"{analysis.recording.source.path or 'the array'}: {len(frames) * HOP_SECONDS:.1f} s "
            f"of speech are too little to tell {count} speakers apart; leave out --speakers"
        )
    voices = np.full(analysis.frame_count, NOBODY)
    if not len(frames):
        return voices
    heard = np.zeros(len(frames), int)
    if count != 1 and len(frames) >= 2 * WINDOW_FRAMES:
        speech = speech_at(analysis, frames)
        grouping = grouped_windows(speech, system, count=count)
        pauses = np.diff(frames, prepend=frames[0] - 1) - 1
        heard = frame_voices(speech, grouping, pauses, keep_all=count is not None)
    # Speech too masked to have weight goes to the nearest voice that could be told.
    speaking = np.flatnonzero(analysis.is_speech)
    voices[speaking] = heard[
        np.interp(speaking, frames, np.arange(len(frames))).round().astype(int)
    ]
    for start, stop in _short_pauses(voices):
        if voices[start - 1] == voices[stop]:
            voices[start:stop] = voices[stop]
    return voices


def _short_pauses(voices: Array) -> Iterator[tuple[int, int]]:
    for start, stop in runs(voices == NOBODY).tolist():
        if start and stop < len(voices) and stop - start <= LONGEST_PAUSE_FRAMES:
            yield start, stop


def _overlap(analysis: Analysis) -> Array:
    chances = analysis.estimates.overlap * analysis.is_speech
    return np.asarray(ndimage.uniform_filter1d(chances, OVERLAP_FRAMES) > OVERLAP_PROBABILITY)


def _second_voices(voices: Array, overlap: Array) -> Array:
    """In overlap, the other voice that talks nearest in time: usually the one taking over."""
    second = np.full_like(voices, NOBODY)
    for voice in np.unique(voices[overlap]):
        own = np.flatnonzero(overlap & (voices == voice))
        if len(others := np.flatnonzero((voices != voice) & (voices != NOBODY))):
            nearest = np.interp(own, others, np.arange(len(others))).round().astype(int)
            second[own] = voices[others[nearest]]
    return second
