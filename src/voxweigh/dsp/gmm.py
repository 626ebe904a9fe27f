"""Gaussian mixtures with diagonal covariances, fitted by EM in blocks of float32 frames."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voxweigh.arrays import Array
from voxweigh.long_arrays import release

BLOCK_FRAMES = 1024
VARIANCE_FLOOR = 1e-3
"""For features of about unit variance."""
LEAST_LOG_POSTERIOR = np.float32(-40)
"""Smaller posteriors change nothing, and would become denormal numbers, which are slow."""
SPLIT_DEVIATIONS = 0.6


@dataclass(frozen=True, eq=False)
class Mixture:
    """`weights` has shape (components,); the others (components, dimensions)."""

    weights: Array
    means: Array
    variances: Array

    @cached_property
    def coefficients(self) -> Array:
        """[1, x, x²] times these gives the log of each component's weight × density."""
        precisions = 1 / self.variances.astype(np.float64)
        normaliser = np.log(2 * np.pi / precisions) + self.means**2 * precisions
        constant = np.log(self.weights) - normaliser.sum(axis=1) / 2
        terms = np.column_stack([constant, self.means * precisions, -precisions / 2])
        return np.ascontiguousarray(terms.T, np.float32)


@dataclass(frozen=True, eq=False)
class Statistics:
    """Weighted Baum-Welch sums of 1, x and x² for each component, and of the log-likelihood."""

    moments: Array
    log_likelihood: float

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(self.moments + other.moments, self.log_likelihood + other.log_likelihood)

    @property
    def counts(self) -> Array:
        return self.moments[:, 0]

    @property
    def sums(self) -> Array:
        return np.hsplit(self.moments[:, 1:], 2)[0]

    @property
    def squares(self) -> Array:
        return np.hsplit(self.moments[:, 1:], 2)[1]


def accumulate(mixture: Mixture, frames: Array, weights: Array | None = None) -> Statistics:
    """The E step. Memory does not grow with `frames`, which may be mapped from disk."""
    weights = np.ones(len(frames), np.float32) if weights is None else weights.astype(np.float32)
    moments, log_likelihood = np.zeros(mixture.coefficients.shape[::-1]), 0.0
    for start in range(0, len(frames), BLOCK_FRAMES):
        block = frames[start : start + BLOCK_FRAMES].astype(np.float32, copy=False)
        block_weights = weights[start : start + BLOCK_FRAMES]
        powers = np.hstack([np.ones_like(block[:, :1]), block, block * block])
        release(block)
        joint = powers @ mixture.coefficients
        peak = joint.max(axis=1, keepdims=True)
        joint -= peak
        np.exp(np.maximum(joint, LEAST_LOG_POSTERIOR, out=joint), out=joint)
        total = joint.sum(axis=1)
        powers *= (block_weights / total)[:, None]
        moments += joint.T @ powers
        log_likelihood += float(block_weights @ (np.log(total) + peak[:, 0]))
    return Statistics(moments, log_likelihood)


def maximise(parts: Iterable[Statistics]) -> Mixture:
    """The M step, from the statistics of each part of the data."""
    total = sum(parts, Statistics(np.zeros(()), 0.0))
    counts = total.counts[:, None] + 1e-10
    means = total.sums / counts
    variances = np.maximum(total.squares / counts - means**2, VARIANCE_FLOOR)
    return Mixture(counts[:, 0] / counts.sum(), means, variances)


def standard_normal(dimensions: int) -> Mixture:
    return Mixture(np.ones(1), np.zeros((1, dimensions)), np.ones((1, dimensions)))


def split(mixture: Mixture) -> Mixture:
    """Twice the components: each is parted along its widest dimension. No chance is involved."""
    widest = np.arange(mixture.means.shape[1]) == mixture.variances.argmax(axis=1)[:, None]
    shift = SPLIT_DEVIATIONS * np.sqrt(mixture.variances) * widest
    return Mixture(
        np.tile(mixture.weights, 2) / 2,
        np.vstack([mixture.means - shift, mixture.means + shift]),
        np.tile(mixture.variances, (2, 1)),
    )
