"""Routes for adding recordings, choosing from them, seeing them and hearing them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, Header, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, FiniteFloat

from voxweigh.audio.limits import MAX_CHANNELS
from voxweigh.audio.recording import Span
from voxweigh.report.assessment_table import measure_lines
from voxweigh.speakers.clustering import MOST_GROUPS
from voxweigh.web.shared import TheBench, TheCase, TheDesk
from voxweigh.web.transfers import UPLOAD_ROUTE, receive, send_wav
from voxweigh.workflows.workbench.desk import Part
from voxweigh.workflows.workbench.draft import Exhibit, Role
from voxweigh.workflows.workbench.findings import quality_tile
from voxweigh.workflows.workbench.sound import Waveform
from voxweigh.workflows.workbench.views import CaseView

router = APIRouter(prefix="/cases/{case}/recordings", tags=["recordings"])

Name = Annotated[str, Query(min_length=1, max_length=500, description="The file's own name.")]
Key = Annotated[str, Path(pattern="^[0-9a-f]{16}$", description="As the case's view gives it.")]
Level = Annotated[int, Path(ge=0, le=31, description="A column is 2 to this power samples.")]
Index = Annotated[int, Path(ge=0, lt=2**22, description="A tile is 512 columns.")]


class Choice(BaseModel, extra="forbid"):
    """Only the fields that are given are changed."""

    role: Role = "aside"
    channel: Annotated[int, Field(ge=1, le=MAX_CHANNELS)] | None = None
    ranges: list[tuple[FiniteFloat, FiniteFloat]] | str = Field(
        "", description="In seconds, or as text such as '12.5-30, 1:05-1:20'. Empty for all."
    )
    raw: str | None = Field(None, description="How headerless audio is stored, as s16le:8000.")


@dataclass(frozen=True)
class AssessmentDetail:
    measures: list[tuple[str, str]]
    usable: tuple[Span, ...]


@router.post("", status_code=201, **UPLOAD_ROUTE)
async def add_recording(
    bench: TheBench, case: TheCase, request: Request, name: Name, role: Role
) -> Exhibit:
    """Copy a file into the case. The body is its bytes."""
    with bench.workspace.incoming() as file:
        await receive(request, name, file)
        return await run_in_threadpool(case.add, file, name, role)


@router.patch("/{recording}")
def choose(bench: TheBench, desk: TheDesk, choice: Choice) -> CaseView:
    """Set its role or selection, which is on disk when the answer comes."""
    desk.choose(**choice.model_dump(exclude_unset=True))
    return bench.view(desk.case)


@router.delete("/{recording}")
def remove_recording(bench: TheBench, desk: TheDesk) -> CaseView:
    """Delete the case's copy, unless a comparison has used it."""
    desk.remove()
    return bench.view(desk.case)


@router.post("/{recording}/retry")
def retry(bench: TheBench, desk: TheDesk) -> CaseView:
    """Start again the decoding or assessing that failed."""
    desk.end_work()
    return bench.view(desk.case)


@router.get("/{recording}/assessment")
def read_assessment(desk: TheDesk) -> AssessmentDetail:
    """The selection's measures, and the stretches of it that are usable speech."""
    found = desk.assessment()
    return AssessmentDetail(list(measure_lines(found)), found.usable)


@router.post("/{recording}/speakers")
def find_speakers(
    bench: TheBench,
    desk: TheDesk,
    count: Annotated[int | None, Body(embed=True, ge=1, le=MOST_GROUPS)] = None,
) -> CaseView:
    """Start diarizing the chosen channel. Without `count`, it is estimated."""
    desk.find_speakers(count)
    return bench.view(desk.case)


@router.put("/{recording}/speakers", **UPLOAD_ROUTE)
async def import_speakers(bench: TheBench, desk: TheDesk, request: Request, name: Name) -> CaseView:
    """Take the speakers from a TextGrid, Audacity or RTTM file. The body is its bytes."""
    with bench.workspace.incoming() as file:
        await receive(request, name, file)
        await run_in_threadpool(desk.import_speakers, file, name)
    return await run_in_threadpool(bench.view, desk.case)


@router.delete("/{recording}/speakers")
def stop_finding_speakers(bench: TheBench, desk: TheDesk) -> CaseView:
    """Cancel the diarization that is under way."""
    desk.stop_finding_speakers()
    return bench.view(desk.case)


@router.get("/{recording}/audio.wav", response_class=Response)
def read_audio(
    desk: TheDesk,
    part: Part = "all",
    region: Annotated[tuple[FiniteFloat, FiniteFloat] | None, Query()] = None,
    gain_db: Annotated[float, Query(ge=0, le=40)] = 0,
    asked: Annotated[str | None, Header(alias="range")] = None,
) -> Response:
    """A part of the chosen channel, or one region's start and end, joined as 16-bit WAV."""
    return send_wav(desk.wav(region or part, gain_db=gain_db), asked)


@router.get("/{recording}/tiles/{sound}/waveform/{level}/{index}")
def read_waveform(desk: TheDesk, sound: Key, level: Level, index: Index) -> Waveform:
    """One tile of the waveform."""
    return desk.sound(sound).waveform(level, index)


@router.get("/{recording}/tiles/{sound}/spectrogram/{level}/{index}", response_class=Response)
def read_spectrogram(desk: TheDesk, sound: Key, level: Level, index: Index) -> Response:
    """One tile of the spectrogram, as a PNG file."""
    return Response(desk.sound(sound).spectrogram(level, index), media_type="image/png")


@router.get("/{recording}/tiles/{sound}/quality/{assessment}/{level}/{index}")
def read_quality(
    desk: TheDesk, sound: Key, assessment: Key, level: Level, index: Index
) -> list[int]:
    """One tile of an assessment's frame weights, in percent."""
    return quality_tile(desk.sound(sound), assessment, level, index)
