import math

import pytest

from voxweigh.errors import InputError
from voxweigh.evidence.verbal import NEUTRAL, VerbalScale, ratio_sentence, ratio_text


@pytest.mark.parametrize(
    ("lr", "strength"),
    [
        (2.1, "weak"),
        (10, "weak"),
        (11, "moderate"),
        (500, "moderately strong"),
        (10_000, "strong"),
        (10_001, "very strong"),
        (1e9, "extremely strong"),
    ],
)
def test_both_directions_get_the_same_strength(lr, strength):
    phrase = VerbalScale().phrase
    assert phrase(math.log10(lr)).startswith(f"{strength} support for the same-speaker")
    assert phrase(-math.log10(lr)).startswith(f"{strength} support for the different-speaker")


@pytest.mark.parametrize("log10_lr", [0, 0.3, -0.3])
def test_an_lr_near_one_supports_neither(log10_lr):
    assert VerbalScale().phrase(log10_lr) == NEUTRAL


def test_a_laboratory_can_set_its_own_scale():
    scale = VerbalScale(((1, "limited"), (1e6, "good")))
    assert scale.phrase(0.1).startswith("limited support")
    assert scale.describe().endswith("limited above 1, good above 1,000,000")


@pytest.mark.parametrize(
    "bands", [(), ((0.5, "a"),), ((10, "a"), (10, "b")), ((math.nan, "a"),), ((2, " "),)]
)
def test_a_malformed_scale_is_refused(bands):
    with pytest.raises(InputError, match="verbal scale"):
        VerbalScale(bands)


@pytest.mark.parametrize(
    ("lr", "text"),
    [(1, "1.0"), (0.99, "1.0"), (2, "2.0"), (9.99, "9.9"), (1299, "1,200"), (1 / 46.9, "1/46")],
)
def test_a_ratio_has_two_figures_and_is_never_rounded_away_from_one(lr, text):
    assert ratio_text(math.log10(lr)) == text
    assert f" {text.removeprefix('1/')} times" in ratio_sentence(math.log10(lr))


def test_nan_has_no_words():
    with pytest.raises(InputError, match="finite"):
        VerbalScale().phrase(math.nan)
