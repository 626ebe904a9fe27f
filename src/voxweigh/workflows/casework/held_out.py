"""Validation trials, each weighed by a method that was fitted without both of its speakers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.tables import write_table
from voxweigh.files import PathLike
from voxweigh.workflows.batch import system_digest
from voxweigh.workflows.casework.method import fit_method, trial_pairs
from voxweigh.workflows.casework.store import Store
from voxweigh.workflows.casework.versions import Version
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.system import System

FOLDS = 10
"""A method is fitted for each pair of folds, on four fifths of the speakers or more."""
GMM_FOLDS = 5
"""Each of its fits adapts the UBM and reads all frames again."""


@dataclass(frozen=True, eq=False)
class HeldOutTrials:
    """Arrays of shape (trials,). `evaluate` reads the table as both its scores and its key."""

    questioned: Array
    known: Array
    questioned_speaker: Array
    known_speaker: Array
    same: Array
    log10_lr: Array
    """NaN where it was withheld, which the figures count as LR = 1."""
    at_bound: Array
    """Whether the bounds held it back. They are narrower than those of the whole population."""

    def write(self, path: PathLike) -> None:
        columns = vars(self) | {name: vars(self)[name].astype(int) for name in ("same", "at_bound")}
        write_table(path, list(columns), zip(*(c.tolist() for c in columns.values()), strict=True))

    def misleading(self, log10_lr: float) -> tuple[int, int]:
        """Of the trials in which an LR like this one would mislead: how many gave one as strong,
        or as strong as their bounds allowed, and how many there are."""
        contrary = self.same != (log10_lr > 0)
        strengths = np.nan_to_num(self.log10_lr[contrary]) * np.sign(log10_lr)
        as_strong = (strengths >= abs(log10_lr)) | (self.at_bound[contrary] & (strengths > 0))
        return int(as_strong.sum()), len(strengths)


def held_out_trials(
    system: System,
    questioned: Sequence[Version],
    known: Sequence[Version],
    *,
    store: Store | None = None,
    workers: int | None = None,
) -> HeldOutTrials:
    pairs, sides = trial_pairs(questioned, known), (questioned, known)
    places = pairs.questioned, pairs.known
    paired = {questioned[row].speaker for row in pairs.questioned[pairs.same]}
    # Dealt out with those first who give same-speaker trials, so that every fit has some.
    order = sorted({(v.speaker not in paired, v.speaker) for v in (*questioned, *known)})
    count = GMM_FOLDS if system.record.kind == "gmm" else FOLDS
    fold_of = {speaker: place % count for place, (_, speaker) in enumerate(order)}
    folds = np.sort(
        [
            np.array([fold_of[each.speaker] for each in side])[rows]
            for side, rows in zip(sides, places, strict=True)
        ],
        axis=0,
    ).T

    def weigh(left_out: Array) -> tuple[Array, Array, Array]:
        others = ([v for v in side if fold_of[v.speaker] not in left_out] for side in sides)
        method, held = fit_method(system, *others), (folds == left_out).all(axis=1)
        (rows, row_of), (columns, column_of) = (
            np.unique(side[held], return_inverse=True) for side in places
        )
        ours, theirs = [questioned[row] for row in rows], [known[column] for column in columns]
        values = method.weigh(method.scorer.stack(ours), method.scorer.stack(theirs))
        values = values[row_of, column_of]
        return held, values, np.isin(values, method.bounds)

    def weigh_all() -> tuple[Array, Array]:
        log10_lrs, at_bound = np.empty(len(folds)), np.empty(len(folds), bool)
        jobs = list(np.unique(folds, axis=0))
        for held, *found in run_jobs(weigh, jobs, "Validating", workers=workers, threads=True):
            log10_lrs[held], at_bound[held] = found
        return log10_lrs, at_bound

    recipe = [system_digest(system), count, *(list(map(_identity, side)) for side in sides)]
    weighed = store.kept(recipe, tuple[Array, Array], weigh_all) if store else weigh_all()
    names, speakers = (
        [
            np.array([getattr(each, label) for each in side])[rows]
            for side, rows in zip(sides, places, strict=True)
        ]
        for label in ("name", "speaker")
    )
    return HeldOutTrials(names[0], names[1], speakers[0], speakers[1], pairs.same, *weighed)


def _identity(version: Version) -> list[str]:
    voice = hashlib.sha256(b"".join(part.tobytes() for part in version.side)).hexdigest()
    return [version.speaker, version.session, version.sex, voice]
