"""The page in a real browser, as an examiner uses it."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import voxweigh
from voxweigh.evidence.verbal import ratio_text

MARKUP = "<img src=x onerror=alert(1)>"
DRAWN = "#timeline canvas[aria-busy=false]"
INK_SHARES = """canvas => [[34, 96], [134, 170]].map(([top, height]) => {
    const { data } = canvas.getContext("2d").getImageData(0, top, canvas.width, height);
    const isInk = (red, at) => at % 4 == 0 && red < 200 && data[at + 3] > 128;
    return (4 * data.filter(isInk).length) / data.length;
})"""
DROP = """(target, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def drag(page, start, end, *, seconds):
    """Across the timeline, from one time to another."""
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] * start / seconds, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end / seconds, box["y"] + 80, steps=4)
    page.mouse.up()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def saved_ranges(page, server, case, number=0):
    expect(page.locator("#saved")).to_have_text("Saved")
    draft = json.loads((server.workspace / case / "workbench.json").read_text())
    return np.array(draft["exhibits"][number]["ranges"])


def near(ranges):
    return pytest.approx(np.array(ranges), abs=0.03)


def test_a_case_goes_from_upload_to_report_with_the_lr_of_the_command_line(
    page, server, tmp_path, examples, known, same_voice, other_voice
):
    voices = [voxweigh.load(each, ranges="0-10") for each in (same_voice, other_voice)]
    soundfile.write(
        tmp_path / "call.wav", np.concatenate([v.samples for v in voices]), voices[0].sample_rate
    )
    population = server.workspace / "populations"
    subprocess.run([sys.executable, examples / "make_population.py", population], check=True)
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    page.goto(server.address)
    page.get_by_label("Reference of a new case").fill("2031/17")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Add the recordings")).to_be_visible()
    page.get_by_label("Add the questioned recording").set_input_files(tmp_path / "call.wav")
    page.get_by_label("Number of speakers").fill("2")
    page.get_by_role("button", name="Find speakers").click()
    page.get_by_role("button", name="Select speaker1").click()
    assert 8 < saved_ranges(page, server, "2031-17").max() < 11
    page.locator("[data-role=known]").evaluate(
        DROP, [f"{MARKUP}&amp;.opus", list(known.read_bytes())]
    )
    name = "-img src=x onerror=alert(1)-&amp;.opus"
    expect(page.locator("#recording-name")).to_have_text(name)
    page.wait_for_selector(DRAWN)
    drag(page, 2, 14, seconds=25)
    expect(page.locator("#verdict")).to_contain_text("1 region, 12.0 s")

    page.get_by_role("link", name="Case details").click()
    page.get_by_label("Same speaker").fill(MARKUP)
    page.get_by_role("link", name="Compare").click()
    page.get_by_role("button", name="Run comparison").click()
    expect(page.locator(".outcome")).to_contain_text("Indicative, not validated")
    expect(page.locator("#result")).to_contain_text(MARKUP)

    folder = server.workspace / "2031-17"
    command = ["compare", folder / "recordings/call.wav", folder / "recordings" / name, "--json"]
    command += ["--questioned-labels", folder / "selections/call.wav.txt"]
    command += ["--known-labels", folder / f"selections/{name}.txt"]
    expected = json.loads(server.run(*command).stdout)
    assert json.loads((folder / "case.json").read_text())["result"] == expected
    expect(page.locator(".number")).to_have_text(
        f"Likelihood ratio {ratio_text(expected['log10_lr'])}"
    )
    assert server.run("replay", folder).returncode == 0

    page.get_by_role("link", name="Compare").click()
    page.get_by_role("combobox", name="Population").select_option("speakers.csv")
    page.get_by_role("button", name="Run comparison").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Run comparison")).to_be_visible()
    assert [path.name for path in (folder / "runs").iterdir()] == ["001"]
    page.get_by_role("button", name="Run comparison").click()
    page.get_by_role("link", name="Recordings").click()  # The page works on during a run.
    page.wait_for_selector(DRAWN)
    page.get_by_role("link", name="Comparing…").click()
    page.get_by_role("img", name="Tippett plot").evaluate("image => image.decode()")
    expected = json.loads(server.run(*command, "--population", population / "speakers.csv").stdout)
    assert json.loads((folder / "case.json").read_text())["result"] == expected
    expect(page.locator("#result")).to_contain_text(f"{expected['validation']['cllr']:.3f}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report").click()
    assert download.value.path().read_bytes() == (folder / "runs/002/report.html").read_bytes()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open report").click()
    assert MARKUP in opened.value.locator("body").inner_text()
    assert page.locator("img[src=x]").count() == 0
    assert [url for url in asked if not url.startswith(server.address)] == []


def test_regions_are_edited_and_played_by_mouse_and_by_keyboard(
    page, server, case, tmp_path, known
):
    recording = voxweigh.load(known, ranges="0-10")
    soundfile.write(tmp_path / "a.wav", recording.samples, recording.sample_rate)
    server.add(case, tmp_path / "a.wav")
    page.goto(f"{server.address}#{case}")
    page.wait_for_selector(DRAWN)

    def shows(ranges):
        assert saved_ranges(page, server, case) == near(ranges)
        expect(page.locator("[part~=region]")).to_have_count(len(ranges))

    drag(page, 1, 3, seconds=10)
    shows([[1, 3]])
    drag(page, 2.98, 3.98, seconds=10)
    shows([[1, 4]])
    drag(page, 5, 3, seconds=10)
    shows([[1, 5]])
    drag(page, 7, 8, seconds=10)
    shows([[1, 5], [7, 8]])
    press(page, "Delete")
    shows([[1, 5]])
    press(page, "Control+z")
    shows([[1, 5], [7, 8]])
    step = 400 / page.locator("#timeline").bounding_box()["width"]
    press(page, "Home n ArrowLeft Shift+I")
    shows([[1 - step, 5], [7, 8]])
    press(page, "End i ArrowLeft o")
    shows([[1 - step, 5], [7, 8], [10 - step, 10]])
    press(page, "Home n n ArrowRight i ArrowRight x")
    shows([[1 - step, 5], [7, 7 + step], [7 + 2 * step, 8], [10 - step, 10]])

    page.get_by_label("Regions").fill("1-99")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("reaches outside the recording")
    page.get_by_label("Regions").fill("1-1.3, 8-8.3")
    press(page, "Enter")
    shows([[1, 1.3], [8, 8.3]])
    page.reload()
    expect(page.locator("[part~=region]")).to_have_count(2)
    with page.expect_response(re.compile("part=selection")):
        press(page, "s")
    expect(page.locator("#clock")).to_contain_text("0:08.30 /")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    press(page, "p r")
    expect(page.locator("[data-part=region]")).to_have_attribute("aria-pressed", "false")
    press(page, "Space")
    expect(page.locator("#clock")).to_contain_text("0:10.00 /")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_two_hours_are_scrolled_zoomed_and_played_on_a_sliver_of_their_samples(
    page, server, case, tmp_path
):
    minute = np.random.default_rng(0).integers(0, 256, 480_000, np.uint8)
    (tmp_path / "long.ul").write_bytes(minute.tobytes() * 120)
    recording = server.add(case, tmp_path / "long.ul")
    server.api.patch(recording, json={"raw": "mulaw:8000"})
    sizes = []
    page.on("response", lambda response: sizes.append(int(response.headers["content-length"])))
    page.goto(f"{server.address}#{case}")

    def is_drawn():
        page.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        return min(page.wait_for_selector(DRAWN).evaluate(INK_SHARES)) > 0.3

    assert is_drawn()
    page.get_by_label("Regions").fill("1:59:00-1:59:00.5")
    press(page, "Enter")
    expect(page.locator("[part~=region]")).to_have_count(1)
    page.locator("#timeline").hover()
    page.locator("#timeline").focus()
    press(page, "n")
    for _ in range(6):
        press(page, "+ +")
        assert is_drawn()
    expect(page.locator("[part~=region]")).to_be_in_viewport()
    page.mouse.wheel(0, -5000)
    expect(page.locator("[part~=region]")).to_have_count(0)
    assert is_drawn()
    press(page, "Space")
    expect(page.locator("#clock")).to_contain_text("1:59:01")
    press(page, "Space")
    server.api.delete(recording)  # Its assessment is still under way.
    assert sum(sizes) < 0.1 * 2 * 8000 * 7200
