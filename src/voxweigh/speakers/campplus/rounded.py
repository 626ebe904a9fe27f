"""CAM++ in 8-bit integers, rounded as `rounding` found best."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from voxweigh.arrays import Array
from voxweigh.dsp.fbank import BANDS
from voxweigh.speakers.campplus.graph import Graph
from voxweigh.speakers.campplus.layers import Layer

LARGEST_WEIGHT = 126
"""One short of the limit, to leave room for rounding away from zero."""
SIGNED_STEPS = 1.3
"""How much coarser the two summands of a residual block are than their sum."""
ONE, ZERO, MIDDLE = np.float32(1), np.uint8(0), np.uint8(128)
RUNTIME = "com.microsoft"


class Rounding(NamedTuple):
    """Of one layer. It is of no use without the layer's weights."""

    steps: Array
    """What one unit of each input channel stands for."""
    parities: Array
    """A packed bit for each weight: whether it becomes the nearest odd or even number."""
    correction: Array
    """Added to the bias, it cancels the mean error."""


def stored_roundings(roundings: Mapping[int, Rounding]) -> bytes:
    arrays = {
        f"{number}.{name}": array
        for number, rounding in roundings.items()
        for name, array in rounding._asdict().items()
    }
    return save(arrays, {"format": "1"})


def load_roundings(path: Path) -> dict[int, Rounding]:
    arrays = load_file(path)
    return {
        number: Rounding(*(arrays[f"{number}.{name}"] for name in Rounding._fields))
        for number in {int(key.split(".")[0]) for key in arrays}
    }


def in_units(layer: Layer, steps: Array) -> tuple[Array, Array]:
    """The weights as (outputs, inputs × taps) multiples of each output's unit, and those units."""
    weights = layer.weights.reshape(len(layer.weights), len(steps), -1) * steps[:, None]
    units = np.abs(weights).max(axis=(1, 2)) / LARGEST_WEIGHT
    return weights.reshape(len(units), -1) / units[:, None], units


class Rounded:
    """Saturation at zero does the rectifying. `signed` weights change the speed, not the sums."""

    def __init__(self, roundings: Mapping[int, Rounding], *, signed: bool) -> None:
        self.graph, self._roundings = Graph(), roundings
        self._weight_zero = np.int8(0) if signed else MIDDLE

    def enter(self, bands: str, layer: Layer, reader: Layer) -> str:
        """As a product, which puts channels last. Reordering after a `Conv` is far slower."""
        graph, steps, ends = self.graph, self._steps(reader), (-2, -1, np.iinfo(np.int64).max)
        padded = graph("Pad", bands, [1] * 4)
        shifted = (
            graph("Slice", padded, [band, frame], [ends[band], ends[frame]])
            for band, frame in np.ndindex(3, 3)
        )
        taps = graph("Reshape", graph("Concat", *shifted, axis=0), [9, -1])
        taps = graph("Pad", taps, [0, 0, 1, 0], ONE)  # For the bias, which would take another pass.
        weights = np.vstack([layer.weights.reshape(-1, 9).T, layer.bias]) / steps
        rows = graph("Gemm", taps, weights, transA=1)
        rows = graph("QuantizeLinear", rows, ONE, ZERO)
        image = graph("Reshape", rows, [1, BANDS, -1, len(steps)])
        return graph("Transpose", image, perm=[0, 3, 1, 2])

    def convolve(self, image: str, layer: Layer, stride: int, reader: Layer) -> str:
        return self._convolved(image, layer, stride, self._steps(reader), ZERO)

    def merge(
        self,
        hidden: str,
        layer: Layer,
        skipped: str,
        first: Layer,
        skip: Layer | None,
        reader: Layer,
    ) -> str:
        steps = self._steps(reader)
        ours = self._convolved(hidden, layer, 1, SIGNED_STEPS * steps, MIDDLE), SIGNED_STEPS, MIDDLE
        if skip:
            skipped = self._convolved(skipped, skip, 2, SIGNED_STEPS * steps, MIDDLE)
            theirs = skipped, SIGNED_STEPS, MIDDLE
        else:
            theirs = skipped, float(self._steps(first)[0] / steps[0]), ZERO
        return self.graph("QLinearAdd", *ours, *theirs, ONE, ZERO, domain=RUNTIME)

    def leave(self, image: str, reader: Layer) -> str:
        units = self.graph("DequantizeLinear", image, ONE, ZERO)
        return self.graph("Mul", units, self._steps(reader)[:, None, None])

    def linear(self, rows: str, norm: Layer, layer: Layer) -> str:
        steps, (weights, units, bias) = self._steps(layer), self._integers(layer)
        rows = self.graph("Add", self.graph("Mul", rows, norm.weights / steps), norm.bias / steps)
        rows = self.graph("QuantizeLinear", rows, ONE, ZERO)
        operands = rows, weights.T, ONE, units, ZERO, self._weight_zero, bias
        return self.graph("MatMulIntegerToFloat", *operands, domain=RUNTIME)

    def _convolved(
        self, image: str, layer: Layer, stride: int, steps: Array, zero: np.uint8
    ) -> str:
        weights, units, bias = self._integers(layer)
        return self.graph(
            "QLinearConv",
            *(image, ONE, ZERO),
            *(weights, units / steps, np.full(len(units), self._weight_zero)),
            *(ONE, zero, np.round(bias / units).astype(np.int32)),
            strides=[stride, 1],
            pads=[weights.shape[-1] // 2] * 4,
        )

    def _steps(self, layer: Layer) -> Array:
        return self._roundings[layer.number].steps

    def _integers(self, layer: Layer) -> tuple[Array, Array, Array]:
        steps, parities, correction = self._roundings[layer.number]
        weights, units = in_units(layer, steps)
        odd = np.unpackbits(parities, count=weights.size).reshape(weights.shape)
        integers = 2 * np.round((weights - odd) / 2) + odd + self._weight_zero
        return (
            integers.astype(self._weight_zero.dtype).reshape(layer.weights.shape),
            units,
            layer.bias + correction,
        )
