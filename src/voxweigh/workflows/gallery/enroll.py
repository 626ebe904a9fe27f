"""Adding recordings of known speakers to a gallery."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from voxweigh.audio.loading import load
from voxweigh.audio.manifests import SpeechEntry, read_speech
from voxweigh.audio.selection import Item
from voxweigh.errors import InputError
from voxweigh.files import PathLike
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.verdict import unsuitability
from voxweigh.workflows.batch import for_workers
from voxweigh.workflows.gallery.database import (
    Database,
    as_text,
    gallery_system,
    open_gallery,
    prepare,
    transaction,
)
from voxweigh.workflows.gallery.voices import pool, unpooled
from voxweigh.workflows.packing import pack
from voxweigh.workflows.parallel import finished_jobs, progress
from voxweigh.workflows.resume import content_key, digest
from voxweigh.workflows.sides import Examined, examine
from voxweigh.workflows.system import System, load_system
from voxweigh.workflows.voices_in_turn import has_several_speakers


@dataclass(frozen=True)
class Enrolment:
    """What became of the recordings of one call."""

    system: str
    added: int
    already_enrolled: int
    errors: tuple[str, ...]
    """One for each recording that was left out."""
    speakers: int
    """In the whole gallery."""


def enroll(
    gallery: PathLike,
    speech: PathLike,
    *,
    system: PathLike | System | None = None,
    allow_several: bool = False,
    workers: int | None = None,
) -> Enrolment:
    """Add a manifest or a speaker/session/file folder. What is there already is not done again.

    A recording in which several people seem to talk in turn is left out unless `allow_several`.
    """
    entries = read_speech(speech)
    if system is not None:
        _ = load_system(system).listener  # Fail before the file is made.
    with open_gallery(gallery, create=True) as database:
        chosen = gallery_system(database, gallery, system)
        _ = chosen.listener, chosen.model
        prepare(database, gallery, chosen)
        errors: dict[int, str] = {}
        new = _new_entries(database, entries, errors)
        waiting, added = Counter(entries[row].speaker for row in new), 0
        job = for_workers(partial(_examine, allow_several=allow_several), chosen)
        items = [entries[row].item for row in new]
        for place, result in finished_jobs(job, items, "Enrolling", workers=workers):
            entry = entries[new[place]]
            try:
                if isinstance(result, InputError):
                    raise result
                added += _add(database, entry, *result)
            except InputError as error:
                errors[new[place]] = str(error)
            waiting[entry.speaker] -= 1
            if not waiting[entry.speaker] and (found := _speaker(database, entry)):
                pool(database, chosen.model, found[0])
        for speaker in progress(unpooled(database), "Pooling"):
            pool(database, chosen.model, speaker)
        (count,) = database.execute("SELECT count(*) FROM speakers").fetchone()
    in_order = tuple(errors[row] for row in sorted(errors))
    return Enrolment(chosen.name, added, len(entries) - added - len(errors), in_order, count)


def _new_entries(
    database: Database, entries: Sequence[SpeechEntry], errors: dict[int, str]
) -> list[int]:
    """Their rows. Of one file under two names the first row is taken, however jobs finish."""
    first_rows: dict[str, int] = {}
    for row, entry in enumerate(progress(entries, "Checking")):
        try:
            if not _is_enrolled(database, entry, key := content_key(entry.item)):
                _check_owner(entry, entries[first_rows.setdefault(key, row)].speaker)
        except InputError as error:
            errors[row] = str(error)
    return list(first_rows.values())


def _examine(system: System, item: Item, *, allow_several: bool) -> tuple[str, Examined]:
    key, analysis = content_key(item), Analysis(load(item))
    examined = examine(analysis, system.listener)
    if reason := unsuitability(examined.conditions):
        raise InputError(f"{item.path}: is unsuitable. {reason}")
    if not allow_several and has_several_speakers(analysis, system):
        raise InputError(
            f"{item.path}: several people seem to talk in turn; choose one with `diarize` and the "
            "manifest's labels and label_speaker columns, or give --allow-several if it is one"
        )
    return key, examined


def _add(database: Database, entry: SpeechEntry, key: str, examined: Examined) -> bool:
    """False if another writer was first. Corrected labels replace the entry that they made."""
    name, path, origin = as_text(entry.speaker), entry.item.path.absolute(), examined.origin
    chosen = entry.item.selection
    labels = chosen.labels and chosen.labels.absolute()
    place = digest(origin.sha256, origin.channel, chosen.ranges, labels, chosen.speaker)
    with transaction(database, writing=True):
        if _is_enrolled(database, entry, key):
            return False
        (speaker,) = database.execute(
            "INSERT INTO speakers (name, folded) VALUES (?, ?) "
            "ON CONFLICT (folded) DO UPDATE SET voice = NULL RETURNING id",
            (name, name.casefold()),
        ).fetchone()
        database.execute("DELETE FROM recordings WHERE speaker = ? AND place = ?", (speaker, place))
        database.execute(
            "INSERT INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(speaker, as_text(entry.session), as_text(path), place, key),
                examined.conditions.pse_seconds,
                pack(origin),
                pack((examined.conditions, examined.speech)),
            ),
        )
    return True


def _is_enrolled(database: Database, entry: SpeechEntry, key: str) -> bool:
    """Raises if the entry contradicts the gallery."""
    if (found := _speaker(database, entry)) and found[1] != as_text(entry.speaker):
        raise InputError(
            f"{entry.item.path}: its speaker {entry.speaker!r} differs from the gallery's "
            f"{found[1]!r} only in letter case; spell one speaker one way"
        )
    owner = database.execute(
        "SELECT name FROM recordings JOIN speakers ON id = speaker WHERE key = ?", (key,)
    ).fetchone()
    if owner:
        _check_owner(entry, owner[0])
    return bool(owner)


def _check_owner(entry: SpeechEntry, owner: str) -> None:
    if as_text(owner) != as_text(entry.speaker):
        raise InputError(
            f"{entry.item.path}: the same audio is enrolled as {owner!r}, not {entry.speaker!r}; "
            "correct the name, or remove the other speaker"
        )


def _speaker(database: Database, entry: SpeechEntry) -> tuple[int, str] | None:
    folded = as_text(entry.speaker).casefold()
    found = database.execute("SELECT id, name FROM speakers WHERE folded = ?", (folded,)).fetchone()
    return (found[0], found[1]) if found else None
