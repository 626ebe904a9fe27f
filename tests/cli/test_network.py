"""No command connects anywhere. strace watches the process and its children, native code too."""

import json
import re
import shutil
import socket
import subprocess
import sys

import pytest
import soundfile

import voxweigh

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")

RUN_ALL = """
import json, sys
from voxweigh.cli.main import main
from voxweigh.workflows import parallel

for command in json.loads(sys.argv[1]):
    parallel.JOBS_WORTH_PROCESSES = 1 if "--workers" in command else 64
    try:
        main(command)
    except SystemExit as stop:
        assert not stop.code, command
"""
COMMANDS = [
    "models list",
    "assess q.wav --plot q.png --export q.rttm",
    "compare q.wav k.wav --system neural --out case",
    "replay case",
    "score key.csv --out scores.csv --system neural --workers 2",
    "evaluate scores.csv --key key.csv",
    "degrade q.wav --out poor.wav --chain codec:gsm",
    "diarize other.opus --system ivector",
    "enroll known.db known.csv",
    "search known.db q.wav",
    "gallery list known.db",
]


def internet_calls(folder, *arguments):
    """The system calls of a Python process that name an Internet address or reach a resolver."""
    log = folder / "calls.log"
    watch = ["strace", "-f", "--seccomp-bpf", "-o", log, "-etrace=connect,sendto,sendmsg,sendmmsg"]
    done = subprocess.run(
        [*watch, sys.executable, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert not done.returncode, done.stderr
    return re.findall(r".*(?:AF_INET|resolve).*", log.read_text())


def test_the_watch_sees_a_child_connect(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        child = f"import socket; socket.create_connection({server.getsockname()})"
        parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
        assert len(internet_calls(tmp_path, "-c", parent)) == 1


def test_commands_connect_nowhere(tmp_path, campplus, known, same_voice, other_voice):
    for name, source in (("k.wav", known), ("q.wav", same_voice), ("o.wav", other_voice)):
        soundfile.write(tmp_path / name, voxweigh.load(source, ranges="0-5").samples, 48_000)
    shutil.copy(other_voice, tmp_path / "other.opus")
    (tmp_path / "key.csv").write_text("questioned,known,same\nq.wav,k.wav,1\no.wav,k.wav,0\n")
    (tmp_path / "known.csv").write_text("path,speaker,session\nk.wav,A,1\n")
    commands = [
        ["models", "install", "campplus", "--from", str(campplus)],
        *([word.replace(":", " ") for word in command.split()] for command in COMMANDS),
    ]
    assert internet_calls(tmp_path, "-c", RUN_ALL, json.dumps(commands)) == []
