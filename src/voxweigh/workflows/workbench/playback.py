"""Stretches of a recording joined into a 16-bit WAV file, of which any bytes can be had alone.

The browser then plays exactly the chosen samples, with nothing of what lies between them.
"""

import struct
from collections.abc import Sequence

import numpy as np

from voxweigh.audio.recording import Recording, Span

HEADER = struct.Struct("<4sI8sIHHIIHH4sI")
SAMPLE_BYTES = 2
FULL_SCALE = 32768


class JoinedWav:
    def __init__(self, recording: Recording, spans: Sequence[Span], *, gain: float = 1.0) -> None:
        self._samples, self._gain, rate = recording.samples, gain, recording.sample_rate
        cuts = (np.reshape(spans, (-1, 2)) * rate).clip(0, len(self._samples)).round().astype(int)
        self._starts = cuts[:, 0]
        self._joins = np.append(0, np.cumsum(cuts[:, 1] - cuts[:, 0]))
        data_bytes = SAMPLE_BYTES * int(self._joins[-1])
        self.size = HEADER.size + data_bytes
        pcm_mono = (16, 1, 1, rate, rate * SAMPLE_BYTES, SAMPLE_BYTES, 8 * SAMPLE_BYTES)
        self._header = HEADER.pack(
            b"RIFF", self.size - 8, b"WAVEfmt ", *pcm_mono, b"data", data_bytes
        )

    def read(self, start: int, stop: int) -> bytes:
        """As a slice of the whole file."""
        first, last = (max(min(edge, self.size) - HEADER.size, 0) for edge in (start, stop))
        places = np.arange(first // SAMPLE_BYTES, -(-last // SAMPLE_BYTES))
        stretch = np.searchsorted(self._joins, places, "right") - 1
        samples = self._samples[places - self._joins[stretch] + self._starts[stretch]]
        scaled = (samples * (self._gain * FULL_SCALE)).round().clip(-FULL_SCALE, FULL_SCALE - 1)
        data: bytes = scaled.astype("<i2").tobytes()[first % SAMPLE_BYTES :]
        return self._header[start:stop] + data[: last - first]
