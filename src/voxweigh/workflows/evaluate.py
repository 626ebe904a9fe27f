"""A table of likelihood ratios, judged against the truth."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.cells import REMEMBERED_CELLS
from voxweigh.audio.manifests import SELECTION_COLUMNS, SIDES
from voxweigh.audio.reading import located
from voxweigh.audio.tables import Table, read_table
from voxweigh.errors import InputError
from voxweigh.evidence.metrics import Performance, performance
from voxweigh.files import PathLike

SAME_WORDS = frozenset({"1", "true", "t", "yes", "y", "target", "tgt", "same"})
DIFFERENT_WORDS = frozenset({"0", "false", "f", "no", "n", "nontarget", "imp", "different"})
NO_CONDITION = "(none)"
LARGEST_LOG10_LR = 1e6
"""Far past any system's output, and far short of overflowing a sum."""
SIDE_BITS = 32
SELECTIONS = (*SELECTION_COLUMNS, "speaker")


@dataclass(frozen=True, eq=False)
class KeyedTrials:
    """Arrays of shape (trials,), in the key's order."""

    log10_lr: Array
    """0 where declined."""
    same: Array
    declined: Array
    questioned: Array
    """The recording's name, with any selection; `known` likewise."""
    known: Array
    conditions: Array | None


@dataclass(frozen=True)
class ConditionResult:
    trial_count: int
    declined_trials: int
    performance: Performance | None
    """None if the condition lacks one kind of trial."""


@dataclass(frozen=True)
class Evaluation:
    """Declined trials count as LR = 1, so that declining hard trials cannot flatter a system."""

    trial_count: int
    declined_trials: int
    performance: Performance
    conditions: Mapping[str, ConditionResult] = field(hash=False)
    """By name; empty unless the key has a `condition` column."""
    trials: KeyedTrials = field(repr=False, compare=False)

    def summary(self) -> dict[str, Any]:
        """The figures as plain values, ready for JSON."""
        conditions = {name: _figures(result) for name, result in self.conditions.items()}
        return _figures(self) | {"conditions": conditions}


def evaluate(scores: PathLike, *, key: PathLike) -> Evaluation:
    """Join questioned,known,log10_lr with questioned,known,same, in any order of rows.

    Selection columns that both tables have, such as questioned_channel, tell trials apart too.
    """
    selections = [f"{side}_{name}" for side in SIDES for name in SELECTIONS]
    trials = _join(
        read_table(scores, (*SIDES, "log10_lr"), optional=selections),
        read_table(key, (*SIDES, "same"), optional=[*selections, "condition"]),
    )
    with located(key):
        pooled = performance(trials.log10_lr, trials.same)
    declined = int(trials.declined.sum())
    return Evaluation(len(trials.same), declined, pooled, _by_condition(trials), trials)


def _join(scores: Table, key: Table) -> KeyedTrials:
    log10_lr = scores.numbers("log10_lr")
    if (absurd := np.abs(log10_lr) > LARGEST_LOG10_LR).any():
        place = scores.where(int(absurd.argmax()), "log10_lr")
        raise InputError(f"{place}: is too large; give the LR's logarithm, not the LR")
    same = np.fromiter(key.parsed("same", _parse_same), bool, len(key))

    columns = [_identifying_columns(side, scores, key) for side in SIDES]
    numbers: dict[str, int] = {}
    key_trials, score_trials = (_numbered(table, columns, numbers) for table in (key, scores))
    names = np.array(list(numbers), object)
    _require_once(key, key_trials, same, names)
    _require_once(scores, score_trials, log10_lr, names)
    _require_all(key, key_trials, scores, score_trials, names)
    _require_all(scores, score_trials, key, key_trials, names)

    log10_lr[np.argsort(key_trials)] = log10_lr[np.argsort(score_trials)]
    questioned, known = _sides(key_trials, names)
    conditions = None
    if "condition" in key:
        conditions = np.array([name or NO_CONDITION for name in key["condition"]], object)
    return KeyedTrials(
        log10_lr=np.nan_to_num(log10_lr),
        same=same,
        declined=np.isnan(log10_lr),
        questioned=questioned,
        known=known,
        conditions=conditions,
    )


@lru_cache(maxsize=64)
def _parse_same(cell: str) -> bool:
    word = re.sub(r"(?<=non)[-_ ]|(?<=^[01])([.,]0*)?(e[-+]?0+)?$", "", cell.lower())
    if word not in SAME_WORDS and word not in DIFFERENT_WORDS:
        raise InputError(f"{cell[:40]!r} is unclear; write 1 for the same speaker and 0 otherwise")
    return word in SAME_WORDS


def _identifying_columns(side: str, scores: Table, key: Table) -> list[str]:
    selections = (f"{side}_{name}" for name in SELECTIONS)
    return [side, *(column for column in selections if column in scores and column in key)]


def _numbered(table: Table, sides: list[list[str]], numbers: dict[str, int]) -> Array:
    """Each row's trial as one integer, from its recordings' places in `numbers`, which grows."""
    questioned, known = (
        np.fromiter(
            (numbers.setdefault(name, len(numbers)) for name in _names(table, columns)), np.int64
        )
        for columns in sides
    )
    return np.asarray(questioned << SIDE_BITS | known)


def _sides(trials: Array, names: Array) -> tuple[Array, Array]:
    return names[trials >> SIDE_BITS], names[trials % (1 << SIDE_BITS)]


def _names(table: Table, columns: list[str]) -> Iterator[str]:
    """One side's recording in each row, such as "call.wav (channel 2)"."""
    side, *selections = columns

    @lru_cache(REMEMBERED_CELLS)
    def name(path: str, *cells: str) -> str:
        chosen = zip(selections, cells, strict=True)
        parts = [f"({column.removeprefix(f'{side}_')} {cell})" for column, cell in chosen if cell]
        return " ".join([path, *parts]).replace("\\", "/")

    return map(name, table.filled(side), *map(table.__getitem__, selections))


def _require_once(table: Table, trials: Array, values: Array, names: Array) -> None:
    order = np.argsort(trials, kind="stable")
    if len(repeats := order[1:][np.diff(trials[order]) == 0]):
        row = repeats.min()
        first = (trials == trials[row]).argmax()
        agree = np.array_equal(values[first], values[row], equal_nan=True)
        raise InputError(
            f"{table.path}: line {table.lines[row]} {'repeats' if agree else 'contradicts'} "
            f"line {table.lines[first]} on {_describe(trials[row], names)}; keep one, or give "
            "both tables the column that tells them apart, such as questioned_channel"
        )


def _require_all(table: Table, trials: Array, other: Table, others: Array, names: Array) -> None:
    if len(missing := np.flatnonzero(~np.isin(trials, others, assume_unique=True))):
        raise InputError(
            f"{other.path}: lacks {len(missing):,} of the {len(trials):,} trials of {table.path}, "
            f"first {_describe(trials[missing[0]], names)} on its line {table.lines[missing[0]]}; "
            "give both tables the same trials, spelled alike"
        )


def _describe(trial: Array, names: Array) -> str:
    return " against ".join(repr(name[-80:]) for name in _sides(trial, names))


def _by_condition(trials: KeyedTrials) -> dict[str, ConditionResult]:
    groups: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
    for row, name in enumerate(() if trials.conditions is None else trials.conditions):
        groups[name].append(row)
    results = {}
    for name, rows in sorted(groups.items()):
        same = trials.same[rows]
        figures = performance(trials.log10_lr[rows], same) if same.any() != same.all() else None
        results[name] = ConditionResult(len(rows), int(trials.declined[rows].sum()), figures)
    return results


def _figures(result: Evaluation | ConditionResult) -> dict[str, Any]:
    counts = {"trials": result.trial_count, "declined_trials": result.declined_trials}
    return counts | (asdict(result.performance) if result.performance else {})
