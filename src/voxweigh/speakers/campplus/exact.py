"""CAM++ in 32-bit floating point."""

from voxweigh.speakers.campplus.graph import Graph
from voxweigh.speakers.campplus.layers import Layer
from voxweigh.speakers.campplus.wiring import product, rectified


class Exact:
    def __init__(self) -> None:
        self.graph = Graph()
        self.inputs: dict[int, tuple[str, Layer]] = {}
        """What each layer that could be rounded takes, by its number."""

    def enter(self, bands: str, layer: Layer, reader: Layer) -> str:
        image = self.graph("Unsqueeze", bands, [0, 1])
        return self.graph("Relu", self.graph("Conv", image, *layer[1:], pads=[1] * 4))

    def convolve(self, image: str, layer: Layer, stride: int, reader: Layer) -> str:
        return self.graph("Relu", self._convolved(image, layer, stride))

    def merge(
        self,
        hidden: str,
        layer: Layer,
        skipped: str,
        first: Layer,
        skip: Layer | None,
        reader: Layer,
    ) -> str:
        skipped = self._convolved(skipped, skip, 2) if skip else skipped
        return self.graph("Relu", self.graph("Add", self._convolved(hidden, layer, 1), skipped))

    def leave(self, image: str, reader: Layer) -> str:
        self.inputs[reader.number] = image, reader
        return image

    def linear(self, rows: str, norm: Layer, layer: Layer) -> str:
        rows = rectified(self.graph, rows, norm)
        self.inputs[layer.number] = rows, layer
        return product(self.graph, rows, layer)

    def _convolved(self, image: str, layer: Layer, stride: int) -> str:
        self.inputs[layer.number] = image, layer
        pads = [layer.weights.shape[-1] // 2] * 4
        return self.graph("Conv", image, layer.weights, layer.bias, strides=[stride, 1], pads=pads)
