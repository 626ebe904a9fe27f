"""The work on whole cases: what is ready, running a comparison, and its results."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from voxweigh.audio.selection import Item
from voxweigh.errors import InputError
from voxweigh.workflows.casework import record as stored
from voxweigh.workflows.casework.details import CaseDetails
from voxweigh.workflows.casework.items import StoredItem
from voxweigh.workflows.casework.population import read_population
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.workbench.cached import key_of
from voxweigh.workflows.workbench.case import CACHE, Case, check_unchanged
from voxweigh.workflows.workbench.desk import Desk
from voxweigh.workflows.workbench.draft import Draft, Exhibit, Method
from voxweigh.workflows.workbench.jobs import Jobs, Slot
from voxweigh.workflows.workbench.names import NotFoundError
from voxweigh.workflows.workbench.views import CaseView, RecordingView, RunView, run_view, told
from voxweigh.workflows.workbench.workspace import Workspace

SAME_TIME_SECONDS = 0.001
"""A run stores its ranges as whole samples."""


class Bench:
    def __init__(self, workspace: Workspace, jobs: Jobs, *, workers: int | None = None) -> None:
        self.workspace, self.jobs, self.workers = workspace, jobs, workers

    def desk(self, case: Case, name: str) -> Desk:
        return Desk(self.jobs, case, case.exhibit(name), self._assessor(case.read()))

    def view(self, case: Case) -> CaseView:
        return self._view(case, case.read())

    def set_details(self, case: Case, details: CaseDetails) -> None:
        _ = details.scale  # A wrong one is refused.
        case.change(details=details)

    def set_method(self, case: Case, method: Method) -> None:
        self.workspace.system(method)
        self.workspace.population(method)
        case.change(method=method)

    def compare(self, case: Case, run_case: Callable[..., object], override: str | None) -> None:
        """Start `run_case`, but only once every recording in it has its assessment."""
        draft = case.read()
        view = self._view(case, draft)
        if view.obstacles:
            raise InputError(view.obstacles[0])
        if view.comparison and not view.comparison.error:
            raise InputError("a comparison is running in this case; wait for it, or cancel it")
        if population := self.workspace.population(draft.method):
            read_population(population)
        evidence = [(case.item(each), each.sha256) for each in _compared(draft)]
        options = {
            "out": case.folder,
            "system": self.workspace.system(draft.method).name,
            "population": population,
            "details": draft.details,
            "override": override,
            "workers": self.workers,
        }
        self.cancel(case)
        self.jobs.start(Slot(case.folder, "comparison"), partial(_run, run_case, evidence, options))

    def cancel(self, case: Case) -> None:
        self.jobs.end(lambda slot: slot == Slot(case.folder, "comparison"))

    def runs(self, case: Case) -> list[RunView]:
        draft = case.read()
        return [run_view(run, list(self._changes(run, draft))) for run in case.runs()]

    def run_file(self, case: Case, run: int, name: str) -> Path:
        path = case.path(stored.run_folder(case.folder, run), name)
        if not path.is_file():
            raise NotFoundError(f"comparison {run} has no {name}; choose one from the list")
        return path

    def plot(
        self, case: Case, run: int, draw: Callable[[Path, float | None, Path], object]
    ) -> Path:
        """What `draw` makes of a run's validation trials and its log10 LR."""
        record = stored.read_case(self.run_file(case, run, stored.CASE_FILE))
        trials, log10_lr = self.run_file(case, run, stored.TRIALS_FILE), record.result["log10_lr"]
        picture = case.path(CACHE, f"{key_of(record.trials_sha256, log10_lr)}.png")
        if not picture.exists():
            slot = Slot(picture, "plot")
            job = self.jobs.start(slot, partial(draw, trials, log10_lr, picture))
            job.wait()
            self.jobs.stop(slot)
            if failure := job.progress:
                raise InputError(failure.error)
        return picture

    def _view(self, case: Case, draft: Draft) -> CaseView:
        # The job is looked at first: once it is gone, its run is on disk.
        work, system = self.jobs.progress(Slot(case.folder, "comparison")), self._assessor(draft)
        recordings = [Desk(self.jobs, case, each, system).view() for each in draft.exhibits]
        return CaseView(
            case.folder.name,
            str(case.folder),
            msgspec.to_builtins(draft.details),
            draft.method,
            recordings,
            list(self._obstacles(draft, recordings)),
            told(work, case.folder),
            len(list(case.path(stored.RUNS).glob("[0-9]*"))),
        )

    def _assessor(self, draft: Draft) -> System:
        """The case's system, or the default while that is not on offer, so that the case opens."""
        try:
            return self.workspace.system(draft.method)
        except InputError:
            return load_system()

    def _obstacles(self, draft: Draft, recordings: list[RecordingView]) -> Iterator[str]:
        roles = [each.role for each in draft.exhibits]
        if "questioned" not in roles:
            yield "Add the questioned recording."
        if roles.count("questioned") > 1:
            yield "One questioned recording is compared at a time. Set the others aside."
        if "known" not in roles:
            yield "Add a recording of the known speaker."
        for each in recordings:
            if each.exhibit.role == "aside" or each.assessment:
                continue
            if each.work is None:
                yield f"Choose the channel of {each.exhibit.name}."
            elif each.work.error:
                yield f"{each.exhibit.name} could not be assessed. Mend it, or set it aside."
            else:
                yield f"Wait for the assessment of {each.exhibit.name}."
        try:
            self.workspace.system(draft.method)
            self.workspace.population(draft.method)
        except InputError as error:
            yield str(error)

    def _changes(self, run: stored.CaseRecord, draft: Draft) -> Iterator[str]:
        now = _compared(draft)
        if len(now) != len(run.recordings) or not all(map(_is_same, now, run.recordings)):
            yield "the recordings or selections"
        if self._assessor(draft).name != run.system.name:
            yield "the system"
        offered = self.workspace.populations().get(draft.method.population or "")
        filters = {column: (value,) for column, value in draft.method.where.items()}
        then = run.population and (run.population.source, run.population.where)
        if (offered and (str(offered), filters)) != then:
            yield "the population"
        if draft.details != run.details:
            yield "the case details"


def _compared(draft: Draft) -> list[Exhibit]:
    return [e for role in ("questioned", "known") for e in draft.exhibits if e.role == role]


def _is_same(now: Exhibit, then: StoredItem) -> bool:
    return (
        (now.sha256, now.raw, len(now.ranges)) == (then.sha256, then.raw, len(then.ranges))
        and now.channel in (None, then.channel)
        and np.allclose(now.ranges, then.ranges, rtol=0, atol=SAME_TIME_SECONDS)
    )


def _run(
    run_case: Callable[..., object], evidence: list[tuple[Item, str]], options: dict[str, Any]
) -> None:
    for item, sha256 in evidence:
        check_unchanged(item.path, sha256)
    questioned, *known = (item for item, _ in evidence)
    run_case(questioned, known, **options)
