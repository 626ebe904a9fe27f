"""One audio track, put together from decoded blocks whose rate and channels may change."""

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.limits import check_layout, check_length
from voxweigh.audio.resampling import resample
from voxweigh.long_arrays import Collector, joined, pieces

GAP_SECONDS = 0.08
"""Time stamps of intact files stray by up to a frame or two; more means lost audio."""
EXACT_GAP_SECONDS = 0.001
"""Where time stamps count samples."""
MAX_GAP_SECONDS = 60
"""A longer jump is a clock that was set, or a recorder that was paused."""


class Track:
    """Keeps the channel at index `keep`, or all."""

    def __init__(self, keep: int | None, *, exact_clock: bool) -> None:
        self.keep = keep
        self._slack_seconds = EXACT_GAP_SECONDS if exact_clock else GAP_SECONDS
        self.seconds = 0.0
        self.channel_counts: set[int] = set()
        self.faults: list[float] = []
        """When damage was met, in seconds."""
        self.filled_seconds = 0.0
        self._parts: list[tuple[int, list[Collector]]] = []
        self._clock_offset: float | None = None

    @property
    def rates(self) -> list[int]:
        return sorted({rate for rate, _ in self._parts})

    def restart_clock(self) -> None:
        self._clock_offset = None

    def add(self, block: Array, rate: int, time: float | None) -> None:
        """Append (channels, samples) stamped `time`, after silence for any time that was lost."""
        if time is not None:
            gap = 0 if self._clock_offset is None else time - self._clock_offset - self.seconds
            if gap > self._slack_seconds:
                self.faults.append(self.seconds)
            if self._slack_seconds < gap <= MAX_GAP_SECONDS:
                self._append(np.zeros((len(block), round(gap * rate)), np.float32), rate)
                self.filled_seconds += gap
            if self._clock_offset is None or abs(gap) > self._slack_seconds:
                self._clock_offset = time - self.seconds
        self._append(block, rate)

    def channels(self) -> list[Array]:
        """At the highest rate met. Where there were fewer channels, the last one stands in."""
        top = self.rates[-1]
        count = max(len(collectors) for _, collectors in self._parts)
        check_length(self.seconds, self.seconds * top * count)
        parts = [
            [resample(each.finish(), rate, top) for each in collectors]
            for rate, collectors in self._parts
        ]
        if len(parts) == 1:
            return parts[0]
        return [
            joined(piece for part in parts for piece in pieces(part[min(index, len(part) - 1)]))
            for index in range(count)
        ]

    def _append(self, block: Array, rate: int) -> None:
        count = len(block)
        self.channel_counts.add(count)
        if self.keep is not None:
            block = block[min(self.keep, count - 1)][None]
        if not self._parts or (rate, len(block)) != (self._parts[-1][0], len(self._parts[-1][1])):
            check_layout(rate, count)
            self._parts.append((rate, [Collector(share=1 / len(block)) for _ in block]))
        self.seconds += block.shape[1] / rate
        check_length(self.seconds, self.seconds * rate * len(block))
        for collector, samples in zip(self._parts[-1][1], block, strict=True):
            collector.append(samples)
