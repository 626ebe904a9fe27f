"""The look that all plots share, and the one way in which they are written."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from voxweigh.files import atomic_file

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
SAME_COLOUR, DIFFERENT_COLOUR = PALETTE[:2]
INK = "#222222"
MUTED = "#888888"
EVIDENCE_COLOURS = LinearSegmentedColormap.from_list(
    "evidence", [DIFFERENT_COLOUR, "#ffffff", SAME_COLOUR]
).with_extremes(bad="#d9d9d9")
LOG10_LR = "log₁₀ LR"
DOTS_PER_INCH = 150
LONGEST_LABEL = 28


@contextmanager
def plot(title: str, *, inches: tuple[float, float]) -> Iterator[tuple[Figure, Axes]]:
    """A figure to draw on, whatever the user's Matplotlib settings. Its text is never markup."""
    with style.context(
        {
            "text.parse_math": False,
            "text.color": INK,
            "axes.edgecolor": MUTED,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlelocation": "left",
            "axes.grid": True,
            "grid.color": "#e8e8e8",
            "legend.frameon": False,
            "legend.fontsize": "small",
            "legend.title_fontsize": "small",
        },
        after_reset=True,
    ):
        figure = Figure(figsize=inches, layout="constrained")
        axes = figure.subplots()
        axes.set_title(title)
        yield figure, axes


def label(text: str) -> str:
    """A user's name for something, on one line and cut to its end, where file names differ."""
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_LABEL else "…" + text[1 - LONGEST_LABEL :]


def as_png(figure: Figure, *, dots_per_inch: int = DOTS_PER_INCH) -> bytes:
    buffer = io.BytesIO()
    with style.context("default"):
        figure.savefig(buffer, format="png", dpi=dots_per_inch)
    return buffer.getvalue()


def save_png(figure: Figure, path: Path) -> Path:
    with atomic_file(path) as draft:
        draft.write_bytes(as_png(figure))
    return path
