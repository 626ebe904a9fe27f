"""Cells of a table, which must stay text when a spreadsheet opens them."""

import re
from collections.abc import Callable

import numpy as np

FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
"""With their full-width forms, which spreadsheets in some languages also run."""
REMEMBERED_CELLS = 200_000
"""Repeated cells share one string. A column of all-different numbers must not fill the memo."""

_NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


class Memo(dict[str, str]):
    """Converts a cell that is looked up, and remembers the result."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self.convert = convert

    def __missing__(self, cell: str) -> str:
        converted = self.convert(cell)
        if len(self) < REMEMBERED_CELLS:
            self[cell] = converted
        return converted


def written(cell: object) -> object:
    """Of a cell that is not a string."""
    if isinstance(cell, float | int | np.number):
        return "" if cell != cell else cell
    return "" if cell is None else guard(str(cell))


def _needs_guard(cell: str) -> bool:
    """Padding is guarded too: it can hide a formula, and reading would strip it."""
    core = cell.lstrip("'")
    is_formula = core.startswith(FORMULA_SIGNS) and not _NUMBER.fullmatch(core)
    return is_formula or core != core.strip()


def guard(cell: str) -> str:
    return f"'{cell}" if _needs_guard(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell.strip()
