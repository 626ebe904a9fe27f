"""Which channel to take when none is named. Channels are never mixed.

One sound that reaches two channels keeps a steady difference in level in each frequency band,
whatever the gain, polarity, delay or microphone. Two parties do not, even with echo or
crosstalk: the balance swings to whoever talks. In doubt, the user is asked.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxweigh.arrays import Array
from voxweigh.audio.decoded import Channel
from voxweigh.errors import InputError
from voxweigh.long_arrays import extremes, pieces, release, rows_at

FRAMES_PER_SECOND = 20
BAND_EDGES_HZ = np.array([200, 400, 600, 800, 1060, 1360, 1700, 2100, 2600, 3400])
"""The telephone band, which every channel has."""
BLOCK_FRAMES = 256
SMOOTHING_FRAMES = 9
"""About half a second: longer than the delay between two microphones, shorter than a turn."""
AUDIBLE_DB = 70
"""Anything further below the loudest channel is silence."""
ACTIVE_DB = 6
"""Steady noise stays within this much of its own floor."""
ACTIVE_BANDS = 3
"""Speech fills several bands at once; a beep does not."""
SWING_DB = 6
"""The balance of two microphones in a room swings less; that of a call whose crosstalk is only
4 dB down swings by 8 dB."""
SHORTEST_TURN_FRAMES = 6
LEAST_BAND_SHARE = 2 / 3
"""Sound in fewer bands counts for less: a room's resonances swing any single band."""
SAME_WAVEFORM_CORRELATION = 0.9
CLIPPED_SHARE = 0.001
CLIPPING_PENALTY_DB = 15
"""A recorder's safety channel, 6 to 12 dB lower, is better than a main one that clips."""


@dataclass(frozen=True, eq=False)
class _Profile:
    channel: Channel
    levels_db: Array
    """Shape (frames, bands)."""
    active: Array
    """Where `levels_db` stands out from the band's noise floor."""
    merit_db: float

    @property
    def is_live(self) -> bool:
        return bool(np.sum(self.active.sum(axis=1) >= ACTIVE_BANDS) >= SHORTEST_TURN_FRAMES)


def choose_channel(channels: list[Channel]) -> tuple[Channel, str]:
    """The best of channels that hold one sound, and a sentence that says so."""
    first = channels[0]
    if all(_are_equal(first.samples, other.samples) for other in channels[1:]):
        return first, "The channels are identical. Channel 1 was used."
    frames = 1 + max(len(c.samples) * FRAMES_PER_SECOND // c.sample_rate for c in channels)
    powers = [_band_powers(channel, frames) for channel in channels]
    silence = max(max(power.max() for power in powers) * 10 ** (-AUDIBLE_DB / 10), 1e-30)
    profiles = [_profile(*pair, silence) for pair in zip(channels, powers, strict=True)]
    if live := [profile for profile in profiles if profile.is_live]:
        top = max(profile.merit_db for profile in live)
        # Within a decibel the earlier channel wins, so that rounding never decides.
        best = next(profile for profile in live if profile.merit_db > top - 1)
        is_same = all(_same_sound(best, other) for other in live if other is not best)
    else:
        live = [p for p, power in zip(profiles, powers, strict=True) if power.max() > silence]
        best = (live or profiles)[0]
        is_same = all(_same_waveform(best.channel, other.channel) for other in live[1:])
    if not is_same:
        numbers = ", ".join(str(profile.channel.number) for profile in live)
        raise InputError(
            f"channels {numbers} hold different sound, such as the two sides of a call; choose "
            "one with --channel N"
        )
    number = best.channel.number
    if len(live) == 1:
        return best.channel, f"Only channel {number} holds more than silence or steady noise."
    return best.channel, f"The channels hold the same sound. Channel {number} was used."


def _are_equal(one: Array, other: Array) -> bool:
    both = zip(pieces(one), pieces(other), strict=True)
    return len(one) == len(other) and all(np.array_equal(*pair) for pair in both)


def _band_powers(channel: Channel, frames: int) -> Array:
    """Shape (frames, bands), with silence past the channel's end."""
    rate, samples = channel.sample_rate, channel.samples
    length = rate // FRAMES_PER_SECOND
    window = (np.hanning(length) / length).astype(np.float32)
    hz = np.fft.rfftfreq(length, 1 / rate)
    hz = hz[hz < BAND_EDGES_HZ[-1], None]
    bands = ((hz >= BAND_EDGES_HZ[:-1]) & (hz < BAND_EDGES_HZ[1:])).astype(np.float64)
    powers = np.zeros((frames, bands.shape[1]))
    if len(samples) < length:
        samples = np.resize(samples, length)
    starts = np.arange(frames) * rate // FRAMES_PER_SECOND
    starts = starts[starts + length <= len(samples)]
    for first in range(0, len(starts), BLOCK_FRAMES):
        own = starts[first : first + BLOCK_FRAMES]
        block = sliding_window_view(samples, length)[own]
        release(samples[own[0] : own[-1] + length])
        block -= block.mean(axis=1, keepdims=True)
        spectra = np.fft.rfft(block * window)[:, : len(hz)]
        powers[first : first + len(block)] = np.abs(spectra) ** 2 @ bands
    return powers


def _around(values: Array, before: int, after: int) -> Array:
    """Each frame's neighbours, shape (frames, bands, before + 1 + after)."""
    padded = np.pad(values, ((before, after), (0, 0)), mode="edge")
    return sliding_window_view(padded, before + 1 + after, axis=0)


def _profile(channel: Channel, powers: Array, silence: float) -> _Profile:
    without_clicks = np.median(_around(powers, 1, 1), axis=2)
    half = SMOOTHING_FRAMES // 2
    weights = np.hanning(SMOOTHING_FRAMES + 2)[1:-1]
    smooth = _around(without_clicks, half, half) @ (weights / weights.sum())
    levels_db = 10 * np.log10(smooth + silence)
    floor_db, loud_db = np.percentile(levels_db, [10, 99], axis=0)
    lowest, highest = extremes(channel.samples)
    peak, stride = 0.99 * max(highest, -lowest), 1 + len(channel.samples) // 1_000_000
    sparse = rows_at(channel.samples, np.arange(0, len(channel.samples), stride))
    is_clipped = np.mean(np.abs(sparse) >= peak) > CLIPPED_SHARE
    merit_db = float(np.mean(loud_db - floor_db) - CLIPPING_PENALTY_DB * is_clipped)
    return _Profile(channel, levels_db, levels_db > floor_db + ACTIVE_DB, merit_db)


def _same_sound(one: _Profile, other: _Profile) -> bool:
    both = one.active & other.active
    shared = np.flatnonzero(both.sum(axis=0) >= SHORTEST_TURN_FRAMES)
    if len(shared) < ACTIVE_BANDS:
        return False
    difference_db = one.levels_db - other.levels_db
    usual_db = np.array([np.median(difference_db[both[:, band], band]) for band in shared])
    lead_db = _lead_db(one, other, shared, usual_db) + _lead_db(other, one, shared, -usual_db)
    return lead_db < SWING_DB


def _lead_db(one: _Profile, other: _Profile, bands: Array, usual_db: Array) -> float:
    """How much louder than usual `one` gets, next to `other`, for as long as a short turn."""
    # The frame before counts too, as one microphone may hear the room ring for longer.
    expected_db = _around(other.levels_db[:, bands], 1, 0).max(axis=2) + usual_db
    active = one.active[:, bands]
    excess_db = np.sum(one.levels_db[:, bands] - expected_db, axis=1, where=active)
    mean_db = excess_db / np.maximum(active.sum(axis=1), LEAST_BAND_SHARE * len(bands))
    return float(np.sort(mean_db)[-SHORTEST_TURN_FRAMES])


def _same_waveform(one: Channel, other: Channel) -> bool:
    """For sounds too short or too steady to have turns."""
    count = min(len(one.samples), len(other.samples), 1_000_000)
    a, b = (c.samples[:count].astype(np.float64) for c in (one, other))
    return bool(abs(a @ b) >= SAME_WAVEFORM_CORRELATION * np.sqrt((a @ a) * (b @ b)))
