"""The best candidates for a voice, and whether they stand out from so many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxweigh.arrays import Array
from voxweigh.workflows.gallery.database import Database
from voxweigh.workflows.gallery.voices import Voices, all_voices, as_row, origins_of
from voxweigh.workflows.sides import Origin, Side, same_audio
from voxweigh.workflows.system import System
from voxweigh.workflows.weighing import DECIMALS, Weigher

MOST_STRANGERS = 0.1
"""A candidate is supported if fewer strangers than this are expected to do as well. Both
estimates of that are cautious: of calibration speakers who were not enrolled, none passed."""
TAIL = 40
"""The runners-up whose spread shows how far strangers reach."""


@dataclass(frozen=True)
class Candidate:
    speaker: str
    log10_lr: float | None
    """For this pair alone, within the system's bounds. None if `same_audio`."""
    score: float
    supported: bool
    """Whether it stands out by more than chance would give in a gallery of this size."""
    same_audio: bool
    """The query shares audio with one of this speaker's recordings, so it is no comparison."""


class Ranking(NamedTuple):
    candidates: tuple[Candidate, ...] = ()
    withheld: int = 0
    """Speakers without an LR, as one side is too far outside the validated range."""


def rank(
    database: Database, system: System, queries: Sequence[tuple[Origin, Side]], top: int
) -> list[Ranking]:
    """The best `top` for each query, in one pass and in little memory."""
    length, size = len(as_row(queries[0][1])), 0
    # For ordering only: beyond the bounds no calibration data vouches for its values.
    unbounded = system.record.weigher.unbounded()
    best = [(np.zeros(0), Voices(np.zeros(0, int), np.zeros((0, length))))] * len(queries)
    withheld = [0] * len(queries)
    for block in all_voices(database, system.model, length):
        size += len(block.speakers)
        for number, (_, side) in enumerate(queries):
            evidence = _weigh(system, unbounded, side, block.rows)[1]
            withheld[number] += int(np.isnan(evidence).sum())
            best[number] = _merged(*best[number], evidence, block, max(top, TAIL + 1))
    return [
        Ranking(_candidates(database, system, *query, voices, size, top), count)
        for query, (_, voices), count in zip(queries, best, withheld, strict=True)
    ]


def expected_strangers(evidence: Array, size: int) -> Array:
    """How many of `size` strangers would reach each unbounded log10 LR of a query's best voices.

    At most one in LR strangers reaches an LR, if it is calibrated. That may fail for this query or
    this gallery, so the runners-up are asked too: their tail is extended as an exponential, whose
    scale comes from a median, so that a few entries of the true speaker hardly move it.
    """
    log10_counts = np.log10(max(size, 1)) - evidence
    if len(evidence) > TAIL:
        ordered = np.sort(evidence)[::-1]
        halving = max(ordered[TAIL // 2] - ordered[TAIL], 10.0**-DECIMALS)
        from_tail = np.log10(TAIL) - np.log10(2) * (evidence - ordered[TAIL]) / halving
        log10_counts = np.maximum(log10_counts, from_tail)
    return np.asarray(10 ** np.minimum(log10_counts, np.log10(max(size, 1))))


def _weigh(system: System, weigher: Weigher, side: Side, rows: Array) -> tuple[Array, Array]:
    """Scores and log10 LRs against each row."""
    vectors, traits = np.hsplit(rows, [len(side.vector)])
    scores = system.model.scores(side.vector[None].astype(rows.dtype), vectors)[0]
    return scores, weigher.log10_lrs(scores, side.traits[None], traits)


def _merged(
    evidence: Array, voices: Voices, new_evidence: Array, new: Voices, count: int
) -> tuple[Array, Voices]:
    """The best `count` of both, without any whose LR is withheld."""
    rising = np.flatnonzero(new_evidence > (evidence[-1] if len(evidence) == count else -np.inf))
    evidence = np.append(evidence, new_evidence[rising])
    kept = np.argsort(-evidence, kind="stable")[:count]
    columns = (np.concatenate([old, fresh[rising]]) for old, fresh in zip(voices, new, strict=True))
    return evidence[kept], Voices(*(column[kept] for column in columns))


def _candidates(
    database: Database,
    system: System,
    origin: Origin,
    side: Side,
    voices: Voices,
    size: int,
    top: int,
) -> tuple[Candidate, ...]:
    weigher = system.record.weigher
    scores, log10_lrs = _weigh(system, weigher, side, voices.rows)
    evidence = _weigh(system, weigher.unbounded(), side, voices.rows)[1]
    stands_out = (expected_strangers(evidence, size) < MOST_STRANGERS) & (log10_lrs > 0)
    candidates = []
    for row in np.lexsort((-evidence, -log10_lrs))[:top]:
        speaker = int(voices.speakers[row])
        (name,) = database.execute("SELECT name FROM speakers WHERE id = ?", (speaker,)).fetchone()
        own = origins_of(database, speaker)
        others = np.arange(1, len(own) + 1)
        is_copy = bool(same_audio([origin, *own], 0 * others, others).any())
        log10_lr = None if is_copy else float(log10_lrs[row])
        score = round(float(scores[row]), DECIMALS)
        candidates.append(
            Candidate(name, log10_lr, score, bool(stands_out[row]) and not is_copy, is_copy)
        )
    return tuple(candidates)
