"""Analysis block 2: noise that is always there, and noise that follows the speech."""

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.dsp.spectra import decibels
from voxweigh.long_arrays import piecewise
from voxweigh.quality.measures.hd import hd
from voxweigh.quality.measures.snr import speech_to_noise_db
from voxweigh.quality.p563.preprocessing import Passage

LEVEL_RANGE_DB = 60.0
"""Nothing further below the speech is heard."""
BAND_EDGES_HZ = {"low": 100, "middle": 700, "high": 2000, "top": 3700}
"""Where each band starts. The top one is what a telephone lacks."""
LOCAL_FRAMES = 100
"""Speech stops at least once a second, so the quietest moment of a second is noise."""

_BAND_STARTS = np.searchsorted(BAND_CENTRES_HZ, list(BAND_EDGES_HZ.values()))


def noise_parameters(passage: Passage) -> dict[str, float]:
    return _static(passage) | _segmental(passage)


def _static(passage: Passage) -> dict[str, float]:
    analysis, frames = passage.analysis, passage.frames
    power = analysis.power[frames]
    speech_power = analysis.power[passage.speech].mean()
    levels = _relative_db(power, speech_power)
    local = np.minimum.reduceat(levels, np.arange(0, len(levels) - LOCAL_FRAMES // 2, LOCAL_FRAMES))
    pauses = power[~analysis.is_speech[frames]]
    pause_power = pauses.mean() if len(pauses) else power.min()
    found = {
        "pause_snr_db": -_relative_db(pause_power, speech_power),
        "snr_db": speech_to_noise_db(analysis, frames),
        "speech_share": len(passage.speech) / len(power),
        "local_noise_db": local.mean(),
        "local_noise_spread_db": local.std(),
        "level_change_db": abs(np.diff(levels)).mean(),
    }
    bands = piecewise(_band_power, analysis.fbank[frames]).T
    ordered = np.sort(_relative_db(bands, bands.sum() / len(passage.speech)))
    quiet, middle, loud = ordered[:, np.multiply([0.1, 0.5, 0.9], len(power)).astype(int)].T
    for band, name in enumerate(BAND_EDGES_HZ):
        found[f"{name}_noise_db"] = quiet[band]
        found[f"{name}_median_db"] = middle[band]
        found[f"{name}_speech_db"] = loud[band]
    return {name: float(value) for name, value in found.items()}


def _segmental(passage: Passage) -> dict[str, float]:
    estimates, speech = passage.analysis.estimates, passage.speech
    spectra = np.sort(_relative_db(passage.handset, 1))
    low, high = spectra[:, spectra.shape[1] // 10], spectra[:, -spectra.shape[1] // 10]
    means = {
        "segmental_snr_db": estimates.snr_db[speech],
        "segmental_snr_spread_db": estimates.snr_db[speech].std(),
        "speech_certainty": estimates.speech[speech],
        "clarity": estimates.clarity[speech],
        "reverberance": estimates.reverberance[speech],
        "overlap": estimates.overlap[speech],
        "spectral_range_db": high - low,
        "spectral_deviation_db": spectra.std(axis=1),
        "spectral_floor_db": low,
        "spectral_clarity_db": hd(passage.block),
    }
    return {name: float(np.mean(values)) for name, values in means.items()}


def _band_power(fbank: Array) -> Array:
    return np.add.reduceat(np.exp(fbank), _BAND_STARTS, axis=1)


def _relative_db(power: Array, reference: float) -> Array:
    return decibels(power / reference + 10 ** (-LEVEL_RANGE_DB / 10))
