"""The 8-bit network, for batches. docs/figures.md says how far it moves a result."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from onnx import TensorProto

from voxweigh.arrays import Array
from voxweigh.speakers.campplus.exact import Exact
from voxweigh.speakers.campplus.graph import Graph
from voxweigh.speakers.campplus.layers import Layer, read_layers
from voxweigh.speakers.campplus.rounded import LARGEST_WEIGHT, Rounded, load_roundings
from voxweigh.speakers.campplus.wiring import INPUTS, Arithmetic, embedding_of, inputs_for, wire
from voxweigh.speakers.network import PROBE_FRAMES, Network, probe_features
from voxweigh.speakers.runtime import open_session
from voxweigh.speakers.variation import unit

ROUNDINGS_PATH = Path(__file__).parents[2] / "bundled" / "campplus_roundings.safetensors"
FEWEST_FRAMES = 600
"""In fewer, the rounding errors do not average out."""
SHORTEST_EMBEDDING = 5.4
"""The same error turns a shorter one further, and its score weighs more in the LR."""
LONGEST_EMBEDDING = 9.0
"""A longer one comes from activations that 8 bits cut off."""
LEAST_PROBE_COSINE = 0.95


class FastNetwork:
    """Speech that rounding would move too far goes through the same graph at full precision."""

    def __init__(self, layers: list[Layer]) -> None:
        rounded = Rounded(load_roundings(ROUNDINGS_PATH), signed=sums_signed_bytes_exactly())
        self.exact, self.rounded = embedder(layers, Exact()), embedder(layers, rounded)

    def embed(self, features: Array) -> Array:
        if len(features) >= FEWEST_FRAMES:
            embedding = self.rounded(features)
            if SHORTEST_EMBEDDING < np.linalg.norm(embedding) < LONGEST_EMBEDDING:
                return embedding
        return self.exact(features)


def embedder(layers: list[Layer], arithmetic: Arithmetic) -> Callable[[Array], Array]:
    output = wire(layers, arithmetic)
    session = open_session(arithmetic.graph.serialised(INPUTS, [output]))
    return lambda features: embedding_of(session.run(None, inputs_for(features))[0], layers)


@lru_cache(maxsize=1)
def quickened(network: Network) -> FastNetwork | None:
    """Of the installed `campplus`. None if its file is laid out in another way."""
    if not (layers := read_layers(network.path)):
        return None
    fast, probe = FastNetwork(layers), probe_features(PROBE_FRAMES[0])
    agrees = unit(fast.rounded(probe)) @ unit(network.embed(probe)) > LEAST_PROBE_COSINE
    return fast if agrees else None


@cache
def sums_signed_bytes_exactly() -> bool:
    """On x86 without VNNI, ONNX Runtime adds pairs of products in 16 bits, which can saturate."""
    graph, rows = Graph(), np.full((16, 64), 255, np.uint8)
    output = graph("MatMulInteger", "rows", np.full((64, 16), LARGEST_WEIGHT, np.int8))
    session = open_session(graph.serialised({"rows": (TensorProto.UINT8, 2)}, [output]))
    return bool((session.run(None, {"rows": rows})[0] == 64 * 255 * LARGEST_WEIGHT).all())
