"""One channel of a recording, decoded once and then mapped from disk a stretch at a time."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.loading import load
from voxweigh.audio.recording import Recording, Source
from voxweigh.audio.selection import Item
from voxweigh.errors import InputError
from voxweigh.files import atomic_folder
from voxweigh.workflows.workbench import tiles
from voxweigh.workflows.workbench.cached import read_cached, write_cached
from voxweigh.workflows.workbench.case import check_unchanged
from voxweigh.workflows.workbench.names import NotFoundError, inside

FACTS_FILE, SAMPLES_FILE = "sound.json", "samples.npy"
WAVEFORM_STEPS = 127


@dataclass(frozen=True)
class Facts:
    source: Source
    channel: int
    needs_channel: bool
    """The channels differ and none was chosen. The first is shown, but is not assessed."""
    peak: float
    top_hz: float
    loud_level: float


@dataclass(frozen=True)
class Waveform:
    """The least and the greatest sample of each column, with the recording's peak at 127."""

    lows: list[int]
    highs: list[int]


@dataclass(frozen=True)
class Sound:
    folder: Path
    facts: Facts

    @property
    def recording(self) -> Recording:
        """The same samples as `load` gives, but in memory only where they are read."""
        source = self.facts.source
        return Recording(self.mapped(SAMPLES_FILE), source.sample_rate, source, self.facts.channel)

    def path(self, name: str) -> Path:
        return inside(self.folder, name)

    def mapped(self, name: str) -> Array:
        if not self.path(name).is_file():
            raise NotFoundError(f"{name}: has not been worked out; load the page again")
        return np.asarray(np.load(self.path(name), mmap_mode="r"))

    def waveform(self, level: int, index: int) -> Waveform:
        columns, scale = self._columns(level, index), WAVEFORM_STEPS / (self.facts.peak or 1)
        lows, highs = ((columns[side] * scale).round().astype(int) for side in ("low", "high"))
        return Waveform(lows.tolist(), highs.tolist())

    def spectrogram(self, level: int, index: int) -> bytes:
        return tiles.spectrogram_png(self._columns(level, index), self.facts.loud_level)

    def _columns(self, level: int, index: int) -> Array:
        rate, first = self.facts.source.sample_rate, index * tiles.TILE_COLUMNS
        if level < tiles.first_stored_level(rate):
            columns = tiles.columns_of(self.mapped(SAMPLES_FILE), rate, level, index)
        else:
            columns = self.mapped(f"level-{level}.npy")[first : first + tiles.TILE_COLUMNS]
        if not len(columns):
            raise NotFoundError(f"tile {index} lies past the end; ask for an earlier one")
        return columns


def open_sound(folder: Path) -> Sound | None:
    """None until `decode_sound` has made it."""
    facts = read_cached(inside(folder, FACTS_FILE), Facts)
    return Sound(folder, facts) if facts else None


def decode_sound(item: Item, sha256: str, folder: Path) -> None:
    """All of the item's channel, whatever its ranges."""
    if open_sound(folder):  # It was asked for again just as it was finished.
        return
    shutil.rmtree(folder, ignore_errors=True)
    check_unchanged(item.path, sha256)
    whole, needs_channel = Item(item.path, replace(item.selection, ranges=())), False
    try:
        recording = load(whole)
    except InputError:
        if item.selection.channel is not None:
            raise
        recording, needs_channel = load(whole, channel=1), True
    samples, rate = recording.samples, recording.sample_rate
    with atomic_folder(folder) as draft:
        np.save(draft / SAMPLES_FILE, samples)
        louds = []
        for level, columns in tiles.stored_levels(samples, rate):
            np.save(draft / f"level-{level}.npy", columns)
            louds.append(tiles.loud_level(columns))
        peak = float(max(samples.max(), -samples.min()))
        facts = Facts(
            recording.source, recording.channel, needs_channel, peak, tiles.top_hz(rate), louds[0]
        )
        write_cached(facts, draft / FACTS_FILE)
