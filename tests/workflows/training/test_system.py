import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import voxweigh
from voxweigh.audio.manifests import SpeechEntry, read_speech
from voxweigh.simulate.scenes import Materials
from voxweigh.simulate.steps import degrade
from voxweigh.workflows.training.copies import UNTOUCHED, calibration_copies, grouped
from voxweigh.workflows.training.corpus import split_corpus
from voxweigh.workflows.training.frame_examples import frame_example
from voxweigh.workflows.training.trials import calibration_pairs

SMALL = {"copies": 2, "scenes": 10, "components": 16}


@pytest.fixture(scope="module")
def corpus(shared, tmp_path_factory):
    """A speaker/session/file folder of 20 speakers, with two sessions of 4 s each."""
    folder = tmp_path_factory.mktemp("corpus")
    entries = read_speech(shared / "data/speech/calibration/manifest.csv")
    for own in grouped(entries, lambda entry: entry.speaker)[:20]:
        for entry, *_ in grouped(own, lambda entry: entry.session)[:2]:
            path = folder / entry.speaker / entry.session / "1.flac"
            path.parent.mkdir(parents=True)
            soundfile.write(
                path, degrade(voxweigh.load(entry.item, ranges="1-5"), ()).samples, 16_000
            )
    return folder


def test_a_trained_system_is_repeatable_and_works_like_a_bundled_one(
    corpus, shared, known, same_voice, tmp_path
):
    options = {
        "weights": "classic",
        "noise": shared / "data/noise/train",
        "cache": tmp_path / "cache",
        **SMALL,
    }
    first = voxweigh.train(corpus, out=tmp_path / "first", **options)
    second = voxweigh.train(corpus, out=tmp_path / "second", workers=1, **options)
    assert first.record == second.record
    assert "10 for training, 10 for calibration" in first.record.population
    # Ten pairs of sessions cannot support more than 11 to 1.
    assert -np.log10(11) <= first.record.weigher.bounds[0] <= 0
    assert voxweigh.compare(same_voice, known, system=tmp_path / "first").system == str(
        first.folder
    )


def test_a_neural_system_carries_the_network_that_it_was_given(
    corpus, campplus, known, same_voice, other_voice, tmp_path
):
    model = shutil.copy(campplus, tmp_path / "mine.onnx")
    voxweigh.train(corpus, out=tmp_path / "made", kind="neural", model=model, copies=2, scenes=10)
    Path(model).unlink()
    moved = shutil.move(tmp_path / "made", tmp_path / "moved")
    system = voxweigh.load_system(moved)
    assert system.listener.network == moved / "network.onnx"
    assert system.record.validation.by_trial_kind["against an untouched recording"].eer_percent < 25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hold_out": 15}, "has 15 and 5"),
        ({"kind": "neural"}, "--model"),
        ({"components": 100}, "components"),
        ({"weights": "best"}, "weights"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(corpus, tmp_path, options, message):
    with pytest.raises(voxweigh.InputError, match=message):
        voxweigh.train(corpus, out=tmp_path / "system", **options)
    assert not list(tmp_path.iterdir())


def test_nobody_is_on_both_sides_of_the_split(corpus, tmp_path):
    background, calibration = split_corpus(corpus, None, None, np.random.default_rng(0))
    assert not {e.speaker for e in background} & {e.speaker for e in calibration}
    with pytest.raises(voxweigh.InputError, match="keep them in one"):
        voxweigh.train(corpus, calibration=corpus, out=tmp_path / "system")


def test_one_recording_filed_as_two_sessions_is_refused(corpus, tmp_path):
    folder = shutil.copytree(corpus, tmp_path / "corpus")
    session = min(folder.glob("*/*"))
    shutil.copytree(session, session.with_name("again"))
    with pytest.raises(voxweigh.InputError, match="is a copy of"):
        voxweigh.train(folder, out=tmp_path / "system", **SMALL)


def test_calibration_trials_cross_sessions_and_keep_to_one_sex():
    entries = [
        SpeechEntry(
            voxweigh.Item(Path(f"{speaker}{session}")),
            str(speaker),
            session,
            {"sex": "FM"[speaker % 2]},
        )
        for speaker in range(12)
        for session in "ab"
    ]
    copies = calibration_copies(entries, Materials(), 10, np.random.default_rng(0))
    pairs = calibration_pairs(copies, np.random.default_rng(0))
    for first, second, kind, same in zip(*pairs[:4], strict=True):
        ours, theirs = copies[first], copies[second]
        assert ours.entry != theirs.entry
        assert ours.entry.columns == theirs.entry.columns
        assert same == (ours.entry.speaker == theirs.entry.speaker)
        alike = ours.scene == theirs.scene
        assert kind == (0 if theirs.scene == UNTOUCHED else 2 + ours.is_strange if alike else 1)
        assert alike or not (ours.is_strange or theirs.is_strange)
    assert len(set(pairs.session_pairs[pairs.same])) == 12


def test_the_bundled_frame_model_agrees_with_the_labels_of_new_examples(known):
    from voxweigh.quality import frame_model

    clean, rng = degrade(voxweigh.load(known), ()), np.random.default_rng(0)
    examples = [frame_example(clean, Materials(), rng) for _ in range(10)]
    outputs = [frame_model.forward(frame_model._weights(), x.astype("f4")) for x, _ in examples]
    outputs, targets = np.vstack(outputs), np.vstack([y for _, y in examples]).reshape(-1, 5)
    assert np.mean((outputs[:, 0] > 0) == targets[:, 0]) > 0.85
    assert np.corrcoef(outputs[:, 1], targets[:, 1])[0, 1] > 0.8
