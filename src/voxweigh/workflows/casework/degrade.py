"""A recording put through a given chain, or made to sound like another."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import soundfile

from voxweigh.audio.loading import AudioLike, load
from voxweigh.audio.recording import Recording
from voxweigh.errors import InputError
from voxweigh.files import PathLike, atomic_file, check_output
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.verdict import unsuitability
from voxweigh.simulate import steps
from voxweigh.simulate.chains import ChainLike, files_of, read_chain, read_codecs
from voxweigh.workflows.casework.likeness import Clip, History, chain_like
from voxweigh.workflows.casework.sketch import sketch, stored_codec
from voxweigh.workflows.casework.versions import PROBES

AUDIO_SUFFIXES = (".wav", ".flac")
MOST_PEAK = 0.99


@dataclass(frozen=True, eq=False)
class Degraded:
    recording: Recording
    """At 16 kHz."""
    chain: steps.Chain
    """The steps that were applied. With `seed`, they give these samples again."""
    seed: int


def degrade(
    source: AudioLike,
    chain: ChainLike | None = None,
    *,
    like: AudioLike | None = None,
    codecs: str | Sequence[str] | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    save_chain: PathLike | None = None,
) -> Degraded:
    """Apply `chain`, or the one that makes `source` sound `like` another recording.

    `codecs` declares the codec history of `like`. `out` is a .wav or .flac file to write, and
    `save_chain` a .json file.
    """
    if (chain is None) == (like is None):
        raise InputError("give either --chain or --like, to say how the recording is degraded")
    if codecs is not None and like is None:
        raise InputError("--codecs goes with --like; put the codecs in the chain")
    given = () if chain is None else read_chain(chain)
    history = None if codecs is None else read_codecs(codecs)
    recordings = [load(each) for each in (source, like) if each is not None]
    inputs = [*filter(None, (each.source.path for each in recordings)), *files_of(given)]
    inputs += [str(chain)] if str(chain).lower().endswith(".json") else []
    for path, suffixes in ((out, AUDIO_SUFFIXES), (save_chain, (".json",))):
        if path is not None:
            check_output(path, inputs=inputs, folder=False)
            if Path(path).suffix.lower() not in suffixes:
                raise InputError(f"{path}: has the wrong ending; use {' or '.join(suffixes)}")
    applied = given if like is None else _derived(recordings[0], recordings[1], history)
    degraded = steps.degrade(recordings[0], applied, seed=seed)
    if out is not None:
        headroom = min(1, MOST_PEAK / (np.abs(degraded.samples).max() or 1))
        with atomic_file(out) as draft, draft.open("wb") as file:
            kind = draft.suffix[1:]
            soundfile.write(
                file, degraded.samples * headroom, degraded.sample_rate, "PCM_16", format=kind
            )
    if save_chain is not None:
        with atomic_file(save_chain) as draft:
            draft.write_text(json.dumps(msgspec.to_builtins(applied)) + "\n", "ascii")
    return Degraded(degraded, applied, seed)


def _derived(source: Recording, like: Recording, codecs: steps.Chain | None) -> steps.Chain:
    own, example = Analysis(source), Analysis(like)
    for analysis in (own, example):
        if reason := unsuitability(analysis.trimmed.once(conditions_of)):
            name = analysis.recording.source.path or "the array"
            raise InputError(f"{name}: --like needs usable speech in both recordings. {reason}")
    is_telephone_band = own.trimmed.once(conditions_of).is_telephone_band
    history = History(is_telephone_band, stored_codec(source.source))
    probes = [Clip(own.trimmed.wide, history)] * PROBES
    return history.still_needed(chain_like(sketch(example), probes, codecs))
