"""Short overlapping windows of speech as unit points, which lie close together for one voice.

All frames of the speech must have weight: pauses are cut out first.
"""

from collections.abc import Iterator

import numpy as np

from voxweigh.arrays import Array
from voxweigh.long_arrays import release
from voxweigh.speakers.cepstra import observe_root_cepstra, root_cepstra
from voxweigh.speakers.ivector import RELEVANCE, IvectorModel
from voxweigh.speakers.network import Network
from voxweigh.speakers.neural import NeuralModel, observe_embeddings
from voxweigh.speakers.protocol import Observations, Speech
from voxweigh.speakers.ubm import evidence_of, supervector
from voxweigh.speakers.variation import unit

WINDOW_FRAMES = 150
"""Long enough to tell voices apart, and short enough to lie within most turns."""
HOP_FRAMES = WINDOW_FRAMES // 2
BLOCK_WINDOWS = 256
VARIANCE_FLOOR = 0.05
"""The cepstra have unit variance, but in a telephone band some directions have none."""
NEIGHBOUR_WEIGHT = 0.7


def windows(frame_count: int) -> list[slice]:
    """Evenly spaced from the first frame to the last."""
    last = max(frame_count - WINDOW_FRAMES, 0)
    starts = np.linspace(0, last, 1 + round(last / HOP_FRAMES)).astype(int)
    return [slice(start, start + WINDOW_FRAMES) for start in starts.tolist()]


def drift(speech: Speech) -> float:
    """How strongly the mean spectrum moves one way and stays there, as when another voice talks.

    It needs no model and costs little. Each hop's mean cepstrum is compared with every other's.
    The result is the strongest slow pattern in those cosines, over the size that chance gives it.
    """
    cepstra = root_cepstra(speech)[: len(speech.weights) // HOP_FRAMES * HOP_FRAMES]
    cepstra = (cepstra - cepstra.mean(axis=0)) / (cepstra.std(axis=0) + 1e-12)
    covariance = cepstra.T @ cepstra / len(cepstra) + VARIANCE_FLOOR * np.eye(cepstra.shape[1])
    means = cepstra.reshape(-1, HOP_FRAMES, cepstra.shape[1]).mean(axis=1)
    points, count = unit(means @ np.linalg.cholesky(np.linalg.inv(covariance))), len(means)
    # Points about their own mean have a cosine of -1 / (count - 1) by chance.
    cosines = points @ points.T + 1 / (count - 1)
    np.fill_diagonal(cosines, 0)
    slow = np.eye(count) + NEIGHBOUR_WEIGHT * (np.eye(count, k=1) + np.eye(count, k=-1))
    return float(np.linalg.eigvalsh(slow @ cosines @ slow)[-1] / np.sqrt(count))


def neural_points(speech: Speech, model: NeuralModel, network: Network) -> Iterator[Array]:
    """Without the back end's projections, which count voices less steadily in one recording."""
    for window in windows(len(speech.weights)):
        part = Speech(speech.fbank[window], speech.weights[window], speech.is_telephone_band)
        yield unit(unit(observe_embeddings(part, network).features[0]) - model.backend.mean)
        release(part.fbank)


def ivector_points(speech: Speech, model: IvectorModel) -> Iterator[Array]:
    whole, places = observe_root_cepstra(speech), windows(len(speech.weights))
    for first in range(0, len(places), BLOCK_WINDOWS):
        parts = (
            Observations(*(column[window] for column in whole))
            for window in places[first : first + BLOCK_WINDOWS]
        )
        directions = [supervector(model.ubm, evidence_of(model.ubm, p), RELEVANCE) for p in parts]
        ivectors = (np.array(directions) - model.mean) @ model.total_variability.T
        yield from unit(model.backend.points(unit(ivectors) - model.backend.mean))
