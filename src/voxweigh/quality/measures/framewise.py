"""One pass over the recording's blocks for all measures that have a value in each frame."""

from collections.abc import Callable

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.block import Block, blocks
from voxweigh.dsp.pitch import is_voiced
from voxweigh.quality.analysis import LOUD_SPEECH_POWER, Analysis
from voxweigh.quality.measures import entropy, hd, ilcp, kcep, klpc, logwale, msapvr

QUIETEST_VOICING_POWER = LOUD_SPEECH_POWER * 1e-3
"""What is periodic 30 dB below loud speech is hum or an echo."""

FRAME_MEASURES: dict[str, Callable[[Block], Array]] = {
    "ilcp": ilcp.ilcp,
    "logwale": logwale.logwale,
    "msapvr": msapvr.msapvr,
    "klpc": klpc.klpc,
    "kcep": kcep.kcep,
    "hd": hd.hd,
    "spectral_entropy": entropy.spectral_entropy,
    "f0_hz": lambda block: block.pitch.hz,
    "periodicity": lambda block: block.pitch.correlation,
}


def frame_measures(analysis: Analysis) -> dict[str, Array]:
    """Shape (frames,) each. NaN in digital silence, and for `f0_hz` and `hd` where unvoiced."""
    values, start = np.empty((len(FRAME_MEASURES), analysis.frame_count), np.float32), 0
    for block in blocks(analysis.narrow, analysis.frame_count):
        stop = start + len(block.power)
        values[:, start:stop] = [compute(block) for compute in FRAME_MEASURES.values()]
        start = stop
    values[:, analysis.is_silent] = np.nan
    found = dict(zip(FRAME_MEASURES, values, strict=True))
    audible = analysis.power > QUIETEST_VOICING_POWER
    unvoiced = ~is_voiced(found["f0_hz"], found["periodicity"] * audible)
    found["f0_hz"][unvoiced] = found["hd"][unvoiced] = np.nan
    return found


def over_speech(analysis: Analysis, track: Array) -> Array:
    """The values that a track has in frames of speech."""
    return np.asarray(track[analysis.is_speech & ~np.isnan(track)])


def speech_mean(name: str) -> Callable[[Analysis], float | None]:
    """The measure of a recording that is the mean of a frame measure over its speech."""

    def mean(analysis: Analysis) -> float | None:
        values = over_speech(analysis, analysis.once(frame_measures)[name])
        return float(values.mean()) if len(values) else None

    return mean


def voicing_evidence(analysis: Analysis) -> Array:
    """Cepstral peak, logWALE and ln MSAPVR, shape (frames, 3): finite, and rising with quality."""
    found = analysis.once(frame_measures)
    evidence = np.stack([1 / found["ilcp"], found["logwale"], np.log(found["msapvr"])], axis=1)
    silence = [ilcp.LOWEST_PEAK, np.log(logwale.LOWEST_ENERGY), np.log(msapvr.FLAT_RATIO)]
    return np.where(np.isnan(evidence), np.array(silence, np.float32), evidence)
