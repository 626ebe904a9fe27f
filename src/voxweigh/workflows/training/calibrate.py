"""Calibrating and validating a model on degraded copies of speakers that it has not met."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from voxweigh.evidence.metrics import performance
from voxweigh.quality.conditions import Conditions
from voxweigh.speakers.protocol import Observations, SpeakerModel, pooled_voice, trial_scores
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.training.copies import Copy
from voxweigh.workflows.training.trials import STRANGE, TRIAL_KINDS, calibration_pairs
from voxweigh.workflows.traits import traits_of
from voxweigh.workflows.validation import Validation, cross_validate, errors_by_quality
from voxweigh.workflows.weighing import LabelledTrials, Weigher, fit_weigher


class Heard(NamedTuple):
    copies: list[Copy]
    conditions: list[Conditions]
    speech: list[Observations]


def calibrate(
    model: SpeakerModel, heard: Heard, rng: Generator, *, quality_aware: bool, workers: int | None
) -> tuple[Weigher, Validation]:
    jobs = run_jobs(
        lambda each: pooled_voice(model, [each]),
        heard.speech,
        "Scoring",
        workers=workers,
        threads=True,
    )
    voices = list(jobs)
    traits = np.array(list(map(traits_of, heard.conditions, voices)))
    pairs = calibration_pairs(heard.copies, rng)
    scores = trial_scores(model, [voice.vector for voice in voices], pairs.questioned, pairs.known)
    trials = LabelledTrials(
        scores,
        traits[pairs.questioned],
        traits[pairs.known],
        pairs.same,
        pairs.weights,
        pairs.session_pairs,
        pairs.kind == STRANGE,
    )
    log10_lrs = cross_validate(trials, pairs.speakers, quality_aware=quality_aware, workers=workers)
    kinds = [pairs.kind == number for number in range(len(TRIAL_KINDS))]
    questioned = [heard.conditions[index] for index in pairs.questioned[kinds[0]]]
    validation = Validation(
        speakers=len({copy.entry.speaker for copy in heard.copies}),
        sessions=len({(copy.entry.speaker, copy.entry.session) for copy in heard.copies}),
        by_trial_kind={
            name: performance(log10_lrs[rows], pairs.same[rows])
            for name, rows in zip(TRIAL_KINDS, kinds, strict=True)
            if 0 < pairs.same[rows].sum() < rows.sum()
        },
        by_quality=errors_by_quality(log10_lrs[kinds[0]], pairs.same[kinds[0]], questioned),
    )
    return fit_weigher(trials, quality_aware=quality_aware), validation
