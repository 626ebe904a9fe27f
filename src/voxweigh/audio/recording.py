"""One channel of selected audio, with where it came from."""

from dataclasses import dataclass, field

from voxweigh.arrays import Array

Span = tuple[float, float]
"""Start and end in seconds."""


@dataclass(frozen=True)
class Source:
    """The whole file, as stored. For an array, `path` is None and the hash is of its samples."""

    path: str | None
    sha256: str
    seconds: float
    sample_rate: int
    channels: int
    truncated: bool = False
    codec: str | None = None
    notes: tuple[str, ...] = ()
    """What was unusual about reading it, in plain sentences."""


@dataclass(frozen=True, eq=False)
class Recording:
    """Mono float32 samples, full scale ±1, at the rate at which they were stored.

    Those of a long recording are mapped from a scratch file, and cannot be written to.
    """

    samples: Array = field(repr=False)
    sample_rate: int
    source: Source
    channel: int = 1
    """Counted from 1, through all of the file's audio tracks."""
    spans: tuple[Span, ...] = ()
    """The stretches of the source that `samples` joins end to end; empty for all of it."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate
