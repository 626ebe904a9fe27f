from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from voxweigh.cli import options
from voxweigh.cli.output import say
from voxweigh.errors import InputError


def serve(
    workspace: Annotated[
        Path | None,
        Argument(help="The folder that holds the cases. The default is in your data folder."),
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The default, 0, is any free one.")
    ] = 0,
    population: Annotated[
        list[Path] | None, Option(help="A manifest or folder of speakers to offer. Repeatable.")
    ] = None,
    system: Annotated[
        list[str] | None, Option(metavar="FOLDER", help="A trained system to offer. Repeatable.")
    ] = None,
    workers: options.Workers = None,
) -> None:
    """Start the workbench: listen, select, compare and report in a browser on this machine."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError('the workbench is not installed; in the clone, run pip install ".[web]"')
    from voxweigh.web.server import serve as run

    def announce(address: str) -> None:
        say("Open this address, and keep it to yourself. Ctrl+C stops the workbench.", error=True)
        print(address, flush=True)

    run(
        workspace,
        port=port,
        populations=population or (),
        systems=system or (),
        workers=workers,
        announce=announce,
    )
