from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from voxweigh.cli import options
from voxweigh.cli.output import say


def train(
    speech: options.Speech,
    out: Annotated[Path, Option(help="A new folder for the system.")],
    kind: Annotated[Literal["gmm", "ivector", "neural"], Option(help="The speaker model.")] = "gmm",
    weights: Annotated[
        Literal["none", "classic", "learned"], Option(help="The frame weights.")
    ] = "learned",
    model: Annotated[
        str | None, Option(help="For neural: a 3D-Speaker ONNX file, or campplus.")
    ] = None,
    calibration: Annotated[
        Path | None, Option(help="Other speakers to calibrate on, with two or more sessions each.")
    ] = None,
    hold_out: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Speakers of SPEECH to calibrate on. By default none with --calibration, "
            "and otherwise up to half.",
        ),
    ] = None,
    noise: options.Noise = None,
    rooms: options.Rooms = None,
    plain_calibration: Annotated[
        bool, Option("--plain-calibration", help="One score-to-LR map, whatever the quality.")
    ] = False,
    components: Annotated[
        int | None,
        Option(
            metavar="N", help="Gaussians, a power of two. By default 256 for gmm, 128 for ivector."
        ),
    ] = None,
    copies: Annotated[
        int, Option(metavar="N", help="Degraded copies of each background voice.")
    ] = 12,
    scenes: Annotated[int, Option(metavar="N", help="Simulated conditions to calibrate in.")] = 540,
    population: Annotated[
        str | None, Option(help="Who the speakers are, for results to quote.")
    ] = None,
    cache: Annotated[
        Path | None, Option(help="A folder that keeps the degraded copies for further runs.")
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Train, calibrate and validate a system on labelled speech."""
    arguments = dict(locals())
    from voxweigh.workflows.cluster import on_cluster
    from voxweigh.workflows.training.system import train as run

    with on_cluster(arguments.pop("cluster")):
        record = run(**arguments).record
    low, high = record.weigher.bounds
    say(f"{out}: log10 LR is bounded to {low:+.2f} and {high:+.2f}.")
    say(f"Cross-validated on {record.validation.speakers} speakers:")
    for name, found in record.validation.by_trial_kind.items():
        say(f"  {name:32}EER {found.eer_percent:5.1f} %   Cllr {found.cllr:.3f}")
