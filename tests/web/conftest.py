import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from urllib.parse import quote

import httpx2
import pytest

PATIENCE_SECONDS = 120


class Server:
    """`voxweigh serve` in its own process, with a client for its API."""

    def __init__(self, folder, *options):
        self.workspace = folder / "cases"
        self.environment = os.environ | {"VOXWEIGH_HOME": str(folder / "home")}
        command = [sys.executable, "-m", "voxweigh", "serve", self.workspace, *options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=self.environment, umask=0o022
        )
        self.address = self.process.stdout.readline().strip()
        self.api = httpx2.Client(
            base_url=f"{self.address}api/", timeout=PATIENCE_SECONDS, trust_env=False
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.close()
        self.process.terminate()
        self.process.communicate()

    def create(self, name):
        self.api.post("cases", json={"reference": name}).raise_for_status()
        return name

    def add(self, case, file, role="questioned", name=None):
        """The path of the recording in the API."""
        query = {"name": name or file.name, "role": role}
        added = self.api.post(f"cases/{case}/recordings", params=query, content=file.read_bytes())
        return f"cases/{case}/recordings/{quote(added.raise_for_status().json()['name'])}"

    def until(self, case, holds):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds(view := self.api.get(f"cases/{case}").raise_for_status().json()):
            assert time.monotonic() < deadline, view
            time.sleep(0.05)
        return view

    def settled(self, case):
        """The case once nothing that it waits for is under way."""

        def is_settled(view):
            works = [
                each[name] for each in view["recordings"] for name in ("work", "speakers_work")
            ]
            return all(not work or work["error"] for work in (view["comparison"], *works))

        return self.until(case, is_settled)

    def run(self, *arguments):
        """The command line, with the same models and cache."""
        command = [sys.executable, "-m", "voxweigh", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=self.environment)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def start(tmp_path):
    """Starts servers on this test's own workspace."""
    with ExitStack() as servers:
        yield lambda *options: servers.enter_context(Server(tmp_path, *options))


@pytest.fixture
def case(server, tmp_path):
    return server.create(tmp_path.name)


@pytest.fixture
def page():
    """A page in Chromium, on which no script may fail and no policy may be broken."""
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which(os.environ.get("VOXWEIGH_TEST_BROWSER", "chromium"))
    if not program:
        stop = pytest.fail if os.environ.get("VOXWEIGH_REQUIRE_DATA") else pytest.skip
        stop("needs chromium on the PATH, or VOXWEIGH_TEST_BROWSER")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        opened, faults = browser.new_page(viewport={"width": 1360, "height": 900}), []
        opened.set_default_timeout(1000 * PATIENCE_SECONDS)
        opened.on("pageerror", lambda error: faults.append(error.stack))
        opened.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        yield opened
        browser.close()
    assert faults == []
