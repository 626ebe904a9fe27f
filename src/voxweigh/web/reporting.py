"""The jobs that draw. They import Matplotlib in their own process, so the server never does."""

from pathlib import Path
from typing import Any


def run_case(*recordings: Any, **options: Any) -> None:
    from voxweigh.report import case

    case.run_case(*recordings, **options)


def draw_tippett(table: Path, log10_lr: float | None, picture: Path) -> None:
    from voxweigh.report.performance_plots import tippett_figure
    from voxweigh.report.style import save_png
    from voxweigh.workflows.evaluate import evaluate

    trials = evaluate(table, key=table).trials
    save_png(tippett_figure(trials.log10_lr, trials.same, case=log10_lr), picture)
