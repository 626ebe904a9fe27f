"""A recording with its quality over time, and what was selected from it."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxweigh.arrays import Array
from voxweigh.audio.recording import Recording
from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.files import PathLike
from voxweigh.long_arrays import release
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.weights import select_frames
from voxweigh.report import style
from voxweigh.workflows.assess import Assessment

COLUMNS = 1500
"""About the picture's width in pixels: a longer recording is pooled down to it."""
DRAWN_TRACKS = ("weight", "speech", "snr_db", "overlap", "classic_weight")
SPECTROGRAM_RANGE_DB = 65
FREQUENCY_TICKS_HZ = (250, 1000, 2000, 4000, 7000)
BLUE, ORANGE, GREEN = style.PALETTE[:3]


def save_assessment_plot(recording: Recording, assessment: Assessment, path: PathLike) -> Path:
    return style.save_png(assessment_figure(recording, assessment), Path(path))


def assessment_figure(recording: Recording, assessment: Assessment) -> Figure:
    """Waveform, spectrogram, local SNR and frame weights of the recording that was assessed."""
    title = (
        f"{style.label(Path(assessment.path or 'array').name)}: {assessment.verdict}. "
        f"Net speech {assessment.net_speech_seconds:.1f} s, "
        f"worth {assessment.pse_seconds:.1f} s of clear speech"
    )
    analysis = Analysis(recording)
    # The tracks begin at the first sound.
    lead = analysis.frame_count - len(assessment.tracks["weight"])
    padded = {name: np.pad(assessment.tracks[name], (lead, 0)) for name in DRAWN_TRACKS}
    padded["snr_db"][:lead] = np.nan
    tracks = {name: _pooled(track) for name, track in padded.items()}
    times = _column_times(recording, len(tracks["weight"]))
    with style.plot(title, inches=(11, 7.5)) as (figure, waveform):
        grid = figure.add_gridspec(4, height_ratios=(2, 3, 1.5, 2))
        waveform.set_subplotspec(grid[0])
        spectrum, snr, weights = (
            figure.add_subplot(grid[row], sharex=waveform) for row in (1, 2, 3)
        )
        _draw_waveform(waveform, recording, select_frames(padded["weight"]))
        _draw_spectrogram(spectrum, analysis)
        snr.plot(times, tracks["snr_db"], color=style.INK, linewidth=0.8)
        snr.set(ylabel="local SNR (dB)", ylim=(-22, 37))
        weights.fill_between(
            times, tracks["weight"], color=BLUE, alpha=0.5, linewidth=0, label="weight"
        )
        weights.plot(times, tracks["speech"], color=style.INK, linewidth=0.7, label="speech")
        weights.plot(times, tracks["overlap"], color=ORANGE, linewidth=1, label="overlap")
        weights.plot(
            times, tracks["classic_weight"], color=GREEN, linewidth=0.7, label="paper's weight"
        )
        time_label = "seconds into the chosen stretches, joined" if recording.spans else "seconds"
        weights.set(
            xlabel=time_label, ylabel="quality", xlim=(0, recording.seconds), ylim=(0, 1.03)
        )
        for axes in (waveform, weights):
            axes.set_axisbelow(True)
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        for axes in (waveform, spectrum, snr):
            axes.tick_params(labelbottom=False)
    return figure


def _draw_waveform(axes: Axes, recording: Recording, usable: Array) -> None:
    lows, highs = (_pooled(recording.samples, extreme) for extreme in (np.min, np.max))
    times = _column_times(recording, len(lows))
    share = np.append(_pooled(usable.astype(float)), 0)
    chosen = share[np.arange(len(lows)) * (len(share) - 1) // len(lows)] >= 0.5
    axes.fill_between(times, lows, highs, color="#bbbbbb", linewidth=0.4, label="left out")
    axes.fill_between(times, lows, highs, where=chosen, color=BLUE, linewidth=0.4, label="selected")
    axes.set_ylabel("amplitude")


def _draw_spectrogram(axes: Axes, analysis: Analysis) -> None:
    bands = len(BAND_CENTRES_HZ)
    levels_db = 10 / np.log(10) * _pooled(analysis.fbank).T
    if levels_db.size:
        top = np.percentile(levels_db, 99.9)
        extent = (0, analysis.recording.seconds, -0.5, bands - 0.5)
        axes.imshow(
            levels_db,
            "Greys",
            aspect="auto",
            origin="lower",
            extent=extent,
            vmin=top - SPECTROGRAM_RANGE_DB,
            vmax=top,
        )
    places = np.interp(FREQUENCY_TICKS_HZ, BAND_CENTRES_HZ, np.arange(bands))
    axes.set_yticks(places, [f"{hz / 1000:g}" for hz in FREQUENCY_TICKS_HZ])
    axes.set_ylabel("kHz, mel scale")
    axes.grid(False)


def _pooled(values: Array, pool: Callable[..., Array] = np.mean) -> Array:
    """At most `COLUMNS` rows, each of which stands for a stretch."""
    if len(values) <= COLUMNS:
        return values
    columns = []
    for start, stop in pairwise(np.linspace(0, len(values), COLUMNS + 1).astype(int)):
        columns.append(pool(values[start:stop], axis=0))
        release(values[start:stop])
    return np.array(columns)


def _column_times(recording: Recording, count: int) -> Array:
    return (np.arange(count) + 0.5) * recording.seconds / max(count, 1)
