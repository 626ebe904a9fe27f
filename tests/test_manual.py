"""The manual's links, and its examples as they are printed."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import typer

import voxweigh
from voxweigh.audio.labels import Label, write_labels
from voxweigh.cli.main import app, main
from voxweigh.workflows.casework import held_out, validate

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUN = ("README", "assessment", "casework", "investigations", "measures", "simulation", "usage")
"""The other pages need a corpus, a cluster or a browser, and have tests of their own."""
NOT_RUN = ("models install", "train-", "serve")


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)


def commands(code, programs=("voxweigh",)):
    lines = code.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True) for line in lines if line.startswith(programs)]


def run_page(page, programs=("voxweigh",)):
    names = {"voxweigh": voxweigh}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for program, *words in commands(code, programs):
            if program == "python":
                run_script(*words)
            elif not " ".join(words).startswith(NOT_RUN):
                with pytest.raises(SystemExit) as stop:
                    main(words)
                assert stop.value.code == 0, words


def run_script(*words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", list(map(str, words)))
        runpy.run_path(sys.argv[0])


@pytest.fixture
def checkout(tmp_path, monkeypatch, examples):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(held_out, "FOLDS", 4)
    monkeypatch.setattr(validate, "RESAMPLES", 40)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory, examples, known, same_voice, other_voice):
    """A folder with synthetic speech under every name that the examples use."""
    folder = tmp_path_factory.mktemp("stand-ins")
    suspect, caller, other = (voxweigh.load(p).samples for p in (known, same_voice, other_voice))
    rate = voxweigh.load(known).sample_rate
    half, turn = len(suspect) // 2, 8 * rate
    sounds = {
        "call.wav": np.column_stack([caller[:turn]] * 2),
        "questioned.wav q.wav in.wav message.opus evidence/a.wav intercepts/a.wav": caller[:turn],
        "interview.wav interview1.wav suspect.wav k.wav": suspect[:half],
        "interview2.wav": suspect[half:],
        "other.wav intercept.wav": other,
        "street.wav": np.random.default_rng(0).normal(0, 0.1, turn),
        "conversation.wav": np.append(other[:turn], caller[:turn]),
    }
    for names, samples in sounds.items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            soundfile.write(folder / name, samples, rate, format="WAV")
    labels = [Label(0, 9, "Suspect")]
    write_labels(folder / "interview.TextGrid", labels, seconds=9, recording_name="interview")
    shutil.copy(examples / "case.toml", folder)
    run_script(examples / "make_population.py", folder)
    key = "questioned,known,same\nq.wav,k.wav,1\nother.wav,k.wav,0\n"
    tables = {
        "speakers.csv": (folder / "speakers.csv").read_text().replace(",F", ",M"),
        "suspects.csv": "path,speaker,session\nsuspect.wav,J. Roe,1\nother.wav,J. Doe,1\n",
        "trials.csv": key,
        "key.csv": key,
    }
    for name, text in tables.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("name", voxweigh.__all__)
def test_every_public_name_imports(name):
    assert getattr(voxweigh, name).__name__ == name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_names_in_the_manual_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
    assert set(re.findall(r"voxweigh\.(\w+)\(", text)) <= set(voxweigh.__all__)


def test_every_printed_command_has_real_options():
    shell = [code for page in PAGES for language, code in blocks(page) if language == "sh"]
    printed = [words for code in shell for words in commands(code)]
    assert len(printed) > 30
    for _, *words in printed:
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("voxweigh", words)


@pytest.mark.parametrize("name", RUN)
def test_the_examples_of_a_page_run(name, checkout, stand_ins):
    shutil.copytree(stand_ins, ".", dirs_exist_ok=True)
    (page,) = (page for page in PAGES if page.stem == name)
    assert blocks(page)
    run_page(page)


def test_the_tutorial_goes_as_it_says(checkout, capsys):
    run_page(ROOT / "docs/tutorial.md", ("voxweigh", "python"))
    printed = capsys.readouterr().out
    for words in ("SUITABLE", "LIMITED", "VALIDATION", "Questioned-like", "RESULT", "Run 1 HOLDS"):
        assert words in printed
    assert Path("tutorial/case/runs/001/report.html").exists()
