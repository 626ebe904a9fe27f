"""From analysed recordings to one side of a trial: the steps that all comparisons share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.recording import Span
from voxweigh.audio.spans import intersect
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import Conditions, conditions_of, pooled_conditions
from voxweigh.quality.fingerprint import Fingerprint, fingerprint, shared_audio
from voxweigh.quality.verdict import unsuitability
from voxweigh.speakers.protocol import Observations, SpeakerModel, pooled_voice
from voxweigh.workflows.listener import Listener
from voxweigh.workflows.traits import traits_of

SAME_AUDIO = "the same or overlapping audio"


@dataclass(frozen=True, eq=False)
class Origin:
    """What tells whether two recordings have audio in common."""

    sha256: str
    channel: int
    spans: tuple[Span, ...]
    fingerprint: Fingerprint


@dataclass(frozen=True, eq=False)
class Examined:
    origin: Origin
    conditions: Conditions
    speech: Observations | None
    """None if the recording is unsuitable."""


class Side(NamedTuple):
    vector: Array
    traits: Array


def examine(analysis: Analysis, listener: Listener) -> Examined:
    recording, analysis = analysis.recording, analysis.trimmed
    conditions = analysis.once(conditions_of)
    spans = recording.spans or ((0, recording.seconds),)
    origin = Origin(recording.source.sha256, recording.channel, spans, fingerprint(analysis))
    return Examined(
        origin, conditions, None if unsuitability(conditions) else listener.observe(analysis)
    )


def side_of(model: SpeakerModel, recordings: Sequence[Examined]) -> Side:
    """From one or more suitable recordings of a speaker."""
    voice = pooled_voice(model, [each.speech for each in recordings if each.speech])
    conditions = pooled_conditions([each.conditions for each in recordings])
    return Side(voice.vector, traits_of(conditions, voice))


def same_audio(origins: Sequence[Origin], first: Array, second: Array) -> Array:
    """For each pair of indices. Within one channel of one file, the times alone are proof."""
    shared = shared_audio([origin.fingerprint for origin in origins], first, second)
    _, sources = np.unique(
        [f"{each.sha256}:{each.channel}" for each in origins], return_inverse=True
    )
    for pair in np.flatnonzero(sources[first] == sources[second]):
        shared[pair] |= bool(intersect(origins[first[pair]].spans, origins[second[pair]].spans))
    return shared
