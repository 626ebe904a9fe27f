import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.speakers.adaptation import cohort_of


@given(st.integers(0, 1000), st.integers(5, 30))
def test_a_cohort_is_the_nearest_quarter_without_either_speaker_of_the_trial(seed, count):
    rng = np.random.default_rng(seed)
    members = 2 * np.append(np.arange(count), rng.integers(count, size=9))  # Odd ones are absent.
    own, other = rng.integers(2 * count + 2, size=6), rng.choice(members, 6)
    scores = rng.normal(size=(6, len(members)))

    def plainly(row, *without):
        means = [scores[row, members == each].mean() for each in set(members) - set(without)]
        return np.mean(sorted(means)[-(count // 4) :])

    found = cohort_of(scores, members, own).means_without(np.arange(6), other)
    assert found == pytest.approx([plainly(row, own[row], other[row]) for row in range(6)])
    assert cohort_of(scores, members).means == pytest.approx([plainly(row) for row in range(6)])
