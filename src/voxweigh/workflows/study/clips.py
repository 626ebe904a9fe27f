"""The recordings of a study, one a session, and their excerpts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from voxweigh.audio.loading import load
from voxweigh.audio.manifests import SpeechEntry
from voxweigh.audio.recording import Recording
from voxweigh.simulate.steps import Excerpt, degrade
from voxweigh.workflows.study.tables import Axis


@dataclass(frozen=True)
class Clip:
    entry: SpeechEntry = field(repr=False)
    identity: str
    """The same for the same audio, wherever its files lie."""
    seed: int
    """Fixes where its excerpts lie, and which stretch of which noise it meets."""

    @property
    def speaker(self) -> str:
        return self.entry.speaker

    @property
    def seconds(self) -> float:
        return _decoded(self).seconds

    def excerpt(self, seconds: float) -> Recording:
        """At 16 kHz. All of a shorter recording."""
        return degrade(_decoded(self), (Excerpt(seconds),), seed=self.seed)


def clip_axis(clips: Iterable[Clip], prefix: str = "") -> Axis:
    entries = [clip.entry for clip in clips]
    return {
        f"{prefix}speaker": [entry.speaker for entry in entries],
        f"{prefix}session": [entry.session for entry in entries],
    }


@lru_cache(maxsize=8)
def _decoded(clip: Clip) -> Recording:
    return degrade(load(clip.entry.item), ())
