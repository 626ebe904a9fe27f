"""Stretches of time as sets. Results are sorted, disjoint and never empty stretches."""

import math
from collections.abc import Iterable

from voxweigh.audio.recording import Span
from voxweigh.errors import InputError


def checked_label(start: float, end: float) -> Span:
    if not 0 <= start <= end:
        raise InputError(f"the label {start:g}-{end:g} s is negative or reversed; correct it")
    return start, end


def merge(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        elif start < end:
            merged.append((start, end))
    return merged


def complement(spans: Iterable[Span]) -> list[Span]:
    edges = [-math.inf, *(edge for span in merge(spans) for edge in span), math.inf]
    return merge(zip(edges[::2], edges[1::2], strict=True))


def subtract(spans: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    return complement([*complement(spans), *others])


def intersect(spans: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    return subtract(spans, complement(others))


def total_seconds(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)
