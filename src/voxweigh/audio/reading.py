"""Opening users' files read-only, and reading their text and numbers."""

import io
import json
import math
import os
import stat
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from voxweigh.errors import InputError

LISTED_NAMES = 12
"""As many names as fit a one-line message."""


@contextmanager
def open_input(path: Path) -> Iterator[io.BufferedReader]:
    """Only an ordinary file. Pipes and devices could block or never end."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            kind = "a folder" if path.is_dir() else "a device or pipe"
            raise InputError(f"{path}: is {kind}; name an ordinary file")
        with path.open("rb") as file:
            yield file
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file; check the name and the folder") from error
    except UnicodeEncodeError as error:
        raise InputError(
            f"{path}: the name is not in this system's encoding; set PYTHONUTF8=1"
        ) from error
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{path}: cannot be read ({cause}); check access to it") from error


@contextmanager
def open_text(path: Path, *, max_megabytes: int) -> Iterator[io.TextIOWrapper]:
    """UTF-8 or UTF-16 text, with its line ends as they are."""
    with open_input(path) as file:
        if os.fstat(file.fileno()).st_size > max_megabytes * 1e6:
            raise InputError(f"{path}: is over the limit of {max_megabytes} MB; split it")
        try:
            with io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), newline="") as text:
                yield text
        except UnicodeError as error:
            raise InputError(f"{path}: is not UTF-8 or UTF-16 text; save it as UTF-8") from error


def parse_number(text: str) -> float:
    """A finite number with a decimal point or comma. There are no thousands separators."""
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in text:
        raise InputError(f"{text[:40]!r} is not a number; write one like -1.5")
    return number


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the file, line or column in front of the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def folded(name: str) -> str:
    """Equal for names that differ only in letter case, or in how their letters are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


def listing(names: Iterable[str]) -> str:
    unique = [repr(name[:40]) for name in dict.fromkeys(names)]
    more = f" and {len(unique) - LISTED_NAMES} more" if len(unique) > LISTED_NAMES else ""
    return ", ".join(unique[:LISTED_NAMES]) + more
