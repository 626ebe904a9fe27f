"""What each ingredient of `neural` contributes: cross-validated Cllr on calibration speakers.

    ingredients.py DATA MODEL.onnx [--cache FOLDER]

Each row takes one ingredient away and fits the calibration again. Rows that change the front end
keep the full system's back end. The copies are those of `make systems`, and the network runs in
8 bits.
"""

import argparse
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from voxweigh.quality.analysis import Analysis
from voxweigh.quality.conditions import conditions_of
from voxweigh.quality.verdict import unsuitability
from voxweigh.quality.weights import learned_weights
from voxweigh.speakers import backend, neural
from voxweigh.speakers.campplus.fast import quickened
from voxweigh.speakers.network import open_network
from voxweigh.speakers.protocol import Background, Speech
from voxweigh.speakers.variation import unit
from voxweigh.workflows.parallel import run_jobs
from voxweigh.workflows.training import calibrate as calibration
from voxweigh.workflows.training.calibrate import Heard, calibrate
from voxweigh.workflows.training.copies import background_copies, calibration_copies, make_copy
from voxweigh.workflows.training.corpus import split_corpus
from voxweigh.workflows.training.materials import gather_materials
from voxweigh.workflows.training.settings import Settings
from voxweigh.workflows.traits import traits_of

HOLD_OUT = 17


class Memo:
    """Most chunks are the same in every variant."""

    def __init__(self, network):
        self.network, self.known = network, {}

    def embed(self, features):
        key = features.tobytes()
        if key not in self.known:
            self.known[key] = self.network.embed(features)
        return self.known[key]


FRONT_ENDS = {
    "frame selection": lambda: patch.object(
        neural, "frames_to_embed", lambda speech: speech.weights >= 0
    ),
    "the telephone view": lambda: patch.object(neural, "OUTSIDE_TELEPHONE", np.zeros(80, bool)),
}


def cosine_scores(self, questioned, known):
    return questioned @ known.T


def cosine_voice(self, embedding, telephone_share):
    return backend.Voice(unit(embedding), self.damage @ (unit(embedding) - self.mean))


def without_trait(name):
    return patch.object(
        calibration, "traits_of", lambda own, voice: traits_of(own, voice._replace(**{name: 0.0}))
    )


BACK_ENDS = {
    "the whole back end (cosine)": lambda: patch.multiple(
        backend.Backend, voice=cosine_voice, scores=cosine_scores
    ),
    "PLDA's unequal axes": lambda: patch.object(
        neural, "RECIPE", neural.RECIPE._replace(between_shrinkage=1)
    ),
    "the cohort": lambda: patch.object(backend, "normalised", lambda raw, *_: raw),
    "the cohort's match of bandwidth": lambda: patch.object(
        backend, "_cohort", lambda points, _: points
    ),
    "likeness of damage": lambda: patch.object(
        backend, "damage_axes", lambda points, _: 0 * points[:1]
    ),
    "novelty": lambda: without_trait("novelty"),
    "strain": lambda: without_trait("strain"),
}


def hear(model, cache, variants, copy):
    analysis = Analysis(make_copy(copy, cache)).trimmed
    conditions = conditions_of(analysis)
    if unsuitability(conditions):
        return None
    speech = Speech(analysis.fbank, learned_weights(analysis), conditions.is_telephone_band)
    network = Memo(quickened(open_network(model)))
    heard = {None: neural.observe_embeddings(speech, network)}
    for name in variants:
        with FRONT_ENDS[name]():
            heard[name] = neural.observe_embeddings(speech, network)
    return copy, conditions, heard


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--cache", type=Path, help="as for `voxweigh train`")
    args = parser.parse_args()

    def manifest(name):
        return args.data / name / "manifest.csv"

    def hear_all(copies, variants):
        results = run_jobs(partial(hear, args.model, args.cache, variants), copies, "Embedding")
        return zip(*filter(None, results), strict=True)

    settings, rngs = Settings(), [np.random.default_rng([0, stream]) for stream in range(4)]
    training, calibrating = split_corpus(
        manifest("speech/train"), manifest("speech/calibration"), HOLD_OUT, rngs[3]
    )
    materials = gather_materials(training, manifest("noise/train"), manifest("rir/train"))
    learned, _, speech = hear_all(
        background_copies(training, materials, settings.copies, rngs[0]), ()
    )
    background = Background(
        [each[None] for each in speech], np.array([repr(c.voice) for c in learned])
    )
    scenes = calibration_copies(calibrating, materials, settings.scenes, rngs[1])
    copies, conditions, heard = hear_all(scenes, tuple(FRONT_ENDS))

    for name in ("nothing", *FRONT_ENDS, *BACK_ENDS, "quality in the calibration"):
        with ExitStack() as changes:
            if name in BACK_ENDS:
                changes.enter_context(BACK_ENDS[name]())
            _, validation = calibrate(
                neural.fit_neural(background, None, None),
                Heard(copies, conditions, [each.get(name, each[None]) for each in heard]),
                np.random.default_rng(0),
                quality_aware=name != "quality in the calibration",
                workers=None,
            )
        print(
            f"| {name} |",
            " | ".join(f"{x.cllr:.3f}" for x in validation.by_trial_kind.values()),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main()
