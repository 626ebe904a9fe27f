"""Neural embeddings of the frames that deserve it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from voxweigh.arrays import Array
from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.long_arrays import piecewise, release, weighted_sum
from voxweigh.quality.weights import pse_seconds, select_frames
from voxweigh.speakers.backend import Backend, Recipe, fit_backend
from voxweigh.speakers.network import Embedder
from voxweigh.speakers.protocol import (
    ABOVE_TELEPHONE,
    Background,
    Mapper,
    Observations,
    Speech,
    Voice,
)
from voxweigh.speakers.variation import unit

CHUNK_FRAMES = 1200
OUTSIDE_TELEPHONE = (BAND_CENTRES_HZ < 200) | (BAND_CENTRES_HZ > 3900)
CLEAR_WEIGHT = 0.7
CONTEXT_FRAMES = 101
LEVEL_FRAMES = 11
NOVELTY_SHRINKAGE = 0.05
RECIPE = Recipe(within_shrinkage=0.7, between_shrinkage=0, lda_emphasis=0, spread_power=0)


@dataclass(frozen=True, eq=False)
class NeuralModel:
    backend: Backend
    whitening: Array
    """Of the training embeddings, so that directions in which they hardly vary stand out."""

    def voice(self, speech: Observations) -> Voice:
        embedding = _embedding(speech)
        novelty = np.log(np.mean(np.square((embedding - self.backend.mean) @ self.whitening)))
        # The network gives long embeddings where it is out of its depth, and then they mislead.
        strain = np.log(np.linalg.norm(np.average(speech.features, 0, speech.seconds)))
        voice = self.backend.voice(embedding, speech.telephone_share)
        return voice._replace(novelty=float(novelty), strain=float(strain))

    def scores(self, questioned: Array, known: Array) -> Array:
        return self.backend.scores(questioned, known)


def fit_neural(background: Background, run: Mapper, components: int | None) -> NeuralModel:
    embeddings = np.array([_embedding(each) for each in background.recordings])
    variances, axes = np.linalg.eigh(np.cov(embeddings.T))
    whitening = axes / np.sqrt(variances + NOVELTY_SHRINKAGE * variances.mean())
    return NeuralModel(fit_backend(embeddings, background, RECIPE), whitening)


def observe_embeddings(speech: Speech, network: Embedder) -> Observations:
    """One embedding for each chunk of selected frames."""
    embeddings, seconds = [], []
    for number, (features, weights) in enumerate(chunks(speech)):
        embedding = network.embed(features)
        if number % 2 and not speech.is_telephone_band:
            # A long recording is also heard as if by telephone, which it often has to meet.
            embedding = (embedding + network.embed(features * ~OUTSIDE_TELEPHONE)) / 2
        embeddings.append(embedding)
        seconds.append(pse_seconds(weights))
    is_telephone_band = np.full(len(seconds), speech.is_telephone_band)
    return Observations(np.array(embeddings), np.array(seconds, np.float32), is_telephone_band)


def chunks(speech: Speech) -> Iterator[tuple[Array, Array]]:
    """What the network hears at a time, and those frames' weights."""
    selected = frames_to_embed(speech)
    frames = np.flatnonzero(selected)
    mean = weighted_sum(selected / np.float32(len(frames)), speech.fbank)
    for chunk in np.array_split(frames, -(-len(frames) // CHUNK_FRAMES)):
        features = speech.fbank[chunk] - mean
        release(speech.fbank[chunk[0] : chunk[-1]])
        if speech.is_telephone_band:
            features[:, ABOVE_TELEPHONE] = 0
        yield features, speech.weights[chunk]


def frames_to_embed(speech: Speech) -> Array:
    """The selected frames, and in steady noise the quieter ones around them too.

    Those hold weak sounds that the detector missed, and show the network the noise alone.
    """
    selected = select_frames(speech.weights)
    weights = speech.weights * selected
    if np.average(weights, weights=weights) > CLEAR_WEIGHT:
        return selected
    power = piecewise(lambda some: np.exp(some[:, ~OUTSIDE_TELEPHONE]).sum(axis=1), speech.fbank)
    is_quiet = ndimage.uniform_filter1d(power, LEVEL_FRAMES) < np.average(power, weights=weights)
    return np.asarray(selected | (is_quiet & ndimage.maximum_filter1d(selected, CONTEXT_FRAMES)))


def _embedding(speech: Observations) -> Array:
    return unit(speech.seconds @ speech.features)
