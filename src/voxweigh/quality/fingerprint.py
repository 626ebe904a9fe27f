"""Finding the same audio in two recordings, even re-encoded, cut or with noise added.

Each frame is reduced to 64 bits that say how its spectrum is changing. Other speech does not
follow those movements in step for long, but a copy keeps most of them.
Frames with equal leading bits propose an alignment, and the frames around them confirm it.
Only frames that a talker dominates count, so a background in common is not audio in common.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from voxweigh.arrays import Array
from voxweigh.dsp.fbank import BAND_CENTRES_HZ
from voxweigh.long_arrays import piecewise
from voxweigh.quality.analysis import Analysis

TELEPHONE_BANDS = slice(*np.searchsorted(BAND_CENTRES_HZ, (300, 3400)))
TILT = -1.5
"""Power is scaled by frequency to this exponent: undoing most of the pre-emphasis favours the
low harmonics, which noise covers last."""
RIPPLES = 32
"""Cosines across the bands. Finer ones do not survive a telephone codec."""
STEADY_SLOPE = 0.05
"""Speech moves far more than this. A tone moves less, but alike in every recording."""
REACH_FRAMES = 4
"""On either side of a frame, for its slope and bend."""
FRAME_BITS = 2 * RIPPLES
KEY_BITS = 20
"""Fewer would propose too many alignments by chance; more would rarely all survive a codec."""
MOST_REPEATS = 16
"""Of one key in one recording, so that a periodic sound cannot make the search quadratic."""

TALKER_CLARITY = 0.35
TALKER_SNR_DB = 6.0
"""Laxer limits let a common background count; stricter ones miss copies of poor recordings."""

WINDOW_FRAMES = 200
"""The shortest overlap to be found reliably."""
FEWEST_FRAMES = 60
"""A shorter stretch is scored as if it had this length, so that one syllable is never enough."""
SHARED_SCORE = 3.0
"""Agreement summed over a window, over the root of the number of frames that count. On the
calibration speakers, other speech stays under 2.5 and two seconds of a damaged copy pass 3.5."""
LEAST_TALKER_LEAD = 0.9
"""In a copy the talker's frames agree about as well as the others, or better. Under a common
background, in which a voice may pass for the talker, the pauses agree best."""
FEWEST_OTHER_FRAMES = 20
SURE_SCORE = 4.5
"""No common background reached this, so such a window counts whatever its pauses do."""
GLANCE_LAGS = np.array([-40, -32, -24, -16, -8, 8, 16, 24, 32, 40])
GLANCE_SCORE = 0.5
"""The same score on a few frames beside a proposal: dismisses most chance ones cheaply."""
WINDOW_LAGS = np.arange(-WINDOW_FRAMES, WINDOW_FRAMES + 1)
BLOCK_KEYS = 1 << 18
BLOCK_HITS = 1 << 12
BLOCK_PROPOSALS = 1 << 12

_LOG_GAINS = TILT * np.log(BAND_CENTRES_HZ[TELEPHONE_BANDS], dtype=np.float32)
_PHASES = np.pi * (np.arange(len(_LOG_GAINS)) + 0.5) / len(_LOG_GAINS)
_COSINES = np.cos(np.outer(_PHASES, np.arange(1, RIPPLES + 1))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """At most 17 bytes a frame."""

    bits: Array
    """Shape (frames,), uint64; zero where nothing changes, as in digital silence or a tone."""
    talking: Array
    """Shape (frames,): whether the talker dominates."""
    keys: Array
    """The leading bits of the frames to search by, sorted."""
    key_frames: Array
    """The frame of each key."""


def fingerprint(analysis: Analysis) -> Fingerprint:
    bits = piecewise(
        lambda some: _movement_bits(_ripples(some)), analysis.fbank, reach=REACH_FRAMES
    )
    estimates = analysis.estimates
    talking = (estimates.clarity > TALKER_CLARITY) & (estimates.snr_db > TALKER_SNR_DB)
    frames = np.flatnonzero(analysis.is_speech & (bits != 0)).astype(np.int32)
    keys = (bits[frames] % (1 << KEY_BITS)).astype(np.int32)
    order = np.argsort(keys, kind="stable")
    keys, frames = keys[order], frames[order]
    rare = np.ones(len(keys), bool)
    rare[MOST_REPEATS:] = keys[MOST_REPEATS:] != keys[:-MOST_REPEATS]
    return Fingerprint(bits, talking, keys[rare], frames[rare])


def shared_audio(prints: Sequence[Fingerprint], first: Array, second: Array) -> Array:
    """Whether `prints[first[i]]` and `prints[second[i]]` hold any of the same speech.

    A pair's answer depends neither on its order nor on the other pairs.
    """
    return np.asarray(sharing_scores(prints, first, second, enough=SHARED_SCORE) >= SHARED_SCORE)


def sharing_scores(
    prints: Sequence[Fingerprint], first: Array, second: Array, *, enough: float = np.inf
) -> Array:
    """The score of each pair's best alignment; 0 if none was worth scoring.

    The search of a pair ends when it reaches `enough`, as a long copy has millions of alignments.
    """
    first, second = np.asarray(first, int), np.asarray(second, int)
    scores = np.zeros(len(first))
    if len(np.unique(first)) > len(np.unique(second)):
        first, second = second, first
    tape = _Tape(prints)
    order = np.argsort(first)
    for group in _split_where_changing(order, first[order]):
        own = first[group[0]]
        for block in _split_where_changing(
            group, tape.key_counts[second[group]].cumsum() // BLOCK_KEYS
        ):
            others = second[block]
            for found in _proposals(prints[own], [prints[other] for other in others]):
                pairs, here, there = found[:, scores[block[found[0]]] < enough]
                here, there = here + tape.starts[own], there + tape.starts[others[pairs]]
                np.maximum.at(scores, block[pairs], tape.alignment_scores(here, there))
    return scores


def _ripples(fbank: Array) -> Array:
    """The shape of each frame's spectrum, whatever its level; shape (frames, RIPPLES)."""
    levels = (fbank[:, TELEPHONE_BANDS] + _LOG_GAINS) / 2
    levels -= levels.max(axis=1, keepdims=True)
    # Amplitudes, not logarithms: the peaks are what noise and codecs leave alone.
    return np.asarray(np.exp(levels, out=levels) @ _COSINES)


def _movement_bits(ripples: Array) -> Array:
    """Signs of the slope and the bend in time of each ripple, shape (frames,)."""
    if not len(ripples):
        return np.zeros(0, np.uint64)
    ripples = np.pad(ripples, ((REACH_FRAMES, REACH_FRAMES), (0, 0)), "edge")
    smooth = ripples[:-2] + ripples[1:-1] + ripples[2:]  # so that a cut between frames matters less
    slopes = smooth[5:-1] - smooth[1:-5]
    peaking = 2 * smooth[3:-3] > smooth[:-6] + smooth[6:]
    bits = np.packbits(np.hstack([slopes > 0, peaking]), bitorder="little").view("<u8")
    return np.where(np.abs(slopes).max(axis=1) > STEADY_SLOPE, bits, 0)


def _proposals(own: Fingerprint, others: list[Fingerprint]) -> Iterator[Array]:
    """A column for every two equal keys: the place in `others`, own frame and other frame."""
    present = np.zeros(1 << KEY_BITS, bool)
    present[own.keys] = True
    keys = np.concatenate([other.keys for other in others])
    frames = np.concatenate([other.key_frames for other in others])
    ends = np.cumsum([len(other.keys) for other in others])
    all_hits = np.flatnonzero(present.take(keys))
    for hits in np.array_split(all_hits, 1 + len(all_hits) // BLOCK_HITS):
        starts = np.searchsorted(own.keys, keys[hits])
        counts = np.searchsorted(own.keys, keys[hits], side="right") - starts
        matches = np.arange(counts.sum()) + np.repeat(starts + counts - counts.cumsum(), counts)
        hits = np.repeat(hits, counts)
        places = np.searchsorted(ends, hits, side="right")
        yield np.stack([places, own.key_frames[matches], frames[hits]])


class _Tape:
    """All recordings end to end, with enough silence between that no window sees two."""

    def __init__(self, prints: Sequence[Fingerprint]) -> None:
        self.key_counts = np.array([len(each.keys) for each in prints])
        self.starts = np.cumsum(
            [WINDOW_FRAMES, *(len(each.bits) + WINDOW_FRAMES for each in prints)]
        )
        self.bits = np.zeros(self.starts[-1], np.uint64)
        self.talking = np.zeros(self.starts[-1], bool)
        for start, each in zip(self.starts, prints, strict=False):
            self.bits[start : start + len(each.bits)] = each.bits
            self.talking[start : start + len(each.bits)] = each.talking

    def alignment_scores(self, here: Array, there: Array) -> Array:
        """The score of the best window that holds each pair of frames."""
        scores = np.zeros(len(here))
        for start in range(0, len(here), BLOCK_PROPOSALS):
            block = np.arange(start, min(start + BLOCK_PROPOSALS, len(here)))
            agreement, _, talking = self._compare(here[block], there[block], GLANCE_LAGS)
            glance = _score((agreement * talking).sum(1), talking.sum(1), fewest=1)
            block = block[glance >= GLANCE_SCORE]
            scores[block] = _best_window(*self._compare(here[block], there[block], WINDOW_LAGS))
        return scores

    def _compare(self, here: Array, there: Array, lags: Array) -> tuple[Array, Array, Array]:
        """Equal less unequal bits, where both sides move, and where a talker dominates as well.

        Each has shape (proposals, lags).
        """
        here, there = here[:, None] + lags, there[:, None] + lags
        ours, theirs = self.bits.take(here), self.bits.take(there)
        moving = (ours != 0) & (theirs != 0)
        # Either side's talker will do: under a shared background, that is where they differ.
        talking = (self.talking.take(here) | self.talking.take(there)) & moving
        return FRAME_BITS - 2 * np.bitwise_count(ours ^ theirs).astype(np.int16), moving, talking


def _best_window(agreement: Array, moving: Array, talking: Array) -> Array:
    own, own_frames = _window_sums(agreement * talking), _window_sums(talking)
    scores = _score(own, own_frames, fewest=FEWEST_FRAMES)
    doubtful = scores.max(axis=1) >= SHARED_SCORE
    others = (moving & ~talking)[doubtful]
    usual = _window_sums(agreement[doubtful] * others) / np.maximum(
        _window_sums(others), FEWEST_OTHER_FRAMES
    )
    leads = own[doubtful] >= LEAST_TALKER_LEAD * usual * own_frames[doubtful]
    scores[doubtful] *= leads | (scores[doubtful] >= SURE_SCORE)
    return np.asarray(scores.max(axis=1))


def _score(agreement: Array, frames: Array, *, fewest: int) -> Array:
    return np.asarray(agreement / FRAME_BITS / np.sqrt(np.maximum(frames, fewest)))


def _window_sums(values: Array) -> Array:
    totals = values.cumsum(axis=1, dtype=np.int32)
    return np.asarray(totals[:, WINDOW_FRAMES:] - totals[:, :-WINDOW_FRAMES])


def _split_where_changing(items: Array, labels: Array) -> Iterator[Array]:
    return filter(len, np.split(items, np.flatnonzero(np.diff(labels)) + 1))
