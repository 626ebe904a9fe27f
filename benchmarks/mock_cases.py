"""Casework on mock cases of the test speakers, with the calibration speakers as population.

    mock_cases.py cases DATA WORK    Cllr of whole cases, against the system's own calibration
    mock_cases.py time DATA WORK     a case's time against that of embedding its simulated audio
    mock_cases.py call DATA WORK     a 40-minute two-party call against a two-voice interview

WORK keeps the cases and the processed population.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import soundfile

from voxweigh.audio.labels import Label, write_labels
from voxweigh.audio.loading import load
from voxweigh.audio.manifests import SIDES, read_speech
from voxweigh.dsp.fbank import fbank
from voxweigh.dsp.frames import NARROW_RATE, WIDE_RATE, resample
from voxweigh.evidence.metrics import cllr
from voxweigh.quality.analysis import Analysis
from voxweigh.simulate import steps
from voxweigh.simulate.chains import read_chain
from voxweigh.speakers.network import open_network
from voxweigh.workflows.casework.degrade import degrade
from voxweigh.workflows.casework.likeness import Clip, History
from voxweigh.workflows.casework.method import stacked
from voxweigh.workflows.casework.population import Population
from voxweigh.workflows.casework.sketch import stored_codec
from voxweigh.workflows.compare import compare
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.sides import Side, examine, side_of
from voxweigh.workflows.system import load_system
from voxweigh.workflows.training.copies import grouped

INTERVIEW = "excerpt 26"
LINE = "band 300 3400; codec"
# Test noises and rooms, and codecs in tandem: the bundled calibration met none of them.
CONDITIONS = {
    "tandem call": (f"excerpt 12; noise {{street}} 12; {LINE} amr-nb 4750; codec g726", INTERVIEW),
    "covert": ("excerpt 12; room {room}; noise {babble} 5; lowpass 5500", INTERVIEW),
    "message": ("excerpt 6; noise {music_vocals} 3; codec opus 12000; codec mp3 16000", INTERVIEW),
    "station call": (f"excerpt 12; noise {{announcement}} -3 0.5; {LINE} gsm", INTERVIEW),
    "call and call": (
        f"excerpt 12; noise {{office}} 12; {LINE} amr-nb 7400; codec g711-alaw",
        f"{INTERVIEW}; {LINE} gsm; codec g711-alaw",
    ),
}
ROW = "| {} | {} / {} | {:.3f} | {:.3f} | {:.3f} ({:.3f} to {:.3f}) | {} | {} |"
OVERRIDE = "A mock case, made from one speaker."
CASE_FILE = """reference = "Mock case"
language = "English"
speaking_style = "Read aloud"
time_gap = "Unknown"
population_relevance = "Men who read English aloud, as the questioned speaker does."
"""


def sessions_of(data, split):
    """For each speaker, one recording of each session."""
    entries = read_speech(data / "speech" / split / "manifest.csv")
    firsts = [own[0] for own in grouped(entries, lambda e: (e.speaker, e.session))]
    return grouped(firsts, lambda e: e.speaker)


@cache
def wide(item):
    return steps.degrade(load(item), ())


def materials(data):
    """Quoted paths by the kind of noise, and one room."""
    files = {path.stem.split("_test")[0]: path for path in sorted(data.glob("noise/test/*.flac"))}
    files["room"] = sorted(data.glob("rir/test/*.flac"))[1]
    return {name: f'"{path}"' for name, path in files.items()}


def cases(data, work, options):
    """Each questioned recording has a whole comparison of its own, on the population of its sex.

    That method then weighs it against every known recording of the sex, as `compare` would with
    the known side's chain given. The cases have the true noise, room and codecs; the population
    has no more than the codecs, which every second case declares.
    """
    system, speakers = load_system(options.system), sessions_of(data, "test")
    entries = tuple(entry for own in speakers for entry in own)
    speaker, sex = np.array([(entry.speaker, entry.columns["sex"]) for entry in entries]).T
    firsts = iter(np.random.default_rng(0).permutation(np.unique(speaker, return_index=True)[1]))
    found = {name: [] for name in CONDITIONS}
    print("| Condition | Same / different | Cllr | Bundled | Reported | Withheld | Over 100 |")
    for name, texts in CONDITIONS.items():
        chains = [read_chain(text.format_map(materials(data))) for text in texts]
        known = hear(system, entries, chains[1])
        for turn, place in enumerate(islice(firsts, options.questioned)):
            others = np.flatnonzero((sex == sex[place]) & (np.arange(len(sex)) != place))
            codecs = {
                f"{side}_codecs": history(chain) if turn % 2 or side == "known" else None
                for side, chain in zip(SIDES, chains, strict=True)
            }
            manifest, where = data / "speech/calibration/manifest.csv", {"sex": str(sex[place])}
            pair = mock(entries, chains[0], place), mock(entries, chains[1], others[-1])
            result = compare(
                *(each.samples for each in pair),  # As arrays, so that no file tells the codecs.
                system=system,
                sample_rate=WIDE_RATE,
                population=Population(manifest, where, cache=work / "cache", **codecs),
                override=OVERRIDE,
            )
            if not result.validation:
                print(f"{name}: declined before any score:", *result.reasons, file=sys.stderr)
                continue
            sides = [examine(Analysis(pair[0]), system.listener)], [known[k] for k in others]
            values = weigh(system, result.validation.method, sides)[:, 0]
            given = np.nan if result.log10_lr is None else result.log10_lr
            assert np.isclose(values[0, -1], given, atol=0.02, equal_nan=True), "not as `compare`"
            figures = result.validation.figures
            reported = figures.cllr, *figures.cllr_interval
            found[name].append((values, speaker[others] == speaker[place], reported))
        print_row(name, found[name])
    print_row("all", [each for own in found.values() for each in own])


def print_row(name, found):
    values, same, reported = zip(*found, strict=True)
    values, same = np.hstack(values), np.concatenate(same)
    costs = [cllr(each, same) for each in np.nan_to_num(values)]
    counts = np.isnan(values[0]).sum(), (values[0, ~same] > 2).sum()
    cells = same.sum(), (~same).sum(), *costs, *np.mean(reported, axis=0), *counts
    print(ROW.format(name, *cells), flush=True)


def history(chain):
    return [f"{each.name}:{each.bit_rate or ''}" for each in chain if isinstance(each, steps.Codec)]


def mock(entries, chain, place):
    return steps.degrade(wide(entries[place].item), chain, seed=place)


@cache
def hear(system, entries, chain):
    def one(place):
        return examine(Analysis(mock(entries, chain, place)), system.listener)

    return list(run_jobs(one, range(len(entries)), "Making cases", threads=True))


def weigh(system, method, sides):
    """Log10 LRs of all pairs by the method and by the bundled calibration; NaN if declined."""
    usable = [[place for place, each in enumerate(side) if each.speech] for side in sides]
    kept = [[side[place] for place in places] for side, places in zip(sides, usable, strict=True)]
    ours, theirs = (stacked([side_of(system.model, [each]) for each in side]) for side in kept)
    adapted = (
        Side(*map(np.vstack, zip(*(method.scorer.one([each]) for each in side), strict=True)))
        for side in kept
    )
    scores = system.model.scores(ours.vector, theirs.vector)
    rows, columns = np.indices(scores.shape).reshape(2, -1)
    bundled = system.record.weigher.log10_lrs(
        scores.ravel(), ours.traits[rows], theirs.traits[columns]
    )
    tables = np.full((2, *map(len, sides)), np.nan)
    tables[0][np.ix_(*usable)] = method.weigh(*adapted)
    tables[1][np.ix_(*usable)] = bundled.reshape(scores.shape)
    return tables


def command(*arguments):
    """What voxweigh printed, and the processor seconds that it took."""
    start = sum(os.times()[2:4])
    words = [sys.executable, "-m", "voxweigh", *map(str, arguments), "--json"]
    printed = subprocess.run(words, stdout=subprocess.PIPE, check=False).stdout
    return json.loads(printed), sum(os.times()[2:4]) - start


def timing(data, work, options):
    system, own = load_system(options.system), sessions_of(data, "test")[0]
    manifest = data / "speech/calibration/manifest.csv"
    chain = CONDITIONS["tandem call"][0].format_map(materials(data))
    degrade(own[0].item, chain, out=work / "questioned.wav")
    with TemporaryDirectory() as fresh:
        arguments = ["compare", work / "questioned.wav", own[1].item.path, "--system", system.name]
        arguments += ["--population", manifest, "--cache", fresh, "--out", Path(fresh, "case")]
        (result, first), (_, second) = command(*arguments), command(*arguments)
    # The cost of embedding follows length alone, so a sample of like audio stands for all of it.
    network, seconds, plain, heard, damaged = open_network(system.listener.network), 0, 0, 0, 0
    sample = [speaker[0].item for speaker in sessions_of(data, "calibration")][::3]
    for side in ("questioned", "known"):
        made = result["validation"][side]
        chain = msgspec.convert(made["chain"], steps.Chain)
        share = made["versions"] / len(sample)
        for item in sample:
            clip = Clip(wide(item).samples, History(False, stored_codec(wide(item).source)))
            before = time.process_time()
            recording = clip.through(chain, 0)
            start = time.process_time()
            features = fbank(recording.samples)
            network.embed(features - features.mean(axis=0))
            middle = time.process_time()
            system.listener.observe(Analysis(recording))
            damaged += share * (start - before)
            plain += share * (middle - start)
            heard += share * (time.process_time() - middle)
            seconds += share * recording.seconds
    print(f"{result['validation']['speakers']} speakers, {seconds:.0f} s of simulated audio")
    print(f"first comparison {first:.1f} s, second {second:.1f} s")
    print(f"the bare network on all of it {plain:.1f} s: ratio {first / plain:.2f}")
    print(f"the system's own embedding of it {heard:.1f} s: ratio {first / heard:.2f}")
    files, start = [entry.item for entry in read_speech(manifest)], time.process_time()
    for item in files[::8]:
        steps.degrade(load(item), ())
    decoding = (time.process_time() - start) * len(files) / len(files[::8])
    print(f"of the rest, decoding the population {decoding:.1f} s and degrading it {damaged:.1f} s")


def dialogue(voices, minutes, rng):
    """Two channels on which two people take turns, and the turns as labels."""
    tracks, labels, place = np.zeros((2, 60 * minutes * WIDE_RATE), np.float32), [], 0
    while (length := int(rng.uniform(3, 12) * WIDE_RATE)) < tracks.shape[1] - place:
        party = len(labels) % 2
        start = rng.integers(len(voices[party]) - length)
        tracks[party, place : place + length] = voices[party][start : start + length]
        labels.append(Label(place / WIDE_RATE, (place + length) / WIDE_RATE, "AB"[party]))
        place += length + int(rng.uniform(0.1, 0.6) * WIDE_RATE)
    return tracks, labels


def call(data, work, options):
    """A speaker has under a minute in a session, so the long call repeats their sentences."""
    rng, noises = np.random.default_rng(0), materials(data)
    men = [own for own in sessions_of(data, "test") if own[0].columns["sex"] == "M"]
    suspect, other, officer = men[:3]

    def voice(entry):
        return wide(entry.item).samples

    def through(track, chain):
        return degrade(
            load(track, sample_rate=WIDE_RATE), chain.format_map(noises)
        ).recording.samples

    tracks, _ = dialogue([voice(suspect[0]), voice(other[0])], 40, rng)
    lines = [through(track, f"noise {{street}} 15; {LINE} gsm") for track in tracks]
    narrow = resample(np.column_stack(lines), WIDE_RATE, NARROW_RATE)
    soundfile.write(work / "call.wav", 0.8 * narrow / abs(narrow).max(), NARROW_RATE)
    tracks, labels = dialogue([voice(officer[0]), voice(suspect[-1])], 5, rng)
    room = through(tracks.sum(axis=0), "synthetic-room 0.4 6; noise {hum} 22")
    soundfile.write(work / "interview.wav", 0.8 * room / abs(room).max(), WIDE_RATE)
    write_labels(work / "interview.TextGrid", labels, seconds=300, recording_name="interview")
    (work / "case.toml").write_text(CASE_FILE)
    for channel, truth in ((1, "the suspect"), (2, "the other party")):
        result, seconds = command(
            *("compare", work / "call.wav", work / "interview.wav", "--system", options.system),
            *("--questioned-channel", channel, "--questioned-codecs", "gsm"),
            *("--known-labels", work / "interview.TextGrid", "--known-speaker", "B"),
            *("--population", data / "speech/calibration/manifest.csv", "--where", "sex=M"),
            *("--cache", work / "cache", "--out", work / "call", "--case-file", work / "case.toml"),
        )
        validated = result.get("validation", {}).get("cllr")
        print(f"channel {channel}, {truth}: log10 LR {result['log10_lr']} in {result['bounds']}")
        print(f"  Cllr {validated}, {seconds:.0f} s", *result["reasons"])
    print(*command("replay", work / "call", "--run", 1))


def main():
    parts = {"cases": cases, "time": timing, "call": call}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--system", default="neural")
    parser.add_argument("--questioned", type=int, default=6, help="of each condition; at most 8")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    parts[options.part](options.data.absolute(), options.work.absolute(), options)


if __name__ == "__main__":
    main()
