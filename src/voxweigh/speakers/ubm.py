"""The universal background model, and a recording's statistics under it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.dsp.gmm import Mixture, Statistics, accumulate, maximise, split, standard_normal
from voxweigh.speakers.protocol import Mapper, Observations
from voxweigh.speakers.variation import unit

FRAMES_PER_COMPONENT = 4000
"""More change little, so each round of EM reads an even sample of about this many."""
ROUNDS_PER_SPLIT = 4
FINAL_ROUNDS = 10
PARTS = 8
"""Of the sample, whatever the number of cores, so that sums are always taken in one order."""


class Evidence(NamedTuple):
    """Of one stretch of speech, by component."""

    counts: Array
    """Weighted frames."""
    deviations: Array
    """Weighted sums of the frames less the component's mean, in standard deviations."""
    misalignment: float
    """The mean negative log-likelihood of a frame, in nats."""

    def offsets(self, relevance: float) -> Array:
        """How far MAP adaptation moves each mean, in standard deviations."""
        return np.asarray(self.deviations / (self.counts[:, None] + relevance))


def evidence_of(ubm: Mixture, speech: Observations) -> Evidence:
    found = accumulate(ubm, speech.features, speech.seconds / HOP_SECONDS)
    deviations = (found.sums - found.counts[:, None] * ubm.means) / np.sqrt(ubm.variances)
    misalignment = -found.log_likelihood / found.counts.sum()
    return Evidence(found.counts.astype(np.float32), deviations.astype(np.float32), misalignment)


def whole_and_halves(ubm: Mixture, speech: Observations) -> list[Evidence]:
    ends = np.cumsum(speech.seconds)
    middle = np.searchsorted(ends, ends[-1] / 2).clip(1, len(ends) - 1)
    parts = map(Observations, *(np.split(column, [middle]) for column in speech))
    first, second = halves = [evidence_of(ubm, part) for part in parts]
    sizes = [half.counts.sum() for half in halves]
    misalignment = float(np.average([half.misalignment for half in halves], weights=sizes))
    sums = first.counts + second.counts, first.deviations + second.deviations
    return [Evidence(*sums, misalignment), *halves]


def supervector(ubm: Mixture, evidence: Evidence, relevance: float) -> Array:
    """The direction in which adaptation moves all the means. Its length would follow duration."""
    scaled = evidence.offsets(relevance) * np.sqrt(ubm.weights)[:, None]
    return unit(scaled.ravel()).astype(np.float32)


def fit_ubm(recordings: Sequence[Observations], components: int, run: Mapper) -> Mixture:
    """EM on a bounded sample of frames, doubling from one Gaussian up to a power of two."""
    total = sum(len(each.seconds) for each in recordings)
    stride = max(1, total // (components * FRAMES_PER_COMPONENT))
    frames = np.concatenate([each.features[::stride] for each in recordings])
    weights = np.concatenate([each.seconds[::stride] for each in recordings]) / HOP_SECONDS

    def improved(mixture: Mixture) -> Mixture:
        step = components // len(mixture.weights)
        return em_round(mixture, frames[::step], weights[::step], run)

    mixture = improved(standard_normal(frames.shape[1]))
    while len(mixture.weights) < components:
        mixture = split(mixture)
        for _ in range(FINAL_ROUNDS if len(mixture.weights) == components else ROUNDS_PER_SPLIT):
            mixture = improved(mixture)
    return mixture


def em_round(mixture: Mixture, frames: Array, weights: Array, run: Mapper) -> Mixture:
    def part(first: int) -> Statistics:
        return accumulate(mixture, frames[first::PARTS], weights[first::PARTS])

    return maximise(run(part, range(PARTS), f"UBM of {len(mixture.weights)}"))
