"""Bringing a population into the conditions of one side of a case, and how well that went."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from voxweigh.audio.reading import located
from voxweigh.errors import InputError
from voxweigh.quality.conditions import Conditions
from voxweigh.simulate.chains import read_chain, read_codecs
from voxweigh.simulate.steps import Chain, Excerpt
from voxweigh.workflows.casework.likeness import (
    ASSUMED_CODEC,
    chain_like,
    codec_history,
    part_seconds,
    with_duration,
)
from voxweigh.workflows.casework.population import Population
from voxweigh.workflows.casework.sketch import Sketch
from voxweigh.workflows.casework.store import Store
from voxweigh.workflows.casework.versions import Session, Version, probes_of


class Matched(NamedTuple):
    title: str
    unit: str
    decimals: int
    slack: float
    """A difference too small to matter."""


MATCHED = {
    "pse_seconds": Matched("usable speech", "s", 1, 1.0),
    "snr_db": Matched("signal-to-noise ratio", "dB", 0, 3.0),
    "clarity": Matched("clarity", "0 to 1", 2, 0.03),
    "reverberance": Matched("reverberance", "0 to 1", 2, 0.05),
    "overlap": Matched("overlap", "0 to 1", 2, 0.05),
    "bandwidth_hz": Matched("bandwidth", "Hz", 0, 300.0),
}
USUAL_PERCENTILES = (2.5, 50, 97.5)


class Request(NamedTuple):
    """What the examiner said about one side."""

    chain: Chain | None
    codecs: Chain | None


class Target(NamedTuple):
    """One side of a case."""

    sketch: Sketch
    """Of the recording that gives most of the speech."""
    conditions: Conditions
    """Of all its recordings together."""


class Match(msgspec.Struct, frozen=True):
    """A measure of the case beside the median and the middle 95 % of the population's."""

    case: float | None
    low: float
    median: float
    high: float
    is_close: bool


class Simulation(msgspec.Struct, frozen=True):
    chain: Chain
    source: str
    """Where the chain comes from, in words."""
    versions: int
    unsuitable: int
    """Further versions, which a comparison would have declined."""
    marked_sessions: int
    telephone_sessions: int
    """Those that were telephone audio already, and went through no second line."""
    match: dict[str, Match]

    @property
    def mismatches(self) -> list[str]:
        return [MATCHED[name].title for name, each in self.match.items() if not each.is_close]


def read_request(population: Population, side: str) -> Request:
    chain, codecs = (getattr(population, f"{side}_{name}") for name in Request._fields)
    with located(f"the {side} chain"):
        if chain is not None and codecs is not None:
            raise InputError("is given along with a codec history; put the codecs in the chain")
        return Request(
            None if chain is None else read_chain(chain),
            None if codecs is None else read_codecs(codecs),
        )


def chain_for(
    request: Request, target: Target | None, sessions: Sequence[Session], store: Store
) -> tuple[Chain, str]:
    """The chain, and where it comes from."""
    chain, source = request.chain, "given by the examiner"
    if target is None:
        chain = request.codecs if chain is None else chain
        return (chain, source) if chain else ((), "the recordings as they are")
    unmarked = [session for session in sessions if not session.is_marked]
    probes = probes_of(unmarked or sessions)
    if not unmarked:
        chain = tuple(step for step in chain or () if isinstance(step, Excerpt))
        source = "marked by the examiner as already alike"
    elif chain is None:
        source = "derived from the case recording"
        if request.codecs is not None:
            source += ", with the codec history that the examiner declared"
        elif ASSUMED_CODEC in codec_history(target.sketch):
            source += "; its telephone codec is not known, and AMR was assumed"
    if chain and any(isinstance(step, Excerpt) for step in chain):
        return chain, source

    def complete() -> Chain:
        clips = [each.clip(store) for each in probes]
        uncut = chain_like(target.sketch, clips, request.codecs) if chain is None else chain
        return with_duration(uncut, target.conditions.pse_seconds, clips)

    if chain is not None:  # It may name files, which can move or change.
        return complete(), source
    recipe = target, request.codecs, [each.content for each in probes]
    return store.kept(recipe, Chain, complete), source


def match_of(versions: Sequence[Version], target: Target | None) -> dict[str, Match]:
    def value(conditions: Conditions, name: str) -> float:
        measured: float = getattr(conditions, name)
        return part_seconds(measured) if name == "pse_seconds" else measured

    def match(name: str, matched: Matched) -> Match:
        values = [value(each.examined.conditions, name) for each in versions]
        low, median, high = (
            np.percentile(values, USUAL_PERCENTILES).round(matched.decimals).tolist()
        )
        case = round(value(target.conditions, name), matched.decimals) if target else None
        is_close = case is None or low - matched.slack <= case <= high + matched.slack
        return Match(case, low, median, high, is_close)

    return {name: match(name, matched) for name, matched in MATCHED.items()}
