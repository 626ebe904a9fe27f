"""The commands, which import what they need when they run, so that `--help` is instant."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from typing import Annotated

import typer

from voxweigh.cli import casework, investigate, models, study
from voxweigh.cli.assess import assess
from voxweigh.cli.compare import compare
from voxweigh.cli.evaluate import evaluate
from voxweigh.cli.output import BAD_INPUT, complain
from voxweigh.cli.remake import train_channels, train_frame_model, train_p563, train_roundings
from voxweigh.cli.score import score
from voxweigh.cli.train import train
from voxweigh.errors import InputError

COLLECT_EVERY = 50_000

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (assess, compare, score, evaluate, train):
    app.command()(command)
app.add_typer(models.app, name="models")
app.add_typer(casework.app)
app.add_typer(investigate.app)
app.add_typer(study.app, name="study")
for remake in (train_frame_model, train_channels, train_roundings, train_p563):
    app.command()(remake)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"voxweigh {version('voxweigh')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Quality-aware forensic voice comparison.

    Exit status: 0 done, 2 bad input or usage, 3 comparison declined, 130 interrupted.
    """


def main(arguments: list[str] | None = None) -> None:
    """Without `arguments` this is the whole process, and reads the command line."""
    statuses: list[object] = []
    if arguments is None:
        arguments = sys.argv[1:]
        atexit.register(_leave_threads, statuses)  # The first to be registered runs last.
        # Imports make many objects and little garbage, and at the end none is worth seeking.
        gc.set_threshold(COLLECT_EVERY)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # File names need not be valid text.
    try:
        with _stopping_as_on_ctrl_c():
            sys.exit(_status(arguments or ["--help"]))
    except SystemExit as stop:
        statuses.append(stop.code)
        raise


def _leave_threads(statuses: list[object]) -> None:
    """A job that is still in native code would abort the process as Python shuts down."""
    for status in statuses:
        if status and isinstance(status, int) and threading.active_count() > 1:
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(status)


def _status(arguments: list[str]) -> int:
    """Typer turns Ctrl-C into status 130 and a closed pipe into 1, both without a word."""
    try:
        status = app(arguments, prog_name="voxweigh", standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except InputError as error:
        complain(error)
    except typer.TyperException as error:
        complain(f"{error.format_message().rstrip('.')}; see --help")
    except MemoryError:
        complain("there is not enough memory; close other programs, or give fewer --workers")
    except OSError as error:
        _drop_unwritable_output()
        if isinstance(error, BrokenPipeError):
            return 1
        place = error.filename or "the output"
        complain(f"{place}: {error.strerror or error}; check the disk and access to it")
    return BAD_INPUT


def _drop_unwritable_output() -> None:
    """Or Python would try again as it exits, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _stopping_as_on_ctrl_c() -> Iterator[None]:
    """A `kill` or a closed terminal unwinds too, so that drafts are removed and workers ended."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # nohup
    for number in fatal:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
