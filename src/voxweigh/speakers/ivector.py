"""I-vectors: quality-weighted statistics in a total variability space, scored by LDA and PLDA.

The space is found by principal components of the MAP supervectors, not by factor analysis. On
a few hours of speech that errs less, and an i-vector is one matrix product.
"""

from dataclasses import dataclass

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.gmm import Mixture
from voxweigh.speakers.backend import Backend, Recipe, fit_backend
from voxweigh.speakers.protocol import Background, Mapper, Observations, Voice
from voxweigh.speakers.ubm import evidence_of, fit_ubm, supervector, whole_and_halves
from voxweigh.speakers.variation import principal_axes

COMPONENTS = 128
DIMENSIONS = 700
RELEVANCE = 4.0
RECIPE = Recipe(within_shrinkage=0.6, between_shrinkage=0.5, lda_emphasis=0.08, spread_power=1)
"""Without the spread, voices from outside the population would all look alike."""
MOST_RECORDINGS = 30_000
"""Their supervectors are held in memory at once."""


@dataclass(frozen=True, eq=False)
class IvectorModel:
    ubm: Mixture
    mean: Array
    total_variability: Array
    """Shape (dimensions, components × features)."""
    backend: Backend

    def voice(self, speech: Observations) -> Voice:
        evidence = whole_and_halves(self.ubm, speech)
        directions = np.array([supervector(self.ubm, each, RELEVANCE) for each in evidence])
        ivectors = (directions - self.mean) @ self.total_variability.T
        whole, *halves = (self.backend.voice(each, speech.telephone_share) for each in ivectors)
        return whole._replace(
            novelty=evidence[0].misalignment,
            strain=-float(np.log(np.linalg.norm(ivectors[0]))),  # Little of it lies in the space.
            self_score=self.scores(*(half.vector[None] for half in halves)).item(),
        )

    def scores(self, questioned: Array, known: Array) -> Array:
        return self.backend.scores(questioned, known)


def fit_ivector(background: Background, run: Mapper, components: int | None) -> IvectorModel:
    ubm = fit_ubm(background.recordings, components or COMPONENTS, run)
    some = background.thinned(MOST_RECORDINGS)
    jobs = run(
        lambda each: supervector(ubm, evidence_of(ubm, each), RELEVANCE),
        some.recordings,
        "Adapting",
    )
    directions: Array = np.fromiter(
        jobs, np.dtype((np.float32, ubm.means.size)), len(some.recordings)
    )
    mean = directions.mean(axis=0)
    directions -= mean
    _, axes = principal_axes(directions, min(DIMENSIONS, len(directions) // 4))
    return IvectorModel(ubm, mean, axes, fit_backend(directions @ axes.T, some, RECIPE))
