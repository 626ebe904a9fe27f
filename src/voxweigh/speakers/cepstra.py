"""Cepstral frames, normalised by their weights: the front ends of the two GMM-based systems."""

import numpy as np
from scipy import fft

from voxweigh.arrays import Array
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.dsp.mfcc import deltas, mfcc
from voxweigh.speakers.protocol import ABOVE_TELEPHONE, Observations, Speech

MFCC_COUNT = 14
ROOT_CEPSTRA_COUNT = 20
ROOT_BANDS = slice(1, 79)
ROOT = 0.05
"""A small power in place of the logarithm, which dwells on the valleys that noise fills."""


def observe_mfcc(speech: Speech) -> Observations:
    """The forensic paper's 42 features of the telephone band."""
    return _observations(mfcc(speech.fbank, MFCC_COUNT), speech)


def observe_root_cepstra(speech: Speech) -> Observations:
    """Sixty features of the whole band."""
    return _observations(root_cepstra(speech), speech)


def root_cepstra(speech: Speech) -> Array:
    """Shape (frames, ROOT_CEPSTRA_COUNT)."""
    power = np.exp(speech.fbank)
    if speech.is_telephone_band:
        power[:, ABOVE_TELEPHONE] = 1
    bands = power[:, ROOT_BANDS]
    bands = bands[:, ::2] + bands[:, 1::2]
    bands /= speech.weights @ bands / speech.weights.sum()
    return np.asarray(fft.dct(bands**ROOT, norm="ortho")[:, :ROOT_CEPSTRA_COUNT])


def _observations(cepstra: Array, speech: Speech) -> Observations:
    """Weights count in the normalisation too, or a burst of noise would shift every frame."""
    slopes = deltas(cepstra)
    kept = speech.weights > 0
    features, weights = np.hstack([cepstra, slopes, deltas(slopes)])[kept], speech.weights[kept]
    features -= weights @ features / weights.sum()
    features /= np.sqrt(weights @ features**2 / weights.sum() + 1e-12)
    return Observations(
        features, weights * HOP_SECONDS, np.full(len(weights), speech.is_telephone_band)
    )
