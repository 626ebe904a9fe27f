"""Choosing from real speech how to round CAM++ to 8 bits.

Rounding to the nearest number moves an embedding too far. So each weight's error is handed on to
the weights of inputs that move with its own (as in GPTQ), above all over whole seconds, since
faster errors average out in the pooling.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxweigh.arrays import Array
from voxweigh.speakers.campplus.exact import Exact
from voxweigh.speakers.campplus.layers import Layer
from voxweigh.speakers.campplus.rounded import Rounding, in_units
from voxweigh.speakers.campplus.wiring import INPUTS, inputs_for, wire
from voxweigh.speakers.runtime import open_session

SLOW_EMPHASIS = 10.0
SAMPLED_EVERY = 7
DAMPING = 0.05
BALANCE = 0.3
"""The power of a channel's peak that its step follows. At 1 the weights would bear all error."""
PEAK_PERCENTILE = 40
"""Of the clips. In the first layers, cutting rare peaks costs less than coarser steps."""
DENSE_HEADROOM = 2.3
"""In the dense layers it is the other way round."""
SHARED_STEPS = {6: 4, 8: 4, 11: 9}
"""These layers take a sum that includes what that layer took, so their steps are in proportion."""
EXIT = 12


@dataclass
class _Seen:
    peaks: list[Array]
    slow: list[Array]
    """Means over time, of the inputs of one output."""
    fast: list[Array]


def fit_roundings(layers: list[Layer], clips: Iterable[Array]) -> dict[int, Rounding]:
    """From the features of about a hundred clips of a few seconds, in all kinds of condition."""
    exact = Exact()
    wire(layers, exact)
    names = list(dict.fromkeys(name for name, _ in exact.inputs.values()))
    session = open_session(exact.graph.serialised(INPUTS, names))
    seen = {number: _Seen([], [], []) for number in exact.inputs}
    for clip in clips:
        values = dict(zip(names, session.run(None, inputs_for(clip)), strict=True))
        for number, (name, layer) in exact.inputs.items():
            _note(seen[number], values[name], layer)
    peaks = {number: np.array(each.peaks) for number, each in seen.items()}
    roundings = {}
    for number, (_, layer) in exact.inputs.items():
        steps = _steps(peaks[number], peaks[SHARED_STEPS.get(number, number)])
        steps *= DENSE_HEADROOM if number > EXIT else 1
        if number == EXIT:
            roundings[number] = Rounding(steps, np.zeros(0, np.uint8), np.zeros(0, np.float32))
        else:
            roundings[number] = _round(layer, steps, seen[number])
    return roundings


def _note(seen: _Seen, values: Array, layer: Layer) -> None:
    if values.ndim == 2:
        patches = values[None]
        seen.peaks.append(values.max(axis=0))
    else:
        size = layer.weights.shape[-1] if layer.weights.ndim == 4 else 1
        padded = np.pad(values[0], ((0, 0), (size // 2, size // 2), (0, 0)))
        windows = sliding_window_view(padded, (size, size), (1, 2))
        patches = windows.transpose(1, 2, 0, 3, 4).reshape(*windows.shape[1:3], -1)
        seen.peaks.append(values.max(axis=(0, 2, 3)))
    seen.slow += [part.mean(axis=1) for part in np.array_split(patches, 3, axis=1)]
    rows = patches.reshape(-1, patches.shape[-1])
    seen.fast.append(rows[:: SAMPLED_EVERY * len(patches) + 1].copy())


def _steps(peaks: Array, pattern: Array) -> Array:
    highest = pattern.max(axis=0)
    shape = np.maximum(highest, np.median(highest) / 20) ** BALANCE
    return np.asarray(
        shape * np.percentile((peaks / shape).max(axis=1), PEAK_PERCENTILE) / 255, np.float32
    )


def _round(layer: Layer, steps: Array, seen: _Seen) -> Rounding:
    weights, units = in_units(layer, steps)
    per_input = np.repeat(steps, weights.shape[1] // len(steps))
    slow, fast = (np.vstack(rows) / per_input for rows in (seen.slow, seen.fast))
    moments = SLOW_EMPHASIS * np.cov(slow.T) + np.cov(fast.T)
    moments += DAMPING * moments.diagonal().mean() * np.eye(len(moments))
    order = np.argsort(-moments.diagonal())
    spread = np.linalg.cholesky(np.linalg.inv(moments[np.ix_(order, order)]))
    exact = weights.T[order]
    integers, errors = np.zeros((2, *exact.shape))
    for column, own in enumerate(exact):
        wanted = own - spread[column, :column] @ errors[:column]
        integers[column] = np.round(wanted).clip(np.floor(own), np.ceil(own))
        errors[column] = (wanted - integers[column]) / spread[column, column]
    chosen = integers[np.argsort(order)].T
    correction = (weights - chosen) @ slow.mean(axis=0) * units
    return Rounding(steps, np.packbits(chosen % 2 == 1), correction.astype(np.float32))
