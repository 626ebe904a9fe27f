"""Cutting a recording into passages, and the versions of each that the analysis blocks read."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxweigh.arrays import Array
from voxweigh.dsp.block import Block
from voxweigh.dsp.frames import FRAMES_PER_SECOND, HOP_SECONDS, NARROW_RATE
from voxweigh.dsp.spectra import FRAME_LENGTH, bins
from voxweigh.long_arrays import release
from voxweigh.quality.analysis import PAUSE_FRAMES, Analysis
from voxweigh.quality.measures.dropouts import envelope

FEWEST_SPEECH_FRAMES = 3 * FRAMES_PER_SECOND
PASSAGE_SPEECH_FRAMES = 8 * FRAMES_PER_SECOND
"""A passage has one to two times this much speech, unless the whole recording has less."""
SAMPLED_FRAMES = 128
"""Spectral parameters are means, which so many frames of a passage settle."""
HANDSET_BAND = bins(300, 3400)
"""Stands in for the receive response of a handset."""
PAIR_SAMPLES = 512
"""Two adjacent frames of 32 ms."""


@dataclass(frozen=True, eq=False)
class Passage:
    analysis: Analysis
    frames: slice
    """All of its frames on the shared grid."""
    speech: Array
    """The numbers of its frames of speech."""
    pairs: Array
    """The 8 kHz samples around some of those, evenly spread, shape (sampled, 512)."""
    block: Block
    """The same frames, analysed."""
    handset: Array
    """Their power in the handset's band, at a mean total of 1, shape (sampled, bins)."""
    levels_db: Array
    """Raw level of each 4 ms, relative to the recording's loud speech."""
    gap_seconds: Array
    """The length of each dropout."""


def passages(analysis: Analysis) -> Iterator[Passage]:
    """Stretches with equal amounts of speech; none if there is too little."""
    speech = np.flatnonzero(analysis.is_speech)
    if len(speech) >= FEWEST_SPEECH_FRAMES:
        count = max(1, len(speech) // PASSAGE_SPEECH_FRAMES)
        for first, last in pairwise(np.linspace(0, len(speech), count + 1, dtype=int)):
            yield _passage(analysis, speech[first:last])


def _passage(analysis: Analysis, speech: Array) -> Passage:
    start = max(speech[0] - PAUSE_FRAMES, 0)
    stop = min(speech[-1] + PAUSE_FRAMES, analysis.frame_count)

    sampled = speech[np.linspace(0, len(speech) - 1, SAMPLED_FRAMES, dtype=int)]
    windows = sliding_window_view(analysis.narrow, PAIR_SAMPLES)
    firsts = (sampled + 1) * (NARROW_RATE // FRAMES_PER_SECOND) - PAIR_SAMPLES // 2
    pairs = windows[firsts.clip(0, len(windows) - 1)]
    release(windows[firsts[0].clip(0) : firsts[-1]])
    block = Block(pairs[:, (PAIR_SAMPLES - FRAME_LENGTH) // 2 :][:, :FRAME_LENGTH])
    handset = block.power[:, HANDSET_BAND]

    raw = analysis.once(envelope)
    first, last = (int(frame * HOP_SECONDS / raw.step_seconds) for frame in (start, stop))
    gaps = raw.gaps[(raw.gaps[:, 0] >= first) & (raw.gaps[:, 0] < last)]
    return Passage(
        analysis,
        slice(start, stop),
        speech,
        pairs,
        block,
        handset * (len(handset) / handset.sum()),
        raw.levels_db[first:last],
        np.diff(gaps)[:, 0] * raw.step_seconds,
    )
