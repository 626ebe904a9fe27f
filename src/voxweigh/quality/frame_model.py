"""A small learned model of where speech is, and how much of each frame belongs to the talker.

It is a stack of dilated convolutions over pairs of frames. Its inputs are relative to their own
surroundings, so it is blind to gain and a long recording can go through in blocks.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy import ndimage, special

from voxweigh.arrays import Array
from voxweigh.long_arrays import release

WEIGHTS_PATH = Path(__file__).parent.parent / "bundled" / "frame_model.safetensors"
DILATIONS = (1, 2, 4, 8, 16, 32, 1)
OUTPUTS = ("speech", "snr_db", "clarity", "overlap", "reverberance")
SNR_RANGE_DB = (-20.0, 35.0)
SNR_UNIT_DB = 10.0
SILENT_POWER = 1e-10
"""80 dB under loud speech. Such frames are skipped, so that padding changes no other frame."""
CONTEXT_STEPS = 151
BLOCK_FRAMES = 6000
MARGIN_FRAMES = 2 * (sum(DILATIONS) + CONTEXT_STEPS // 2 + 3)


@dataclass(frozen=True, eq=False)
class FrameEstimates:
    """Each of shape (frames,)."""

    speech: Array
    """Probability that someone in the foreground is audibly speaking."""
    snr_db: Array
    """The talker's power over that of everything else."""
    clarity: Array
    """Share of the telephone band that the talker dominates, 0 to 1."""
    overlap: Array
    """Probability that two people speak at once."""
    reverberance: Array
    """Share of the room's response that comes after its first 25 ms, 0 to 1."""


def estimate_frames(fbank: Array, power: Array) -> FrameEstimates:
    """Run the bundled model on the filter bank and frame power of levelled audio."""
    sounding = np.flatnonzero(power > SILENT_POWER)
    outputs = np.full((len(power), len(OUTPUTS)), -np.inf, np.float32)
    for start in range(0, len(sounding), BLOCK_FRAMES):
        lead = min(start, MARGIN_FRAMES)
        seen = sounding[start - lead : start + BLOCK_FRAMES + MARGIN_FRAMES]
        kept = sounding[start : start + BLOCK_FRAMES]
        inputs = model_inputs(fbank[seen], power[seen])
        release(fbank[seen[0] : seen[-1]])
        outputs[kept] = forward(_weights(), inputs)[lead : lead + len(kept)]
    speech, _, *shares = special.expit(outputs.T)
    return FrameEstimates(speech, (SNR_UNIT_DB * outputs[:, 1]).clip(*SNR_RANGE_DB), *shares)


def model_inputs(fbank: Array, power: Array) -> Array:
    """For each pair of frames: both spectra, and the mean and floor of the three seconds around."""
    spectra = np.column_stack([fbank, np.log(power)])
    if len(spectra) % 2:
        spectra = np.concatenate([spectra, spectra[-1:]])
    first, second = spectra[::2], spectra[1::2]
    pairs = (first + second) / 2
    mean = ndimage.uniform_filter1d(pairs, CONTEXT_STEPS, axis=0)
    floor = _lowest_around(ndimage.uniform_filter1d(pairs, 5, axis=0))
    shape = mean - mean[:, -1:]
    inputs = np.hstack([first - mean, second - mean, floor - mean, shape / 2])
    inputs /= 3
    return inputs


def _lowest_around(rows: Array) -> Array:
    """The minimum over `CONTEXT_STEPS` rows, by doubling: several times as fast as SciPy's."""
    reach, covered = CONTEXT_STEPS // 2, 1
    lowest = rows[np.arange(-reach, len(rows) + reach).clip(0, len(rows) - 1)]
    while step := min(covered, CONTEXT_STEPS - covered):
        lowest, covered = np.minimum(lowest[:-step], lowest[step:]), covered + step
    return np.asarray(lowest)


def forward(weights: dict[str, Array], inputs: Array) -> Array:
    """The network's raw outputs, shape (2 × steps, outputs)."""

    def linear(name: str, values: Array) -> Array:
        outputs: Array = values @ weights[f"{name}.weight"].T
        outputs += weights[f"{name}.bias"]
        return outputs

    hidden = linear("entry", inputs)
    for block, dilation in enumerate(DILATIONS):
        before, now, after = np.split(linear(f"taps.{block}", np.maximum(hidden, 0)), 3, axis=1)
        now[dilation:] += before[:-dilation]
        now[:-dilation] += after[dilation:]
        hidden += linear(f"mixes.{block}", np.maximum(now, 0))
    return linear("exit", np.maximum(hidden, 0)).reshape(-1, len(OUTPUTS))


@cache
def _weights() -> dict[str, Array]:
    stored = load_file(WEIGHTS_PATH)
    return {name: array.astype(np.float32, order="F") for name, array in stored.items()}
