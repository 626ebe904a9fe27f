"""Chains as users give them: typed on one line, stored as JSON, or built from steps."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, get_args

import msgspec
from msgspec.structs import replace

from voxweigh.audio.loading import load
from voxweigh.audio.reading import listing, located, open_text
from voxweigh.errors import InputError
from voxweigh.files import PathLike
from voxweigh.simulate.codecs import CODECS
from voxweigh.simulate.steps import Band, Chain, Codec, Noise, Room, ShapedNoise, Step
from voxweigh.simulate.synthetic_noise import SYNTHETIC_NOISES

ChainLike: TypeAlias = PathLike | Sequence[Step]
"""Steps, text such as "noise white 10; codec gsm", or the path of a .json file."""

STEPS: dict[str, type[Step]] = {kind.__name__.lower(): kind for kind in get_args(Step)}
UNTOUCHED = "none"
MOST_STEPS = 50
_QUOTED = r"""(?:"[^"]*"|'[^']*'|[^\s;"'])+|;"""


def read_chain(given: ChainLike) -> Chain:
    """Checked steps, whose files have absolute paths."""
    if isinstance(given, list | tuple):
        return checked(msgspec.to_builtins(given, enc_hook=float), Path())
    path = Path(str(given))
    if path.suffix.lower() != ".json":
        return checked(_parse(str(given)), Path())
    with open_text(path, max_megabytes=1) as file, located(path):
        text = file.read()
        try:
            values = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"is not JSON ({error}); save a chain with `degrade`") from error
        return checked(values, path.parent)


def checked(values: object, folder: Path) -> Chain:
    if not isinstance(values, list | tuple) or len(values) > MOST_STEPS:
        raise InputError(f"a chain is a list of up to {MOST_STEPS} steps; see docs/simulation.md")
    chain = with_files(tuple(map(_step, values)), lambda path: str((folder / path).absolute()))
    for path in files_of(chain):
        if not load(path).samples.any():
            raise InputError(f"{path}: is silent; give a recording of a noise or a room")
    return chain


def read_codecs(history: str | Sequence[str]) -> tuple[Codec, ...]:
    """From names in order, each with an optional bit rate: "amr-nb:7400, mp3", or "none"."""
    names = re.findall(r"[^,;\s]+", history) if isinstance(history, str) else history
    steps = (f"codec {name.replace(':', ' ')}" for name in names if name.lower() != UNTOUCHED)
    return tuple(step for step in read_chain(";".join(steps)) if isinstance(step, Codec))


def files_of(chain: Chain) -> list[str]:
    rooms = [step.path for step in chain if isinstance(step, Room)]
    noises = [name for step in chain if isinstance(step, Noise) for name in step.sources]
    return sorted({*rooms, *(name for name in noises if name not in SYNTHETIC_NOISES)})


def with_files(chain: Chain, moved: Callable[[str], str]) -> Chain:
    def relocated(step: Step) -> Step:
        if isinstance(step, Noise):
            names = (name if name in SYNTHETIC_NOISES else moved(name) for name in step.sources)
            return replace(step, sources=tuple(names))
        return replace(step, path=moved(step.path)) if isinstance(step, Room) else step

    return tuple(map(relocated, chain))


def describe(chain: Chain) -> str:
    """One line for people to read. Defaults and measured shapes are left out."""

    def words(step: Step) -> str:
        names = ["snr_db"] if isinstance(step, ShapedNoise) else step.__struct_fields__
        defaults = {field.name: field.default for field in msgspec.structs.fields(step)}
        values = {name: getattr(step, name) for name in names}
        shown = (f"{name}={_text(v)}" for name, v in values.items() if v != defaults[name])
        return " ".join([type(step).__name__.lower(), *shown])

    return "; ".join(map(words, chain)) or UNTOUCHED


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return "+".join(map(_text, value))
    return f"{value:g}" if isinstance(value, float) else Path(str(value)).name


def _parse(text: str) -> list[dict[str, Any]]:
    steps: list[list[str]] = [[]]
    for word in re.findall(_QUOTED, text):
        if word == ";":
            steps.append([])
        else:
            steps[-1].append(re.sub(r"""(["'])(.*?)\1""", r"\2", word))
    return [_fields(*words) for words in steps if words and words[0].lower() != UNTOUCHED]


def _fields(name: str, *words: str) -> dict[str, Any]:
    """Values come in the order of the step's fields, or as name=value."""
    name = re.sub("[-_]", "", name.lower())
    if name not in STEPS:
        raise InputError(f"{name[:40]!r} is no step; choose from {listing(STEPS)}")
    names = STEPS[name].__struct_fields__
    if len(words) > len(names):
        raise InputError(f"the step {name} has too many values; give only {', '.join(names)}")
    fields: dict[str, Any] = {"step": name}
    for default, word in zip(names, words, strict=False):
        named = re.fullmatch(r"([a-zA-Z]\w*)=(.*)", word)
        key, value = (named[1].lower(), named[2]) if named else (default, word)
        if key in fields:
            raise InputError(f"the step {name} is given {key} twice; give it once")
        fields[key] = [value] if key == "sources" else re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", value)
    return fields


def _step(fields: object) -> Step:
    try:
        step: Step = msgspec.convert(fields, Step, strict=False)
    except ValueError as error:
        name = fields.get("step") if isinstance(fields, dict) else None
        raise InputError(f"the step {name} is wrong: {error}; see docs/simulation.md") from error
    if isinstance(step, Band) and step.low_hz >= step.high_hz:
        raise InputError("the step band ends below its start; give low_hz, then a higher high_hz")
    if isinstance(step, Codec):
        step = replace(step, name=step.name.lower())
        if step.name not in CODECS:
            raise InputError(f"{step.name[:40]!r} is no codec; choose from {listing(CODECS)}")
        if step.bit_rate not in (None, *CODECS[step.name].bit_rates):
            rates = ", ".join(map(str, sorted(CODECS[step.name].bit_rates)))
            raise InputError(f"{step.name} has no bit rate {step.bit_rate}; choose from {rates}")
    return step
