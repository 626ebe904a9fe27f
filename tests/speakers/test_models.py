import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from voxweigh.dsp.gmm import Mixture
from voxweigh.evidence.metrics import eer_percent
from voxweigh.speakers import gmm, neural, protocol
from voxweigh.speakers.backend import fit_backend
from voxweigh.speakers.kinds import KINDS
from voxweigh.speakers.protocol import Background, Observations, Voice, pooled_voice, trial_scores
from voxweigh.speakers.storage import load_model, save_model
from voxweigh.speakers.ubm import evidence_of, whole_and_halves
from voxweigh.speakers.variation import principal_axes, unit


def observed(features, weights=1.0):
    count = len(features)
    return Observations(features, np.full(count, 0.01) * weights, np.zeros(count, bool))


def run(function, jobs, description):
    return map(function, jobs)


def test_the_raw_gmm_score_is_the_weighted_mean_of_frame_log_likelihood_ratios():
    rng = np.random.default_rng(0)
    # Components far apart, so that adaptation changes no frame's alignment.
    ubm = Mixture(np.full(4, 0.25), 12 * np.eye(4), rng.uniform(0.5, 2, (4, 4)))
    known, questioned = (
        ubm.means[rng.integers(4, size=200)] + rng.normal(0.4, 1, (200, 4)) for _ in "kq"
    )
    known_weights, weights = rng.random((2, 200))

    def log_joint(means, frames):
        return np.log(0.25) + stats.norm(means, np.sqrt(ubm.variances)).logpdf(frames[:, None]).sum(
            2
        )

    shares = special.softmax(log_joint(ubm.means, known), axis=1) * known_weights[:, None]
    adapted = (shares.T @ known + 16 * ubm.means) / (shares.sum(axis=0)[:, None] + 16)
    speaker, world = (special.logsumexp(log_joint(m, questioned), 1) for m in (adapted, ubm.means))

    ours, _ = gmm.roles(evidence_of(ubm, observed(questioned, weights)))
    _, theirs = gmm.roles(evidence_of(ubm, observed(known, known_weights)))
    assert ours @ theirs == pytest.approx(np.average(speaker - world, weights=weights), rel=1e-3)


def test_the_halves_share_the_weight_equally_and_add_up_to_the_whole():
    rng = np.random.default_rng(0)
    ubm = Mixture(np.full(4, 0.25), np.eye(4), np.ones((4, 4)))
    speech = observed(rng.normal(size=(300, 4)), np.linspace(0.1, 1, 300))
    whole, first, second = whole_and_halves(ubm, speech)
    assert first.counts.sum() == pytest.approx(second.counts.sum(), abs=2)
    for found, expected in zip(whole, evidence_of(ubm, speech), strict=True):
        assert found == pytest.approx(expected, abs=1e-3)


def toy_voices(count, seed):
    """Voices that shift the frames' clusters, under a damage that shifts them more."""
    rng = np.random.default_rng(seed)
    recordings = []
    for _ in range(count):
        voice = rng.normal(0, 0.4, 12)
        for _ in range(6):
            damage = rng.normal(0, 0.5) * np.ones(12)
            frames = 4 * np.eye(12)[rng.integers(4, size=150)] + rng.normal(size=(150, 12))
            recordings.append(observed(frames + voice + damage))
    return Background(recordings, np.repeat(np.arange(count), 6))


@pytest.mark.parametrize(("kind", "most_eer"), [("gmm", 25), ("ivector", 5), ("neural", 10)])
def test_a_stored_model_tells_apart_voices_that_it_has_not_met(kind, most_eer, tmp_path):
    save_model(KINDS[kind].fit(toy_voices(40, 0), run, 8), tmp_path / "model")
    model = load_model(KINDS[kind].model, tmp_path / "model")
    recordings, voices = toy_voices(15, 1)
    vectors = [pooled_voice(model, [each]).vector for each in recordings]
    first, second = np.triu_indices(len(vectors), 1)
    scores = trial_scores(model, vectors, first, second)
    assert eer_percent(scores, voices[first] == voices[second]) < most_eer


def test_plda_terms_give_the_two_covariance_likelihood_ratio():
    background = toy_voices(30, 0)
    embeddings = np.array([each.features.mean(axis=0) for each in background.recordings])
    backend = fit_backend(embeddings, background, neural.RECIPE)
    between, within = np.diag(backend.between), np.eye(12)
    same = stats.multivariate_normal(
        cov=np.kron(np.ones((2, 2)), between) + np.kron(np.eye(2), within)
    )
    different = stats.multivariate_normal(cov=np.kron(np.eye(2), between + within))
    gaps = []
    for pair in embeddings[:10].reshape(5, 2, 12):
        points = unit((unit(pair) - backend.mean) @ backend.lda) @ backend.plda
        first, second = (backend.voice(each, 0).vector for each in pair)
        score = first[:12] @ second[:12] + first[12] + second[12]
        gaps.append(same.logpdf(points.ravel()) - different.logpdf(points.ravel()) - score)
    assert np.ptp(gaps) < 1e-6


def test_a_back_end_from_fewer_voices_than_axes_still_uses_every_axis():
    background = toy_voices(5, 0)
    embeddings = np.array([each.features.mean(axis=0) for each in background.recordings])
    between = fit_backend(embeddings, background, neural.RECIPE).between
    assert between.min() > between.mean() / 2


class Totals:
    """A model whose voice is the sum of its speech, so that it grows with duration."""

    def voice(self, speech):
        return Voice(speech.seconds @ speech.features, np.zeros(1), 0.0)

    def scores(self, questioned, known):
        return questioned @ known.T


@given(st.lists(st.integers(1, 8000), min_size=1, max_size=4))
def test_speech_is_pooled_up_to_the_validated_length_and_no_further(frame_counts):
    voice = pooled_voice(Totals(), [observed(np.ones((count, 1))) for count in frame_counts])
    seconds = sum(frame_counts) / 100
    if seconds < 30:
        assert voice.vector[0] == pytest.approx(seconds, rel=1e-4)
    else:
        assert 14.9 < voice.vector[0] < 30.1


def test_trials_score_the_same_across_tiles(monkeypatch):
    monkeypatch.setattr(protocol, "TILE", 7)
    rng = np.random.default_rng(0)
    vectors, (first, second) = rng.normal(size=(40, 3)), rng.integers(40, size=(2, 300))
    expected = (vectors[first] * vectors[second]).sum(axis=1)
    np.testing.assert_allclose(trial_scores(Totals(), vectors, first, second), expected)


def test_principal_axes_agree_with_the_singular_value_decomposition():
    points = np.random.default_rng(0).normal(size=(500, 80)) * 0.8 ** np.arange(80)
    variances, axes = principal_axes(points, 5)
    _, values, exact = np.linalg.svd(points, full_matrices=False)
    np.testing.assert_allclose(variances, values[:5] ** 2 / 500, rtol=1e-3)
    np.testing.assert_allclose(abs(axes @ exact[:5].T), np.eye(5), atol=1e-2)
