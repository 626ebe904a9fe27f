"""CSV tables as people and spreadsheets save them."""

import csv
import math
import re
import sys
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, TypeVar

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.cells import Memo, guard, unguard, written
from voxweigh.audio.reading import listing, open_input, open_text, parse_number
from voxweigh.errors import InputError
from voxweigh.files import PathLike, atomic_file

MAX_MEGABYTES = 2000
MAX_ROWS = 20_000_000
MAX_LINE_BYTES = 1 << 20
HEADER_SEARCH_LINES = 50
"""Room for a title and remarks above the header."""
SEPARATORS = ",;\t|"
BLOCK_ROWS = 256
"""Rows turned into columns at once: too few to set off the garbage collector."""

T = TypeVar("T")
Row = Iterable[object] | Mapping[str, object]
"""Cells in order, or by column."""


@dataclass(frozen=True, eq=False)
class Table:
    """Text cells by column: `table["path"]` is a column, and iterating gives rows as dicts."""

    path: Path
    cells: Mapping[str, list[str]] = field(repr=False)
    """Names are in lower case, with underscores for spaces. Cells have no padding."""
    lines: Sequence[int] = field(repr=False)
    """Where each row is in the file, counted from 1."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.cells)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def __getitem__(self, column: str) -> list[str]:
        return self.cells[column]

    def __iter__(self) -> Iterator[dict[str, str]]:
        rows = zip(*self.cells.values(), strict=True)
        return (dict(zip(self.cells, row, strict=True)) for row in rows)

    def where(self, row: int, column: str) -> str:
        """The opening of a message about one cell; `row` counts from 0."""
        return f"{self.path}: line {self.lines[row]}, column {column}"

    def filled(self, column: str) -> list[str]:
        """A column in which no cell may be empty."""
        if "" in self[column]:
            raise InputError(f"{self.where(self[column].index(''), column)}: is empty; fill it in")
        return self[column]

    def parsed(self, column: str, parse: Callable[[str], T]) -> Iterator[T]:
        """`parse` of each cell. Its InputError gains the line and the column."""
        for row, cell in enumerate(self[column]):
            try:
                yield parse(cell)
            except InputError as error:
                raise InputError(f"{self.where(row, column)}: {error}") from error

    def numbers(self, column: str) -> Array:
        """A column as float64, with NaN for empty cells and only for those."""
        numbers = self.parsed(column, lambda cell: parse_number(cell) if cell else math.nan)
        return np.fromiter(numbers, np.float64, len(self))


def parse_path(text: str, folder: Path) -> Path:
    """A path in a cell, relative to `folder`, with slashes of either kind."""
    if "\0" in text:
        raise InputError(f"{text[:60]!r} is not a file name; correct it")
    return folder / text.replace("\\", "/")


def read_table(
    path: PathLike, required: Sequence[str] = (), *, optional: Collection[str] | None = None
) -> Table:
    """The rows below the first line that names all `required` columns, without empty rows.

    Of the other columns, those in `optional` are kept; by default all are.
    """
    path = Path(path)
    with open_text(path, max_megabytes=MAX_MEGABYTES) as file:
        _check_size(path)
        head = list(islice(file, HEADER_SEARCH_LINES))
        above, separator, names = _find_header(path, head, required)
        kept = {*required, *(names if optional is None else optional)}
        cells: dict[str, list[str]] = {name: [] for name in names if name and name in kept}
        memos = {name: Memo(unguard) for name in cells}
        lines = array("I")
        rows = _rows(path, chain(head[above:], file), separator, above, names, lines)
        while block := list(islice(rows, BLOCK_ROWS)):
            for name, column in zip(names, zip(*block, strict=True), strict=True):
                if name in cells:
                    cells[name] += map(memos[name].__getitem__, column)
    if not lines:
        raise InputError(f"{path}: has a header but no rows; add some")
    return Table(path, cells, lines)


def write_table(path: PathLike | None, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write UTF-8 CSV atomically, or to standard output if `path` is None.

    None and NaN become empty cells. Text that a spreadsheet would run gains an apostrophe.
    """
    if path is None:
        _write_rows(sys.stdout, "\n", columns, rows)
        return
    with (
        atomic_file(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        _write_rows(file, "\r\n", columns, rows)


def _check_size(path: Path) -> None:
    """By counting line ends, which is far quicker than reading the rows."""
    feeds = returns = 0
    with open_input(path) as file:
        while block := file.read(MAX_LINE_BYTES):
            if len(block) == MAX_LINE_BYTES and b"\n" not in block and b"\r" not in block:
                raise InputError(f"{path}: has a line over the limit of 1 MB; give a CSV table")
            feeds, returns = feeds + block.count(b"\n"), returns + block.count(b"\r")
            if max(feeds, returns) > MAX_ROWS + HEADER_SEARCH_LINES:
                raise InputError(f"{path}: is over the limit of {MAX_ROWS:,} rows; split it")


def _write_rows(file: TextIO, line_end: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
    guarded = Memo(guard)
    writer = csv.writer(file, lineterminator=line_end)
    for row in chain([columns], rows):
        if not isinstance(row, tuple) and isinstance(row, Mapping):
            row = [row.get(column) for column in columns]
        writer.writerow([guarded[cell] if isinstance(cell, str) else written(cell) for cell in row])


def _column_name(cell: str) -> str:
    return re.sub(r"(?<=\w)[\s-]+(?=\w)", "_", unguard(cell).strip("\ufeff").lower())


def _find_header(
    path: Path, head: list[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """How many lines are above the header, its separator and its column names."""
    candidates = [
        (above, separator, [_column_name(cell) for cell in cells])
        for above, line in enumerate(head)
        if len(line) < csv.field_size_limit()
        for separator in SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        if any(map(str.strip, cells))
    ]
    if not candidates:
        raise InputError(f"{path}: is empty; give a CSV table with a header and rows")
    above, separator, names = min(
        candidates,
        key=lambda found: (len({*required} - {*found[2]}), found[0], -len(found[2])),
    )
    if missing := [name for name in required if name not in names]:
        raise InputError(
            f"{path}: found no column {listing(missing)}; give a CSV table whose header has "
            f"{','.join(required)}"
        )
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}: line {above + 1}: column {repeated[0]} is repeated; keep one")
    return above, separator, names


def _rows(
    path: Path,
    text: Iterable[str],
    separator: str,
    above: int,
    names: list[str],
    lines: "array[int]",
) -> Iterator[list[str]]:
    """Rows as wide as the header, whose line numbers are added to `lines`."""
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    width = len(names)
    named = max(index for index, name in enumerate(names, 1) if name)
    line = above + 1
    try:
        header = next(reader)
        line = above + reader.line_num + 1
        for row in reader:
            if row != header and "".join(row).strip():
                if len(row) != width or named < width:
                    if len(row) < named or "".join(row[named:]).strip():
                        raise InputError(
                            f"{path}: line {line}: has {len(row)} cells for {named} columns; give "
                            f"each column a cell, and put quotes round any that holds {separator!r}"
                        )
                    row = row[:named] + [""] * (width - named)
                lines.append(line)
                yield row
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}: line {line}: {error}; check its quotation marks") from error
