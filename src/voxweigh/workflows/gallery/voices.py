"""Each enrolled speaker's one voice: pooled from their recordings, and read back in blocks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from voxweigh.arrays import Array
from voxweigh.quality.conditions import Conditions
from voxweigh.speakers.protocol import Observations, SpeakerModel
from voxweigh.workflows.gallery.database import Database, transaction
from voxweigh.workflows.packing import unpack
from voxweigh.workflows.sides import Examined, Origin, Side, same_audio, side_of

STORED = np.dtype("<f4")
BLOCK_BYTES = 2_000_000
"""Small enough to stay in the processor's cache from reading to scoring."""


class Voices(NamedTuple):
    speakers: Array
    """Their ids, shape (voices,)."""
    rows: Array
    """Each is a side's vector, then its traits."""


def as_row(side: Side) -> Array:
    return np.concatenate(side).astype(STORED)


def pool(database: Database, model: SpeakerModel, speaker: int) -> None:
    with transaction(database, writing=True):
        query = "SELECT 1 FROM speakers WHERE id = ? AND voice IS NULL"
        if database.execute(query, (speaker,)).fetchone():
            voice = _pooled(database, model, speaker)
            database.execute("UPDATE speakers SET voice = ? WHERE id = ?", (voice, speaker))


def unpooled(database: Database) -> list[int]:
    return [
        speaker for (speaker,) in database.execute("SELECT id FROM speakers WHERE voice ISNULL")
    ]


def all_voices(database: Database, model: SpeakerModel, row_length: int) -> Iterator[Voices]:
    """Any that an interrupted `enroll` left unpooled are pooled in memory."""
    cursor = database.execute("SELECT id, voice FROM speakers")
    while found := cursor.fetchmany(1 + BLOCK_BYTES // (row_length * STORED.itemsize)):
        voices = [voice or _pooled(database, model, speaker) for speaker, voice in found]
        rows = np.frombuffer(b"".join(voices), STORED).reshape(len(found), row_length)
        yield Voices(np.array([speaker for speaker, _ in found]), rows)


def origins_of(database: Database, speaker: int) -> list[Origin]:
    found = database.execute("SELECT origin FROM recordings WHERE speaker = ?", (speaker,))
    return [unpack(origin, Origin) for (origin,) in found]


def _pooled(database: Database, model: SpeakerModel, speaker: int) -> bytes:
    """Of copies of one piece of audio only the longest counts, whichever was enrolled first."""
    found = database.execute(
        "SELECT key, origin, speech FROM recordings WHERE speaker = ?", (speaker,)
    )
    recordings = [
        Examined(unpack(origin, Origin), *unpack(speech, tuple[Conditions, Observations]))
        for _, origin, speech in sorted(found)
    ]
    recordings.sort(key=lambda each: (-each.conditions.pse_seconds, each.origin.sha256))
    longer, shorter = np.triu_indices(len(recordings), 1)
    shared = same_audio([each.origin for each in recordings], longer, shorter)
    copies: set[int] = set()
    for first, second in zip(longer[shared], shorter[shared], strict=True):
        if first not in copies:
            copies.add(second)
    kept = [each for number, each in enumerate(recordings) if number not in copies]
    with threadpool_limits(1):  # The number of threads would change the last digits.
        return as_row(side_of(model, kept)).tobytes()
