"""Routes for the workspace and its cases."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Body, Request
from pydantic import PlainValidator, WithJsonSchema

from voxweigh.web.shared import TheBench, TheCase
from voxweigh.workflows.casework.details import CaseDetails
from voxweigh.workflows.system import load_system
from voxweigh.workflows.workbench.draft import Method
from voxweigh.workflows.workbench.views import CaseView
from voxweigh.workflows.workbench.workspace import CaseEntry, PopulationEntry, SystemEntry

router = APIRouter(tags=["cases"])

Details = Annotated[
    Any,
    PlainValidator(lambda given: msgspec.convert(given, CaseDetails)),
    WithJsonSchema(msgspec.json.schema(CaseDetails)["$defs"]["CaseDetails"]),
    Body(),
]


@dataclass(frozen=True)
class WorkspaceView:
    folder: str
    cases: list[CaseEntry]
    systems: list[SystemEntry]
    default_system: str
    populations: list[str]
    max_upload_bytes: int


@router.get("/workspace")
def read_workspace(bench: TheBench, request: Request) -> WorkspaceView:
    """The cases, and the systems and populations on offer."""
    space = bench.workspace
    return WorkspaceView(
        str(space.root),
        space.cases(),
        space.systems(),
        load_system().name,
        list(space.populations()),
        request.app.state.max_upload_bytes,
    )


@router.get("/population")
def read_population(bench: TheBench, name: str) -> PopulationEntry:
    """Its size, and the columns by which its rows can be chosen."""
    return bench.workspace.describe(name)


@router.post("/cases", status_code=201)
def create_case(bench: TheBench, reference: Annotated[str, Body(embed=True)]) -> CaseView:
    """Make a case folder, named after the reference."""
    return bench.view(bench.workspace.create(reference))


@router.get("/cases/{case}")
def read_case(bench: TheBench, case: TheCase) -> CaseView:
    """Starts the decoding and assessing that is still to do. Ask again while any is under way."""
    return bench.view(case)


@router.put("/cases/{case}/details")
def set_details(bench: TheBench, case: TheCase, details: Details) -> CaseView:
    """The fields of a case file, for the reports of later comparisons."""
    bench.set_details(case, details)
    return bench.view(case)


@router.put("/cases/{case}/method")
def set_method(bench: TheBench, case: TheCase, method: Method) -> CaseView:
    """Choose the system and the population from those on offer."""
    bench.set_method(case, method)
    return bench.view(case)
