"""A recording that goes through scratch files in pieces gives what it gives in memory."""

import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import voxweigh
from voxweigh import long_arrays
from voxweigh.dsp.frames import resample
from voxweigh.long_arrays import extremes, joined, piecewise, release, rows_at, weighted_sum
from voxweigh.quality.analysis import Analysis
from voxweigh.quality.fingerprint import fingerprint


def shrink(patch, piece_bytes):
    patch.setattr(long_arrays, "PIECE_BYTES", piece_bytes)
    patch.setattr(long_arrays, "RESIDENT_BYTES", piece_bytes)


@given(st.integers(1, 60), st.integers(1, 400), st.integers(0, 5))
def test_pieces_add_up_to_the_whole(rows, piece_bytes, reach):
    rng = np.random.default_rng(rows)
    whole, weights = rng.normal(size=(rows, 3)), rng.random(rows)
    chosen = np.flatnonzero(weights > 0.5)

    def smooth(values):
        return ndimage.maximum_filter1d(values, 2 * reach + 1, axis=0)

    with pytest.MonkeyPatch.context() as patch:
        shrink(patch, piece_bytes)
        stored = joined(np.array_split(whole, 4))
        np.testing.assert_array_equal(piecewise(smooth, stored, reach=reach), smooth(whole))
        np.testing.assert_array_equal(rows_at(stored, chosen), whole[chosen])
        np.testing.assert_allclose(weighted_sum(weights, stored, abs), weights @ abs(whole))
        assert extremes(stored[::-1, 0]) == (whole[:, 0].min(), whole[:, 0].max())


def test_a_callers_own_mapping_keeps_its_changes(tmp_path):
    np.zeros(10_000).tofile(tmp_path / "own")
    own = np.memmap(tmp_path / "own", float, "c")
    own += 1
    release(own)
    assert own.all()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_reading_in_pieces_leaves_little_resident(monkeypatch):
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * long_arrays.mmap.PAGESIZE

    shrink(monkeypatch, 1 << 20)
    stored = joined(np.ones(1 << 17) for _ in range(48))
    before = resident_bytes()
    assert extremes(stored) == (1, 1)
    assert resident_bytes() - before < stored.nbytes / 4
    assert stored.max() == 1
    assert resident_bytes() - before > stored.nbytes / 2


def test_scratch_space_that_cannot_be_written_is_named(monkeypatch, tmp_path, known):
    shrink(monkeypatch, 1000)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    with pytest.raises(voxweigh.InputError, match=r"known_a.*scratch space.*absent.*TMPDIR"):
        voxweigh.load(known)


@pytest.fixture(scope="module")
def talk(known, other_voice, tmp_path_factory):
    """Two voices in turn after silence, on two microphones at 48 kHz."""
    one, other = (voxweigh.load(each, ranges="0-8").samples for each in (known, other_voice))
    samples = np.concatenate([np.zeros(9000), one, other]).clip(-0.2, 0.2)
    path = tmp_path_factory.mktemp("long") / "talk.wav"
    soundfile.write(path, np.column_stack([samples, samples / 2]), 48_000)
    return path


def test_results_do_not_depend_on_the_pieces(talk, same_voice, monkeypatch):
    def results():
        recording = voxweigh.load(talk, ranges="0-7, 7.5-")
        comparison = voxweigh.compare(recording, same_voice, override="a test")
        return Analysis(recording), comparison, voxweigh.diarize(recording, speakers=2)

    analysis, comparison, turns = results()
    fbank, bits = analysis.fbank, fingerprint(analysis).bits
    shrink(monkeypatch, 60_000)
    in_pieces, other, other_turns = results()
    assert not in_pieces.recording.samples.flags.writeable
    np.testing.assert_array_equal(in_pieces.fbank, fbank)
    np.testing.assert_array_equal(fingerprint(in_pieces).bits, bits)
    assert other.questioned.measures == pytest.approx(comparison.questioned.measures, rel=1e-3)
    assert other.score == pytest.approx(comparison.score, abs=1e-3)
    assert other_turns == turns


def test_memory_grows_by_less_than_the_filter_bank(known, tmp_path, monkeypatch):
    shrink(monkeypatch, 1 << 18)
    monkeypatch.setattr("voxweigh.quality.measures.bandwidth.MOST_FRAMES", 2000)
    speech = resample(voxweigh.load(known, ranges="0-10").samples, 48_000, 16_000)
    voxweigh.assess(known)
    peaks = []
    for repeats in (14, 35):
        soundfile.write(tmp_path / "long.wav", np.tile(speech, repeats), 16_000)
        tracemalloc.start()
        voxweigh.assess(tmp_path / "long.wav")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    bytes_a_frame = (peaks[1] - peaks[0]) / 21_000
    assert bytes_a_frame < 80 * 4
