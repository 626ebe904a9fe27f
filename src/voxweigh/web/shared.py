"""What routes are handed: the bench, and the case and recording that the path names."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from voxweigh.workflows.workbench.bench import Bench
from voxweigh.workflows.workbench.case import Case
from voxweigh.workflows.workbench.desk import Desk


@dataclass(frozen=True)
class Refusal:
    detail: str
    """One line with the cause and the remedy."""


async def _bench(request: Request) -> Bench:
    bench: Bench = request.app.state.bench
    return bench


TheBench = Annotated[Bench, Depends(_bench)]


def _case(bench: TheBench, case: str) -> Case:
    return bench.workspace.case(case)


TheCase = Annotated[Case, Depends(_case)]


def _desk(bench: TheBench, case: TheCase, recording: str) -> Desk:
    return bench.desk(case, recording)


TheDesk = Annotated[Desk, Depends(_desk)]
