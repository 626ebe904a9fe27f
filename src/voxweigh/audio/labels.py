"""Who speaks when: Praat TextGrid, Audacity labels and RTTM."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from voxweigh.audio.audacity import parse_audacity
from voxweigh.audio.reading import listing, located, open_text, parse_number
from voxweigh.audio.recording import Span
from voxweigh.audio.spans import checked_label, intersect, merge, total_seconds
from voxweigh.audio.textgrid import Tier, format_textgrid, parse_textgrid
from voxweigh.errors import InputError
from voxweigh.files import PathLike, atomic_file

MAX_MEGABYTES = 100
"""A phone-level TextGrid of four hours in UTF-16 has about 40 MB."""
UNNAMED = "unnamed"
PARALLEL_SHARE = 0.5
"""Two people do not talk at once for this much of their time."""
SPEAKER_TIER_NAMES = ("speaker", "speakers")
COMMENTS = ("#", ";;")


@dataclass(frozen=True, order=True)
class Label:
    """A stretch of one speaker, in seconds."""

    start: float
    end: float
    speaker: str


def read_labels(
    path: PathLike, *, recording_name: str | None = None, speaker: str | None = None
) -> list[Label]:
    """All speakers' labels in order of time. The content tells the format.

    `recording_name` picks one of several recordings in an RTTM. `speaker` is a name that will
    be looked for: it tells whether a TextGrid names speakers by tier or by interval text.
    """
    with open_text(Path(path), max_megabytes=MAX_MEGABYTES) as file:
        text = file.read().replace("\ufeff", "")  # Files joined end to end keep their marks.
    with located(path):
        if "ooTextFile" in text[:100]:
            labels = _from_tiers(parse_textgrid(text), speaker)
        elif re.search(r"(?im)^[ \t]*SPEAKER[ \t]+\S+[ \t]+\S+[ \t]+[-\d.]", text):
            labels = _from_rttm(text, recording_name)
        else:
            labels = [
                Label(start, end, name or UNNAMED) for start, end, name in parse_audacity(text)
            ]
    return sorted(label for label in labels if label.start < label.end)


def write_labels(
    path: PathLike, labels: Iterable[Label], *, seconds: float, recording_name: str
) -> None:
    """Write atomically, in the format that the extension names: .TextGrid, .txt or .rttm."""
    labels = sorted(labels)
    match Path(path).suffix.lower():
        case ".textgrid":
            speakers: dict[str, list[Span]] = {}
            for label in labels:
                span = round(float(label.start), 6), round(float(label.end), 6)
                speakers.setdefault(label.speaker, []).append(span)
            text = format_textgrid(speakers, float(seconds))
        case ".txt":
            text = "".join(
                f"{label.start:.6f}\t{label.end:.6f}\t{' '.join(label.speaker.split())}\n"
                for label in labels
            )
        case ".rttm":
            text = "".join(
                f"SPEAKER {_word(recording_name)} 1 {label.start:.3f} "
                f"{round(label.end, 3) - round(label.start, 3):.3f} "
                f"<NA> <NA> {_word(label.speaker)} <NA> <NA>\n"
                for label in labels
            )
        case _:
            raise InputError(f"{path}: unknown label format; end it in .TextGrid, .txt or .rttm")
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


def _from_tiers(tiers: list[Tier], speaker: str | None) -> list[Label]:
    """One tier is never taken for one speaker unasked: its texts may name several."""
    wanted = (speaker or "").strip().casefold()
    naming = [tier for tier in tiers if _names_speakers(tier)]
    if any(tier[0].casefold() == wanted and tier not in naming for tier in tiers):
        naming = []
    elif len(tiers) == 1:
        naming = tiers
    elif not naming:
        holding = [tier for tier in tiers if any(mark.casefold() == wanted for *_, mark in tier[1])]
        naming = holding and holding + [
            tier for tier in tiers if not any(_is_parallel(tier, held) for held in holding)
        ]
    by_text = [Label(*interval) for _, intervals in naming for interval in intervals]
    return by_text or [Label(start, end, name) for name, spans in tiers for start, end, _ in spans]


def _names_speakers(tier: Tier) -> bool:
    name, intervals = tier
    return name.lower() in SPEAKER_TIER_NAMES and any(mark != name for *_, mark in intervals)


def _is_parallel(one: Tier, other: Tier) -> bool:
    """Whether two tiers describe the same speech, as turns and their transcript do."""
    a, b = ([(start, end) for start, end, _ in tier[1]] for tier in (one, other))
    return total_seconds(intersect(a, b)) > PARALLEL_SHARE * total_seconds(merge(a + b))


def _from_rttm(text: str, recording_name: str | None) -> list[Label]:
    recordings: dict[str, list[Label]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.split()
        if not fields or "SPEAKER" not in fields[0].upper() or line.lstrip().startswith(COMMENTS):
            continue
        with located(f"line {number}"):
            if fields[0].upper() != "SPEAKER":
                raise InputError(f"{fields[0][:40]!r} is no kind of RTTM line; write SPEAKER")
            if not 8 <= len(fields) <= 10 or (len(fields) > 8 and not _is_optional(fields[8])):
                raise InputError("an RTTM line has 8 to 10 fields; write names without spaces")
            start = parse_number(fields[3])
            label = Label(
                *checked_label(start, round(start + parse_number(fields[4]), 9)), fields[7]
            )
        recordings.setdefault(fields[1], []).append(label)
    names = list(recordings)
    if len(names) > 1:
        wanted = _word(recording_name or "")
        names = [name for name in names if name == wanted] or [
            name for name in names if Path(name).stem.casefold() == wanted.casefold()
        ]
    if len(names) != 1:
        raise InputError(
            f"labels several recordings ({listing(recordings)}); name the audio file after one "
            "of them, or keep only its lines"
        )
    return recordings[names[0]]


def _is_optional(field: str) -> bool:
    """RTTM's confidence: anything else there is the second word of a name."""
    return re.fullmatch(r"(?i)<?NA>?|[01][.,]\d+|[01]", field) is not None


def _word(name: str) -> str:
    return "_".join(name.split()) or UNNAMED
