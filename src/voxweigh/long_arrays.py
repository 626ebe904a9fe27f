"""Arrays as long as a recording, which need not fit in memory.

One that grows past `RESIDENT_BYTES` moves to a nameless scratch file, and comes back as a
read-only array mapped from it. Whatever is read of such an array stays in memory until it is
released, so code that goes through one does so with the functions here, a piece at a time.
An ordinary recording is a single piece and never reaches the disk.
"""

import math
import mmap
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import IO, Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from voxweigh.arrays import Array
from voxweigh.errors import InputError

RESIDENT_BYTES = 64 << 20
"""Seventeen minutes of samples at 16 kHz."""
PIECE_BYTES = 8 << 20
READ_AROUND_BYTES = 2 << 20
"""The system maps up to this much beside a page that is touched."""


class _Mapping(mmap.mmap):
    """Of a scratch file. Releasing a caller's own mapping could undo their changes to it."""

    address: int


class Collector:
    """An array that grows by rows. `share` is its part of the room, if several grow at once."""

    def __init__(self, *, share: float = 1) -> None:
        self._room = RESIDENT_BYTES * share
        self._held = bytearray()
        self._file: IO[bytes] | None = None
        self._like: Array = np.zeros(0, np.float32)
        self._rows = 0

    def append(self, block: Array) -> None:
        if not self._rows:
            self._like = block[:0].copy()
        self._rows += len(block)
        content = np.ascontiguousarray(block, self._like.dtype).reshape(-1).data
        if self._file is None and len(self._held) + content.nbytes <= self._room:
            self._held += content
            return
        with _scratch_space():
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=_scratch_folder())  # noqa: SIM115
                self._file.write(self._held)
                self._held.clear()
            self._file.write(content)

    def finish(self) -> Array:
        shape = self._rows, *self._like.shape[1:]
        if self._file is None:
            return np.frombuffer(self._held, self._like.dtype).reshape(shape)
        with _scratch_space(), self._file as file:
            file.flush()
            mapping = _Mapping(file.fileno(), 0, access=mmap.ACCESS_READ)
        array = np.ndarray(shape, self._like.dtype, mapping)
        mapping.address = array.ctypes.data
        return array

    def __del__(self) -> None:
        if self._file:
            with suppress(OSError):  # Closing writes again what a full disk refused.
                self._file.close()


def joined(blocks: Iterable[Array]) -> Array:
    """One or more blocks, end to end. A lone block is returned as it is."""
    rest = iter(blocks)
    first = list(islice(rest, 2))
    if len(first) == 1:
        return first[0]
    collector = Collector()
    for block in chain(first, rest):
        collector.append(block)
    return collector.finish()


def release(part: Array) -> None:
    """Give back the memory that reading this took. Its values stay as they are."""
    owner: Any = part
    while owner is not None and not isinstance(owner, _Mapping):
        owner = getattr(owner, "base", None)
    if owner is not None and part.size and hasattr(mmap, "MADV_DONTNEED"):
        start, stop = (address - owner.address for address in byte_bounds(part))
        start = max(start // READ_AROUND_BYTES - 1, 0) * READ_AROUND_BYTES
        owner.madvise(mmap.MADV_DONTNEED, start, stop - start)


def stretches(array: Array) -> Iterator[slice]:
    """The rows of each piece, which is released when the next is asked for. At least one."""
    step = max(PIECE_BYTES // max(array.itemsize * math.prod(array.shape[1:]), 1), 1)
    for start in range(0, max(len(array), 1), step):
        rows = slice(start, min(start + step, len(array)))
        try:
            yield rows
        finally:
            release(array[rows])


def pieces(array: Array) -> Iterator[Array]:
    return (array[rows] for rows in stretches(array))


def piecewise(function: Callable[[Array], Array], array: Array, *, reach: int = 0) -> Array:
    """`function(array)`, where each row of the result depends only on those within `reach`."""

    def part(rows: slice) -> Array:
        lead = min(rows.start, reach)
        seen = array[rows.start - lead : rows.stop + reach]
        return function(seen)[lead : lead + rows.stop - rows.start]

    return joined(map(part, stretches(array)))


def rows_at(array: Array, indices: Array) -> Array:
    """`array[indices]`, for rising indices."""
    return joined(
        array[indices[slice(*np.searchsorted(indices, (rows.start, rows.stop)))]]
        for rows in stretches(array)
    )


def weighted_sum(
    weights: Array, array: Array, function: Callable[[Array], Array] = np.asarray
) -> Array:
    """`weights @ function(array)`, for a function of each row alone."""
    return np.asarray(sum(weights[rows] @ function(array[rows]) for rows in stretches(array)))


def extremes(samples: Array) -> tuple[Any, Any]:
    """The least and the greatest of one or more samples; NaN if any is."""
    lows, highs = np.array([(piece.min(), piece.max()) for piece in pieces(samples)]).T
    return lows.min(), highs.max()


def _scratch_folder() -> str:
    """/var/tmp is preferred because many systems keep /tmp in memory."""
    on_disk = "/var/tmp" if os.access("/var/tmp", os.W_OK) else None
    return os.environ.get("TMPDIR") or on_disk or tempfile.gettempdir()


@contextmanager
def _scratch_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"a long recording needs scratch space, and {_scratch_folder()} cannot be written "
            f"({error.strerror}); make room there, or set TMPDIR to another folder"
        ) from error
