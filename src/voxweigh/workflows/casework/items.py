"""A recording as a case file names it: by hash, channel and times, with no label file needed."""

from pathlib import Path

import msgspec

from voxweigh.audio.recording import Span
from voxweigh.audio.selection import Item, Selection
from voxweigh.files import sha256_of


class StoredItem(msgspec.Struct, frozen=True):
    path: str
    sha256: str
    channel: int | None = None
    ranges: tuple[Span, ...] = ()
    raw: str | None = None

    @property
    def item(self) -> Item:
        return Item(Path(self.path), Selection(self.channel, self.ranges, raw=self.raw))

    @property
    def content(self) -> tuple[str, int, tuple[Span, ...], str]:
        """What fixes the samples, wherever the file lies."""
        ranges = tuple((float(start), float(end)) for start, end in self.ranges)
        return self.sha256, self.channel or 0, ranges, self.raw or ""


def stored_file(path: str | Path) -> StoredItem:
    return StoredItem(str(Path(path).absolute()), sha256_of(Path(path)))
