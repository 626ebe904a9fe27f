import numpy as np
import pytest

from voxweigh.evidence.recalibration import plain_terms, recalibrate

SAME = np.arange(8000) < 4000


def log_lrs_at(points, scores, same, speakers):
    calibration = recalibrate(scores, same, np.ones(len(same)), speakers=speakers)
    return np.log(10) * calibration.log10_lrs(plain_terms(np.array(points, float)))


def test_a_system_that_overstates_is_shifted_and_flattened_to_the_truth():
    true_log_lrs = np.random.default_rng(0).normal(np.where(SAME, 2, -2), 2)
    found = log_lrs_at([4, 10, 16], 3 * true_log_lrs + 10, SAME, 400)
    assert found == pytest.approx([-2, 0, 2], abs=0.2)


def test_a_small_departure_is_followed_only_as_far_as_the_speakers_support():
    shifted = np.random.default_rng(0).normal(np.where(SAME, 8, -8), 4) + 1
    few, many = (log_lrs_at([1], shifted, SAME, speakers)[0] for speakers in (10, 4000))
    assert few > many + 0.3
    assert many == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize("shift", [-30, 8, 30])
def test_a_large_departure_is_followed_even_with_the_fewest_speakers(shift):
    shifted = np.random.default_rng(0).normal(np.where(SAME, 4.5, -4.5), 3) + shift
    assert log_lrs_at([shift], shifted, SAME, 10) == pytest.approx([0], abs=0.7)


def test_classes_that_barely_part_give_no_steep_step():
    scores = np.r_[np.linspace(0.5, 8, 20), np.linspace(-8, -0.5, 200)]
    assert abs(log_lrs_at([-0.5, 0.5], scores, np.arange(220) < 20, 10)).max() < 1.5


def test_one_odd_session_does_not_flatten_the_slope():
    same = np.arange(1050) < 50
    scores = np.random.default_rng(0).normal(np.where(same, 8, -8), 4)
    usual = log_lrs_at([5], scores, same, 20)
    scores[0] = -15
    assert log_lrs_at([5], scores, same, 20) == pytest.approx(usual, rel=0.2)
