"""Fitting a trained model to another population and other conditions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxweigh.arrays import Array
from voxweigh.speakers.gmm import GmmModel
from voxweigh.speakers.protocol import Observations, SpeakerModel
from voxweigh.speakers.ubm import evidence_of

FRAME_STRIDE = 4
"""Neighbouring frames say much the same about where a population's means lie."""
UBM_RELEVANCE = 64.0
"""Four times a speaker's, so that no one voice moves a component far."""
NEAREST_SHARE = 0.25
"""Of a population's speakers. It keeps a cohort to one sex without being told the case's."""


def adapted(model: SpeakerModel, population: Sequence[Observations]) -> SpeakerModel:
    """A GMM system with its UBM's means moved to the population by MAP; any other as it is."""
    if not isinstance(model, GmmModel):
        return model
    thinned = ([column[::FRAME_STRIDE] for column in each] for each in population)
    speech = Observations(*map(np.concatenate, zip(*thinned, strict=True)))
    shifts = evidence_of(model.ubm, speech).offsets(UBM_RELEVANCE) * np.sqrt(model.ubm.variances)
    return replace(model, ubm=replace(model.ubm, means=model.ubm.means + shifts))


class Cohort(NamedTuple):
    """How recordings score against the speakers of a population who are most like them."""

    by_speaker: Array
    """Each recording's mean score, shape (recordings, speakers)."""
    nearest: Array
    """The highest of those, falling, with one to spare."""

    @property
    def means(self) -> Array:
        return np.asarray(self.nearest[:, :-1].mean(axis=1))

    def means_without(self, recordings: Array, speakers: Array) -> Array:
        """For each trial's recording, without the speaker on the trial's other side."""
        dropped = np.maximum(self.by_speaker[recordings, speakers], self.nearest[recordings, -1])
        totals = self.nearest.sum(axis=1)[recordings] - dropped
        return np.asarray(totals / (self.nearest.shape[1] - 1))


def cohort_of(scores: Array, members: Array, own: Array | None = None) -> Cohort:
    """From scores of shape (recordings, members) and the members' numbered speakers.

    `own` numbers the recordings' speakers, who are no cohort for themselves.
    """
    speakers = np.arange(members.max() + 1)
    belongs = members[:, None] == speakers
    counts = belongs.sum(axis=0)
    counted = (counts > 0) if own is None else (counts > 0) & (own[:, None] != speakers)
    by_speaker = np.where(counted, scores @ (belongs / np.maximum(counts, 1)), -np.inf)
    count = max(1, int(NEAREST_SHARE * np.count_nonzero(counts)))
    return Cohort(by_speaker, -np.sort(-by_speaker, axis=1)[:, : count + 1])
