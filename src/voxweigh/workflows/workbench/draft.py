"""workbench.json: what the examiner has chosen so far. Each run copies it into its case.json."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from voxweigh.audio.recording import Span
from voxweigh.errors import InputError
from voxweigh.files import atomic_file
from voxweigh.workflows.casework.details import CaseDetails

FORMAT = 1
DRAFT_FILE = "workbench.json"

Role = Literal["questioned", "known", "aside"]


@dataclass(frozen=True)
class Exhibit:
    """A recording of the case, and the part of it that is meant."""

    name: str
    """Of its file in the case's folder of recordings."""
    uploaded_as: str
    sha256: str
    role: Role
    channel: int | None = None
    ranges: tuple[Span, ...] = ()
    raw: str | None = None


@dataclass(frozen=True)
class Method:
    """The system and population, by the names under which the workspace offers them."""

    system: str | None = None
    population: str | None = None
    where: dict[str, str] = field(default_factory=dict)
    questioned_codecs: str | None = None
    known_codecs: str | None = None


@dataclass(frozen=True)
class Draft:
    details: CaseDetails
    exhibits: tuple[Exhibit, ...] = ()
    method: Method = field(default_factory=Method)
    format: int = FORMAT


def read_draft(path: Path) -> Draft:
    try:
        draft = msgspec.json.decode(path.read_bytes(), type=Draft)
    except (OSError, msgspec.MsgspecError) as error:
        raise InputError(f"{path}: cannot be read ({error}); restore it from a copy") from error
    if draft.format != FORMAT:
        raise InputError(f"{path}: has format {draft.format}, not {FORMAT}; upgrade voxweigh")
    return draft


def write_draft(draft: Draft, path: Path) -> None:
    try:
        content = msgspec.json.format(msgspec.json.encode(draft), indent=1)
    except UnicodeError as error:
        raise InputError("the text holds half of a character; delete it") from error
    with atomic_file(path) as file:
        file.write_bytes(content + b"\n")
