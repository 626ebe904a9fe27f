"""Calibration trials among degraded copies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from voxweigh.arrays import Array
from voxweigh.workflows.training.copies import UNTOUCHED, Copy, sex_of

TRIAL_KINDS = {
    "against an untouched recording": 0.44,
    "damaged differently": 0.21,
    "damaged alike": 0.15,
    "alike in an unlearned way": 0.2,
}
"""Each kind's share of the calibration's weight."""
UNTOUCHED_KNOWN, DIFFERENT, ALIKE, STRANGE = range(len(TRIAL_KINDS))
ALIKE_CAUTION = 2.0
"""Different speakers damaged alike count so many times: cases share more than was simulated."""
MOST_SAME = 8_000
MOST_DIFFERENT = 20_000
"""Of each kind. More hardly change a fit that rests on a few dozen speakers."""


class Pairs(NamedTuple):
    """A row for each trial. In trials of the first kind, `known` is the untouched copy."""

    questioned: Array
    known: Array
    kind: Array
    same: Array
    weights: Array
    session_pairs: Array
    speakers: tuple[Array, Array]


def calibration_pairs(copies: Sequence[Copy], rng: Generator) -> Pairs:
    """Pairs of one sex and of different sessions, as the harder and the realistic case."""
    speaker = _numbered([copy.entry.speaker for copy in copies])
    session = _numbered([repr((copy.entry.speaker, copy.entry.session)) for copy in copies])
    sex = _numbered([sex_of(copy.entry) for copy in copies])
    scene = np.array([copy.scene for copy in copies])
    first, second = np.triu_indices(len(copies), 1)
    allowed = (sex[first] == sex[second]) & (session[first] != session[second])
    strange = np.array([copy.is_strange for copy in copies])
    allowed &= (scene[first] == scene[second]) | ~(strange[first] | strange[second])
    first, second = first[allowed], second[allowed]
    swap = scene[first] == UNTOUCHED
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    tests = [scene[second] == UNTOUCHED, scene[first] != scene[second], ~strange[first]]
    kind = np.select(tests, [UNTOUCHED_KNOWN, DIFFERENT, ALIKE], STRANGE)
    same = speaker[first] == speaker[second]

    weights = np.zeros(len(first))
    for number, share in enumerate(TRIAL_KINDS.values()):
        for label, most in ((True, MOST_SAME), (False, MOST_DIFFERENT)):
            rows = rng.permutation(np.flatnonzero((kind == number) & (same == label)))[:most]
            weights[rows] = share / max(len(rows), 1)
    weights[(kind >= ALIKE) & ~same] *= ALIKE_CAUTION
    rows = np.flatnonzero(weights)
    first, second = first[rows], second[rows]
    sessions = np.sort([session[first], session[second]], axis=0)
    session_pairs = _numbered(sessions[0] * len(copies) + sessions[1])
    speakers = speaker[first], speaker[second]
    return Pairs(first, second, kind[rows], same[rows], weights[rows], session_pairs, speakers)


def _numbered(values: Sequence[str] | Array) -> Array:
    return np.asarray(np.unique(values, return_inverse=True)[1])
