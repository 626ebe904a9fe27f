"""Random recording conditions, much wider than any one noise collection gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from numpy.random import Generator

from voxweigh.dsp.frames import NARROW_RATE
from voxweigh.simulate import steps
from voxweigh.simulate.codecs import CODECS
from voxweigh.simulate.steps import Chain, Noise, Step
from voxweigh.simulate.synthetic_noise import SYNTHETIC_NOISES

T = TypeVar("T")

# A call is GSM or AMR more often than anything else.
TELEPHONE_CODECS = ["gsm", "gsm", "amr-nb", *(n for n in CODECS if CODECS[n].rate == NARROW_RATE)]
WIDEBAND_CODECS = [name for name in CODECS if name not in TELEPHONE_CODECS]


@dataclass(frozen=True)
class Materials:
    """Paths of recordings to build scenes from. Any may be empty."""

    noises: tuple[str, ...] = ()
    rooms: tuple[str, ...] = ()
    talkers: tuple[str, ...] = ()


def random_scene(materials: Materials, rng: Generator) -> Chain:
    """Damage in the order in which it happens: room, noise, microphone, transmission."""
    scene: list[Step] = []
    if rng.random() < 0.3:
        scene.append(_room(materials, rng))
    intrusion = rng.random()
    if rng.random() < (0.4 if intrusion < 0.35 else 0.85):
        floor_db = 8 if intrusion < 0.35 else -2
        scene.append(
            random_noise(materials, rng, snr_db=rng.triangular(floor_db, floor_db + 5, 30))
        )
    if intrusion < 0.23:
        snr_db, share = rng.uniform(-15, 2), rng.uniform(0.2, 0.65)
        scene.append(random_noise(materials, rng, snr_db=snr_db, share=share))
    elif intrusion < 0.35 and materials.talkers:
        talker = (_pick(materials.talkers, rng),)
        scene.append(Noise(talker, rng.uniform(-3, 10), share=rng.uniform(0.2, 0.7)))
    if rng.random() < 0.35:
        scene.append(steps.Microphone(rng.uniform(1, 6), rng.normal(0, 1.5), random_seed(rng)))
    return (*scene, *_transmission(rng))


def with_device(scene: Chain, rng: Generator) -> Chain:
    """The scene through something that real recordings often pass before their transmission."""
    sent = (steps.Band, steps.Clipping, steps.Codec)
    cut = next((place for place, step in enumerate(scene) if isinstance(step, sent)), len(scene))
    hiss = Noise(("white",), rng.uniform(30, 55))
    suppression = steps.Suppression(2 ** rng.uniform(0.5, 3.5), rng.uniform(-35, -10))
    gain_control = steps.GainControl(10 ** rng.uniform(-1.8, 0), rng.uniform(2, 10))
    overdrive = steps.Overdrive(rng.uniform(-8, 8))
    narrow = steps.Band(rng.uniform(250, 550), rng.uniform(2200, 3200), int(rng.integers(3, 7)))
    cloth = steps.Band(30, rng.uniform(500, 2000), int(rng.integers(1, 4)))
    surfaces = [steps.Echo(10 ** rng.uniform(-3.3, -1.7), rng.uniform(-7, -1)) for _ in range(3)]
    devices: list[Chain] = [
        (suppression,),
        (suppression, gain_control),
        (gain_control, overdrive),
        (narrow, overdrive, narrow),
        (cloth, hiss),
        tuple(surfaces[: rng.integers(1, 4)]),
        (surfaces[0], steps.Echo(rng.uniform(0.03, 0.25), rng.uniform(-15, -5))),
        (steps.Microphone(rng.uniform(6, 11), rng.normal(0, 3), random_seed(rng)), hiss),
    ]
    return (*scene[:cut], *_pick(devices, rng), *scene[cut:])


def strange_scene(materials: Materials, rng: Generator) -> Chain:
    """A stand-in for damage, or for a kind of voice, that nobody thought to simulate.

    Most have no other damage, since strangeness misleads most in clear speech.
    """
    sign, kind = _pick((-1, 1), rng), rng.random()
    clipping = steps.Clipping(10 ** rng.uniform(-1.6, -0.4))
    if kind < 0.3:  # A call that was copied on its way to the laboratory.
        copying: list[Step] = [
            *[_codec(WIDEBAND_CODECS, rng)] * 2,
            _codec(TELEPHONE_CODECS, rng),
            random_noise(Materials(), rng, snr_db=rng.uniform(25, 45)),
            clipping,
        ]
        return _line(rng), _codec(TELEPHONE_CODECS, rng), *_some(copying, rng)
    options: list[Step] = [
        *[steps.Speed(round(2 ** (sign * rng.uniform(0.15, 0.4)), 2))] * 3,
        steps.Mistuning(sign * rng.uniform(20, 200)),
        steps.Tremolo(10 ** rng.uniform(0.8, 2.3), rng.uniform(0.5, 1)),
        steps.Quantisation(int(rng.integers(4, 7))),
        steps.Thinning(rng.uniform(0.08, 0.3)),
        steps.Gate(rng.uniform(-18, -6)),
        steps.Rattle(rng.uniform(0.1, 0.7)),
        clipping,
    ]
    return _pick(options, rng), *(random_scene(materials, rng) if kind > 0.8 else ())


def random_noise(materials: Materials, rng: Generator, *, snr_db: float, share: float = 1) -> Noise:
    kind = rng.random()
    if kind < 0.15 and materials.talkers:
        sources = tuple(_pick(materials.talkers, rng) for _ in range(rng.integers(4, 11)))
    elif kind < 0.55 and materials.noises:
        sources = tuple(_pick(materials.noises, rng) for _ in range(1 + (rng.random() < 0.2)))
    else:
        sources = (_pick([*SYNTHETIC_NOISES, "musical"], rng),)
        return Noise(sources, snr_db, share, seed=random_seed(rng))
    speed = round(2 ** rng.normal(0, 0.1 if len(sources) > 2 else 0.25), 2)
    return Noise(sources, snr_db, share, speed, rng.uniform(0, 6), random_seed(rng))


def is_crosstalk(step: Step, materials: Materials) -> bool:
    return (
        isinstance(step, Noise) and len(step.sources) == 1 and step.sources[0] in materials.talkers
    )


def _room(materials: Materials, rng: Generator) -> Step:
    if materials.rooms and rng.random() < 0.45:
        return steps.Room(_pick(materials.rooms, rng))
    return steps.SyntheticRoom(0.15 * 12 ** rng.random(), rng.uniform(-7, 12), random_seed(rng))


def _transmission(rng: Generator) -> list[Step]:
    chain: list[Step] = []
    channel = rng.random()
    if channel < 0.32:
        chain.append(_line(rng))
    elif channel > 0.93:
        chain.append(
            steps.Band(rng.uniform(50, 400), rng.uniform(2500, 6000), int(rng.integers(4, 12)))
        )
    if rng.random() < 0.07:
        chain.append(steps.Clipping(10 ** rng.uniform(-2.5, -0.6)))
    if channel < 0.5:
        chain.append(_codec(TELEPHONE_CODECS if channel < 0.38 else WIDEBAND_CODECS, rng))
        if rng.random() < 0.12:
            chain.append(steps.PacketLoss(rng.uniform(0.01, 0.15), int(rng.integers(1, 5))))
    return chain


def _line(rng: Generator) -> Step:
    return steps.Band(rng.uniform(150, 380), rng.uniform(3100, 3700), int(rng.integers(3, 7)))


def _codec(names: Sequence[str], rng: Generator) -> Step:
    name = _pick(names, rng)
    return steps.Codec(name, _pick(CODECS[name].bit_rates, rng))


def _some(options: Sequence[T], rng: Generator) -> list[T]:
    return [_pick(options, rng) for _ in range(rng.integers(1, 3))]


def _pick(options: Sequence[T], rng: Generator) -> T:
    return options[int(rng.integers(len(options)))]


def random_seed(rng: Generator) -> int:
    return int(rng.integers(2**31))
