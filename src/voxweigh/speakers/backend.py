"""Scoring of fixed-length embeddings: LDA, PLDA and normalisation against a cohort.

PLDA and the cohort both ask how typical a voice is: agreeing on a common voice counts for less
than agreeing on a rare one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from voxweigh.arrays import Array
from voxweigh.speakers.protocol import Background, Voice
from voxweigh.speakers.variation import damage_axes, normalised, scatter, unit

COHORT_VALUES = 840_000
"""Bounds the stored size of each cohort: that of wideband speech, and that of telephone speech."""
NEAREST = 60
"""So many of a cohort tell how typical a voice is, but never more than a fifth of it."""
AMPLE_VOICES_PER_AXIS = 1.5
"""With fewer, axes along which they happen not to differ would count for nothing."""


class Recipe(NamedTuple):
    within_shrinkage: float
    """Toward equal variance: a few hundred speakers show only some of the variation."""
    between_shrinkage: float
    lda_emphasis: float
    """The power of its variance ratio that scales each LDA axis. Dropping axes only did harm."""
    spread_power: float
    """1 divides a score by the spread of the cohort's scores, and 0 only subtracts their mean."""


@dataclass(frozen=True, eq=False)
class Backend:
    mean: Array
    lda: Array
    plda: Array
    """Rotates and scales to unit variance within speakers."""
    between: Array
    """The variance between speakers along each of those axes."""
    wide_cohort: Array
    telephone_cohort: Array
    spread_power: Array
    damage: Array

    def voice(self, embedding: Array, telephone_share: float) -> Voice:
        """The vector is the PLDA point, its own term, the share, and each cohort's mean and sd."""
        centred = unit(embedding) - self.mean
        point = self.points(centred)
        own_term = self._own_terms(point)
        moments = []
        for cohort, terms in self._cohorts:
            scores = np.sort(cohort @ point.astype(cohort.dtype) + terms) + own_term
            nearest = scores[-min(NEAREST, max(2, len(scores) // 5)) :]
            moments += [nearest.mean(), nearest.std() ** self.spread_power.item()]
        vector = np.append(point, [own_term, telephone_share, *moments])
        return Voice(vector, self.damage @ centred)

    def scores(self, questioned: Array, known: Array) -> Array:
        """Each side is set against the cohort that has the other side's bandwidth."""
        size = len(self.between)
        ours, theirs = questioned[:, size:].T[..., None], known[:, size:].T[:, None]
        raw = questioned[:, :size] @ known[:, :size].T + ours[0] + theirs[0]
        return normalised(raw, _matched(ours[2:], theirs[1]), _matched(theirs[2:], ours[1]))

    def points(self, centred: Array) -> Array:
        """Scaled so that the PLDA log-likelihood ratio is a dot product plus two own terms."""
        scale = np.sqrt(self.between / (2 * self.between + 1))
        return np.asarray(unit(centred @ self.lda) @ self.plda * scale)

    @cached_property
    def _cohorts(self) -> list[tuple[Array, Array]]:
        return [(each, self._own_terms(each)) for each in (self.wide_cohort, self.telephone_cohort)]

    def _own_terms(self, points: Array) -> Array:
        return np.asarray(points**2 @ (-self.between / (self.between + 1) / 2))


def fit_backend(embeddings: Array, background: Background, recipe: Recipe) -> Backend:
    """From embeddings of the background's recordings."""
    voices = background.voices
    is_telephone = np.array([each.telephone_share > 0.5 for each in background.recordings])
    mean = unit(embeddings).mean(axis=0)
    centred = unit(embeddings) - mean
    ratios, axes = _discriminants(centred, voices, recipe.within_shrinkage)
    lda = axes * np.maximum(ratios, 0.05) ** recipe.lda_emphasis
    ratios, plda = _discriminants(
        unit(centred @ lda), voices, 1 - (1 - recipe.within_shrinkage) ** 2
    )
    scarcity = 1 - len(np.unique(voices)) / (AMPLE_VOICES_PER_AXIS * len(ratios))
    between = ratios.clip(0) + max(recipe.between_shrinkage, scarcity) * (
        ratios.mean() - ratios.clip(0)
    )
    empty, power = np.zeros((0, len(between))), np.array([recipe.spread_power])
    points = Backend(mean, lda, plda, between, empty, empty, power, empty).points(centred)
    wide, telephone = (_cohort(points, chosen) for chosen in (~is_telephone, is_telephone))
    return Backend(mean, lda, plda, between, wide, telephone, power, damage_axes(centred, voices))


def _discriminants(points: Array, voices: Array, shrinkage: float) -> tuple[Array, Array]:
    """Ratios of variance between to within speakers, and their axes as columns."""
    from scipy import linalg

    means, residuals = scatter(points, voices)
    within = np.cov(residuals.T)
    within += shrinkage * (np.eye(len(within)) * within.diagonal().mean() - within)
    ratios, axes = linalg.eigh(np.cov(means.T), within)
    return ratios, axes


def _cohort(points: Array, chosen: Array) -> Array:
    members = points[chosen] if chosen.sum() >= 10 else points
    return members[:: -(-members.size // COHORT_VALUES)]


def _matched(moments: Array, telephone_share: Array) -> Array:
    return np.asarray(moments[:2] + (moments[2:] - moments[:2]) * telephone_share)
