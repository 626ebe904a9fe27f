"""What can be told of a recording's conditions from the recording alone."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from voxweigh.arrays import Array
from voxweigh.audio.recording import Source
from voxweigh.dsp.fbank import BAND_CENTRES_HZ, fbank
from voxweigh.dsp.frames import NARROW_RATE, WIDE_RATE
from voxweigh.dsp.spectra import decibels
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import Conditions, conditions_of
from voxweigh.quality.measures import MEASURES
from voxweigh.quality.measures.snr import HIDDEN_NOISE_RAMP_DB
from voxweigh.simulate.codecs import CODECS
from voxweigh.simulate.steps import SHAPE_HZ, Codec, ShapedNoise

STORED_AS = {
    "pcm_mulaw": "g711-mulaw",
    "pcm_alaw": "g711-alaw",
    "adpcm_g726": "g726",
    "adpcm_g726le": "g726",
    "adpcm_g722": "g722",
    "gsm": "gsm",
    "gsm_ms": "gsm",
    "amr_nb": "amr-nb",
    "opus": "opus",
    "mp3": "mp3",
    "aac": "aac",
}
"""The simulated codec for each that a file can name."""
TRANSPARENT_FACTOR = 1.5
"""This far above the highest simulated bit rate, a codec no longer matters."""
PAUSE_PROBABILITY = 0.2
PAUSE_MARGIN_FRAMES = 11
"""Keeps the onsets and the ends of words out of the pauses."""
FEWEST_NOISE_FRAMES = 30
NOISE_SHARE = 0.1
"""Without pauses, this share of the frames, those with the lowest local SNR, stand in."""
SWING_LEVELS = 8
SWING_FRAMES = 31
SHAPE_RANGE_DB = 80
EMPTY_BAND_DB = -25


class Sketch(NamedTuple):
    conditions: Conditions
    t60: float | None
    clipping: float
    dropouts: float
    limit_hz: float
    """Above this the channel passes neither speech nor noise."""
    noise: ShapedNoise
    """Two dozen levels, from the pauses of the selection. They cannot hold anyone's speech."""
    codec: Codec | None
    """The last one, as far as the file tells."""


def sketch(analysis: Analysis) -> Sketch:
    """Of a suitable recording."""
    analysis = analysis.trimmed
    conditions = analysis.once(conditions_of)
    t60, clipping, dropouts = (
        MEASURES[name].compute(analysis) for name in ("t60", "clipping", "dropouts")
    )
    noise = _noise(analysis, conditions.snr_db)
    limit_hz = max(_limit_hz(analysis), conditions.bandwidth_hz)
    codec = stored_codec(analysis.recording.source)
    return Sketch(conditions, t60, clipping or 0.0, dropouts or 0.0, limit_hz, noise, codec)


def _noise(analysis: Analysis, snr_db: float) -> ShapedNoise:
    frames = _pauses(analysis)
    white = np.random.default_rng(0).standard_normal(2 * WIDE_RATE, np.float32)
    bands = np.exp(analysis.fbank[frames]).mean(axis=0) / np.exp(fbank(white)).mean(axis=0)
    levels_db = np.interp(SHAPE_HZ, BAND_CENTRES_HZ, ndimage.uniform_filter1d(decibels(bands), 3))
    levels_db = np.maximum(levels_db - levels_db.max(), -SHAPE_RANGE_DB)
    loudness_db = ndimage.median_filter(_noise_levels_db(analysis, frames), SWING_FRAMES)
    swing_db = np.quantile(loudness_db, (np.arange(SWING_LEVELS) + 0.5) / SWING_LEVELS)
    return ShapedNoise(_whole(levels_db), snr_db, _whole(swing_db - swing_db[0]))


def _noise_levels_db(analysis: Analysis, pauses: Array) -> Array:
    """Of every sounding frame. Noise that cannot be heard under the speech is at its least."""
    local_db = analysis.estimates.snr_db
    levels_db = decibels(analysis.power / (1 + 10 ** (local_db / 10)))
    floor_db = np.quantile(levels_db[pauses], NOISE_SHARE)
    heard = np.where(local_db < HIDDEN_NOISE_RAMP_DB[0], np.maximum(levels_db, floor_db), floor_db)
    return np.asarray(heard[~analysis.is_silent])


def _limit_hz(analysis: Analysis) -> float:
    levels_db = decibels(np.exp(analysis.fbank[analysis.is_speech]).mean(axis=0))
    middle_db = np.median(levels_db[BAND_CENTRES_HZ < NARROW_RATE / 2])
    return float(BAND_CENTRES_HZ[levels_db > middle_db + EMPTY_BAND_DB].max())


def _pauses(analysis: Analysis) -> Array:
    estimates = analysis.estimates
    spoken = ndimage.maximum_filter1d(estimates.speech, PAUSE_MARGIN_FRAMES) > PAUSE_PROBABILITY
    frames = np.flatnonzero(~spoken & ~analysis.is_silent)
    if len(frames) >= FEWEST_NOISE_FRAMES:
        return frames
    sounding = np.flatnonzero(~analysis.is_silent)
    count = max(FEWEST_NOISE_FRAMES, int(NOISE_SHARE * len(sounding)))
    return np.sort(sounding[np.argsort(estimates.snr_db[sounding], kind="stable")[:count]])


def _whole(levels_db: Array) -> tuple[float, ...]:
    return tuple((levels_db.round().clip(-SHAPE_RANGE_DB, SHAPE_RANGE_DB) + 0.0).tolist())


def stored_codec(source: Source) -> Codec | None:
    """The simulated codec and bit rate that are nearest to the file's, if that does any harm."""
    name = STORED_AS.get(source.codec or "")
    if name is None or source.path is None:
        return None
    bit_rate = 8 * Path(source.path).stat().st_size / source.seconds / source.channels
    rates = CODECS[name].bit_rates
    if CODECS[name].rate == NARROW_RATE and source.sample_rate > NARROW_RATE:
        return None  # G.711's companding alone, on wideband audio, is no telephone line.
    if name in ("opus", "mp3", "aac") and bit_rate > TRANSPARENT_FACTOR * max(rates):
        return None
    return Codec(name, min(rates, key=lambda rate: abs(rate - bit_rate)))
