"""Choosing speakers and sessions. No choice depends on the order of a manifest's rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from voxweigh.audio.manifests import SpeechEntry
from voxweigh.errors import InputError
from voxweigh.evidence.intervals import FEWEST_SPEAKERS
from voxweigh.files import PathLike
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.verdict import unsuitability
from voxweigh.workflows.resume import content_key, digest
from voxweigh.workflows.study.clips import Clip
from voxweigh.workflows.study.noises import heard
from voxweigh.workflows.study.results import FEWEST_JUDGING_SPEAKERS
from voxweigh.workflows.study.store import Arrays, Store
from voxweigh.workflows.training.copies import grouped, sex_of
from voxweigh.workflows.training.corpus import check_recordings

MOST_SPEAKERS = 300
"""Past this, the resampled weights of the trials take gigabytes."""

Speaker = list[SpeechEntry]
"""All of one speaker's recordings."""


class Hearing(NamedTuple):
    seconds: float
    sample_rate: int


@dataclass(frozen=True)
class Corpus:
    """The evaluated recordings, a speaker's together."""

    clips: list[Clip]
    median_seconds: float
    notes: list[str]

    @property
    def speakers(self) -> int:
        return len({clip.speaker for clip in self.clips})


def check_options(speakers: int | None, seed: int) -> None:
    if speakers is not None and not FEWEST_SPEAKERS <= speakers <= MOST_SPEAKERS:
        raise InputError(
            f"a study cannot take {speakers} speakers; give {FEWEST_SPEAKERS} to {MOST_SPEAKERS}"
        )
    if seed < 0:
        raise InputError(f"the seed {seed} is negative; give 0 or more")


def shuffled_speakers(entries: Iterable[SpeechEntry], seed: int) -> list[Speaker]:
    """Speakers at random, each with a recording of every session before a second of any."""
    speakers = []
    drawn = sorted(entries, key=lambda entry: (_lot(seed, entry), repr(entry.item)))
    for own in grouped(drawn, lambda entry: entry.speaker):
        sessions = grouped(own, lambda entry: entry.session)
        speakers.append(in_turns(sessions))
    return sorted(speakers, key=lambda own: _hash(seed, own[0].speaker))


def in_turns(groups: Sequence[Speaker]) -> list[SpeechEntry]:
    """The first of each group, then the second of each, and so on."""
    turns = [(turn, entry) for group in groups for turn, entry in enumerate(group)]
    return [entry for _, entry in sorted(turns, key=lambda pair: pair[0])]


def session_count(own: Speaker) -> int:
    return len({entry.session for entry in own})


def clips_of(entries: Iterable[SpeechEntry], seed: int) -> list[Clip]:
    return [Clip(entry, content_key(entry.item), _lot(seed, entry)) for entry in entries]


def evaluated_corpus(
    speech: PathLike,
    speakers: Sequence[Speaker],
    store: Store,
    hearing: Hearing,
    *,
    sessions: int,
    seed: int,
    others: Sequence[Clip] = (),
) -> Corpus:
    """One recording of each session that `assess` accepts.

    Speakers with one such session are left out. If too few have more, everybody keeps one.
    `others` are the rest of the study's recordings, of which none may be a copy of these.
    """
    entries = [entry for own in speakers for entry in own[: min(sessions, session_count(own))]]
    clips = clips_of(sorted(entries, key=lambda entry: (sex_of(entry), entry.speaker)), seed)
    _check_clips([*clips, *others], store)
    found = store.gathered(store.run(_survey, hearing, clips, "Assessing"))
    kept = list(compress(clips, found["suitable"]))
    notes = []
    if unsuitable := list(compress(clips, ~found["suitable"])):
        notes.append(
            f"{len(unsuitable)} of {len(clips)} excerpts have too little speech and are left out, "
            f"such as that of {unsuitable[0].entry.item.path.name}."
        )
    groups = grouped(kept, lambda clip: clip.speaker)
    if len(groups) < FEWEST_SPEAKERS:
        raise InputError(
            f"{speech}: a study needs usable speech of {FEWEST_SPEAKERS} speakers, but has that of "
            f"{len(groups)}; add speakers, or check the recordings with `assess`"
        )
    several = [own for own in groups if len(own) > 1]
    groups = several if len(several) >= FEWEST_SPEAKERS else [own[:1] for own in groups]
    if len(groups) < FEWEST_JUDGING_SPEAKERS:
        notes.append(
            f"Verdicts need {FEWEST_JUDGING_SPEAKERS} speakers, and this study has {len(groups)}. "
            "Its intervals are too narrow, and no claim is judged."
        )
    median_seconds = float(np.median(found["seconds"]))
    if median_seconds < hearing.seconds:
        notes.append(
            f"Excerpts should last {hearing.seconds:g} s, but half of the recordings last "
            f"{median_seconds:.1f} s or less, and are used whole."
        )
    return Corpus([clip for own in groups for clip in own], median_seconds, notes)


def _check_clips(clips: Sequence[Clip], store: Store) -> None:
    """Refuse an unreadable recording, or one filed under two names, before the long work."""
    labelled = [(clip, clip.speaker, clip.entry.session) for clip in clips]
    store.run(_check, store, [labelled], "Checking")


def _check(store: Store, labelled: list[tuple[Clip, str, str]]) -> Arrays:
    check_recordings([clip.entry for clip, *_ in labelled], store.workers)
    return {}


def _survey(hearing: Hearing, clip: Clip) -> Arrays:
    analysis = heard(clip, hearing.seconds, sample_rate=hearing.sample_rate).trimmed
    return {
        "suitable": np.array([not unsuitability(conditions_of(analysis))]),
        "seconds": np.array([clip.seconds]),
    }


def _lot(seed: int, entry: SpeechEntry) -> int:
    chosen = entry.item.selection
    return _hash(seed, entry.speaker, entry.session, entry.item.path.name, chosen.ranges)


def _hash(*values: object) -> int:
    return int(digest(*values)[:14], 16)
