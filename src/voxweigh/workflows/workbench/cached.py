"""Small results in a case's cache. One that is missing or damaged is simply made again."""

from pathlib import Path
from typing import TypeVar

import msgspec

from voxweigh.files import atomic_file
from voxweigh.workflows.resume import digest

T = TypeVar("T")

KEY_LENGTH = 16


def key_of(*recipe: object) -> str:
    """A name for what `recipe` determines."""
    return digest(*recipe)[:KEY_LENGTH]


def read_cached(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        return None


def write_cached(value: object, path: Path) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(msgspec.json.encode(value))
