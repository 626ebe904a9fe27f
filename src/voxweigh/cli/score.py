from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from voxweigh.cli import options
from voxweigh.cli.output import BAD_INPUT, complain, hint_at_neural, say


def score(
    trials: Annotated[Path, Argument(help="A CSV table with the columns questioned,known.")],
    out: Annotated[Path, Option(help="The table to write, with score,log10_lr,status.")],
    system: options.SystemName = None,
    exact: Annotated[
        bool, Option("--exact", help="Run the network at full precision, as compare does.")
    ] = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Score a table of trials."""
    from voxweigh.workflows.cluster import on_cluster
    from voxweigh.workflows.compare import INDICATIVE
    from voxweigh.workflows.score import OK
    from voxweigh.workflows.score import score as run

    with on_cluster(cluster):
        scores = run(trials, out=out, system=system, exact=exact, workers=workers)
    for error in scores.errors:
        complain(error)
    scored = f"{(scores.status == OK).sum():,} of {len(scores.status):,} trials"
    source = scores.system + (" in 8 bits" if scores.precision == "int8" else "")
    say(f"{out}: {scored} have an LR from {source} ({INDICATIVE})", error=True)
    hint_at_neural(system, scores.system)
    if scores.errors:
        raise typer.Exit(BAD_INPUT)
