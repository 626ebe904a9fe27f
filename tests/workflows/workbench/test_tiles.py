import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from voxweigh.workflows.workbench import tiles

NOISE = np.random.default_rng(0).normal(0, 0.1, 700_001).astype(np.float32)
STORED = dict(tiles.stored_levels(NOISE, 8000))


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 48000])
def test_a_tone_is_drawn_at_its_frequency_and_time(rate):
    seconds = np.arange(rate) / rate
    tone = (np.sin(2 * np.pi * 1500 * seconds) * (seconds > 0.5)).astype(np.float32)
    columns = tiles.columns_of(tone, rate, 7, 0)
    picture = np.array(Image.open(io.BytesIO(tiles.spectrogram_png(columns, 255))))
    row = tiles.ROWS - 1 - picture[:, -5].argmin()
    assert row * tiles.top_hz(rate) / tiles.ROWS == pytest.approx(1500, abs=63)
    assert (picture.min(axis=0) < 255).argmax() * 2**7 / rate == pytest.approx(0.5, abs=0.017)


@given(st.integers(0, 20), st.data())
def test_every_column_holds_the_extremes_of_its_own_samples(level, data):
    column = data.draw(st.integers(0, (len(NOISE) - 1) >> level))
    index, place = divmod(column, tiles.TILE_COLUMNS)
    found = (
        STORED[level][column]
        if level in STORED
        else tiles.columns_of(NOISE, 8000, level, index)[place]
    )
    own = NOISE[column << level : (column + 1) << level]
    assert (found["low"], found["high"]) == (own.min(), own.max())


def test_stored_levels_look_like_those_worked_out_from_the_samples():
    direct = tiles.columns_of(NOISE, 8000, 11, 0)["levels"][:-1].astype(int)
    assert abs(direct - STORED[11]["levels"][:-1]).max() <= 2


def test_silence_is_white_and_one_sample_is_enough():
    ((_, columns),) = tiles.stored_levels(np.zeros(1, np.float32), 8000)
    png = tiles.spectrogram_png(columns, tiles.loud_level(columns))
    assert np.array(Image.open(io.BytesIO(png))).min() == 255


@pytest.mark.parametrize("level", [4, 7, 12])
def test_a_track_rises_at_its_own_time_and_is_zero_past_its_end(level):
    track = np.repeat(np.array([0, 100], np.uint8), 300)  # From 3 s to 6 s.
    count = 8 * 16000 // (tiles.TILE_COLUMNS << level) + 1
    means = np.concatenate([tiles.track_tile(track, 16000, level, i) for i in range(count)])
    high = (np.flatnonzero(means >= 50) + 0.5) * 2**level / 16000
    assert (high[0], high[-1]) == pytest.approx((3, 6), abs=2**level / 16000 + 0.01)
