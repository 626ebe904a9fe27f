"""Cepstral frames, normalised by their weights: the front ends of the two GMM-based systems."""

import numpy as np
from scipy import fft

from voxweigh.arrays import Array
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.dsp.mfcc import DELTA_REACH, deltas, mfcc
from voxweigh.long_arrays import piecewise, rows_at, weighted_sum
from voxweigh.speakers.protocol import ABOVE_TELEPHONE, Observations, Speech

MFCC_COUNT = 14
ROOT_CEPSTRA_COUNT = 20
ROOT_BANDS = slice(1, 79)
ROOT = 0.05
"""A small power in place of the logarithm, which dwells on the valleys that noise fills."""


def observe_mfcc(speech: Speech) -> Observations:
    """The forensic paper's 42 features of the telephone band."""
    return _observations(piecewise(lambda some: mfcc(some, MFCC_COUNT), speech.fbank), speech)


def observe_root_cepstra(speech: Speech) -> Observations:
    """Sixty features of the whole band."""
    return _observations(root_cepstra(speech), speech)


def root_cepstra(speech: Speech) -> Array:
    """Shape (frames, ROOT_CEPSTRA_COUNT)."""

    def band_power(fbank: Array) -> Array:
        power = np.exp(fbank)
        if speech.is_telephone_band:
            power[:, ABOVE_TELEPHONE] = 1
        bands = power[:, ROOT_BANDS]
        return np.asarray(bands[:, ::2] + bands[:, 1::2])

    bands = piecewise(band_power, speech.fbank)
    usual = weighted_sum(speech.weights, bands) / speech.weights.sum()
    return piecewise(
        lambda some: fft.dct((some / usual) ** ROOT, norm="ortho")[:, :ROOT_CEPSTRA_COUNT], bands
    )


def _observations(cepstra: Array, speech: Speech) -> Observations:
    """Weights count in the normalisation too, or a burst of noise would shift every frame."""
    kept = np.flatnonzero(speech.weights > 0)
    raw = rows_at(piecewise(_with_deltas, cepstra, reach=2 * DELTA_REACH), kept)
    weights = speech.weights[kept]
    mean = weighted_sum(weights, raw) / weights.sum()
    variance = weighted_sum(weights, raw, lambda some: (some - mean) ** 2) / weights.sum()
    deviation = np.sqrt(variance + 1e-12)
    features = piecewise(
        lambda some: ((some - mean) / deviation).astype(raw.dtype, copy=False), raw
    )
    return Observations(
        features, weights * HOP_SECONDS, np.full(len(weights), speech.is_telephone_band)
    )


def _with_deltas(cepstra: Array) -> Array:
    slopes = deltas(cepstra)
    return np.hstack([cepstra, slopes, deltas(slopes)])
