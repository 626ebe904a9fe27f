"""The work on one recording. Looking at it starts whatever it still lacks."""

import math
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from voxweigh.audio.recording import Span
from voxweigh.audio.selection import END_SLACK_SECONDS, parse_ranges
from voxweigh.audio.spans import merge
from voxweigh.errors import InputError
from voxweigh.workflows.assess import Assessment
from voxweigh.workflows.parallel import release
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.workbench import findings
from voxweigh.workflows.workbench.cached import key_of
from voxweigh.workflows.workbench.case import Case
from voxweigh.workflows.workbench.draft import Exhibit
from voxweigh.workflows.workbench.jobs import Jobs, Kind, Progress, Slot, Work
from voxweigh.workflows.workbench.names import NotFoundError, inside
from voxweigh.workflows.workbench.playback import JoinedWav
from voxweigh.workflows.workbench.sound import Sound, decode_sound, open_sound
from voxweigh.workflows.workbench.views import RecordingView, reworded, told

TIME_DECIMALS = 3
"""Regions are kept to the millisecond, so that they can be typed again exactly."""

Part = Literal["all", "selection", "usable"]


class Desk:
    """One recording of a case, as it is now chosen."""

    def __init__(self, jobs: Jobs, case: Case, exhibit: Exhibit, system: System) -> None:
        self.jobs, self.case, self.exhibit, self.system = jobs, case, exhibit, system
        self.cache = case.cache(exhibit)
        self.sound_key = key_of(release(), exhibit.channel, exhibit.raw)
        self.sound_folder = inside(self.cache, self.sound_key)
        self.assessment_key = findings.assessment_key(system, exhibit.ranges)

    def view(self) -> RecordingView:
        sound = open_sound(self.sound_folder)
        if sound is None:
            item, sha256 = self.case.item(self.exhibit), self.exhibit.sha256
            decode = partial(decode_sound, item, sha256, self.sound_folder)
            return RecordingView(self.exhibit, self._see_to("decoding", decode))
        view = RecordingView(self.exhibit, sound=sound.facts, sound_key=self.sound_key)
        if sound.facts.needs_channel:
            return view
        # The whole channel's quality guides the choice of regions, whatever the case's system.
        whole_key = findings.assessment_key(load_system(), ())
        work = whole_work = self._assess("whole", sound, (), load_system())
        if self.assessment_key == whole_key:
            self.jobs.stop(self._slot("selection"))
        else:
            work = self._assess("selection", sound, self.exhibit.ranges, self.system)
        speakers_work = self.jobs.progress(Slot(self.sound_folder, "speakers"))
        return replace(
            view,
            work=work,
            assessment=None if work else reworded(self.assessment().summary(), self.case.folder),
            assessment_key=None if work else self.assessment_key,
            whole_key=None if whole_work else whole_key,
            is_assessing_whole=whole_work is not None and whole_work.state != "failed",
            speakers=findings.read_speakers(sound),
            speakers_work=told(speakers_work, self.case.folder),
        )

    def sound(self, key: str | None = None) -> Sound:
        """`key` guards against a picture of one channel being taken for another's."""
        sound = open_sound(self.sound_folder)
        if sound is None or key not in (None, self.sound_key):
            raise NotFoundError(f"{self.exhibit.name}: is not decoded yet; wait until it shows")
        return sound

    def assessment(self) -> Assessment:
        if found := findings.read_assessment(self.sound(), self.assessment_key):
            return found
        raise NotFoundError(f"{self.exhibit.name}: is not assessed yet; wait for its verdict")

    def choose(self, **fields: Any) -> None:
        """Fields of the `Exhibit`. `ranges` may also be text, as the command line takes it."""
        if "ranges" in fields:
            given = fields["ranges"]
            fields["ranges"] = self._fitted(
                parse_ranges(given) if isinstance(given, str) else given
            )
        if "raw" in fields:
            fields["raw"] = (fields["raw"] or "").strip() or None
            if fields["raw"] != self.exhibit.raw:  # It decides what channels and times there are.
                fields |= {"channel": None, "ranges": ()}
        self.case.choose(self.exhibit.name, **fields)

    def wav(self, part: Part | Span, *, gain_db: float = 0) -> JoinedWav:
        sound = self.sound()
        spans: tuple[Span, ...] = ((0, math.inf),)
        if isinstance(part, tuple):
            spans = self._fitted([part])
        elif part == "usable":
            spans = self.assessment().usable
        elif part == "selection":
            spans = self.exhibit.ranges or spans
        # Floating-point and lossy files can pass full scale.
        gain = 10 ** (gain_db / 20) / max(sound.facts.peak, 1)
        return JoinedWav(sound.recording, spans, gain=gain)

    def find_speakers(self, count: int | None) -> None:
        self.stop_finding_speakers()
        work = partial(findings.find_speakers, self.sound(), count, self.system.name)
        self.jobs.start(Slot(self.sound_folder, "speakers"), work)

    def stop_finding_speakers(self) -> None:
        self.jobs.stop(Slot(self.sound_folder, "speakers"))

    def import_speakers(self, labels: Path, name: str) -> None:
        self.stop_finding_speakers()
        recording_name = Path(self.exhibit.uploaded_as).stem
        try:
            findings.import_speakers(self.sound(), labels, name=name, recording_name=recording_name)
        except InputError as error:
            raise InputError(str(error).replace(str(labels), name)) from error

    def end_work(self) -> None:
        """What failed or was stopped here is tried again at the next look."""
        self.jobs.end(lambda slot: slot.owner.is_relative_to(self.cache))

    def remove(self) -> None:
        if (work := self.jobs.progress(Slot(self.case.folder, "comparison"))) and not work.error:
            raise InputError(f"{self.exhibit.name}: a comparison is running; wait, or cancel it")
        self.case.remove(self.exhibit.name)
        self.end_work()
        shutil.rmtree(self.cache, ignore_errors=True)

    def _assess(
        self, kind: Kind, sound: Sound, ranges: tuple[Span, ...], system: System
    ) -> Progress | None:
        """None if that assessment is at hand."""
        key = findings.assessment_key(system, ranges)
        if findings.read_assessment(sound, key):
            self.jobs.stop(self._slot(kind))
            return None
        work = partial(findings.make_assessment, sound, ranges, system.name, key)
        return self._see_to(kind, work, key)

    def _see_to(self, kind: Kind, work: Work, key: str = "") -> Progress:
        """A job that has just ended counts as running, so that the page looks once more."""
        job = self.jobs.start(self._slot(kind), work, goal=(self.sound_key, key))
        return told(job.progress, self.case.folder) or Progress("running")

    def _fitted(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        """Merged and rounded. None may vanish, as no regions at all mean the whole recording."""
        seconds, fitted = self.sound().facts.source.seconds, []
        for start, end in spans:
            span = round(start, TIME_DECIMALS), round(min(end, seconds), TIME_DECIMALS)
            if not 0 <= span[0] < span[1] or seconds + END_SLACK_SECONDS < end < math.inf:
                raise InputError(
                    f"the region {start:g}-{end:g} s is empty or reaches outside the recording, "
                    f"which lasts {seconds:.2f} s; correct the times"
                )
            fitted.append(span)
        return tuple(merge(fitted))

    def _slot(self, kind: Kind) -> Slot:
        return Slot(self.cache, kind)
