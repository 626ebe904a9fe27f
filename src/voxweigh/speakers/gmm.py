"""GMM-UBM: the weighted mean log-likelihood ratio of the questioned frames, cohort-normalised.

Frames keep the alignment that the UBM gives them. The mean over frames is then a dot product of
the questioned statistics with the known speaker's adapted means, and a batch is a matrix product.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.gmm import Mixture
from voxweigh.speakers.protocol import Background, Mapper, Observations, Voice
from voxweigh.speakers.ubm import Evidence, evidence_of, fit_ubm, supervector, whole_and_halves
from voxweigh.speakers.variation import damage_axes, normalised

COMPONENTS = 256
RELEVANCE = 16.0
COHORT_SIZE = 200
DAMAGE_RECORDINGS = 2400


@dataclass(frozen=True, eq=False)
class GmmModel:
    ubm: Mixture
    cohort_counts: Array
    cohort_offsets: Array
    """Shape (cohort, components × dimensions)."""
    mean: Array
    damage: Array

    def voice(self, speech: Observations) -> Voice:
        evidence = whole_and_halves(self.ubm, speech)
        whole, first, second = self._vectors(evidence)[:, None]
        damage = self.damage @ (supervector(self.ubm, evidence[0], RELEVANCE) - self.mean)
        self_score = self.scores(first, second).item()
        return Voice(whole[0], damage, evidence[0].misalignment, self_score=self_score)

    def scores(self, questioned: Array, known: Array) -> Array:
        ours, theirs = np.hsplit(questioned, 2)[0], np.hsplit(known, 2)[1]
        raw = ours[:, :-2] @ theirs[:, :-2].T
        return normalised(raw, ours[:, -2:].T[..., None], theirs[:, -2:].T[:, None])

    def _vectors(self, evidence: list[Evidence]) -> Array:
        """Each has two parts: as the questioned and as the known side.

        A part ends with the mean and the deviation of its scores against the nearer half of the
        cohort. Against all of it, voices from outside the population would look alike.
        """
        columns = []
        for own, others in zip(_stacked_roles(evidence), self._cohort_roles[::-1], strict=True):
            scores = np.sort(own @ others.T)[:, len(others) // 2 :]
            columns += [own, scores.mean(axis=1), scores.std(axis=1)]
        return np.column_stack(columns)

    @cached_property
    def _cohort_roles(self) -> list[Array]:
        offsets = self.cohort_offsets.reshape(*self.cohort_counts.shape, -1)
        deviations = offsets * (self.cohort_counts[..., None] + RELEVANCE)
        members = zip(self.cohort_counts, deviations, strict=True)
        return _stacked_roles([Evidence(*own, 0) for own in members])


def _stacked_roles(evidence: list[Evidence]) -> list[Array]:
    return [np.array(role) for role in zip(*map(roles, evidence), strict=True)]


def roles(evidence: Evidence) -> tuple[Array, Array]:
    """Vectors for the questioned and the known side, whose dot product is the raw score."""
    offsets = evidence.offsets(RELEVANCE)
    questioned = np.append(evidence.deviations, evidence.counts) / evidence.counts.sum()
    return questioned, np.append(offsets, -np.square(offsets).sum(axis=1) / 2)


def fit_gmm(background: Background, run: Mapper, components: int | None) -> GmmModel:
    recordings = background.recordings
    ubm = fit_ubm(recordings, components or COMPONENTS, run)
    some = background.thinned(DAMAGE_RECORDINGS)
    jobs = run(
        lambda each: supervector(ubm, evidence_of(ubm, each), RELEVANCE),
        some.recordings,
        "Adapting",
    )
    directions = np.array(list(jobs))
    mean = directions.mean(axis=0)
    longest = np.argsort([-each.seconds.sum() for each in recordings], kind="stable")
    candidates = np.sort(longest[: max(COHORT_SIZE, len(longest) // 2)])
    cohort = [
        evidence_of(ubm, recordings[index])
        for index in candidates[:: -(-len(candidates) // COHORT_SIZE)]
    ]
    return GmmModel(
        ubm,
        np.array([each.counts for each in cohort]),
        np.array([each.offsets(RELEVANCE).ravel() for each in cohort]),
        mean,
        damage_axes(directions - mean, some.voices),
    )
