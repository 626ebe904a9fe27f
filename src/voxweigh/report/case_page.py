"""The reports of a case and of a validation, each one HTML file that needs nothing else."""

import base64
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from voxweigh.audio.recording import Recording, Span
from voxweigh.evidence.verbal import ratio_sentence, ratio_text
from voxweigh.files import PathLike, atomic_folder
from voxweigh.report.assessment_plot import assessment_figure
from voxweigh.report.assessment_table import measure_lines
from voxweigh.report.performance_plots import det_figure, ece_figure, tippett_figure
from voxweigh.report.style import as_png
from voxweigh.simulate.chains import describe
from voxweigh.workflows.casework import record as stored
from voxweigh.workflows.casework.simulation import MATCHED
from voxweigh.workflows.casework.validate import PopulationValidation
from voxweigh.workflows.compare import Comparison
from voxweigh.workflows.system import System

DOTS_PER_INCH = 120
LISTED_RANGES = 12
SMALL_PLOT_INCHES = (5.2, 4.0)


def case_page(
    result: Comparison,
    recordings: Sequence[Recording],
    runs: Sequence[stored.CaseRecord],
    system: System,
) -> str:
    """The report of the last of `runs`."""
    record, assessments = runs[-1], [result.questioned, *result.known]
    numbered = [f"Known {number}" for number in range(1, len(assessments))]
    roles = ["Questioned", *(numbered if len(numbered) > 1 else ["Known"])]
    items = [
        {
            "role": role,
            "assessment": assessment,
            "codec": recording.source.codec,
            "measures": list(measure_lines(assessment)),
            "plot": _embedded(assessment_figure(recording, replace(assessment, path=role))),
        }
        for role, assessment, recording in zip(roles, assessments, recordings, strict=True)
    ]
    return _render(
        "case.html",
        result=result,
        record=record,
        details=record.details,
        items=items,
        runs=runs,
        system=system.record,
        versions=record.versions,
        stored_system=record.system,
        **_validation_parts(result.validation, result.log10_lr),
    )


def save_validation(validation: PopulationValidation, out: PathLike) -> Path:
    """Write report.html, trials.csv and validation.json into a new folder."""
    system, versions = validation.method.scorer.system, stored.software_versions()
    used = stored.stored_system(system)
    page = _render(
        "validation.html",
        created=stored.now(),
        system=system.record,
        versions=versions,
        stored_system=used,
        **_validation_parts(validation, None),
    )
    with atomic_folder(out) as draft:
        validation.trials.write(draft / stored.TRIALS_FILE)
        inputs = {"system": used, "population": stored.stored_population(validation)}
        contents = {"format": stored.FORMAT, **validation.summary(), "versions": versions, **inputs}
        stored.write_json(contents, draft / "validation.json")
        write_page(page, draft / stored.REPORT_FILE)
    return Path(out, stored.REPORT_FILE)


def write_page(page: str, path: Path) -> None:
    path.write_text(page, "utf-8", "backslashreplace")  # File names need not be valid text.


def _validation_parts(
    validation: PopulationValidation | None, case: float | None
) -> dict[str, Any]:
    if validation is None:
        return {"validation": None, "figures": None}
    values, same = np.nan_to_num(validation.trials.log10_lr), validation.trials.same
    plots = {
        "tippett": tippett_figure(values, same, case=case),
        "det": det_figure(values, same),
        "ece": ece_figure(values, same),
    }
    plots["tippett"].axes[0].set_title("Tippett plot", loc="left")  # The table has its figures.
    plots["tippett"].set_size_inches(9.5, 3.9)
    if legend := plots["det"].axes[0].get_legend():
        legend.remove()  # The table gives the one figure that it holds.
    for name in ("det", "ece"):
        plots[name].set_size_inches(*SMALL_PLOT_INCHES)
    return {
        "validation": validation,
        "figures": validation.figures,
        "plots": {name: _embedded(figure) for name, figure in plots.items()},
        "as_strong": validation.trials.misleading(case) if case else None,
    }


def _render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("voxweigh.report", "case_templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "chain": describe,
        "sentence": ratio_sentence,
        "ratio": ratio_text,
        "percent": _percent,
        "times": _times,
        "name": lambda path: PureWindowsPath(path).name,
        "grouped": "{:,}".format,
    }
    return environment.get_template(template).render(values, matched=MATCHED)


def _percent(value: float) -> str:
    """Rounded up, so that a rare error never reads as none."""
    return f"{math.ceil(round(10 * value, 6)) / 10:.1f}\u00a0%" if value else "none"


def _times(spans: Sequence[Span]) -> str:
    if not spans:
        return "all of it"
    listed = ", ".join(f"{start:.2f}–{end:.2f}" for start, end in spans[:LISTED_RANGES])
    if len(spans) <= LISTED_RANGES:
        return f"{listed} s"
    return f"{listed} s and {len(spans) - LISTED_RANGES} more stretches, listed in case.json"


def _embedded(figure: Figure) -> str:
    png = as_png(figure, dots_per_inch=DOTS_PER_INCH)
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
