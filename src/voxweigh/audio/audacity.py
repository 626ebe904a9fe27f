"""Audacity's labels, also as a spreadsheet saves them: other separators, quotes and titles."""

import csv
import re
from collections.abc import Iterator

from voxweigh.audio.reading import located, parse_number
from voxweigh.audio.spans import checked_label
from voxweigh.audio.textgrid import Interval
from voxweigh.errors import InputError

TITLE_LINES = 10

_TIME = re.compile(r'\s*"?-?[.,]?\d')
_SAVED_ROW = re.compile(r'"[^"]*"([\t;,])|[-\d.,]+(;)|[-\d.]+(,) ?[-\d.]+,')
_SPOILT_ROW = re.compile(r'[^\t;]*[\t;]"?\d|[^,]*,"?\d|\S+ \d+[.,]\d')


def parse_audacity(text: str) -> Iterator[Interval]:
    """A label without a name has an empty one."""
    lines = text.splitlines()
    titles = next((n for n, line in enumerate(lines[:TITLE_LINES]) if _TIME.match(line)), 0)
    for number, line in enumerate(lines, 1):
        with located(f"line {number}"):
            fields = _fields(line)
            # A label whose start is spoilt, as by #DIV/0!, must not pass for a remark.
            is_remark = line.lstrip().startswith(("# ", ";;")) or (
                (number <= titles or line.startswith("#")) and not _SPOILT_ROW.match(line)
            )
            # A line that opens with a backslash gives the frequencies of the label above it.
            if not any(fields) or fields[0] == "\\" or is_remark:
                continue
            if len(fields) < 2 or not _TIME.match(fields[0]):
                raise InputError(
                    "expected start, end and name; give Audacity labels, an RTTM or a TextGrid "
                    "saved as text"
                )
            start, end = checked_label(parse_number(fields[0]), parse_number(fields[1]))
        yield start, end, fields[2] if len(fields) > 2 else ""


def _fields(line: str) -> list[str]:
    """Start, end and name. Commas separate only where they cannot be decimal commas."""
    if saved := _SAVED_ROW.match(line.strip()):
        separator = next(filter(None, saved.groups()))
        try:
            fields = next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{error}; correct the line") from error
        if any(fields[3:]):
            raise InputError("has more than start, end and name; separate those with tabs")
    else:
        fields = line.split(maxsplit=2) if line.strip(",; \t") else []
    return [field.strip() for field in fields]
