"""From the voice of each window to that of each frame, which places a change to a syllable."""

import numpy as np

from voxweigh.arrays import Array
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
    scores = np.column_stack([np.interp(frames, centres, own) for own in grouping.affinities.T])
    scores *= AFFINITY_NATS / typical
    scores += _cepstral_fit(observe_root_cepstra(speech).features[:, :ROOT_CEPSTRA_COUNT], coarse)
    costs = SWITCH_NATS * (1 - PAUSE_DISCOUNT * (pauses / PAUSE_FRAMES).clip(0, 1))
    fine = best_path(scores, costs)
    if keep_all:  # A voice that no frame chose stays where the windows put it.
        return np.where(np.isin(coarse, fine), fine, coarse)
    sizes = np.bincount(fine)
    kept = np.flatnonzero(sizes >= min(FEWEST_FRAMES, sizes.max()))
    return fine if np.isin(fine, kept).all() else kept[best_path(scores[:, kept], costs)]


def _cepstral_fit(cepstra: Array, groups: Array) -> Array:
    """Each frame's log-likelihood under one full Gaussian for each group, less the best."""
    usual, floor = np.cov(cepstra.T), VARIANCE_FLOOR * np.eye(cepstra.shape[1])
    fits = np.empty((len(cepstra), groups.max() + 1), np.float32)
    for group in range(fits.shape[1]):
        own = groups == group
        centred = cepstra - cepstra[own].mean(axis=0)
        covariance = (centred[own].T @ centred[own] + PRIOR_FRAMES * usual) / (
            own.sum() + PRIOR_FRAMES
        )
        root = np.linalg.cholesky(np.linalg.inv(covariance + floor))
        fits[:, group] = np.log(root.diagonal()).sum() - np.square(centred @ root).sum(axis=1) / 2
    return np.asarray(np.maximum(fits - fits.max(axis=1, keepdims=True), -MOST_NATS))
