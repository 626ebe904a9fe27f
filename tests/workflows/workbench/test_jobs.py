import subprocess
import sys
import time
from functools import partial

import pytest

from voxweigh.workflows.workbench.jobs import DIED, Jobs, Slot

ENDLESS = """
import tempfile, time
from voxweigh.files import atomic_file
from voxweigh.workflows.parallel import progress
tempfile.mkstemp()
with atomic_file(out):
    for _ in progress(range(9000), "Making known-like"):
        time.sleep(0.02)
"""
SERVER = """
import functools, pathlib, sys
from voxweigh.workflows.workbench.jobs import Jobs, Slot
code, folder = sys.argv[1], pathlib.Path(sys.argv[2])
work = functools.partial(exec, code, {"out": folder / "result"})
Jobs(folder).start(Slot(folder, "comparison"), work).wait()
"""


def until(found):
    deadline = time.monotonic() + 60
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def work(code, **names):
    """A child process cannot import a test's own functions."""
    return partial(exec, code, names)


@pytest.fixture
def jobs(tmp_path):
    (tmp_path / "scratch").mkdir()
    jobs = Jobs(tmp_path / "scratch")
    yield jobs
    jobs.end(lambda _: True)


def test_progress_is_relayed_and_a_stopped_job_leaves_nothing(jobs, tmp_path):
    slot, other = Slot(tmp_path, "comparison"), Slot(tmp_path / "other", "comparison")
    job = jobs.start(slot, work(ENDLESS, out=tmp_path / "result"), goal=1)
    assert (
        jobs.start(other, work("open(out, 'w')", out=tmp_path / "late")).progress.state == "waiting"
    )
    stage = until(lambda: job.progress.stage)
    assert (stage.name, stage.total) == ("Making known-like", 9000)
    assert jobs.start(slot, print, goal=1) is job
    jobs.stop(other)
    jobs.end(lambda _: True)
    assert jobs.progress(slot) is None
    assert [path.name for path in tmp_path.rglob("*")] == ["scratch"]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("from voxweigh.errors import InputError; raise InputError('a: b; c')", "a: b; c"),
        ("1 / 0", "voxweigh failed (ZeroDivisionError"),
        ("import os; os._exit(9)", DIED),
    ],
)
def test_a_failure_is_told_and_is_not_tried_again_unasked(jobs, tmp_path, code, error):
    slot = Slot(tmp_path, "whole")
    job = jobs.start(slot, work(code))
    job.wait()
    assert jobs.progress(slot).error.startswith(error)
    assert jobs.start(slot, work("")) is job
    jobs.stop(slot)
    jobs.start(slot, work("")).wait()
    assert jobs.progress(slot) is None


def test_a_job_ends_and_tidies_up_when_its_server_is_killed(tmp_path):
    with subprocess.Popen([sys.executable, "-c", SERVER, ENDLESS, tmp_path]) as server:
        try:
            (draft,) = until(lambda: list(tmp_path.glob(".voxweigh-*")))
        finally:
            server.kill()
    until(lambda: not draft.exists())
