"""The few cheap figures of a recording that decide whether it is compared, and its calibration."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.dsp.frames import HOP_SECONDS
from voxweigh.long_arrays import weighted_sum
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.imaging import imaging
from voxweigh.quality.measures.bandwidth import bandwidth_hz
from voxweigh.quality.measures.snr import snr_db
from voxweigh.quality.oddness import oddness
from voxweigh.quality.weights import learned_weights, pse_seconds

TELEPHONE_BAND_HZ = 4300
EMPTY_TOP_DB = -15
"""Tells a channel that passes no top bands from speech whose top bands are under noise."""

_TOP = (BAND_CENTRES_HZ > 4500) & (BAND_CENTRES_HZ < 7000)
_MIDDLE = (BAND_CENTRES_HZ > 300) & (BAND_CENTRES_HZ < 3000)


class Conditions(NamedTuple):
    """All 0 for a recording without speech."""

    net_speech_seconds: float = 0.0
    pse_seconds: float = 0.0
    speech_certainty: float = 0.0
    clarity: float = 0.0
    overlap: float = 0.0
    reverberance: float = 0.0
    """This and the three above are means of the frame estimates, by the frames' weights."""
    snr_db: float = 0.0
    bandwidth_hz: float = 0.0
    telephone_share: float = 0.0
    """Of the speech that came through a telephone band: 0 or 1 for a single recording."""
    oddness: float = 0.0
    imaging: float = 0.0

    @property
    def is_telephone_band(self) -> bool:
        return self.telephone_share > 0.5


def conditions_of(analysis: Analysis) -> Conditions:
    weights, estimates = analysis.once(learned_weights), analysis.estimates
    net_speech_seconds = HOP_SECONDS * int(analysis.is_speech.sum())
    if not weights.any():
        return Conditions(net_speech_seconds)
    tracks = [estimates.speech, estimates.clarity, estimates.overlap, estimates.reverberance]
    certainty, clarity, overlap, reverberance = np.average(tracks, 1, weights).tolist()
    band_hz = analysis.once(bandwidth_hz) or 0.0
    levels_db = 10 / np.log(10) * weighted_sum(weights, analysis.fbank) / weights.sum()
    top_db = levels_db[_TOP].mean() - levels_db[_MIDDLE].mean()
    return Conditions(
        net_speech_seconds,
        pse_seconds(weights),
        certainty,
        clarity,
        overlap,
        reverberance,
        analysis.once(snr_db) or 0.0,
        band_hz,
        float(band_hz < TELEPHONE_BAND_HZ and top_db < EMPTY_TOP_DB),
        oddness(analysis.fbank, weights),
        imaging(analysis.wide),
    )


def pooled_conditions(recordings: Sequence[Conditions]) -> Conditions:
    """Durations add up; the rest is averaged by how much each recording contributes."""
    table = np.array(recordings)
    means = np.average(table[:, 2:], axis=0, weights=table[:, 1])
    return Conditions(*table[:, :2].sum(axis=0).tolist(), *means.tolist())
