"""Words for a likelihood ratio: a degree of support for one proposition, never a verdict."""

from dataclasses import dataclass
from decimal import ROUND_DOWN, Context
from itertools import pairwise
from math import isfinite, log10

from voxweigh.errors import InputError

SAME = "the same-speaker proposition"
DIFFERENT = "the different-speaker proposition"
NEUTRAL = "no appreciable support for either proposition"


@dataclass(frozen=True)
class VerbalScale:
    """Laboratories differ, so the scale is a setting. The default is like ENFSI's."""

    bands: tuple[tuple[float, str], ...] = (
        (2, "weak"),
        (10, "moderate"),
        (100, "moderately strong"),
        (1_000, "strong"),
        (10_000, "very strong"),
        (1_000_000, "extremely strong"),
    )
    """The LR above which each strength applies, rising. An LR under 1 goes by its inverse."""

    def __post_init__(self) -> None:
        edges = [edge for edge, _ in self.bands]
        rising = all(low < high for low, high in pairwise(edges))
        if not (edges and rising and edges[0] >= 1 and isfinite(edges[-1])):
            raise InputError(f"the verbal scale breaks at {edges}; give rising LRs of 1 or more")
        if not all(strength.strip() for _, strength in self.bands):
            raise InputError("a band of the verbal scale has no words; name each band's strength")

    def phrase(self, log10_lr: float) -> str:
        """An LR on the edge between two bands gets the weaker words."""
        if not isfinite(log10_lr):
            raise InputError(f"a log10 LR of {log10_lr} has no words; give a finite number")
        passed = [strength for edge, strength in self.bands if abs(log10_lr) > log10(edge)]
        if not passed:
            return NEUTRAL
        favoured, other = (SAME, DIFFERENT) if log10_lr > 0 else (DIFFERENT, SAME)
        return f"{passed[-1]} support for {favoured} over {other}"

    def describe(self) -> str:
        """The whole scale in one line, to print beside a phrase."""
        bands = ", ".join(f"{strength} above {edge:,.12g}" for edge, strength in self.bands)
        return f"Support by the LR or its inverse: {bands}"


def ratio_text(log10_lr: float) -> str:
    """The LR to two significant figures rounded toward 1, and under 1 as a fraction."""
    factor = _factor(log10_lr)
    return factor if log10_lr >= 0 or factor == "1.0" else f"1/{factor}"


def ratio_sentence(log10_lr: float) -> str:
    """The same figure as a statement about the recordings."""
    favoured, other = ("the same", "different") if log10_lr >= 0 else ("different", "the same")
    return (
        f"The findings are {_factor(log10_lr)} times as probable if the speakers are {favoured} "
        f"as if they are {other}."
    )


def _factor(log10_lr: float) -> str:
    factor = Context(prec=2, rounding=ROUND_DOWN).create_decimal(f"{10 ** abs(log10_lr):.9g}")
    return f"{factor:,f}" if factor >= 10 else f"{factor:.1f}"
