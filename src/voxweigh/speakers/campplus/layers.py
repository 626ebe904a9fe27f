"""The weights of an exported CAM++, in the order in which they are used."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx.numpy_helper import to_array

from voxweigh.arrays import Array

CAMPPLUS_OPERATORS = {"Conv": 225, "BatchNormalization": 56}


class Layer(NamedTuple):
    """A convolution's (outputs, inputs, ...) weights, or a normalisation's factors."""

    number: int
    weights: Array
    bias: Array


def read_layers(path: Path) -> list[Layer] | None:
    """None for any other network."""
    graph = onnx.load(path, format="protobuf", load_external_data=False).graph
    counts = Counter(node.op_type for node in graph.node)
    if any(counts[operator] != count for operator, count in CAMPPLUS_OPERATORS.items()):
        return None
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    tensors |= {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
    layers = []
    for node in graph.node:
        if node.op_type == "Conv":
            weights, *given = (to_array(tensors[name]) for name in node.input[1:])
            layers.append((weights, given[0] if given else np.zeros(len(weights), np.float32)))
        elif node.op_type == "BatchNormalization":
            gain, bias, mean, variance = (to_array(tensors[name]) for name in node.input[1:])
            factors = gain / np.sqrt(variance + onnx.helper.get_node_attr_value(node, "epsilon"))
            layers.append((factors, bias - factors * mean))
    return [Layer(number, *layer) for number, layer in enumerate(layers)]
