"""The workbench on a two-hour recording, in Chromium, while idle and while a comparison runs.

    workbench.py [--hours H]

The recording is a synthetic example, repeated, as 16 kHz WAV. Needs chromium on the PATH.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import numpy as np
import psutil
import soundfile
import soxr
from playwright.sync_api import sync_playwright

import voxweigh

EXAMPLES = Path(__file__).parent.parent / "examples"
RATE = 16_000
REGIONS = 1000
CASE, LONG = "cases/long", "cases/long/recordings/long.wav"
DRAWN = "#timeline canvas[aria-busy=false]"
TOUR = """async () => {
    const timeline = document.querySelector("#timeline"), gaps = [];
    const clientX = innerWidth / 2;
    let before = await new Promise(requestAnimationFrame);
    const turn = async (frames, wheel) => {
        while (frames--) {
            timeline.dispatchEvent(new WheelEvent("wheel", { clientX, ...wheel }));
            const now = await new Promise(requestAnimationFrame);
            gaps.push(now - before);
            before = now;
        }
    };
    for (let stop = 0; stop < 4; stop++) {
        await turn(18, { ctrlKey: true, deltaY: -40 });
        await turn(60, { deltaX: 25 });
    }
    await turn(80, { ctrlKey: true, deltaY: 40 });
    return gaps;
}"""
"""A turn of the wheel in every frame: in to 2 s a screen, scrolling on the way, and out again."""


def say(what, value):
    print(f"| {what} | {value} |", flush=True)


def spread(milliseconds):
    return "{:.0f} ms, 95 % within {:.0f} ms".format(*np.percentile(milliseconds, [50, 95]))


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def write_long(path, hours):
    voice = voxweigh.load(EXAMPLES / "synthetic_questioned_a.opus")
    samples = soxr.resample(voice.samples, voice.sample_rate, RATE)
    soundfile.write(path, np.resize(samples, round(hours * 3600 * RATE)), RATE)


def add(api, file, role):
    with file.open("rb") as body:
        query = {"name": file.name, "role": role}
        api.post(f"{CASE}/recordings", params=query, content=body).raise_for_status()


def until(api, holds):
    while not holds(view := api.get(CASE).raise_for_status().json()):
        time.sleep(0.2)
    return view


def tile_times(api, seconds):
    """Of spectrogram tiles, which cost most, at random places and zoom levels."""
    key, rng = api.get(CASE).json()["recordings"][0]["sound_key"], np.random.default_rng(0)
    samples = int(seconds * RATE)
    levels = rng.integers(3, samples.bit_length() - 9, 100)
    tiles = [f"{level}/{rng.integers(samples) >> (level + 9)}" for level in levels]
    paths = (f"{LONG}/tiles/{key}/spectrogram/{tile}" for tile in tiles)
    return [1000 * timed(lambda path=path: api.get(path).raise_for_status()) for path in paths]


def tour(page):
    """The time from frame to frame, and the page's own share, which other load does not move."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    gaps = page.evaluate(TOUR)
    metrics = {
        each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]
    }
    tools.detach()
    return f"{spread(gaps)}; {1000 * metrics['TaskDuration'] / len(gaps):.1f} ms of the page's CPU"


def measure(server, page, address, folder, seconds):
    api = httpx2.Client(base_url=f"{address}api/", timeout=600, trust_env=False)
    api.post("cases", json={"reference": "long"})
    say("Upload", f"{timed(lambda: add(api, folder / 'long.wav', 'questioned')):.0f} s")
    for what, name in (("Then until it shows", "sound"), ("Then until its verdict", "assessment")):
        say(what, f"{timed(lambda n=name: until(api, lambda v: v['recordings'][0][n])):.0f} s")
    say("A tile", spread(tile_times(api, seconds)))

    sizes = []
    page.on("response", lambda response: sizes.append(int(response.headers["content-length"])))
    page.goto(f"{address}#long")
    page.wait_for_selector(DRAWN)
    say("Sent for the page with all of it in view", f"{sum(sizes) / 1e6:.1f} MB")
    sizes.clear()
    say("A frame of the tour", tour(page))
    say("Sent for the tour", f"{sum(sizes) / 1e6:.1f} MB")
    sizes.clear()
    page.keyboard.press("Space")
    page.wait_for_timeout(5000)
    page.keyboard.press("Space")
    say("Sent for 5 s of playing", f"{sum(sizes) / 1e6:.1f} MB")

    starts = np.linspace(0, seconds - 1, REGIONS)
    api.patch(LONG, json={"ranges": [[start, start + 0.3] for start in starts]}).raise_for_status()
    add(api, EXAMPLES / "synthetic_known_a.opus", "known")
    api.put(
        f"{CASE}/method", json={"population": "speakers.csv", "system": "gmm"}
    ).raise_for_status()
    until(api, lambda view: not view["obstacles"])
    page.reload()
    page.wait_for_selector(DRAWN)
    api.post(f"{CASE}/comparison", json={"override": "A benchmark."}).raise_for_status()
    page.evaluate("dispatchEvent(new Event('focus'))")  # The page now follows the comparison.
    say(f"A frame, with {REGIONS} regions and a comparison running", tour(page))
    say("A tile, meanwhile", spread(tile_times(api, seconds)))
    saves = [1000 * timed(lambda: api.put(f"{CASE}/details", json={})) for _ in range(20)]
    say("Saving a change, meanwhile", spread(saves))
    work = api.get(CASE).json()["comparison"] or {}
    assert work.get("state") == "running", "the comparison ended before the measuring did"
    say("Cancelling it", f"{timed(lambda: api.delete(f'{CASE}/comparison')):.1f} s")
    say("The server's memory", f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB")
    cached = (path.stat().st_size for path in folder.glob("cases/long/.cache/**/*"))
    say("The case's cache on disk", f"{sum(cached) / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hours", type=float, default=2)
    hours = parser.parse_args().hours
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        write_long(folder / "long.wav", hours)
        maker = [sys.executable, EXAMPLES / "make_population.py", folder / "cases/populations"]
        subprocess.run(maker, check=True, capture_output=True)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 1360, "height": 900})
        command = [sys.executable, "-m", "voxweigh", "serve", folder / "cases"]
        home = os.environ | {"VOXWEIGH_HOME": str(folder / "home")}  # No population is cached.
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=home) as server:
            try:
                measure(server, page, server.stdout.readline().strip(), folder, hours * 3600)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
