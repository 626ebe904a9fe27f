"""Routes for running comparisons and reading their results."""

from typing import Annotated

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse

from voxweigh.web.reporting import draw_tippett, run_case
from voxweigh.web.shared import TheBench, TheCase
from voxweigh.workflows.casework.record import REPORT_FILE
from voxweigh.workflows.workbench.views import CaseView, RunView

router = APIRouter(prefix="/cases/{case}", tags=["comparisons"])

REPORT_POLICY = "sandbox allow-modals; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
"""A report may come from another lab's folder, so it runs nothing and is no part of this site."""


@router.post("/comparison", status_code=202)
def start_comparison(
    bench: TheBench, case: TheCase, override: Annotated[str | None, Body(embed=True)] = None
) -> CaseView:
    """Refused while the case has obstacles. `override` is the reason to take two voices as one."""
    bench.compare(case, run_case, override)
    return bench.view(case)


@router.delete("/comparison")
def cancel_comparison(bench: TheBench, case: TheCase) -> CaseView:
    """Stop the running comparison, which then leaves no result."""
    bench.cancel(case)
    return bench.view(case)


@router.get("/runs")
def read_runs(bench: TheBench, case: TheCase) -> list[RunView]:
    """Every comparison of the case, oldest first, also those from the command line."""
    return bench.runs(case)


@router.get("/runs/{run}/report.html", response_class=FileResponse)
def read_report(bench: TheBench, case: TheCase, run: int) -> FileResponse:
    """The report as it was written, with its plots inside."""
    path = bench.run_file(case, run, REPORT_FILE)
    return FileResponse(path, headers={"Content-Security-Policy": REPORT_POLICY})


@router.get("/runs/{run}/tippett.png", response_class=FileResponse)
def read_tippett_plot(bench: TheBench, case: TheCase, run: int) -> FileResponse:
    """The validation trials of a comparison with a population, and the case's LR among them."""
    return FileResponse(bench.plot(case, run, draw_tippett))
