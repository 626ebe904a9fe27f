"""Degraded copies of training speech: which to make, and making them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from numpy.random import Generator

from voxweigh.audio.loading import load
from voxweigh.audio.manifests import SpeechEntry, read_speech
from voxweigh.audio.recording import Recording
from voxweigh.audio.selection import Item
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.files import atomic_file
from voxweigh.simulate.scenes import (
    Materials,
    random_scene,
    random_seed,
    strange_scene,
    with_device,
)
from voxweigh.simulate.steps import Chain, Excerpt, Noise, Room, Speed, degrade
from voxweigh.simulate.synthetic_noise import SYNTHETIC_NOISES
from voxweigh.workflows.training.materials import gather_materials
from voxweigh.workflows.training.settings import Settings

T = TypeVar("T")

SPEEDS = (1.0, 0.9, 1.1)
"""Each makes another voice of a speaker, which triples the voices that a model learns from."""
BACKGROUND_SECONDS = (3.0, 14.0)
SCENE_SECONDS = (1.5, 30.0)
STRANGE_SECONDS = (4.0, 30.0)
REFERENCE_SECONDS = 40.0
CLEAN_SHARE = 0.08
DEVICE_SHARE = 0.2
STRANGE_EVERY = 3
SCENE_SPEAKERS = 4
SCENE_SESSIONS = 3
UNTOUCHED = -1


@dataclass(frozen=True)
class Copy:
    entry: SpeechEntry
    chain: Chain
    seed: int
    speed: float = 1.0
    scene: int = UNTOUCHED
    """Copies with one number were made in one place, through one channel."""
    is_strange: bool = False
    """Changed in a way that the model never learns from, and compared only within its scene."""

    @property
    def voice(self) -> tuple[str, float]:
        return self.entry.speaker, self.speed


def background_copies(
    entries: Sequence[SpeechEntry], materials: Materials, per_voice: int, rng: Generator
) -> list[Copy]:
    """One clean copy of every voice and the rest each in its own scene, for a model to learn from.

    A speaker with more recordings than that gets a copy of each.
    """
    copies: list[Copy] = []
    for own in grouped(entries, lambda entry: entry.speaker):
        for speed in SPEEDS:
            for turn in range(max(per_voice, len(own))):
                seconds = rng.uniform(*BACKGROUND_SECONDS) if turn else BACKGROUND_SECONDS[1]
                damage = _scene(materials, rng) if turn else ()
                chain = (Excerpt(seconds), Speed(speed), *damage)
                scene = len(copies) if damage else UNTOUCHED
                copies.append(Copy(own[turn % len(own)], chain, random_seed(rng), speed, scene))
    return _by_file(copies)


def some_copies(speech: Path, noise: Path | None, rooms: Path | None, count: int) -> list[Copy]:
    """About so many, spread evenly over those that a system learns from."""
    entries = read_speech(speech)
    materials = gather_materials(entries, noise, rooms)
    copies = background_copies(entries, materials, Settings().copies, np.random.default_rng(0))
    return copies[:: max(1, len(copies) // count)]


def calibration_copies(
    entries: Sequence[SpeechEntry], materials: Materials, scenes: int, rng: Generator
) -> list[Copy]:
    """Every recording untouched, and scenes that each hold a few speakers of one sex.

    Pairs within a scene share their damage, as two calls over one line do. Strange scenes show
    the calibration what happens when they share something that the model has never met.
    """
    copies = [Copy(entry, (Excerpt(REFERENCE_SECONDS),), random_seed(rng)) for entry in entries]
    strata = [grouped(group, lambda entry: entry.speaker) for group in grouped(entries, sex_of)]
    shares = np.array([len(stratum) for stratum in strata]) / sum(map(len, strata))
    for scene in range(scenes):
        is_strange = scene % STRANGE_EVERY == 0
        damage = strange_scene(materials, rng) if is_strange else _scene(materials, rng)
        log_seconds = np.log(STRANGE_SECONDS if is_strange else SCENE_SECONDS)
        for own in _sample(strata[rng.choice(len(strata), p=shares)], SCENE_SPEAKERS, rng):
            for session in _sample(grouped(own, lambda entry: entry.session), SCENE_SESSIONS, rng):
                chain = (Excerpt(float(np.exp(rng.uniform(*log_seconds)))), *damage)
                entry, seed = _sample(session, 1, rng)[0], random_seed(rng)
                copies.append(Copy(entry, chain, seed, scene=scene, is_strange=is_strange))
    return _by_file(copies)


def make_copy(copy: Copy, cache: Path | None = None) -> Recording:
    """The copy's audio. With a cache, systems trained on the same copies make them only once."""
    clean = _load_wide(copy.entry.item)
    path = cache and cache / f"{_recipe_hash(copy, clean)}.npy"
    if path and path.exists():
        pcm = np.load(path)
    else:
        samples = degrade(clean, copy.chain, seed=copy.seed).samples
        pcm = np.round(samples * (30_000 / (np.abs(samples).max() or 1))).astype(np.int16)
        if path:
            with atomic_file(path) as draft:
                np.save(draft, pcm)
    return Recording(pcm / np.float32(2**15), WIDE_RATE, clean.source)


def _recipe_hash(copy: Copy, clean: Recording) -> str:
    """Noises and rooms count with their dates, so that no copy outlives what it was made with."""
    names = [name for step in copy.chain if isinstance(step, Noise) for name in step.sources]
    names += [step.path for step in copy.chain if isinstance(step, Room)]
    dates = [Path(name).stat().st_mtime_ns for name in names if name not in SYNTHETIC_NOISES]
    recipe = [clean.source.sha256, repr(copy.entry.item.selection), copy.chain, copy.seed, dates]
    return hashlib.sha256(msgspec.json.encode(recipe)).hexdigest()


def sex_of(entry: SpeechEntry) -> str:
    return entry.columns.get("sex", "")[:1].lower()


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


@lru_cache(maxsize=2)
def _load_wide(item: Item) -> Recording:
    return degrade(load(item), ())


def _by_file(copies: list[Copy]) -> list[Copy]:
    """So that a worker decodes a file once for all of its copies."""
    return [copy for group in grouped(copies, lambda copy: copy.entry.item) for copy in group]


def _scene(materials: Materials, rng: Generator) -> Chain:
    scene = () if rng.random() < CLEAN_SHARE else random_scene(materials, rng)
    return with_device(scene, rng) if rng.random() < DEVICE_SHARE else scene


def _sample(options: Sequence[T], most: int, rng: Generator) -> list[T]:
    return [options[index] for index in rng.permutation(len(options))[:most]]
