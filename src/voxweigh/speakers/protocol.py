"""What the three kinds of system share.

A front end turns a recording's `Speech` into `Observations`. A model turns
observations into a `Voice`, and two stacks of voices into a score matrix.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.long_arrays import joined, pieces

PART_SECONDS = 30.0
"""The most pure-speech-equivalent seconds that one voice is made from, as in calibration."""
ABOVE_TELEPHONE = BAND_CENTRES_HZ > 4100
"""In telephone-band speech these bands hold dither or a codec's spill, not the voice."""
TILE = 512

Mapper = Callable[[Callable[[Any], Any], Sequence[Any], str], Iterator[Any]]
"""Applies a function to each job in order, on all cores, with progress under a description."""


@dataclass(frozen=True, eq=False)
class Speech:
    fbank: Array
    weights: Array
    is_telephone_band: bool


class Observations(NamedTuple):
    """A row is a frame, or a longer piece of speech."""

    features: Array
    seconds: Array
    """The pure-speech-equivalent time that each row stands for, which is its weight."""
    is_telephone_band: Array

    @property
    def telephone_share(self) -> float:
        return float(np.average(self.is_telephone_band, weights=self.seconds))


class Background(NamedTuple):
    """What a model learns from: many degraded copies of each of many voices."""

    recordings: Sequence[Observations]
    voices: Array

    def thinned(self, most: int) -> "Background":
        """About so many recordings, by leaving out whole voices."""
        voices = np.unique(self.voices)
        count = max(2, len(voices) * most // len(self.voices))
        rows = np.flatnonzero(
            np.isin(self.voices, np.random.default_rng(0).permutation(voices)[:count])
        )
        return Background([self.recordings[row] for row in rows.tolist()], self.voices[rows])


class Voice(NamedTuple):
    vector: Array
    """What `scores` needs; its layout is the model's own affair."""
    damage: Array
    """Where it lies along the directions in which damage moves a voice."""
    novelty: float = 0.0
    """How unlike the training speech it is."""
    strain: float = 0.0
    """How badly the model fits it, as far as the length of its embedding shows."""
    self_score: float = 0.0
    """Of its first half against its second. Damage that the model takes for a voice raises it."""


class SpeakerModel(Protocol):
    def voice(self, speech: Observations) -> Voice: ...

    def scores(self, questioned: Array, known: Array) -> Array:
        """Shape (questioned, known), from the vectors of voices stacked as rows."""


def pooled_voice(model: SpeakerModel, recordings: Sequence[Observations]) -> Voice:
    """One voice from all of a speaker's recordings.

    Speech is pooled up to the length that calibration saw. Past that, the voice is the mean of
    equal parts, so its scores grow steadier but no larger than those that were validated.
    """
    stacks = zip(*recordings, strict=True)
    whole = Observations(*(joined(chain.from_iterable(map(pieces, own))) for own in stacks))
    ends = np.cumsum(whole.seconds, dtype=np.float64)
    places = (ends - whole.seconds / 2) * np.ceil(ends[-1] / PART_SECONDS) // ends[-1]
    cuts = np.flatnonzero(np.diff(places)) + 1
    parts = list(map(Observations, *(np.split(column, cuts) for column in whole)))
    weights = [part.seconds.sum() for part in parts]
    columns = zip(*map(model.voice, parts), strict=True)
    vector, damage, *figures = (np.average(column, 0, weights) for column in columns)
    return Voice(vector.astype(np.float32), damage, *map(float, figures))


def trial_scores(
    model: SpeakerModel, vectors: Sequence[Array], questioned: Array, known: Array
) -> Array:
    """The score of each pair of indices into `vectors`, by one matrix product for each tile."""
    scores = np.empty(len(questioned))
    places = [np.unique(side, return_inverse=True)[1] // TILE for side in (questioned, known)]
    tiles = places[0] * len(vectors) + places[1]
    order = np.argsort(tiles, kind="stable")
    for trials in filter(len, np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1)):
        rows, row_of = np.unique(questioned[trials], return_inverse=True)
        columns, column_of = np.unique(known[trials], return_inverse=True)
        stacks = (
            np.array([vectors[index] for index in side], np.float64) for side in (rows, columns)
        )
        scores[trials] = model.scores(*stacks)[row_of, column_of]
    return scores
