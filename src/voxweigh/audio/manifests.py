"""Lists of recordings: speech manifests, folders and trial tables."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from voxweigh.arrays import Array
from voxweigh.audio.reading import folded, located, parse_number
from voxweigh.audio.selection import Item, Selection, parse_ranges
from voxweigh.audio.tables import Table, parse_path, read_table
from voxweigh.errors import InputError
from voxweigh.files import PathLike

AUDIO_SUFFIX = re.compile(
    r"(?i)\.(3g[2ap]|aac|ac3|aif[cf]?|amr|ape|asf|au|avi|awb|caf|dav|dss|flac|flv|g72[29]|gsm"
    r"|m4[ab]|mk[av]|mov|mp[234g]|mts|og[ag]|opus|qcp|rf64|sph|spx|ts|w64|wav|webm|wm[av])"
)
SPEECH_COLUMNS = ("path", "speaker", "session")
SIDES = ("questioned", "known")
SELECTION_COLUMNS = ("channel", "ranges", "labels", "label_speaker", "raw")


@dataclass(frozen=True)
class SpeechEntry:
    """A recording of a known speaker."""

    item: Item
    speaker: str
    session: str
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The manifest's other cells, such as `sex`, under lower-case names."""


@dataclass(frozen=True, eq=False)
class Trials:
    """Pairs to compare. Each recording is in `items` once, however many trials name it."""

    items: list[Item]
    questioned: Array
    """Index into `items`, shape (trials,); `known` likewise."""
    known: Array
    table: Table
    """The original cells, one row a trial."""

    def __len__(self) -> int:
        return len(self.questioned)


def read_speech(path: PathLike) -> list[SpeechEntry]:
    """From a manifest with path,speaker,session, or a folder laid out speaker/session/file."""
    path = Path(path)
    if path.is_dir():
        return [_folder_entry(path, file) for file in _audio_files(path)]
    table = read_table(path, SPEECH_COLUMNS)
    _check_spelling(table)
    entries = []
    first_rows: dict[Item, int] = {}
    for row, (item, cells) in enumerate(zip(_row_items(table), table, strict=True)):
        others = {name: cell for name, cell in cells.items() if name not in SPEECH_COLUMNS}
        entries.append(SpeechEntry(item, cells["speaker"], cells["session"], others))
        first = first_rows.setdefault(item, row)
        if (entries[first].speaker, entries[first].session) != (cells["speaker"], cells["session"]):
            raise InputError(
                f"{table.where(row, 'path')}: line {table.lines[first]} gives the same audio to "
                "another speaker or session; remove one, or tell them apart by channel or ranges"
            )
    return entries


def read_items(path: PathLike) -> list[Item]:
    """The audio files in and below a folder, or the rows of a table with a `path` column."""
    path = Path(path)
    if path.is_dir():
        return [Item(file) for file in _audio_files(path)]
    return _row_items(read_table(path, ["path"]))


def read_trials(path: PathLike) -> Trials:
    """From questioned,known, with optional questioned_channel, known_ranges and so on."""
    table = read_table(path, SIDES)
    items: dict[Item, int] = {}
    questioned, known = (_indices(table, side, f"{side}_", items) for side in SIDES)
    return Trials(list(items), questioned, known, table)


def _check_spelling(table: Table) -> None:
    """One speaker or session under two names would be counted as two."""
    spellings: dict[tuple[str, ...], str] = {}
    rows = zip(table.filled("speaker"), table.filled("session"), strict=True)
    for row, (speaker, session) in enumerate(rows):
        for column, owner, name in (("speaker", (), speaker), ("session", (speaker,), session)):
            if (first := spellings.setdefault((*owner, folded(name)), name)) != name:
                raise InputError(
                    f"{table.where(row, column)}: {name!r} differs from {first!r} only in letter "
                    f"case or encoding; spell one {column} one way, and two clearly differently"
                )


def _row_items(table: Table) -> list[Item]:
    items: dict[Item, int] = {}
    indices = _indices(table, "path", "", items)
    unique = list(items)
    return [unique[index] for index in indices]


def _indices(table: Table, path_column: str, prefix: str, items: dict[Item, int]) -> Array:
    """Each row's place in `items`, which grows. Cells that repeat are parsed once."""
    columns = {name: prefix + name for name in SELECTION_COLUMNS if prefix + name in table}
    if prefix and "labels" in columns and f"{prefix}speaker" in table:
        columns.setdefault("speaker", f"{prefix}speaker")  # As the command line names it.
    seen: dict[tuple[str, ...], int] = {}

    def indices() -> Iterator[int]:
        rows = zip(
            table.filled(path_column), *map(table.__getitem__, columns.values()), strict=True
        )
        for row, cells in enumerate(rows):
            if cells not in seen:
                item = _item(table, row, path_column, columns)
                seen[cells] = items.setdefault(item, len(items))
            yield seen[cells]

    return np.fromiter(indices(), np.int32, len(table))


def _item(table: Table, row: int, path_column: str, columns: Mapping[str, str]) -> Item:
    values: dict[str, Any] = {}
    for name, column in {"path": path_column, **columns}.items():
        if cell := table[column][row]:
            with located(table.where(row, column)):
                values[name] = _parse(name, cell, table.path.parent)
    if "labels" not in values:
        values.pop("speaker", None)
    if "label_speaker" in values:
        values["speaker"] = values.pop("label_speaker")
    return Item(values.pop("path"), Selection(**values))


def _parse(name: str, cell: str, folder: Path) -> object:
    match name:
        case "path" | "labels":
            return parse_path(cell, folder)
        case "ranges":
            return parse_ranges(cell)
        case "channel":
            if not cell[0].isdigit() or (number := parse_number(cell)) < 1 or number % 1:
                raise InputError(f"{cell[:40]!r} is not a channel; give its number, from 1")
            return int(number)
    return cell


def _folder_entry(folder: Path, file: Path) -> SpeechEntry:
    parts = file.relative_to(folder).parts
    if len(parts) != 3:
        raise InputError(
            f"{file}: is not at speaker/session/file below {folder}; name the folder that holds "
            "the speakers' folders, or give a manifest with path,speaker,session"
        )
    return SpeechEntry(Item(file), parts[0], parts[1])


def _audio_files(folder: Path) -> list[Path]:
    """Sorted, without hidden files. Linked folders are followed, but not in circles."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}); check access to it")

    files = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        files += [path for path in paths if AUDIO_SUFFIX.fullmatch(path.suffix)]
    if not files:
        raise InputError(f"{folder}: holds no audio files; check the folder, or give a manifest")
    return sorted(files)
