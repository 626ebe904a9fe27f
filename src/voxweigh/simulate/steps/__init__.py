"""Kinds of damage, as frozen data that serialises to JSON. All work on 16 kHz samples.

A step's own `seed` fixes its character (this room, this microphone). The generator given to
`apply` fixes only what differs between two recordings made there.
"""

from numpy.random import default_rng

from voxweigh.audio.recording import Recording
from voxweigh.dsp.frames import WIDE_RATE
from voxweigh.simulate.steps.base import PACKET_SAMPLES, wide
from voxweigh.simulate.steps.channels import (
    Band,
    Clipping,
    Codec,
    LowPass,
    Microphone,
    Mistuning,
    PacketLoss,
    Tremolo,
)
from voxweigh.simulate.steps.noises import SHAPE_HZ, Noise, ShapedNoise
from voxweigh.simulate.steps.processing import (
    GainControl,
    Gate,
    Overdrive,
    Quantisation,
    Rattle,
    Suppression,
    Thinning,
)
from voxweigh.simulate.steps.rooms import Echo, Room, SyntheticRoom
from voxweigh.simulate.steps.timing import Excerpt, Speed

__all__ = [
    "PACKET_SAMPLES",
    "SHAPE_HZ",
    "Band",
    "Chain",
    "Clipping",
    "Codec",
    "Echo",
    "Excerpt",
    "GainControl",
    "Gate",
    "LowPass",
    "Microphone",
    "Mistuning",
    "Noise",
    "Overdrive",
    "PacketLoss",
    "Quantisation",
    "Rattle",
    "Room",
    "ShapedNoise",
    "Speed",
    "Step",
    "Suppression",
    "SyntheticRoom",
    "Thinning",
    "Tremolo",
    "degrade",
]

Step = (
    Excerpt
    | Speed
    | Noise
    | ShapedNoise
    | Room
    | SyntheticRoom
    | Echo
    | Microphone
    | Band
    | LowPass
    | Clipping
    | Codec
    | PacketLoss
    | Mistuning
    | Tremolo
    | Suppression
    | GainControl
    | Overdrive
    | Quantisation
    | Thinning
    | Gate
    | Rattle
)
Chain = tuple[Step, ...]


def degrade(recording: Recording, chain: Chain, *, seed: int = 0) -> Recording:
    """The recording after each step in turn, at 16 kHz. The same seed gives the same samples."""
    samples = wide(recording)
    chance = default_rng(seed)
    for step in chain:
        samples = step.apply(samples, chance)
    return Recording(samples, WIDE_RATE, recording.source, recording.channel)
