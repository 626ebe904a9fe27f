"""On made-up voices, so that one speaker's recordings can be changed and nothing else."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from voxweigh.evidence.metrics import cllr
from voxweigh.quality.conditions import Conditions
from voxweigh.speakers.protocol import Observations
from voxweigh.workflows.casework import held_out
from voxweigh.workflows.casework.method import fit_method, trial_pairs
from voxweigh.workflows.casework.versions import Version
from voxweigh.workflows.sides import Examined, side_of
from voxweigh.workflows.system import load_system
from voxweigh.workflows.traits import TRAITS
from voxweigh.workflows.weighing import BOTH_ODD

CONDITIONS = Conditions(12, 10, 0.99, 0.8, 0.01, 0.01, 20, 8000, 0)
PAIR = ("s0", "s1")


@cache
def version(system, speaker, session, side, *, voice=None, sex="", spread=1):
    own = np.random.default_rng(speaker if voice is None else voice)
    chance = np.random.default_rng([speaker, session, 1 + (side == "known")])
    shape = (1, 192) if system.record.kind == "neural" else (120, 42)
    own, chance = own.normal(size=shape), spread * chance.normal(size=shape)
    features = (own + chance).astype(np.float32)
    if system.record.kind == "gmm":  # Frames that it could have heard, with a faint voice in them.
        means, variances = system.model.ubm.means[:120], system.model.ubm.variances[:120]
        features = (means + np.sqrt(variances) * (own / 4 + chance)).astype(np.float32)
    seconds = np.full(len(features), 10 / len(features), np.float32)
    examined = Examined(None, CONDITIONS, Observations(features, seconds, seconds < 0))
    name = f"s{speaker}/{session}/{side}"
    return Version(
        f"s{speaker}", str(session), sex, name, examined, side_of(system.model, [examined])
    )


def population(system, strangers=()):
    """The third session of each of the `strangers` has the voice of speaker 7."""
    return [
        [
            version(system, speaker, n, side, voice=7 if n == 2 and speaker in strangers else None)
            for speaker in range(12 if system.record.kind == "neural" else 9)
            for n in range(3)
        ]
        for side in ("questioned", "known")
    ]


def pair_lrs(system, strangers):
    """All trials, and which are within or between two speakers' first two sessions."""
    questioned, known = population(system, strangers)
    # Ever fainter, so that some trials reach the bounds and some lie between.
    questioned += [version(system, 1, 0, "questioned", spread=1.15**n) for n in range(20)]
    trials = held_out.held_out_trials(system, questioned, known, workers=1)
    names = [f"{s}/{n}/{side}" for s in PAIR for n in (0, 1) for side in ("questioned", "known")]
    return trials, np.isin(trials.questioned, names) & np.isin(trials.known, names)


def moves(system, stranger):
    """Whether other recordings of `stranger` bear on the pair's trials in which they speak."""
    (before, rows), (after, _) = pair_lrs(system, ()), pair_lrs(system, (stranger,))
    if f"s{stranger}" in PAIR:
        rows &= (before.questioned_speaker == f"s{stranger}") | (
            before.known_speaker == f"s{stranger}"
        )
    return not np.array_equal(before.log10_lr[rows], after.log10_lr[rows], equal_nan=True)


@pytest.fixture(autouse=True)
def few_folds(monkeypatch):
    monkeypatch.setattr(held_out, "FOLDS", 4)
    monkeypatch.setattr(held_out, "GMM_FOLDS", 3)


@pytest.mark.parametrize("name", ["neural", "gmm"])
def test_a_trials_own_speakers_do_not_bear_on_it_but_others_do(name):
    system = load_system(name)
    assert not moves(system, 1)
    assert moves(system, 2)


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("gmm", "scorer"),
        *(("neural", part) for part in ("references usual", "calibration", "bounds")),
    ],
)
def test_that_check_notices_a_leak_into_any_one_part(monkeypatch, name, part):
    honest = held_out.held_out_trials

    def leaky(system, questioned, known, **options):
        whole = fit_method(system, questioned, known)
        leak = {field: getattr(whole, field) for field in part.split()}
        monkeypatch.setattr(held_out, "fit_method", lambda *a: replace(fit_method(*a), **leak))
        return honest(system, questioned, known, **options)

    monkeypatch.setattr(held_out, "held_out_trials", leaky)
    assert moves(load_system(name), 1)


def test_a_trial_held_at_its_folds_bound_counts_as_misleading_as_strongly_as_any_case():
    same = np.array([0, 0, 0, 0, 0, 1, 1], bool)
    log10_lrs = np.array([2.6, 2.0, 2.2, -1.5, np.nan, 2.0, -0.5])
    at_bound = np.array([0, 1, 0, 1, 0, 1, 0], bool)
    trials = held_out.HeldOutTrials(None, None, None, None, same, log10_lrs, at_bound)
    assert trials.misleading(2.5) == (2, 5)
    assert trials.misleading(-0.4) == (1, 2)


def test_odd_damage_on_both_sides_is_not_validated_by_a_population_that_has_it_on_one():
    """Only one version of each side is odd, so the range allows for either side alone."""
    system, oddness = load_system("neural"), list(TRAITS).index("log_oddness")

    def odd(version):
        traits = version.side.traits.copy()
        traits[oddness] = 8
        return replace(version, side=version.side._replace(traits=traits))

    method = fit_method(system, *([odd(side[0]), *side[1:]] for side in population(system)))
    questioned, known = version(system, 20, 1, "questioned"), version(system, 20, 0, "known")
    stacks = [method.scorer.stack([odd(each), each]) for each in (questioned, known)]
    assert np.isnan(method.weigh(*stacks)).tolist() == [[True, False], [False, False]]
    assert method.faults(*stacks) == [[BOTH_ODD]] * 2


def test_voices_that_are_common_in_the_population_lose_and_rare_ones_gain_nothing():
    system = load_system("neural")
    method = replace(fit_method(system, *population(system)), bounds=(-99, 99))
    sides = [method.scorer.stack([version(system, 20, n, "known")]) for n in (0, 1)]
    common, rare, rarer = (
        replace(method, usual=method.usual + shift).weigh(*sides)[0, 0] for shift in (-20, 20, 40)
    )
    assert common < rare == rarer


def test_the_ubm_is_adapted_for_gmm():
    system = load_system("gmm")
    adapted = fit_method(system, *population(system)).scorer.model
    assert abs(adapted.ubm.means - system.model.ubm.means).max() > 0.01


def test_voices_that_differ_validate_well_and_stay_within_what_their_number_supports():
    system = load_system("neural")
    trials = held_out.held_out_trials(system, *population(system))
    assert cllr(np.nan_to_num(trials.log10_lr), trials.same) < 0.4
    assert np.nanmin(trials.log10_lr) >= -np.log10(1 + 9 * 3)  # Session pairs of nine speakers.


def test_more_versions_of_the_same_sessions_do_not_widen_the_bounds():
    system = load_system("neural")
    questioned, known = population(system)
    once, thrice = (fit_method(system, questioned * n, known).bounds for n in (1, 3))
    assert thrice == pytest.approx(once, abs=0.02)


def test_trials_cross_sessions_but_not_sexes_and_single_sessions_serve_as_other_speakers():
    system = load_system("neural")
    rows = [(0, 0, "f"), (0, 1, "f"), (1, 0, "f"), (2, 0, "m")]
    versions = [version(system, speaker, n, "known", sex=sex) for speaker, n, sex in rows]
    pairs = trial_pairs(versions, versions)
    assert sorted(zip(pairs.questioned, pairs.known, pairs.same, strict=True)) == [
        *[(0, 1, True), (0, 2, False), (1, 0, True)],
        *[(1, 2, False), (2, 0, False), (2, 1, False)],
    ]
    assert pairs.weights.sum() == 3


def test_speech_far_worse_than_the_populations_is_withheld_and_better_earns_nothing():
    system = load_system("neural")
    method = fit_method(system, *population(system))
    known = method.scorer.stack([version(system, 20, 0, "known")])
    usual = method.scorer.stack([version(system, 20, 1, "questioned")])

    def with_clarity(clarity):
        traits = usual.traits.copy()
        traits[0, 1] = clarity
        return method.weigh(usual._replace(traits=traits), known)[0, 0]

    assert np.isnan(with_clarity(0.1))
    assert any(0 < with_clarity(each) < with_clarity(0.8) for each in np.arange(0.2, 0.8, 0.05))
    assert with_clarity(0.98) <= with_clarity(0.8)
