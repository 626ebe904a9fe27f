"""A table of trials. Each recording is processed once, however many trials name it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.loading import load
from voxweigh.audio.manifests import SIDES, Trials, read_trials
from voxweigh.audio.selection import Item
from voxweigh.audio.tables import write_table
from voxweigh.errors import InputError
from voxweigh.files import PathLike, check_output
from voxweigh.quality.analysis import Analysis
from voxweigh.speakers.protocol import trial_scores
from voxweigh.workflows.batch import run_batch
from voxweigh.workflows.sides import SAME_AUDIO, Origin, Side, examine, same_audio, side_of
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.voices_in_turn import has_several_speakers
from voxweigh.workflows.weighing import DECIMALS, OUT_OF_RANGE

RESULT_COLUMNS = ("score", "log10_lr", "status", "system", "precision")
OK = "ok"
BLOCK_TRIALS = 100_000
UNSUITABLE, SEVERAL_SPEAKERS = "is unsuitable", "holds several speakers"

Outcome = tuple[Origin, Side] | str
"""Of a recording: what its trials need, or why they are declined."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays of shape (trials,), in the table's order. Numbers are NaN unless `status` is ok."""

    score: Array = field(repr=False)
    log10_lr: Array = field(repr=False)
    status: Array = field(repr=False)
    system: str
    precision: str
    """`full`, or `int8` if the network ran in 8 bits."""
    errors: tuple[str, ...]
    """One for each recording that could not be read."""


def score(
    trials: PathLike,
    *,
    out: PathLike | None = None,
    system: PathLike | System | None = None,
    exact: bool = False,
    workers: int | None = None,
) -> Scores:
    """Score the questioned,known rows of a table, and write them to `out` with their results.

    CAM++ runs in 8 bits, unless `exact` asks for the very numbers that `compare` gives.
    """
    chosen, table = load_system(system), read_trials(trials)
    if out is not None:
        paths = (
            path for item in table.items for path in (item.path, item.selection.labels) if path
        )
        check_output(out, inputs=[trials, *paths], folder=False)
    _ = chosen.listener, chosen.model  # A broken system is one error, not one for each recording.
    fast = not exact and chosen.can_be_fast
    jobs = run_batch(
        partial(_process, fast=fast),
        table.items,
        "Examining",
        system=chosen,
        kind=Outcome,
        options=fast,
        workers=workers,
    )
    scores = _score_trials(
        chosen, "int8" if fast else "full", table, list(islice(jobs, len(table.items)))
    )
    if out is not None:
        own = [column for column in table.table.columns if column not in RESULT_COLUMNS]
        write_table(
            out, [*own, *RESULT_COLUMNS], _rows([table.table[name] for name in own], scores)
        )
    next(jobs, None)  # Only now is the batch finished, and what it kept for resuming deleted.
    return scores


def _process(system: System, item: Item, *, fast: bool) -> Outcome:
    analysis = Analysis(load(item))
    examined = examine(analysis, replace(system.listener, fast=fast))
    if not examined.speech:
        return UNSUITABLE
    if has_several_speakers(analysis, system):
        return SEVERAL_SPEAKERS
    return examined.origin, side_of(system.model, [examined])


def _score_trials(
    system: System, precision: str, trials: Trials, outcomes: list[Outcome | InputError]
) -> Scores:
    status = _recording_statuses(trials, outcomes)
    scores, log10_lrs = np.full((2, len(trials)), np.nan)
    if len(rows := np.flatnonzero(status == OK)):
        origins, sides = zip(*(each for each in outcomes if isinstance(each, tuple)), strict=True)
        places = np.cumsum([isinstance(each, tuple) for each in outcomes]) - 1
        questioned, known = places[trials.questioned[rows]], places[trials.known[rows]]
        raw = trial_scores(system.model, [side.vector for side in sides], questioned, known)
        traits = np.array([side.traits for side in sides])
        for start in range(0, len(rows), BLOCK_TRIALS):
            block = slice(start, start + BLOCK_TRIALS)
            both = traits[questioned[block]], traits[known[block]]
            log10_lrs[rows[block]] = system.record.weigher.log10_lrs(raw[block], *both)
        scores[rows] = raw.round(DECIMALS)
        status[rows[np.isnan(log10_lrs[rows])]] = f"declined: {OUT_OF_RANGE}"
        status[rows[same_audio(origins, questioned, known)]] = f"declined: {SAME_AUDIO}"
        scores[status != OK] = log10_lrs[status != OK] = np.nan
    errors = tuple(str(each) for each in outcomes if isinstance(each, InputError))
    return Scores(scores, log10_lrs, status, system.name, precision, errors)


def _recording_statuses(trials: Trials, outcomes: list[Outcome | InputError]) -> Array:
    """Each trial's status as far as its recordings decide it. An error outranks a refusal."""
    status = np.empty(len(trials), object)
    status.fill(OK)
    for kind, wording in (
        (str, "declined: the {side} recording {why}"),
        (InputError, "error: {why}"),
    ):
        applies = np.array([isinstance(each, kind) for each in outcomes])
        for side, items in zip(SIDES[::-1], (trials.known, trials.questioned), strict=True):
            texts = np.empty(len(outcomes), object)
            for item in np.flatnonzero(applies):
                texts[item] = wording.format(side=side, why=outcomes[item])
            status[applies[items]] = texts[items[applies[items]]]
    return status


def _rows(columns: list[list[str]], scores: Scores) -> Iterator[tuple[object, ...]]:
    results = map(float, scores.score), map(float, scores.log10_lr), scores.status
    return ((*row, scores.system, scores.precision) for row in zip(*columns, *results, strict=True))
