"""The life of a job inside its own process."""

import io
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import dataclass
from multiprocessing.connection import Connection
from threading import Thread

from threadpoolctl import threadpool_limits

from voxweigh.errors import InputError

PRIVATE_UMASK = 0o077
NICENESS = 10
"""The server and the browser come first."""
GRACE_SECONDS = 2
"""For a stopped job to remove its half-written files."""
_BAR = re.compile(r"([^\r\n:]+): +\d+%\|.*\| *(\d+)/(\d+)")


@dataclass(frozen=True)
class Stage:
    name: str
    done: int
    total: int


def live(work: Callable[[], object], scratch: str, parent: Connection) -> None:
    """Sends each `Stage`, and last None or the message of what went wrong."""
    os.umask(PRIVATE_UMASK)
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to act on.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    Thread(target=_end_with_parent, daemon=True).start()
    parent.send(_outcome(work, parent))


def _outcome(work: Callable[[], object], parent: Connection) -> str | None:
    try:
        with redirect_stderr(_Bars(parent)), threadpool_limits(1):
            work()
    except InputError as error:
        return str(error)
    except Exception as error:
        traceback.print_exc()
        return f"voxweigh failed ({error!r}); please report it, with what the terminal shows"
    return None


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(0)


class _Bars(io.TextIOBase):
    """Stands in for the terminal on which long work draws its progress."""

    def __init__(self, parent: Connection) -> None:
        self._parent, self._terminal = parent, sys.stderr

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if bar := _BAR.search(text):
            self._parent.send(Stage(bar[1], int(bar[2]), int(bar[3])))
        elif text.strip():
            print(text.strip(), file=self._terminal)
        return len(text)
