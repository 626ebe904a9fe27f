"""A chain that makes other speech sound as a recording does.

Channel steps come from the recording's measures. Noise and room are then turned up on a few
probes of the other speech until those measure as the recording does, so damage that the other
speech already has is not added again. All values lie on grids: like recordings get one chain.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from math import ceil, log2
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from voxweigh.arrays import Array
from voxweigh.audio.loading import load
from voxweigh.audio.recording import Recording
from voxweigh.dsp.frames import NARROW_RATE, WIDE_RATE
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import Conditions, conditions_of
from voxweigh.simulate import steps
from voxweigh.simulate.codecs import CODECS
from voxweigh.simulate.steps import Chain, Codec, Step
from voxweigh.speakers.protocol import PART_SECONDS
from voxweigh.workflows.casework.sketch import Sketch

PROBE_SECONDS = 6.0
LONG_PROBE_SECONDS = 20.0
"""For the share of pauses, which a few seconds do not tell."""
TELEPHONE_BAND = steps.Band(300.0, 3400.0)
ASSUMED_CODEC = Codec("amr-nb", 5900)
"""For a telephone band whose file names no telephone codec: most calls have a mobile end. A low
rate, as a simulation that is too mild makes the validation too favourable."""
SNRS_DB = range(30, -14, -2)
DIRECT_RATIOS_DB = range(14, -18, -2)
USUAL_T60 = 0.6
"""Where noise hides the decays."""
CLARITY_PER_DB = 0.016
"""Clarity follows the voice as well as the noise, and SNR counts noise that does no harm.
Both are matched, at this rate of exchange."""
NOISE_MARGIN_DB = 3.0
CLEAN_SNR_DB = 20.0
REVERBERANCE_MARGIN = 0.08
FULL_BAND_HZ = 6000
FULL_TELEPHONE_BAND_HZ = 3200
"""These five leave alone what undamaged recordings of different people differ by."""
LEAST_CLIPPING = 0.002
LEAST_DROPOUTS = 0.01
LEAST_USABLE_SHARE = 0.01
DURATIONS_PER_DOUBLING = 3


class History(NamedTuple):
    """What a recording has been through already."""

    is_telephone_band: bool
    codec: Codec | None

    def still_needed(self, chain: Chain) -> Chain:
        """No second telephone line, and no codec that it is stored in at that rate or a lower."""
        kept = [step for step in chain if not self._has_had(step)]
        if self.is_telephone_band and not all(isinstance(step, steps.Excerpt) for step in kept):
            kept.append(steps.LowPass(NARROW_RATE / 2))  # Added noise must not widen the band.
        return tuple(kept)

    def _has_had(self, step: Step) -> bool:
        if isinstance(step, Codec):
            own = self.codec
            is_stored_so = own is not None and own.name == step.name and _rate(own) <= _rate(step)
            return is_stored_so or (self.is_telephone_band and _is_narrow(step))
        return self.is_telephone_band and isinstance(step, steps.Band)


class Clip(NamedTuple):
    """Speech to be degraded, at 16 kHz."""

    samples: Array
    history: History

    def through(self, chain: Chain, seed: int) -> Recording:
        recording = load(self.samples, sample_rate=WIDE_RATE)
        return steps.degrade(recording, self.history.still_needed(chain), seed=seed)


def chain_like(target: Sketch, probes: Sequence[Clip], codecs: Chain | None = None) -> Chain:
    """Without a duration. `codecs` is the declared history; None goes by the file."""
    wanted, channel = target.conditions, _channel(target, codecs)
    measured = cache(lambda chain: _measure(probes, chain))
    room: Chain = ()
    noise: Chain = ()

    def noise_at(snr_db: int) -> Chain:
        return (replace(target.noise, snr_db=float(snr_db)),)

    def room_at(ratio_db: int) -> Chain:
        t60 = max(round(target.t60 or USUAL_T60, 1), 0.2)
        return (steps.SyntheticRoom(t60, float(ratio_db)),)

    def excess_noise_db(chain: Chain) -> float:
        found = measured((*room, *chain, *channel))
        by_clarity = (wanted.clarity - found.clarity) / CLARITY_PER_DB
        return (by_clarity + wanted.snr_db - found.snr_db) / 2

    def fitted_noise() -> Chain:
        if wanted.snr_db > CLEAN_SNR_DB or excess_noise_db(()) > -NOISE_MARGIN_DB:
            return ()
        return noise_at(_nearest(SNRS_DB, lambda db: excess_noise_db(noise_at(db))))

    noise = fitted_noise()
    if wanted.reverberance > measured((*noise, *channel)).reverberance + REVERBERANCE_MARGIN:
        room = room_at(
            _nearest(
                DIRECT_RATIOS_DB,
                lambda db: (
                    measured((*room_at(db), *noise, *channel)).reverberance - wanted.reverberance
                ),
            )
        )
        noise = fitted_noise()
    return (*room, *noise, *channel)


def with_duration(chain: Chain, pse_seconds: float, probes: Sequence[Clip]) -> Chain:
    """Cut to hold as much usable speech as one voice of the case is made from."""
    probed = np.mean([min(len(each.samples) / WIDE_RATE, LONG_PROBE_SECONDS) for each in probes])
    usable_seconds = _measure(probes, chain, LONG_PROBE_SECONDS).pse_seconds
    usable_share = max(usable_seconds / probed, LEAST_USABLE_SHARE)
    seconds = part_seconds(pse_seconds) / usable_share
    grid = round(log2(seconds) * DURATIONS_PER_DOUBLING) / DURATIONS_PER_DOUBLING
    return (steps.Excerpt(round(2**grid, 1)), *chain)


def part_seconds(pse_seconds: float) -> float:
    """A long recording is scored as the mean of equal parts, each of this much usable speech."""
    return pse_seconds / ceil(pse_seconds / PART_SECONDS)


def codec_history(target: Sketch) -> tuple[Codec, ...]:
    stored = (target.codec,) if target.codec else ()
    if target.conditions.is_telephone_band and not any(map(_is_narrow, stored)):
        return (ASSUMED_CODEC, *stored)
    return stored


def _channel(target: Sketch, codecs: Chain | None) -> Chain:
    chain: list[Step] = []
    is_telephone_band = target.conditions.is_telephone_band
    if is_telephone_band:
        chain.append(TELEPHONE_BAND)
    if target.limit_hz < (FULL_TELEPHONE_BAND_HZ if is_telephone_band else FULL_BAND_HZ):
        chain.append(steps.LowPass(max(round(target.limit_hz / 500), 2) * 500.0))
    if target.clipping > LEAST_CLIPPING:
        chain.append(steps.Clipping(min(float(f"{target.clipping:.1g}"), 0.9)))
    chain += codec_history(target) if codecs is None else codecs
    if is_telephone_band and not any(map(_is_narrow, chain)):
        chain.insert(1, steps.LowPass(NARROW_RATE / 2))
    if target.dropouts > LEAST_DROPOUTS:
        chain.append(steps.PacketLoss(min(float(f"{target.dropouts:.1g}"), 0.9)))
    return tuple(chain)


def _rate(codec: Codec) -> int:
    return codec.bit_rate or CODECS[codec.name].bit_rates[0]


def _is_narrow(step: Step) -> bool:
    return isinstance(step, Codec) and CODECS[step.name].rate == NARROW_RATE


def _measure(probes: Sequence[Clip], chain: Chain, seconds: float = PROBE_SECONDS) -> Conditions:
    """The probes' mean duration of usable speech, and the median of the rest."""
    cut = (steps.Excerpt(seconds), *chain)
    table = [conditions_of(Analysis(each.through(cut, seed))) for seed, each in enumerate(probes)]
    typical = Conditions(*np.median(table, axis=0).tolist())
    return typical._replace(pse_seconds=float(np.mean([each.pse_seconds for each in table])))


def _nearest(grid: range, excess: Callable[[int], float]) -> int:
    """The value at which `excess`, which rises along the grid, is closest to 0."""
    place = bisect_left(grid, 0.0, key=excess)
    return min(grid[max(place - 1, 0) : place + 1], key=lambda value: abs(excess(value)))
