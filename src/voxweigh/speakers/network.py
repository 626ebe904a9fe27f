"""A 3D-Speaker embedding network in ONNX, recognised by what it computes."""

from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.fbank import fbank
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.errors import InputError
from voxweigh.speakers.runtime import open_session

REQUIRED_METADATA = {
    "framework": "3d-speaker",
    "sample_rate": str(WIDE_RATE),
    "normalize_samples": "1",
    "feature_normalize_type": "global-mean",
}
"""Other families need another front end, and would give poor scores without any error."""
PROBE_FRAMES = (200, 230, 337)
"""Exports of CAM++ differ in how they pool a last segment of under 200 frames."""
PROBE_TOLERANCE = 0.01
"""Of an embedding's length. Rounding on other processors is far smaller."""

Answers = tuple[tuple[float, ...], ...]


class Embedder(Protocol):
    def embed(self, features: Array) -> Array:
        """The embedding of (frames, 80) filter-bank features whose mean is already removed."""


class Network:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._session = open_session(path)
        except Exception as error:  # The runtime's errors share no narrower base.
            raise InputError(
                f"{path}: cannot be read as an ONNX model; get a fresh copy"
            ) from error
        metadata = self._session.get_modelmeta().custom_metadata_map
        for key, value in REQUIRED_METADATA.items():
            if metadata.get(key) != value:
                raise InputError(
                    f"{path}: its {key} is {metadata.get(key)!r}, not {value!r}; "
                    "give a 3D-Speaker model for 16 kHz audio"
                )
        self._input = self._session.get_inputs()[0].name

    def embed(self, features: Array) -> Array:
        return np.asarray(self._session.run(None, {self._input: features[None]})[0][0])

    def answers(self) -> Answers:
        """The embeddings of a few generated signals."""
        embeddings = (self.embed(probe_features(frames)) for frames in PROBE_FRAMES)
        return tuple(tuple(each.astype(float).round(5).tolist()) for each in embeddings)

    def gives(self, answers: Answers) -> bool:
        own = np.array(self.answers())
        if own.shape != np.shape(answers):
            return False
        errors = np.linalg.norm(own - answers, axis=1) / np.linalg.norm(answers, axis=1)
        return bool((errors < PROBE_TOLERANCE).all())


def open_network(path: Path) -> Network:
    """Opened once for each state of the file."""
    try:
        state = path.stat()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from error
    return _open(path, state.st_mtime_ns, state.st_size)


@lru_cache(maxsize=2)
def _open(path: Path, *state: int) -> Network:
    return Network(path)


def probe_features(frames: int) -> Array:
    """A gliding, pulsing buzz with moving resonances: the same on every machine."""
    seconds = np.arange(240 + 160 * frames) / WIDE_RATE
    phase = 2 * np.pi * (frames / 2 * seconds + 3 * np.sin(5 * seconds))
    phase, sway = ((angle % (2 * np.pi)).astype(np.float32) for angle in (phase, 9 * seconds))
    buzz = sum(
        (1.1 + np.sin(harmonic / 2 + sway)) / harmonic * np.sin(harmonic * phase)
        for harmonic in range(1, 60)
    )
    hiss = np.sin(1e7 * seconds**2)
    bands = fbank((0.05 * buzz * (1.05 + np.sin(23 * seconds)) + 0.002 * hiss).astype(np.float32))
    return np.asarray(bands - bands.mean(axis=0))
