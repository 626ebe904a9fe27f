"""Gaps that open and close faster than a mouth can: lost packets, mutes and cuts."""

from dataclasses import dataclass

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.frames import runs
from voxweigh.dsp.spectra import decibels
from voxweigh.long_arrays import piecewise
from voxweigh.quality.analysis import Analysis

STEP_SECONDS = 0.004
EDGE_STEPS = 2
"""A cut is complete within 8 ms."""
CUT_DB = 30.0
"""The closure before a plosive takes several times as long to fall so far."""
ACTIVE_DB = -25.0
"""Relative to loud speech. A gate that closes on quieter sound is only muting a pause."""
EMPTY_DB = -45.0
GAP_SECONDS = (0.008, 1.0)
"""Shorter is the lull within one pitch period; longer is an edit or a pause."""


@dataclass(frozen=True, eq=False)
class Envelope:
    """A recording in steps of 4 ms."""

    step_seconds: float
    """Exactly, as a step is a whole number of samples."""
    levels_db: Array
    """Relative to loud speech."""
    gaps: Array
    """First and last-plus-one step of each dropout, shape (gaps, 2)."""


def dropouts(analysis: Analysis) -> float | None:
    """Time lost to gaps, as a share of that time and the active sound together."""
    if not analysis.is_speech.any():
        return None
    found = analysis.once(envelope)
    lost = int(np.diff(found.gaps).sum())
    return lost / max(lost + int(np.count_nonzero(found.levels_db > ACTIVE_DB)), 1)


def envelope(analysis: Analysis) -> Envelope:
    """From the recording's own samples, since resampling rings into a gap."""
    samples = analysis.recording.samples
    length = round(STEP_SECONDS * analysis.recording.sample_rate)
    steps = samples[: len(samples) // length * length].reshape(-1, length)
    power = piecewise(_power, steps)
    loud = np.percentile(power, 95) if len(power) else 0
    levels_db = decibels(power / max(loud, 1e-20) + 1e-9)
    return Envelope(length / analysis.recording.sample_rate, levels_db, _gaps(levels_db))


def _power(steps: Array) -> Array:
    centred = steps - (np.einsum("ij->i", steps) / steps.shape[1])[:, None]
    return np.asarray(np.einsum("ij,ij->i", centred, centred))


def _gaps(levels_db: Array) -> Array:
    empty = runs(levels_db < EMPTY_DB)
    start, stop = empty.T
    shortest, longest = np.rint(np.divide(GAP_SECONDS, STEP_SECONDS))
    inside = (start >= EDGE_STEPS) & (stop <= len(levels_db) - EDGE_STEPS)
    candidates = empty[inside & (stop - start >= shortest) & (stop - start <= longest)]
    start, stop = candidates.T
    before = np.maximum(levels_db[start - 1], levels_db[start - EDGE_STEPS])
    after = np.maximum(levels_db[stop], levels_db[stop + EDGE_STEPS - 1])
    bottom = np.maximum(levels_db[start + 1], levels_db[stop - 2])
    abrupt = np.minimum(before, after) - bottom > CUT_DB
    return np.asarray(candidates[abrupt & (before > ACTIVE_DB)])
