"""Finding noises by their kind, and hearing an excerpt in one."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from voxweigh.arrays import Array
from voxweigh.audio.loading import load
from voxweigh.audio.manifests import read_items
from voxweigh.audio.selection import Item
from voxweigh.audio.tables import read_table
from voxweigh.dsp.frames import WIDE_RATE, resample
from voxweigh.errors import InputError
from voxweigh.files import PathLike, atomic_file
from voxweigh.quality.analysis import Analysis
from voxweigh.simulate.steps import Excerpt, Noise, degrade
from voxweigh.workflows.resume import content_key
from voxweigh.workflows.study.clips import Clip
from voxweigh.workflows.study.store import Store, name_of
from voxweigh.workflows.study.tables import Axis

WHITE = "white"
MOST_SOURCES = 20
LONGEST_SOURCE_SECONDS = 120.0
"""With the count above, enough for variety, and little enough to stay decoded in memory."""


class Damage(NamedTuple):
    noise: str
    snr_db: float


CLEAN = Damage("clean", math.inf)


@dataclass(frozen=True)
class Noises:
    store: Store
    files: Mapping[str, tuple[str, ...]]
    """The names in the store of each kind's recordings. White noise needs none."""

    def step(self, damage: Damage, clip: Clip) -> Noise | None:
        """A clip meets the same recording of a kind at every SNR."""
        if damage == CLEAN:
            return None
        paths = [str(self.store.path(name)) for name in self.files.get(damage.noise, ())] or [WHITE]
        return Noise((paths[clip.seed % len(paths)],), damage.snr_db)


def find_noises(collection: PathLike, kinds: Iterable[str]) -> dict[str, list[Item]]:
    """By a manifest's `kind` column. Without one, by a word of the file's or its folders' names."""
    path = Path(collection)
    items = read_items(path)
    if not path.is_dir() and "kind" in (table := read_table(path, ["path"])):
        words = [[kind.casefold()] for kind in table["kind"]]
    else:
        root = path if path.is_dir() else path.parent
        names = [str(item.path).removeprefix(str(root)) for item in items]
        words = [re.findall("[a-z]+", name.casefold()) for name in names]
    found = {
        kind: [item for item, own in zip(items, words, strict=True) if kind in own]
        for kind in kinds
    }
    return {kind: sorted(own, key=_place) for kind, own in found.items() if own}


def stored_noises(sources: Mapping[str, Sequence[Item]], store: Store) -> Noises:
    """The mixer takes whole files, so each selection is stored as one."""
    files = {}
    for kind, items in sources.items():
        spread = items[:: -(-len(items) // MOST_SOURCES)]
        files[kind] = tuple(_stored(item, store) for item in spread)
    return Noises(store, files)


def heard(
    clip: Clip, seconds: float, noise: Noise | None = None, *, sample_rate: int = WIDE_RATE
) -> Analysis:
    """An excerpt at no higher a rate than its file's. The SNR holds in the band that is left."""
    clean = clip.excerpt(seconds)
    rate = min(sample_rate, clean.source.sample_rate)
    samples = resample(clean.samples, WIDE_RATE, rate)
    if noise:
        wide = noise.render(clean.samples, np.random.default_rng([clip.seed, 1]))
        narrow = resample(wide, WIDE_RATE, rate)
        samples = samples + narrow * (_kept(clean.samples, samples) / _kept(wide, narrow))
    return Analysis(replace(clean, samples=samples, sample_rate=rate))


def damage_axis(damages: Sequence[Damage]) -> Axis:
    return {"noise": [each.noise for each in damages], "snr": [each.snr_db for each in damages]}


def _kept(before: Array, after: Array) -> float:
    return float(after.std() / before.std()) if before.std() else 1.0


def _place(item: Item) -> tuple[Path, str]:
    return item.path, repr(item.selection)


def _stored(item: Item, store: Store) -> str:
    name = f"{name_of(content_key(item))}.wav"
    if not store.path(name).exists():
        samples = degrade(load(item), (Excerpt(LONGEST_SOURCE_SECONDS),)).samples
        if not np.ptp(samples):
            raise InputError(f"{item.path}: is silent, so it is no noise; take it out")
        with atomic_file(store.path(name)) as draft, draft.open("wb") as file:
            soundfile.write(file, samples, WIDE_RATE, "FLOAT", format="WAV")
    return name
