"""Reading a population once: what each recording is like, and which must be left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np
from msgspec.structs import replace

from voxweigh.arrays import Array
from voxweigh.audio.loading import load
from voxweigh.audio.manifests import SpeechEntry
from voxweigh.audio.recording import Recording
from voxweigh.dsp.frames import FRAMES_PER_SECOND, WIDE_RATE
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import Conditions, conditions_of
from voxweigh.quality.fingerprint import fingerprint
from voxweigh.quality.verdict import unsuitability
from voxweigh.simulate.steps import Codec, degrade
from voxweigh.workflows.casework.items import StoredItem
from voxweigh.workflows.casework.population import mark_of
from voxweigh.workflows.casework.sketch import stored_codec
from voxweigh.workflows.casework.store import Store
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.resume import content_key
from voxweigh.workflows.sides import SAME_AUDIO, Origin, same_audio
from voxweigh.workflows.training.copies import sex_of

MOST_SECONDS = 180
"""Of a session, from its first speech: enough for the longest stretch that one voice is made of."""

_Facts = tuple[StoredItem, Origin, Conditions, Codec | None, float]


class Member(msgspec.Struct, frozen=True):
    """A recording of the population."""

    audio: StoredItem
    speaker: str
    session: str
    sex: str
    like: str


@dataclass(frozen=True, eq=False)
class Surveyed:
    member: Member
    origin: Origin
    conditions: Conditions
    codec: Codec | None
    start_seconds: float

    def samples(self, store: Store) -> Array:
        audio = self.member.audio
        return store.samples(audio.content, lambda: _kept(load(audio.item), self.start_seconds))


def survey(entries: Sequence[SpeechEntry], store: Store, workers: int | None) -> list[Surveyed]:
    """In an order that neither the manifest's nor the files' names affect."""
    found = run_jobs(partial(_survey, store), entries, "Reading", workers=workers, threads=True)
    return sorted(found, key=lambda s: (s.member.speaker, s.member.session, s.member.audio.content))


def sift(
    found: Sequence[Surveyed], case: Sequence[tuple[str, Origin]], store: Store
) -> tuple[list[Surveyed], list[str]]:
    """The recordings to use, and a sentence for each that is left out.

    `case` holds the name and the origin of each of the case's recordings.
    """
    causes = {
        index: f"it is unsuitable. {reason}"
        for index, each in enumerate(found)
        if (reason := unsuitability(each.conditions))
    }
    for first, second in _duplicates(found, store).tolist():
        ours, theirs = found[first].member, found[second].member
        if ours.speaker != theirs.speaker:
            for index, other in ((first, theirs), (second, ours)):
                causes[index] = f"it and {other.audio.path} hold {SAME_AUDIO} under two speakers."
        elif first not in causes:
            causes.setdefault(second, f"it and {ours.audio.path} hold {SAME_AUDIO}.")
    for name, origin in case:
        origins, everyone = [*(each.origin for each in found), origin], np.arange(len(found))
        shared = same_audio(origins, np.full(len(found), len(found)), everyone)
        shared |= [(o.sha256, o.channel) == (origin.sha256, origin.channel) for o in origins[:-1]]
        involved = {found[index].member.speaker for index in everyone[shared]}
        for index, each in enumerate(found):
            if shared[index]:
                causes[index] = f"it holds audio of the case recording {name}."
            elif each.member.speaker in involved:
                causes.setdefault(index, f"its speaker is heard in the case recording {name}.")
    kept = [each for index, each in enumerate(found) if index not in causes]
    return kept, [
        f"{found[index].member.audio.path} was left out of the population: {causes[index]}"
        for index in sorted(causes)
    ]


def _duplicates(found: Sequence[Surveyed], store: Store) -> Array:
    """Pairs of indices, the longer recording first; shape (pairs, 2)."""

    def search() -> Array:
        order = np.argsort([-each.conditions.pse_seconds for each in found], kind="stable")
        pairs = order[np.column_stack(np.triu_indices(len(found), 1))]
        return np.asarray(pairs[same_audio([each.origin for each in found], *pairs.T)])

    return store.kept([each.member.audio.content for each in found], Array, search)


def _survey(store: Store, entry: SpeechEntry) -> Surveyed:
    def measure() -> _Facts:
        recording = load(entry.item)
        analysis = Analysis(wide := degrade(recording, ()))
        start_seconds = float(analysis.talking.start / FRAMES_PER_SECOND)
        sha256, channel, spans = recording.source.sha256, recording.channel, recording.spans
        audio = StoredItem("", sha256, channel, spans, entry.item.selection.raw)
        store.samples(audio.content, lambda: _kept(wide, start_seconds))
        origin = Origin(sha256, channel, spans or ((0, recording.seconds),), fingerprint(analysis))
        return audio, origin, conditions_of(analysis), stored_codec(recording.source), start_seconds

    facts = store.kept(content_key(entry.item), _Facts, measure)
    audio = replace(facts[0], path=str(entry.item.path.absolute()))
    member = Member(audio, entry.speaker, entry.session, sex_of(entry), mark_of(entry))
    return Surveyed(member, *facts[1:])


def _kept(recording: Recording, start_seconds: float) -> Array:
    start = round(start_seconds * WIDE_RATE)
    return degrade(recording, ()).samples[start : start + MOST_SECONDS * WIDE_RATE]
