"""Whole cases on a small population: twelve speakers, each in two sessions of seven seconds."""

import csv
import json
import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxweigh.audio.loading import load
from voxweigh.audio.manifests import read_speech
from voxweigh.cli.main import main
from voxweigh.errors import InputError
from voxweigh.report.case import run_case
from voxweigh.workflows import compare as comparing
from voxweigh.workflows.casework import held_out, validate, versions
from voxweigh.workflows.casework.degrade import degrade
from voxweigh.workflows.casework.population import Population
from voxweigh.workflows.casework.record import read_case
from voxweigh.workflows.casework.replay import replay
from voxweigh.workflows.evaluate import evaluate
from voxweigh.workflows.listener import Listener

MARKUP = "<img src=x onerror=alert(1)>"
QUESTIONED = "q&amp;$x$.wav" if os.name == "nt" else f"q{MARKUP}$x$.wav"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def write_manifest(path, rows, columns=("path", "speaker", "session", "sex")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *rows])
    return path


@pytest.fixture(scope="module", autouse=True)
def quick_validation():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(held_out, "FOLDS", 4)
        patch.setattr(validate, "RESAMPLES", 40)
        yield


@pytest.fixture(scope="module")
def lab(shared, tmp_path_factory):
    """A folder with a population, and with a case's recordings of a thirteenth man."""
    folder = tmp_path_factory.mktemp("lab")
    sessions = {}
    for entry in read_speech(shared / "data/speech/calibration/manifest.csv"):
        if entry.columns["sex"] == "M":
            sessions.setdefault(entry.speaker, {})[entry.session] = entry.item
    rows = []
    for speaker in sorted(sessions)[:13]:
        for session, item in list(sessions[speaker].items())[:2]:
            rows.append((f"{speaker}{session}.flac", speaker, session, "M"))
            degrade(load(item, ranges="1-8"), "none", out=folder / rows[-1][0])
    degrade(folder / rows[-1][0], "noise white 15", out=folder / QUESTIONED)
    (folder / rows[-2][0]).rename(folder / "known.flac")
    write_manifest(folder / "speakers.csv", rows[:-2])
    (folder / "case.toml").write_text(
        f'reference = "</title><script>x</script>"\nLanguage = "{MARKUP}"\n'
        "[verbal_scale]\n'<b>some</b>' = 1\n"
    )
    return folder


@pytest.fixture(scope="module")
def rows(lab):
    with (lab / "speakers.csv").open() as file:
        return [(str(lab / path), *rest) for path, *rest in list(csv.reader(file))[1:]]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def case(lab, cache):
    population = Population(lab / "speakers.csv", {"Sex": "m"}, cache=cache)
    return run_case(
        lab / QUESTIONED,
        lab / "known.flac",
        out=lab / "case",
        population=population,
        details=lab / "case.toml",
        system="ivector",
    )


def compare(lab, cache, manifest, **options):
    population = Population(manifest, cache=cache, **options)
    return comparing.compare(
        lab / QUESTIONED, lab / "known.flac", population=population, system="ivector"
    )


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code or 0, *capsys.readouterr()


def test_the_result_is_validated_bounded_and_put_into_words(case):
    result = case.comparison
    assert 0 < result.log10_lr <= result.bounds[1] <= 2.43  # 264 pairs of sessions
    assert result.verbal.startswith("<b>some</b> support for the same")
    figures = result.summary()["validation"]
    assert figures["speakers"] == figures["same_session_pairs"] == 12
    assert figures["cllr_interval"][0] < figures["cllr"] < figures["cllr_interval"][1]
    assert figures["questioned"]["match"]["snr_db"]["median"] == pytest.approx(15, abs=5)


def test_the_trial_table_gives_the_reported_figures(case):
    table = case.folder / "trials.csv"
    found = evaluate(table, key=table).summary()
    assert found["cllr"] == pytest.approx(case.comparison.validation.figures.cllr, abs=1e-3)


def test_markup_in_names_and_fields_is_text_and_the_report_needs_no_other_file(case):
    page = Page(case.report)
    assert all(text in page.text for text in (QUESTIONED, MARKUP, "<script>x", "<b>some</b>"))
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    sources = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    assert len(sources) == 5
    assert all(source.startswith("data:image/png") for source in sources)
    assert case.comparison.questioned.sha256 in page.text


def test_a_second_comparison_reuses_the_work_whatever_the_order_of_rows(
    case, lab, cache, rows, tmp_path, monkeypatch
):
    heard, observe = [], Listener.observe
    monkeypatch.setattr(Listener, "observe", lambda *a: heard.append(1) or observe(*a))
    again = compare(lab, cache, write_manifest(tmp_path / "reversed.csv", rows[::-1]))
    assert again.log10_lr == case.comparison.log10_lr
    assert len(heard) <= 4  # The case's two recordings, to assess and to compare.


@pytest.mark.parametrize("text", ["{", "[" * 100_000, '{"format": ' + "9" * 5000 + "}"], ids=len)
def test_a_damaged_case_record_is_named(tmp_path, text):
    (tmp_path / "case.json").write_text(text)
    with pytest.raises(InputError, match=r"case\.json: is damaged"):
        read_case(tmp_path / "case.json")


def test_what_is_cached_is_private_and_never_changes_a_result(
    case, lab, cache, tmp_path, monkeypatch
):
    """A larger population gets fewer versions of the same sessions, and one file is damaged."""
    if os.name != "nt":
        assert {path.stat().st_mode & 0o777 for path in cache.iterdir()} == {0o600}
    used = shutil.copytree(cache, tmp_path / "used")
    max(used.iterdir(), key=lambda path: path.stat().st_size).write_bytes(b"\x93")
    figures = case.comparison.validation.figures
    chains = {"questioned_chain": figures.questioned.chain, "known_chain": figures.known.chain}
    monkeypatch.setattr(versions, "AMPLE_VERSIONS", 24)
    made = compare(lab, used, lab / "speakers.csv", **chains).validation.figures.known
    assert (made.versions, made.unsuitable) == (24, 0)


def test_a_moved_case_replays_and_says_what_differs(case, lab, tmp_path, capsys):
    """The recordings move along with it, but for one that is found by its hash."""
    moved = shutil.copytree(lab, tmp_path / "moved")
    (tmp_path / "elsewhere").mkdir()
    (moved / "known.flac").rename(tmp_path / "elsewhere/renamed.flac")
    hidden = lab.rename(lab.with_name("hidden"))
    try:
        status, out, _ = run(capsys, "replay", moved / "case")
        assert status == 2
        assert "known.flac was not found" in out
        found = replay(moved / "case", search=[tmp_path / "elsewhere"])
        assert (found.holds, found.files_checked) == (True, 26)
        assert found.replayed_log10_lr == case.comparison.log10_lr
        member = next(moved.glob("ls*.flac"))
        member.write_bytes(member.read_bytes() + b"\0")
        found = replay(moved / "case", search=[tmp_path / "elsewhere"])
        assert not found.holds
    finally:
        hidden.rename(lab)
    assert [member.name in line for line in found.differences] == [True]


def test_runs_are_kept_and_listed_and_a_forged_result_does_not_hold(case, lab, tmp_path, capsys):
    folder = shutil.copytree(lab / "case", tmp_path / "case")
    first = (folder / "runs/001/case.json").read_bytes()
    status, out, _ = run(
        capsys, "compare", lab / QUESTIONED, lab / "known.flac", "--out", folder, "--json"
    )
    assert (status, json.loads(out)["verbal"]) == (0, None)
    assert "validation" not in json.loads(out)
    assert (folder / "runs/001/case.json").read_bytes() == first
    assert not (folder / "trials.csv").exists()
    text = Page(folder / "report.html").text
    assert "No population was given" in text
    assert "speakers.csv, sex m" in text  # The first run, in the list of all.
    record = json.loads((folder / "case.json").read_text())
    record["result"]["log10_lr"] += 0.1
    record["system"]["hashes"]["speaker model"] = "0"
    (folder / "case.json").write_text(json.dumps(record))
    status, out, _ = run(capsys, "replay", folder)
    assert status == 3
    assert "The log10 LR was" in out
    assert "speaker model is not the recorded one" in out
    shutil.rmtree(folder / "runs/001")
    with pytest.raises(InputError, match="001"):
        run_case(lab / QUESTIONED, lab / "known.flac", out=folder)


def test_a_report_that_is_not_the_cases_is_not_replaced(lab, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="is not this case's"):
        run_case(lab / QUESTIONED, lab / "known.flac", out=tmp_path)


def test_duplicates_and_case_recordings_are_left_out_and_named(case, lab, cache, rows, tmp_path):
    degrade(load(rows[0][0], ranges="0.5-6"), "codec mp3", out=tmp_path / "copy.wav")
    degrade(lab / "known.flac", "codec gsm", out=tmp_path / "planted.wav")
    other_session = max(set(lab.glob("ls*.flac")) - {Path(row[0]) for row in rows})
    extra = [
        (tmp_path / "copy.wav", rows[0][1], "third", "M"),
        (tmp_path / "planted.wav", "x", "1", "M"),
        (other_session, "x", "2", "M"),
    ]
    result = compare(lab, cache, write_manifest(tmp_path / "dirty.csv", rows + extra))
    left_out = result.validation.figures.left_out
    assert [line.split(" was left")[0] for line in left_out] == [str(row[0]) for row in extra]
    assert set(left_out) <= set(result.reasons)
    assert result.log10_lr == case.comparison.log10_lr


def test_wrong_speaker_labels_fail_the_validation_and_give_no_lr(case, lab, cache, rows, tmp_path):
    """Each speaker's second session is filed under another speaker."""
    mixed = [
        (path, rows[(n + 10 * (n % 2)) % len(rows)][1], session, sex)
        for n, (path, _, session, sex) in enumerate(rows)
    ]
    figures = case.comparison.validation.figures
    chains = {"questioned_chain": figures.questioned.chain, "known_chain": figures.known.chain}
    result = compare(lab, cache, write_manifest(tmp_path / "mixed.csv", mixed), **chains)
    assert result.validation.figures.cllr > 0.99
    assert (result.log10_lr, result.verbal) == (None, None)
    assert "no better than saying nothing" in result.reasons[-1]


@pytest.mark.parametrize(
    ("kept", "options", "cause"),
    [
        (slice(14), (), "needs 10 speakers with two or more sessions .* 7 of its 7 .* add 3 more"),
        (slice(None, None, 2), (), "0 of its 12"),
        (slice(None), ("--where", "sex=F"), "no row has sex 'f'; choose from 'M'"),
        (slice(None), ("--where", "age=30"), "has no column 'age'"),
        (slice(None), ("--where", "M"), "such as sex=M"),
        (slice(None), ("--known-chain", "codec g729"), "the known chain: 'g729' is no codec"),
    ],
)
def test_a_population_that_will_not_do_is_refused_in_a_line(
    rows, tmp_path, capsys, kept, options, cause
):
    manifest = write_manifest(tmp_path / "few.csv", rows[kept])
    status, _, error = run(capsys, "validate", manifest, *options)
    assert (status, error.count("\n")) == (2, 1)
    assert re.search(cause, error)


def test_marked_rows_serve_their_own_side_and_are_not_degraded(rows, cache, tmp_path, capsys):
    marked = [(*row, ("Questioned-like", "known")[n % 2]) for n, row in enumerate(rows)]
    manifest = write_manifest(
        tmp_path / "marked.csv", marked, ("path", "speaker", "session", "sex", "like")
    )
    options = ["--questioned-chain", "codec gsm", "--cache", cache, "--out", tmp_path / "out"]
    status, out, _ = run(capsys, "validate", manifest, *options, "--json")
    figures = json.loads(out)
    assert (status, figures["same_trials"], figures["different_trials"]) == (0, 12, 132)
    assert figures["questioned"]["match"]["bandwidth_hz"]["median"] > 6000
    assert "Cllr" in Page(tmp_path / "out/report.html").text


def test_a_saved_chain_repeats_a_degradation_and_no_input_is_replaced(lab, tmp_path, capsys):
    source, chain = lab / "known.flac", tmp_path / "chain.json"
    first, second = tmp_path / "a.wav", tmp_path / "b.FLAC"
    run(
        capsys, "degrade", source, "--like", lab / QUESTIONED, "--out", first, "--save-chain", chain
    )
    run(capsys, "degrade", source, "--chain", chain, "--out", second)
    assert soundfile.read(first)[0] == pytest.approx(soundfile.read(second)[0], abs=1e-4)
    assert json.loads(chain.read_text())[0]["step"] == "shapednoise"
    status, _, error = run(capsys, "degrade", source, "--chain", "codec gsm", "--out", source)
    assert status == 2
    assert "would replace an input" in error


def test_two_voices_are_declined_unless_overridden_with_a_recorded_reason(
    shared, installed, tmp_path, capsys
):
    names = ("ls1188", "ls1686", "ls1651")
    first, second, known = (shared / f"data/lossless/{name}.flac" for name in names)
    both = np.concatenate([soundfile.read(each)[0] for each in (first, second)])
    soundfile.write(tmp_path / "both.wav", both, 16_000)
    arguments = ["compare", tmp_path / "both.wav", known, "--out", tmp_path / "case", "--json"]
    status, out, _ = run(capsys, *arguments)
    assert (status, json.loads(out)["log10_lr"]) == (3, None)
    assert "voxweigh diarize" in json.loads(out)["reasons"][0]
    assert run(capsys, *arguments, "--override", " ")[0] == 2
    status, out, _ = run(capsys, *arguments, "--override", "He imitates a woman.")
    assert status == 0
    assert json.loads(out)["overrides"][0].endswith("He imitates a woman.")
    assert "He imitates a woman." in Page(tmp_path / "case/report.html").text
    assert replay(tmp_path / "case").holds
