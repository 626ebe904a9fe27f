"""Names that come from the browser, and paths that must stay inside a folder."""

import ntpath
import re
from pathlib import Path

from voxweigh.errors import InputError

LONGEST_STEM_BYTES = 120
LONGEST_SUFFIX = 12
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
"""What some file system refuses, and marks that would make a name read backwards."""
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)")


class NotFoundError(InputError):
    """No such thing in the workspace, whether or not there is one outside it."""


def portable_name(text: str) -> str:
    """A visible file name like `text` that every system takes, as a case goes to other labs."""
    stem, suffix = ntpath.splitext(_FORBIDDEN.sub("-", text).strip(". "))
    stem = stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")
    name = f"{stem}{suffix[:LONGEST_SUFFIX]}".strip(". ")
    if not name.strip("-. "):
        raise InputError(f"{text[:60]!r} cannot serve as a name; use some letters or digits")
    return f"_{name}" if _DEVICE.match(name) else name


def inside(folder: Path, *parts: str | Path) -> Path:
    """Below the resolved `folder`, and not led out of it by `..`, a root or a link."""
    path = folder.joinpath(*parts)
    if "\0" in str(path) or folder not in path.resolve().parents:
        raise NotFoundError(f"{Path(*parts)}: lies outside the case; copy the file itself into it")
    return path
