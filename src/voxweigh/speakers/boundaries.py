"""From the voice of each window to that of each frame, which places a change to a syllable."""

import numpy as np

from voxweigh.arrays import Array
from voxweigh.long_arrays import joined, piecewise, stretches
from voxweigh.speakers.cepstra import ROOT_CEPSTRA_COUNT, observe_root_cepstra
from voxweigh.speakers.clustering import Grouping, best_path
from voxweigh.speakers.protocol import Speech
from voxweigh.speakers.windows import VARIANCE_FLOOR, WINDOW_FRAMES, windows

AFFINITY_NATS = 1.5
"""What a frame gains from a window that is typical of a voice."""
SWITCH_NATS = 100.0
PAUSE_FRAMES = 20
PAUSE_DISCOUNT = 0.8
"""People mostly take over in a pause, so a change after one of full length costs far less."""
MOST_NATS = 5.0
"""No single frame counts for more against a voice, so that a click cannot make a turn."""
FEWEST_FRAMES = 120
"""Windows that straddle a change can pass for a voice of their own, but for less than this."""
PRIOR_FRAMES = 100


def frame_voices(speech: Speech, grouping: Grouping, pauses: Array, *, keep_all: bool) -> Array:
    """The group of each frame. `pauses` counts the frames that were left out before each."""
    frames = np.arange(len(pauses))
    if grouping.affinities.shape[1] == 1:
        return np.zeros_like(frames)
    centres = [window.start + WINDOW_FRAMES / 2 for window in windows(len(frames))]
    coarse = grouping.groups[
        np.interp(frames, centres, np.arange(len(centres))).round().astype(int)
    ]
    typical = max(float(grouping.affinities.max(axis=1).mean()), 1e-3)
    cepstra = observe_root_cepstra(speech).features[:, :ROOT_CEPSTRA_COUNT]
    gaussians = _gaussians(cepstra, coarse)

    def part(rows: slice) -> Array:
        affinities = [np.interp(frames[rows], centres, own) for own in grouping.affinities.T]
        fits = _cepstral_fit(cepstra[rows], gaussians)
        return np.asarray(np.column_stack(affinities) * (AFFINITY_NATS / typical) + fits)

    scores = joined(map(part, stretches(cepstra)))
    costs = SWITCH_NATS * (1 - PAUSE_DISCOUNT * (pauses / PAUSE_FRAMES).clip(0, 1))
    fine = best_path(scores, costs)
    if keep_all:  # A voice that no frame chose stays where the windows put it.
        return np.where(np.isin(coarse, fine), fine, coarse)
    sizes = np.bincount(fine)
    kept = np.flatnonzero(sizes >= min(FEWEST_FRAMES, sizes.max()))
    if np.isin(fine, kept).all():
        return fine
    return kept[best_path(piecewise(lambda some: some[:, kept], scores), costs)]


def _gaussians(cepstra: Array, groups: Array) -> list[tuple[Array, Array]]:
    """Each group's mean, and the Cholesky factor of its precision."""
    count, size = groups.max() + 1, cepstra.shape[1]
    sums, products = np.zeros((count, size)), np.zeros((count, size, size))
    for rows in stretches(cepstra):
        for group in np.unique(groups[rows]):
            own = cepstra[rows][groups[rows] == group].astype(float)
            sums[group] += own.sum(axis=0)
            products[group] += own.T @ own
    frames = np.bincount(groups)
    means = sums / np.maximum(frames, 1)[:, None]
    scatters = products - sums[:, :, None] * means[:, None]
    total = sums.sum(axis=0)
    usual = (products.sum(axis=0) - np.outer(total, total) / len(groups)) / (len(groups) - 1)
    covariances = (scatters + PRIOR_FRAMES * usual) / (frames + PRIOR_FRAMES)[:, None, None]
    roots = np.linalg.cholesky(np.linalg.inv(covariances + VARIANCE_FLOOR * np.eye(size)))
    return list(zip(means, roots, strict=True))


def _cepstral_fit(cepstra: Array, gaussians: list[tuple[Array, Array]]) -> Array:
    """Each frame's log-likelihood under each Gaussian, less the best."""
    fits = np.column_stack(
        [
            np.log(root.diagonal()).sum() - np.square((cepstra - mean) @ root).sum(axis=1) / 2
            for mean, root in gaussians
        ]
    )
    return np.asarray(np.maximum(fits - fits.max(axis=1, keepdims=True), -MOST_NATS))
