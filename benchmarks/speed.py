"""Every speed ratio, each side by side with its peer in one run, as a Markdown table.

    speed.py BENCH PEER.py MODEL.onnx [--only score compare assess ubm]

Run it on an idle machine, with the model installed. The scores are left in BENCH for accuracy.py,
the peer's as the system `peer`.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import voxweigh
from voxweigh.audio.tables import read_table, write_table
from voxweigh.dsp import pitch, spectra
from voxweigh.dsp.block import LPC_ORDER
from voxweigh.dsp.frames import FRAMES_PER_SECOND, NARROW_RATE, WIDE_RATE, resample
from voxweigh.dsp.gmm import Mixture
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.measures.framewise import frame_measures
from voxweigh.speakers.ubm import em_round
from voxweigh.workflows.parallel import run_jobs

PAIR_SECONDS = 30
ASSESSED_FILES = 40
UBM_COMPONENTS, UBM_FILES = 256, 60


def run(*arguments):
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def in_turns(own, peer, rounds):
    """Median times. The two take turns, so that a busy machine slows them alike."""
    return np.median([(seconds(own), seconds(peer)) for _ in range(rounds)], axis=0)


def recordings(bench, side):
    return [bench / name for name in sorted(set(read_table(bench / "trials.csv")[side]))]


def score_rows(args):
    bench = args.bench
    peer = seconds(partial(run, args.peer, "score", args.model, bench, bench / "scores-peer.csv"))
    for choice in ("neural", "neural --exact", "ivector", "gmm"):
        out = bench / f"scores-{choice.replace(' --', '-')}.csv"
        command = "score", bench / "trials.csv", "--out", out, "--system", *choice.split()
        own = seconds(partial(run, "-m", "voxweigh", *command))
        yield f"`score --system {choice}`", "the peer", own, peer


def compare_rows(args):
    long = (p for p in recordings(args.bench, "known") if soundfile.info(p).duration > PAIR_SECONDS)
    with TemporaryDirectory() as scratch:
        pair = [Path(scratch, name) for name in ("q.flac", "k.flac")]
        for target, source in zip(pair, long, strict=False):
            soundfile.write(target, *soundfile.read(source, PAIR_SECONDS * WIDE_RATE))
        write_table(Path(scratch, "trials.csv"), ("questioned", "known"), [("q.flac", "k.flac")])
        own = partial(run, "-m", "voxweigh", "compare", *pair, "--system", "neural")
        peer = partial(run, args.peer, "score", args.model, scratch, Path(scratch, "out.csv"))
        yield "`compare` of two 30 s files", "the peer", *in_turns(own, peer, 9)


def assess_rows(args):
    import librosa

    def librosa_set(samples):
        hop = NARROW_RATE // FRAMES_PER_SECOND
        framing = {"frame_length": spectra.FRAME_LENGTH, "hop_length": hop}
        frames = np.ascontiguousarray(librosa.util.frame(samples, axis=0, **framing))
        frames *= spectra.WINDOW
        librosa.lpc(frames, order=LPC_ORDER)
        sizes = {"n_fft": spectra.FFT_LENGTH, "win_length": spectra.FRAME_LENGTH, "hop_length": hop}
        librosa.feature.mfcc(
            y=samples, sr=NARROW_RATE, n_mfcc=14, n_mels=spectra.MEL_BANDS, **sizes
        )
        highest_hz = NARROW_RATE / spectra.SHORTEST_LAG
        librosa.yin(samples, sr=NARROW_RATE, fmin=pitch.LOWEST_HZ, fmax=highest_hz, **framing)
        librosa.autocorrelate(frames, max_size=spectra.LONGEST_LAG + 1)

    loaded = [voxweigh.load(path) for path in recordings(args.bench, "questioned")[:ASSESSED_FILES]]
    narrow = [resample(each.samples, each.sample_rate, NARROW_RATE) for each in loaded]

    def on_one_core(job, items):
        return lambda: list(run_jobs(job, items, "Timing", workers=1))

    peer, against = on_one_core(librosa_set, narrow), "librosa's four functions"
    work = f"`assess` of {ASSESSED_FILES} decoded files, one core"
    yield work, against, *in_turns(on_one_core(voxweigh.assess, loaded), peer, 5)
    own = on_one_core(frame_measures, list(map(Analysis, loaded)))
    yield "Of that, the papers' frame measures", against, *in_turns(own, peer, 5)


def ubm_rows(args):
    from sklearn.mixture import GaussianMixture

    listener = voxweigh.load_system("gmm").listener
    paths = recordings(args.bench, "known")[:UBM_FILES]
    frames = np.vstack([listener.observe(Analysis(voxweigh.load(p))).features for p in paths])
    means = np.random.default_rng(0).permutation(frames)[:UBM_COMPONENTS]
    start = Mixture(np.full(len(means), 1 / len(means)), means, np.ones_like(means))

    def fit(rounds):
        given = {
            "weights_init": start.weights,
            "means_init": means,
            "precisions_init": start.variances,
        }
        with warnings.catch_warnings(action="ignore"):
            GaussianMixture(
                len(means), covariance_type="diag", max_iter=rounds, tol=0, **given
            ).fit(frames)

    # The difference leaves out scikit-learn's set-up and its last E step.
    longer, shorter = in_turns(partial(fit, 7), partial(fit, 1), 3)
    own = partial(em_round, start, frames, np.ones(len(frames)), partial(run_jobs, threads=True))
    work = f"One EM round, {len(means)} components, {len(frames):,} frames"
    yield work, "scikit-learn", np.median([seconds(own) for _ in range(9)]), (longer - shorter) / 6


ROWS = {"score": score_rows, "compare": compare_rows, "assess": assess_rows, "ubm": ubm_rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bench", type=Path)
    parser.add_argument("peer")
    parser.add_argument("model")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    args = parser.parse_args()

    print("| Work | Time | Against | Its time | Ratio |\n" + "| --- " * 5 + "|")
    for name in args.only:
        for work, against, own, peer in ROWS[name](args):
            cells = work, f"{own:.3g} s", against, f"{peer:.3g} s", f"{peer / own:.1f} ×"
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
