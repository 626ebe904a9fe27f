"""What the page is told about a case."""

import os
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from voxweigh.evidence.verbal import ratio_sentence, ratio_text
from voxweigh.workflows.casework.record import CaseRecord
from voxweigh.workflows.workbench.case import RECORDINGS
from voxweigh.workflows.workbench.draft import Exhibit, Method
from voxweigh.workflows.workbench.findings import Speakers
from voxweigh.workflows.workbench.jobs import Progress
from voxweigh.workflows.workbench.sound import Facts

PAGE_WORDS = {
    "--raw ": "",
    "leave out --raw": "leave the encoding empty",
    "check --raw": "check the encoding",
    "leave out --speakers": "let their number be estimated",
    "Choose one by time ranges, or by a label file and a speaker; `voxweigh diarize` makes such "
    "a file.": "Draw regions around one speaker, or use Find speakers.",
    "with `voxweigh diarize`": "under Recordings",
    "choose them with labels": "select them",
}
"""Remedies for the command line, and what stands for them on the page."""


@dataclass(frozen=True)
class RecordingView:
    exhibit: Exhibit
    work: Progress | None = None
    """The decoding or assessing that its verdict waits for."""
    sound: Facts | None = None
    sound_key: str | None = None
    assessment: dict[str, Any] | None = None
    """Of the selection, as `assess --json` prints it."""
    assessment_key: str | None = None
    whole_key: str | None = None
    """That of the whole channel's assessment, once it is made."""
    is_assessing_whole: bool = False
    speakers: Speakers | None = None
    speakers_work: Progress | None = None


@dataclass(frozen=True)
class CaseView:
    name: str
    folder: str
    details: dict[str, Any]
    method: Method
    recordings: list[RecordingView]
    obstacles: list[str]
    """What has to happen before a comparison can be run."""
    comparison: Progress | None
    runs: int


@dataclass(frozen=True)
class RunView:
    run: int
    created: str
    result: dict[str, Any]
    """As `compare --json` prints it, with the case's own files by name."""
    ratio: str | None
    sentence: str | None
    bounds: tuple[str, str]
    propositions: tuple[str, str]
    recordings: list[str]
    changed_since: list[str]
    """How the case now differs from what this run was given."""


def run_view(record: CaseRecord, changed_since: list[str]) -> RunView:
    log10_lr, (low, high) = record.result["log10_lr"], record.result["bounds"]
    return RunView(
        record.run,
        record.created,
        reworded(record.result, Path(record.folder)),
        None if log10_lr is None else ratio_text(log10_lr),
        None if log10_lr is None else ratio_sentence(log10_lr),
        (ratio_text(low), ratio_text(high)),
        (record.details.same_speaker, record.details.different_speaker),
        [PureWindowsPath(each.path).name for each in record.recordings],
        changed_since,
    )


def told(work: Progress | None, case_folder: Path) -> Progress | None:
    return work and replace(work, error=reworded(work.error, case_folder))


def reworded(value: Any, case_folder: Path) -> Any:
    """Plain values, with their text as the page has it: files by name, and remedies it offers."""
    if isinstance(value, dict):
        return {name: reworded(each, case_folder) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [reworded(each, case_folder) for each in value]
    if isinstance(value, str):
        for old, new in {f"{case_folder / RECORDINGS}{os.sep}": "", **PAGE_WORDS}.items():
            value = value.replace(old, new)
    return value
