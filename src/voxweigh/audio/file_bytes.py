"""A file that can be indexed and searched like bytes, without being held in memory."""

import os
from typing import BinaryIO, overload

SEARCH_BYTES = (1 << 12, 1 << 20)
"""A search reads the first amount, as what is sought is often near, and then the second."""


class FileBytes:
    """Reading moves the file's position. Unlike a mapping, it survives a file that is cut short."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, place: int) -> int: ...
    @overload
    def __getitem__(self, place: slice) -> bytes: ...
    def __getitem__(self, place: int | slice) -> int | bytes:
        if isinstance(place, int):
            return self[place : place + 1][0]
        start, stop, _ = place.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(stop - start, 0))

    def find(self, sought: bytes, start: int) -> int:
        """As `bytes.find`."""
        step = SEARCH_BYTES[0]
        while start < self._size:
            if (at := self[start : start + step + len(sought) - 1].find(sought)) >= 0:
                return start + at
            start, step = start + step, SEARCH_BYTES[1]
        return -1
