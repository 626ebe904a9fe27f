import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxweigh.workflows.system import load_system
from voxweigh.workflows.traits import COLUMN, TRAITS
from voxweigh.workflows.validation import cross_validate
from voxweigh.workflows.weighing import LabelledTrials, fit_weigher

ORDINARY = np.array([2.0, *np.zeros(len(TRAITS))])


def toy_trials(count=6000, session_pairs=2000):
    """Damage in common raises the score, whoever speaks."""
    rng = np.random.default_rng(0)
    pairs = np.arange(count) % session_pairs
    same = pairs % 4 == 0
    questioned, known = ORDINARY + rng.normal(0, 0.5, (2, count, len(ORDINARY)))
    scores = rng.normal(5.0 * same, 1) + 4 * questioned[:, -1] * known[:, -1]
    return LabelledTrials(scores, questioned, known, same, np.ones(count), pairs, pairs < 0)


@pytest.fixture(scope="module")
def weigher():
    return fit_weigher(toy_trials(), quality_aware=True)


def weigh(weigher, score, **traits):
    side = ORDINARY.copy()
    for name, value in traits.items():
        side[COLUMN[name]] = value
    return weigher.log10_lrs(np.array([score], float), side[None], ORDINARY[None])[0]


@given(st.floats(-50, 50), st.floats(0, 10), st.floats(-1, 1))
def test_a_higher_score_is_never_weaker_and_stays_within_the_bounds(weigher, score, more, clarity):
    low, high = (weigh(weigher, value, clarity=clarity) for value in (score, score + more))
    assert weigher.bounds[0] <= low <= high <= weigher.bounds[1]


def test_copies_of_a_pair_of_sessions_do_not_widen_the_bounds():
    few = fit_weigher(toy_trials(session_pairs=40), quality_aware=True)
    assert -np.log10(11) <= few.bounds[0] < 0 < few.bounds[1] <= np.log10(31)


def test_damage_in_common_is_discounted(weigher):
    damaged = np.append(ORDINARY[:-1], 1.0)[None]
    assert weigh(weigher, 4.5, self_score=-1) > 2
    assert weigher.log10_lrs(np.array([4.5]), damaged, damaged)[0] < -1


def test_strange_trials_teach_caution_without_widening_the_range(weigher):
    trials = toy_trials()
    strange = np.arange(len(trials.same)) % 10 == 1
    for side in (trials.questioned, trials.known):
        side[strange, COLUMN["novelty"]] = np.linspace(1, 4, strange.sum())
    trials = trials._replace(scores=trials.scores + 4 * strange, is_strange=strange)
    wary, novel = fit_weigher(trials, quality_aware=True), ORDINARY.copy()[None]
    novel[0, COLUMN["novelty"]] = 1.2
    before, after = (each.log10_lrs(np.array([4.0]), novel, novel)[0] for each in (weigher, wary))
    assert wary.ranges.highs == pytest.approx(weigher.ranges.highs, abs=0.1)
    assert after < before - 1


def test_only_support_is_weakened_and_only_if_both_self_scores_are_high(weigher):
    plain, striking = np.tile(ORDINARY, (2, 1, 1))
    plain[0, COLUMN["self_score"]], striking[0, COLUMN["self_score"]] = -0.5, 2

    def both_ways(questioned, known):
        return [weigher.log10_lrs(np.array([s]), questioned, known)[0] for s in (-30.0, 30.0)]

    low, high = weigher.bounds
    assert both_ways(plain, striking) == both_ways(striking, plain) == [low, high]
    assert both_ways(striking, striking) == pytest.approx([low, high / 10], abs=1e-3)


def test_a_kind_without_self_scores_loses_no_credit():
    trials = toy_trials()
    trials.questioned[:, COLUMN["self_score"]] = trials.known[:, COLUMN["self_score"]] = 0
    weigher = fit_weigher(trials, quality_aware=True)
    assert weigh(weigher, 30) == weigher.bounds[1]


def test_an_unbounded_weigher_keeps_the_order_of_extreme_scores(weigher):
    values = [weigh(weigher.unbounded(), score) for score in (-30, -20, 20, 30)]
    assert values[0] < values[1] < weigher.bounds[0] < weigher.bounds[1] < values[2] < values[3]


def test_better_speech_than_was_validated_earns_nothing(weigher):
    at_the_limit = weigh(weigher, 3, clarity=weigher.ranges.highs[COLUMN["clarity"]])
    assert weigh(weigher, 3, clarity=100) == at_the_limit > 0


@pytest.mark.parametrize("score", [-20, 20])
def test_past_the_range_the_ratio_moves_to_1_and_is_then_withheld(weigher, score):
    limit = weigher.ranges.highs[COLUMN["novelty"]]
    values = [abs(weigh(weigher, score, novelty=limit + step)) for step in (0, 0.2, 0.45, 0.6)]
    assert values[0] > values[1] > values[2] > 0
    assert np.isnan(values[3])
    assert weigher.faults(ORDINARY + 9 * np.eye(len(ORDINARY))[COLUMN["novelty"]]) == [
        "unlike the training speech"
    ]


@pytest.mark.parametrize("name", ["gmm", "ivector", "neural"])
@pytest.mark.parametrize("score", [-50, 100])
def test_a_bundled_system_s_evidence_vanishes_with_usable_speech(name, score):
    weigher = load_system(name).record.weigher.unbounded()
    sides = np.tile(np.append(weigher.ranges.means, 0), (3, 1))
    known = sides.copy()
    sides[:, 0] = np.log([8, 0.3, 0.01])
    ample, scant, none = abs(weigher.log10_lrs(np.full(3, score), sides, known))
    assert ample > scant
    assert np.isnan(none)


def test_a_speaker_s_own_trials_never_reach_the_weigher_that_judges_them():
    trials = toy_trials()
    rng = np.random.default_rng(1)
    first = rng.integers(20, size=len(trials.same))
    second = np.where(trials.same, first, (first + rng.integers(1, 20, len(first))) % 20)
    own = (first == 3) | (second == 3)
    spoiled = own & (np.arange(len(own)) % 3 > 0)
    before, after = (
        cross_validate(trials._replace(scores=scores), (first, second), quality_aware=True)
        for scores in (trials.scores, np.where(spoiled, 5 - trials.scores, trials.scores))
    )
    np.testing.assert_array_equal(before[own & ~spoiled], after[own & ~spoiled])
    assert (before[~own] != after[~own]).any()
