"""Real processes that are interrupted, lose a worker or cannot write end cleanly."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import soundfile

import voxweigh
from voxweigh.workflows.parallel import JOBS_WORTH_PROCESSES, run_jobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and /dev/full")
VOXWEIGH = [sys.executable, "-m", "voxweigh"]


@pytest.fixture
def folder(tmp_path, known, same_voice, monkeypatch):
    (folder := tmp_path / "evidence").mkdir()
    for name, source in (("k.wav", known), ("q.wav", same_voice)):
        soundfile.write(folder / name, voxweigh.load(source, ranges="0-4").samples, 48_000)
    (folder / "trials.csv").write_text("questioned,known\n" + "q.wav,k.wav\n" * 200)
    rows = (f"k.wav,0-{3 + row / 10_000}\n" for row in range(50 * JOBS_WORTH_PROCESSES))
    (folder / "many.csv").write_text("path,ranges\n" + "".join(rows))
    monkeypatch.chdir(folder)
    return folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def workers_of(process):
    tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
    children = [int(pid) for task in tasks for pid in task.read_text().split()]
    return [pid for pid in children if "LokyProcess" in Path(f"/proc/{pid}/cmdline").read_text()]


@pytest.mark.parametrize(
    ("stop", "status", "words"),
    [
        (lambda process, workers: os.killpg(process.pid, signal.SIGINT), 130, ""),
        (lambda process, workers: process.terminate(), 143, ""),
        (lambda process, workers: os.kill(workers[0], signal.SIGKILL), 2, "worker process"),
    ],
    ids=["ctrl-c", "kill", "killed worker"],
)
def test_a_stopped_batch_leaves_no_draft_and_no_worker(folder, tmp_path, stop, status, words):
    (folder / "out.csv").write_text("an earlier result")
    before, kept = contents(folder), tmp_path / "home/unfinished"
    command = [*VOXWEIGH, "assess", "many.csv", "--out", "out.csv", "--workers", "2"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(lambda: len(list(kept.glob("*"))) > 3)
            assert any(folder.glob(".voxweigh-*"))
            stop(process, workers := workers_of(process))
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    lines = [line for line in said.splitlines() if line.strip() and "Assessing" not in line]
    assert (process.returncode, len(lines)) == (status, bool(words)), said
    assert words in said
    assert contents(folder) == before
    assert len(workers) == 2
    wait_until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in workers))


def test_a_job_that_is_still_in_native_code_does_not_abort_the_exit(folder, installed):
    script = """
import sys, time
import numpy as np
from voxweigh.cli.main import app, main
from voxweigh.errors import InputError

@app.command()
def busy():
    from voxweigh.speakers.network import open_network
    from voxweigh.workflows.models import model_path
    from voxweigh.workflows.parallel import run_jobs

    network = open_network(model_path("campplus"))

    def job(works):
        while works:
            network.embed(np.ones((20, 80), np.float32))
        time.sleep(0.1)
        raise InputError("a bad file")

    list(run_jobs(job, [True, False], "Working", workers=2, threads=True))

main()
"""
    done = subprocess.run([sys.executable, "-c", script, "busy"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "voxweigh: a bad file\n")


@pytest.mark.filterwarnings("error")
def test_a_batch_that_is_dropped_says_nothing():
    results = run_jobs(abs, range(50), "Counting", workers=2, threads=True)
    assert next(results) == 0
    results.close()


@pytest.mark.parametrize("command", ["score trials.csv --out x.csv", "assess q.wav --plot x.png"])
def test_a_disk_that_fills_leaves_nothing_half_written(folder, command, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep cut-off bytecode.

    def limit_files():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    before = contents(folder)
    done = subprocess.run(
        [*VOXWEIGH, *command.split()], capture_output=True, text=True, preexec_fn=limit_files
    )
    assert (done.returncode, contents(folder)) == (2, before)
    assert f"{command.split()[-1]}: cannot be written" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_standard_output_on_a_full_disk(folder):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*VOXWEIGH, "models", "list"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"No space left" in done.stderr


def test_a_read_only_evidence_folder(folder, tmp_path):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root may write anywhere")
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def score(out):
        command = [*as_user, *VOXWEIGH, "score", "trials.csv", "--out", out]
        return subprocess.run(command, capture_output=True, text=True)

    for path in (*folder.iterdir(), folder):
        path.chmod(0o555)
    try:
        inside, outside = score("scores.csv"), score(tmp_path / "scores.csv")
    finally:
        folder.chmod(0o755)
    assert (inside.returncode, inside.stderr.count("\n"), outside.returncode) == (2, 1, 0)
    assert "scores.csv: cannot be written (Permission denied)" in inside.stderr
