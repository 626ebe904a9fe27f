"""Learning which channels are usual, from speech in random scenes."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save

from voxweigh.arrays import Array
from voxweigh.files import atomic_file, check_output
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.oddness import fit_usual_channels, signature
from voxweigh.quality.verdict import LEAST_PSE_SECONDS
from voxweigh.quality.weights import learned_weights, pse_seconds
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.training.copies import Copy, make_copy, some_copies

COPIES = 1100


def train_channels(speech: Path, *, out: Path, noise: Path | None, rooms: Path | None) -> None:
    check_output(out, inputs=[speech], folder=False)
    found = run_jobs(_signature, some_copies(speech, noise, rooms, COPIES), "Degrading")
    usual = fit_usual_channels(np.array([each for each in found if each is not None]))
    with atomic_file(out) as draft:
        draft.write_bytes(save(usual, {"format": "1"}))


def _signature(copy: Copy) -> Array | None:
    analysis = Analysis(make_copy(copy))
    weights = learned_weights(analysis)
    return signature(analysis.fbank, weights) if pse_seconds(weights) > LEAST_PSE_SECONDS else None
