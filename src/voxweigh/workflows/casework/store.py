"""Work on a population that is kept: results for later runs, decoded audio for this one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar, cast

import numpy as np

from voxweigh.arrays import Array
from voxweigh.errors import InputError
from voxweigh.workflows.models import model_path
from voxweigh.workflows.packing import pack, unpack
from voxweigh.workflows.parallel import release
from voxweigh.workflows.resume import digest
from voxweigh.workflows.system import frame_model_sha256

FORMAT = 2

T = TypeVar("T")


@dataclass(frozen=True)
class Store:
    """The `repr` of a recipe must determine what is made by it."""

    cache: Path
    scratch: Path

    def kept(self, recipe: object, kind: Any, make: Callable[[], T]) -> T:
        """A value of type `kind`. Its file is private, and is made again if it is damaged."""
        path = self.cache / f"{digest(FORMAT, release(), frame_model_sha256(), recipe)}.msgpack"
        with suppress(OSError, ValueError, TypeError):
            return cast(T, unpack(path.read_bytes(), kind))
        packed = pack(make())
        _write(path, packed)
        return cast(T, unpack(packed, kind))  # The same types, whether it was kept or not.

    def samples(self, recipe: object, make: Callable[[], Array]) -> Array:
        path = self.scratch / digest(recipe)
        if not path.exists():
            _write(path, make().astype(np.float32, copy=False).tobytes())
        return np.fromfile(path, np.float32)


def default_cache() -> Path:
    return model_path("campplus").parent.parent / "cache"


def _write(path: Path, content: bytes) -> None:
    """Whole, as two jobs may want one file; but not flushed, as all of it can be made again."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(content)
        Path(draft.name).replace(path)
    except OSError as error:
        raise InputError(
            f"{path.parent}: cannot be written ({error.strerror}); "
            "make room, or choose other places with --cache and TMPDIR"
        ) from error
