"""Questioned-like and known-like versions of a population's sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.files import sha256_of
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import Conditions, conditions_of
from voxweigh.quality.verdict import unsuitability
from voxweigh.simulate.chains import with_files
from voxweigh.simulate.steps import Chain, Excerpt
from voxweigh.speakers.protocol import Observations
from voxweigh.workflows.batch import system_digest
from voxweigh.workflows.casework.likeness import Clip, History
from voxweigh.workflows.casework.population import MARKS
from voxweigh.workflows.casework.store import Store
from voxweigh.workflows.casework.survey import MOST_SECONDS, Surveyed
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.resume import digest
from voxweigh.workflows.sides import Examined, Side, side_of
from voxweigh.workflows.system import System
from voxweigh.workflows.training.copies import grouped

SECONDS_PER_SESSION = 24.0
MOST_VERSIONS = 3
"""Short excerpts differ much by chance, so a session gives several, up to that much audio."""
AMPLE_VERSIONS = 600
"""Of one side. A large population needs no repeats."""
PROBES = 6

_Heard = list[tuple[int, Conditions, Observations]]


@dataclass(frozen=True, eq=False)
class Version:
    speaker: str
    session: str
    sex: str
    name: str
    examined: Examined
    side: Side
    """Under the system as it was trained."""


class Session(NamedTuple):
    """Recordings of one occasion, of one kind, which are joined end to end."""

    recordings: list[Surveyed]

    @property
    def is_marked(self) -> bool:
        return bool(self.recordings[0].member.like)

    @property
    def history(self) -> History:
        return History(self.recordings[0].conditions.is_telephone_band, self.recordings[0].codec)

    @property
    def content(self) -> list[object]:
        return [each.member.audio.content for each in self.recordings]

    def clip(self, store: Store) -> Clip:
        samples = np.concatenate([each.samples(store) for each in self.recordings])
        return Clip(samples[: MOST_SECONDS * WIDE_RATE], self.history)


def sessions_for(side: str, found: Sequence[Surveyed]) -> list[Session]:
    """Of each session, the rows marked for this side if there are any, and wideband if it can."""
    serving = [each for each in found if side in MARKS[each.member.like]]

    def rank(each: Surveyed) -> tuple[bool, bool]:
        return not each.member.like, each.conditions.is_telephone_band

    return [
        Session(min(grouped(own, rank), key=lambda group: rank(group[0])))
        for own in grouped(serving, lambda each: (each.member.speaker, each.member.session))
    ]


def probes_of(sessions: Sequence[Session]) -> list[Session]:
    places = np.linspace(0, len(sessions) - 1, min(PROBES, len(sessions))).astype(int)
    return [sessions[place] for place in places.tolist()]


def make_versions(
    side: str,
    sessions: Sequence[Session],
    chain: Chain,
    *,
    system: System,
    store: Store,
    seed: int,
    workers: int | None,
) -> tuple[list[Version], int]:
    """The versions that a comparison would accept, and the number that it would not."""
    listener = system.listener
    cuts = tuple(step for step in chain if isinstance(step, Excerpt))
    shortest = min((cut.seconds for cut in cuts), default=SECONDS_PER_SESSION)
    count = min(ceil(SECONDS_PER_SESSION / shortest), MOST_VERSIONS)
    count = min(count, ceil(AMPLE_VERSIONS / len(sessions)))
    hashed = with_files(chain, lambda path: sha256_of(Path(path)))

    def versions_of(session: Session) -> list[Version]:
        first, identity = session.recordings[0], (session.content, side, seed)
        own_chain, recipe = (cuts, cuts) if session.is_marked else (chain, hashed)

        def hear() -> _Heard:
            clip, heard = session.clip(store), []
            for number in range(1, count + 1):
                chance = int(digest(identity, number)[:12], 16)
                analysis = Analysis(clip.through(own_chain, chance)).trimmed
                if not unsuitability(conditions := analysis.once(conditions_of)):
                    heard.append((number, conditions, listener.observe(analysis)))
            return heard

        member, versions = first.member, []
        kept = store.kept((identity, count, system_digest(system), recipe), _Heard, hear)
        for number, conditions, speech in kept:
            examined = Examined(first.origin, conditions, speech)
            name = f"{member.speaker}/{member.session}/{side}-{number}"
            voice = side_of(system.model, [examined])
            versions.append(
                Version(member.speaker, member.session, member.sex, name, examined, voice)
            )
        return versions

    jobs = run_jobs(versions_of, sessions, f"Making {side}-like", workers=workers, threads=True)
    made = [version for own in jobs for version in own]
    return made, count * len(sessions) - len(made)
