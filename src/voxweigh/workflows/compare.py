"""One questioned recording against the known recordings of one speaker."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from voxweigh.audio.loading import AudioLike, load
from voxweigh.audio.manifests import SIDES
from voxweigh.errors import InputError
from voxweigh.evidence.verbal import VerbalScale
from voxweigh.files import PathLike
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import pooled_conditions
from voxweigh.quality.verdict import unsuitability
from voxweigh.workflows.assess import Assessment, assess_analysis
from voxweigh.workflows.casework.population import Population, as_population
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.sides import SAME_AUDIO, Examined, examine, same_audio, side_of
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.weighing import BOTH_ODD, BOTH_STRIKING, DECIMALS, OUT_OF_RANGE

if TYPE_CHECKING:  # Simulation is slow to import, and only a population needs it.
    from voxweigh.workflows.casework.sketch import Sketch
    from voxweigh.workflows.casework.validate import PopulationValidation

INDICATIVE = "indicative, not validated for this case"
VALIDATED = "validated on the population given for this case"
SEVERAL_SPEAKERS = (
    "{name} holds several speakers. Find one speaker's turns with `voxweigh diarize`, check them "
    "by ear and choose them with labels; or, if it is one voice, override with a reason."
)
OVERRIDDEN = "Several speakers were found in {name}. The examiner compared it as one: {why}"
UNINFORMATIVE = (
    "In these conditions the validation gave Cllr {cllr:.2f}, no better than saying nothing, so "
    "no LR is given. Look for better recordings, or try another system."
)

Sides = dict[str, list[Examined]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    heading: str = INDICATIVE
    log10_lr: float | None = None
    """None if the comparison was declined, which is not the same as LR = 1."""
    verbal: str | None = None
    """Words are given only to a result validated on a population for the case."""
    score: float | None = None
    bounds: tuple[float, float]
    """The least and the most log10 LR that the system's calibration data supports."""
    system: str
    population: str
    reasons: tuple[str, ...]
    questioned: Assessment
    known: tuple[Assessment, ...]
    overrides: tuple[str, ...] = ()
    """Each refusal that the examiner set aside, with their reason."""
    validation: "PopulationValidation | None" = None

    def summary(self) -> dict[str, Any]:
        """Plain values for JSON."""
        values = {each.name: getattr(self, each.name) for each in fields(self)} | {
            "questioned": self.questioned.summary(),
            "known": [each.summary() for each in self.known],
            "validation": self.validation and self.validation.summary(),
        }
        optional = ("overrides", "validation")
        return {name: value for name, value in values.items() if value or name not in optional}


def compare(
    questioned: AudioLike,
    known: AudioLike | Sequence[AudioLike],
    *,
    system: PathLike | System | None = None,
    sample_rate: int | None = None,
    population: PathLike | Population | None = None,
    override: str | None = None,
    scale: VerbalScale | None = None,
    workers: int | None = None,
) -> Comparison:
    """How much more probable the recordings are if their speaker is the same than if not.

    To choose a channel or a speaker's stretches, pass what `load` returns. `sample_rate` is that
    of any arrays. With a `population`, the LR is calibrated and validated on it in the conditions
    of these recordings. `override` is the reason for comparing a recording in which several
    speakers were found.
    """
    chosen = load_system(system)
    sources = [questioned, *(known if isinstance(known, list | tuple) else [known])]
    if len(sources) < 2:
        raise InputError("no known recording was given; give at least one")
    if override is not None and not override.strip():
        raise InputError("the override has no reason; say why the comparison should go ahead")
    if population:
        from voxweigh.workflows.casework.simulation import Target
        from voxweigh.workflows.casework.sketch import sketch
        from voxweigh.workflows.casework.validate import validate_for
    listener = chosen.listener

    def take(source: Any) -> tuple[Assessment, Examined, "Sketch | None"]:
        rate = sample_rate if isinstance(source, np.ndarray) else None
        analysis = Analysis(load(source, sample_rate=rate))
        assessment, examined = assess_analysis(analysis, chosen), examine(analysis, listener)
        return assessment, examined, sketch(analysis) if population and examined.speech else None

    taken = run_jobs(take, sources, "Examining", workers=workers, threads=True)
    assessments, examined, sketches = zip(*taken, strict=True)
    names = [each.path or f"array {number}" for number, each in enumerate(assessments, 1)]
    used, reasons = _admit(examined, names)
    crowded = [names[number] for number in (0, *used) if assessments[number].several_speakers]
    if crowded and not override:
        used, reasons = [], [*reasons, *(SEVERAL_SPEAKERS.format(name=name) for name in crowded)]
    result = Comparison(
        bounds=chosen.record.weigher.bounds,
        system=chosen.name,
        population=as_population(population).name if population else chosen.record.population,
        reasons=tuple(reasons),
        questioned=assessments[0],
        known=assessments[1:],
        overrides=tuple(OVERRIDDEN.format(name=name, why=override) for name in crowded if used),
    )
    if not used:
        return result
    sides = {"questioned": [examined[0]], "known": [examined[number] for number in used]}
    if not population:
        return _weighed(result, chosen, sides)
    targets = {
        side: Target(sketches[first], pooled_conditions([each.conditions for each in sides[side]]))
        for side, first in zip(SIDES, (0, used[0]), strict=True)
    }
    case = [(name, each.origin) for name, each in zip(names, examined, strict=True)]
    validation = validate_for(as_population(population), chosen, targets, case, workers)
    return _validated(result, validation, sides, scale or VerbalScale())


def _admit(examined: Sequence[Examined], names: Sequence[str]) -> tuple[list[int], list[str]]:
    """The known recordings that count, longest first and none if declined, and the reasons."""
    reasons = [
        f"{name} is unsuitable{' and was left out' if number else ''}: {reason}"
        for number, (name, each) in enumerate(zip(names, examined, strict=True))
        if (reason := unsuitability(each.conditions))
    ]
    # The longest first, so that it is the one kept of two copies, whatever their given order.
    usable = [number for number, each in enumerate(examined) if number and each.speech]
    usable.sort(key=lambda n: (-examined[n].conditions.pse_seconds, examined[n].origin.sha256))
    if not (examined[0].speech and usable):
        return [], reasons
    origins = [each.origin for each in examined]

    def first_copy(number: int, others: list[int]) -> str | None:
        shared = same_audio(origins, np.full(len(others), number), np.array(others, int))
        return names[others[shared.argmax()]] if shared.any() else None

    if name := first_copy(0, usable):
        return [], [
            *reasons,
            f"{names[0]} and {name} hold {SAME_AUDIO}, so there is nothing to compare.",
        ]
    kept: list[int] = []
    for number in usable:
        if name := first_copy(number, kept):
            reasons.append(f"{names[number]} was left out: it and {name} hold {SAME_AUDIO}.")
        else:
            kept.append(number)
    if any(origins[number].sha256 == origins[0].sha256 for number in kept):
        reasons.append("Both sides come from one file, which the calibration does not allow for.")
    return kept, reasons


def _weighed(result: Comparison, system: System, recordings: Sides) -> Comparison:
    """By the system's own calibration."""
    weigher = system.record.weigher
    ours, theirs = (side_of(system.model, own) for own in recordings.values())
    scores = system.model.scores(ours.vector[None], theirs.vector[None])[0]
    log10_lr = weigher.log10_lrs(scores, ours.traits[None], theirs.traits[None])[0]
    faults = [weigher.faults(side.traits) for side in (ours, theirs)]
    if weigher.shared_excess(ours.traits, theirs.traits):
        faults = [[*own, BOTH_ODD] for own in faults]
    credit = weigher.credit(ours.traits, theirs.traits).item()
    return _concluded(result, float(scores[0]), float(log10_lr), faults, credit)


def _validated(
    result: Comparison, validation: "PopulationValidation", recordings: Sides, scale: VerbalScale
) -> Comparison:
    """By the method that was fitted to the population, if its validation allows."""
    method, scorer, figures = validation.method, validation.method.scorer, validation.figures
    reasons = [*result.reasons, *figures.left_out]
    reasons += [
        f"The {side}-like population differs from the case in {', '.join(unlike)}."
        for side in SIDES
        if (unlike := getattr(figures, side).mismatches)
    ]
    result = replace(result, bounds=method.bounds, validation=validation, reasons=tuple(reasons))
    if not validation.is_informative:
        return replace(result, reasons=(*reasons, UNINFORMATIVE.format(cllr=figures.cllr)))
    questioned, known = map(scorer.one, recordings.values())
    score = float(scorer.model.scores(questioned.vector, known.vector)[0, 0])
    log10_lr = float(method.weigh(questioned, known)[0, 0])
    credit = method.wary.credit(questioned.traits, known.traits).item()
    result = _concluded(result, score, log10_lr, method.faults(questioned, known), credit)
    if result.log10_lr is None:
        return result
    return replace(result, heading=VALIDATED, verbal=scale.phrase(result.log10_lr))


def _concluded(
    result: Comparison,
    score: float,
    log10_lr: float,
    faults: Sequence[Sequence[str]],
    credit: float,
) -> Comparison:
    """With the LR, unless it is NaN, and with what limited it. `faults` are by side."""
    outcome = "withheld" if np.isnan(log10_lr) else "moved toward 1"
    remarks = [
        f"The {side} speech is {OUT_OF_RANGE} ({', '.join(own)}), so the LR was {outcome}."
        for side, own in zip(SIDES, faults, strict=True)
        if own
    ]
    if log10_lr > 0 and credit < 1:
        remarks.append(BOTH_STRIKING)
    if log10_lr in result.bounds:
        remarks.append("The LR is held at the bound that the calibration data supports.")
    result = replace(result, reasons=(*result.reasons, *remarks))
    if np.isnan(log10_lr):
        return result
    return replace(result, score=round(score, DECIMALS), log10_lr=log10_lr)
