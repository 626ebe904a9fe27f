"""Peak memory and time of whole processes on a long recording and on a large table.

    scale.py recordings SPEECH.csv [--minutes 24 240] [--layouts ...] [--commands ...]
    scale.py trials SPEECH.csv [--trials 5000000]

The long recording repeats the first 24 minutes of SPEECH.csv, so every length has the same mix of
speech. The table pairs clips of it. Memory is the largest resident set of the command's process,
or of any one worker, as Linux reports it.
"""

import argparse
import math
import subprocess
import sys
import time
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from voxweigh.audio.loading import load
from voxweigh.audio.manifests import read_speech
from voxweigh.dsp.frames import WIDE_RATE, resample

BASE_MINUTES = 24
CLIP_SECONDS = 4
LAYOUTS = {"16k-mono.flac": (16_000, 1), "48k-stereo.wav": (48_000, 2)}
COMMANDS = {
    "assess": "assess {long} --system ivector",
    "assess-plot": "assess {long} --system ivector --plot {long}.png",
    "compare-ivector": "compare {long} {known} --system ivector --override benchmark",
    "compare-neural": "compare {long} {known} --system neural --override benchmark",
    "compare-both-long": "compare {long} {other} --system ivector --override benchmark",
    "diarize-ivector": "diarize {long} --system ivector",
    "diarize-neural": "diarize {long} --system neural",
}
# A child's peak starts from its parent's, so each command is started by a new, small process.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime)
"""


def measure(name, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "voxweigh", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    status, megabytes, cpu_seconds = map(float, done.stdout.split())
    if status not in (0, 3):
        sys.exit(done.stderr)
    seconds = time.perf_counter() - start
    print(
        f"| {name} | {megabytes:.0f} MB | {cpu_seconds:.1f} CPU s | {seconds:.1f} s | "
        f"status {status:.0f} |",
        flush=True,
    )


def wide(entry):
    recording = load(entry.item)
    samples = resample(recording.samples, recording.sample_rate, WIDE_RATE)
    return samples * (0.03 / samples.std())


def base_of(voices):
    parts = []
    while sum(map(len, parts)) < BASE_MINUTES * 60 * WIDE_RATE:
        parts.append(next(voices))
    return np.concatenate(parts)


def write_long(path, base, minutes, rate, channels):
    """A second channel is a second microphone: quieter, with hiss of its own."""
    samples = resample(base, WIDE_RATE, rate)
    hiss = np.random.default_rng(0).normal(0, 1e-4, 60 * rate)
    with soundfile.SoundFile(path, "w", rate, channels, "PCM_16") as file:
        for minute in range(minutes):
            first = samples[minute % BASE_MINUTES * 60 * rate :][: 60 * rate]
            file.write(np.column_stack([first, first / 2 + hiss][:channels]))


def recordings(arguments, entries, folder):
    voices = map(wide, entries)
    bases = {"long": base_of(voices), "other": base_of(voices)}
    commands = {name: COMMANDS[name] for name in arguments.commands}
    for layout, minutes in product(arguments.layouts, arguments.minutes):
        files = {role: folder / f"{role}-{layout}" for role in bases}
        for role, path in files.items():
            if any(f"{{{role}}}" in command for command in commands.values()):
                write_long(path, bases[role], minutes, *LAYOUTS[layout])
        for name, command in commands.items():
            words = (word.format(known=entries[-1].item.path, **files) for word in command.split())
            measure(f"{name}, {minutes} min of {layout}", *words)


def trials(arguments, entries, folder):
    side, length = math.ceil(math.sqrt(arguments.trials)), CLIP_SECONDS * WIDE_RATE
    clips = (
        (entry.speaker, samples[start : start + length])
        for entry in entries
        for samples in [wide(entry)]
        for start in range(0, len(samples) - length, length)
    )
    speakers = {}
    for number, (speaker, samples) in enumerate(islice(clips, 2 * side)):
        soundfile.write(folder / (name := f"recording_{number:06}.wav"), samples, WIDE_RATE)
        speakers[name] = speaker
    names = list(speakers)
    questioned, known = (names[::2], names[1::2]) if len(names) == 2 * side else (names, names)
    if len(questioned) < side:
        sys.exit(f"{arguments.speech} has too little speech for {side} clips")
    key, scores = folder / "key.csv", folder / "scores.csv"
    with key.open("w") as file:
        file.write("trial,questioned,known,same\n")
        for row, (ours, theirs) in enumerate(islice(product(questioned, known), arguments.trials)):
            file.write(f"t{row},{ours},{theirs},{speakers[ours] == speakers[theirs]:d}\n")
    size = f"{arguments.trials:,} trials"
    measure(f"score, {size}", "score", key, "--out", scores, "--system", "ivector", "--workers=1")
    measure(f"evaluate, {size}", "evaluate", scores, "--key", key)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["recordings", "trials"])
    parser.add_argument("speech", type=Path)
    parser.add_argument("--minutes", type=int, nargs="+", default=[24, 240])
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=LAYOUTS)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--trials", type=int, default=5_000_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        run = recordings if arguments.what == "recordings" else trials
        run(arguments, read_speech(arguments.speech), Path(folder))


if __name__ == "__main__":
    main()
