"""Commands that remake the small models which every system shares."""

from pathlib import Path
from typing import Annotated

from typer import Option

from voxweigh.cli import options


def train_frame_model(
    speech: options.Speech,
    out: Annotated[Path, Option(help="The .safetensors file to write.")],
    noise: options.Noise = None,
    rooms: options.Rooms = None,
    copies: Annotated[int, Option(min=1, metavar="N", help="Mixtures of each recording.")] = 20,
    epochs: Annotated[int, Option(min=1, metavar="N")] = 16,
    seed: options.Seed = 0,
) -> None:
    """Remake the bundled frame model. Needs the train extra."""
    from voxweigh.workflows.training.frame_model import train_frame_model as run

    run(speech, out=out, noise=noise, rooms=rooms, copies=copies, epochs=epochs, seed=seed)


def train_p563(
    speech: options.Speech,
    out: Annotated[Path, Option(help="The .json file to write.")],
    noise: options.Noise = None,
    rooms: options.Rooms = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
) -> None:
    """Remake the bundled mapping of p563_style. Needs the train extra."""
    from voxweigh.workflows.training.p563 import train_p563 as run

    run(speech, out=out, noise=noise, rooms=rooms, seed=seed, workers=workers)


def train_channels(
    speech: options.Speech,
    out: Annotated[Path, Option(help="The .safetensors file to write.")],
    noise: options.Noise = None,
    rooms: options.Rooms = None,
) -> None:
    """Remake the bundled model of usual channels."""
    from voxweigh.workflows.training.channels import train_channels as run

    run(speech, out=out, noise=noise, rooms=rooms)


def train_roundings(
    speech: options.Speech,
    out: Annotated[Path, Option(help="The .safetensors file to write.")],
    noise: options.Noise = None,
    rooms: options.Rooms = None,
) -> None:
    """Remake the bundled rounding of campplus to 8 bits."""
    from voxweigh.workflows.training.roundings import train_roundings as run

    run(speech, out=out, noise=noise, rooms=rooms)
