"""How the layers of CAM++ connect, whatever the arithmetic.

The export computes each layer's context for every frame. Here it is computed once a segment.
The arithmetic has a say only in the layers that take most of the time. Rounding the others would
add much error and save little.
"""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from onnx import TensorProto

from voxweigh.arrays import Array
from voxweigh.speakers.campplus.graph import Graph
from voxweigh.speakers.campplus.layers import Layer

DENSE_BLOCKS = ((12, 1), (24, 2), (16, 2))
"""The number of layers in each, and their dilation."""
GROWTH = 32
SEGMENT_STEPS = 100
"""A step is two frames."""
INPUTS = {
    "fbank": (TensorProto.FLOAT, 2),
    "pooling": (TensorProto.FLOAT, 2),
    "segments": (TensorProto.INT64, 1),
}


class Arithmetic(Protocol):
    """Every result is rectified before its use. `reader` is the layer that takes it next."""

    graph: Graph

    def enter(self, bands: str, layer: Layer, reader: Layer) -> str:
        """The first convolution, of (bands, frames)."""

    def convolve(self, image: str, layer: Layer, stride: int, reader: Layer) -> str: ...

    def merge(
        self,
        hidden: str,
        layer: Layer,
        skipped: str,
        first: Layer,
        skip: Layer | None,
        reader: Layer,
    ) -> str:
        """A residual block's end: `layer` of `hidden`, plus what `first` took or `skip` of that."""

    def leave(self, image: str, reader: Layer) -> str: ...

    def linear(self, rows: str, norm: Layer, layer: Layer) -> str:
        """Of (steps, channels), which are normalised and rectified first."""


def wire(layers: list[Layer], arithmetic: Arithmetic) -> str:
    """Returns the name of the (steps, channels) activations that are pooled."""
    graph, rest = arithmetic.graph, iter(layers[13:])
    rows = _head(layers, arithmetic)
    for count, dilation in DENSE_BLOCKS:
        for _ in range(count):
            rows = graph("Concat", rows, _dense_layer(rows, rest, dilation, arithmetic), axis=1)
        rows = product(graph, rectified(graph, rows, next(rest)), _matrix(next(rest)))
    return graph("Relu", rows)


def rectified(graph: Graph, rows: str, norm: Layer) -> str:
    return graph("Relu", graph("Add", graph("Mul", rows, norm.weights), norm.bias))


def product(graph: Graph, rows: str, layer: Layer) -> str:
    bias = [layer.bias] if layer.bias.any() else []
    return graph("Gemm", rows, layer.weights, *bias, transB=1)


def inputs_for(features: Array) -> dict[str, Array]:
    """A segment's context is its own mean plus that of the whole."""
    segments = np.arange((len(features) + 1) // 2) // SEGMENT_STEPS
    members = segments == np.arange(segments[-1] + 1)[:, None]
    pooling = members / members.sum(axis=1, keepdims=True) + 1 / len(segments)
    return {"fbank": features, "pooling": pooling.astype(np.float32), "segments": segments}


def embedding_of(activations: Array, layers: list[Layer]) -> Array:
    dense, norm = layers[-2:]
    pooled = np.append(activations.mean(axis=0), activations.std(axis=0, ddof=1))
    return np.asarray(norm.weights * (dense.weights[..., 0] @ pooled + dense.bias) + norm.bias)


def _head(layers: list[Layer], arithmetic: Arithmetic) -> str:
    """The two-dimensional part. `entry` reads the filter bank, and `exit` makes rows again."""
    graph, entry, last, exit = arithmetic.graph, layers[0], layers[11], layers[12]
    image = arithmetic.enter(graph("Transpose", "fbank"), entry, layers[1])
    for start, end in ((1, 4), (4, 6), (6, 9), (9, 11)):
        first, second, *skips = layers[start:end]
        hidden = arithmetic.convolve(image, first, 2 if skips else 1, second)
        skip = skips[0] if skips else None
        image = arithmetic.merge(hidden, second, image, first, skip, layers[end])
    image = arithmetic.leave(arithmetic.convolve(image, last, 2, exit), exit)
    columns = graph("Reshape", image, [1, exit.weights.shape[1], -1])
    columns = graph("Relu", graph("Conv", columns, *exit[1:], strides=[2], pads=[2, 2]))
    return graph("Transpose", graph("Squeeze", columns, [0]))


def _dense_layer(rows: str, layers: Iterator[Layer], dilation: int, arithmetic: Arithmetic) -> str:
    graph = arithmetic.graph
    hidden = graph("Relu", arithmetic.linear(rows, next(layers), _matrix(next(layers))))
    taps = graph("Pad", product(graph, hidden, _matrix(next(layers))), [dilation, 0] * 2)
    shifted = (
        graph("Slice", taps, [tap * dilation, tap * GROWTH], [end, (tap + 1) * GROWTH])
        for tap, end in enumerate((-2 * dilation, -dilation, np.iinfo(np.int64).max))
    )
    gate = graph("MatMul", "pooling", hidden)
    for activation in ("Relu", "Sigmoid"):
        gate = graph(activation, product(graph, gate, _matrix(next(layers))))
    return graph("Mul", graph("Sum", *shifted), graph("Gather", gate, "segments"))


def _matrix(layer: Layer) -> Layer:
    """The taps of a convolution over time, one under the other. Those with several have no bias."""
    _, inputs, taps = layer.weights.shape
    weights = layer.weights.transpose(2, 0, 1).reshape(-1, inputs)
    return Layer(layer.number, weights, np.tile(layer.bias, taps))
