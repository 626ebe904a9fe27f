import numpy as np
import onnx
import pytest

from voxweigh import load
from voxweigh.dsp.fbank import fbank
from voxweigh.simulate.steps import degrade
from voxweigh.speakers.campplus import fast
from voxweigh.speakers.campplus.exact import Exact
from voxweigh.speakers.campplus.layers import read_layers
from voxweigh.speakers.campplus.rounded import Rounded, in_units
from voxweigh.speakers.campplus.rounding import fit_roundings
from voxweigh.speakers.campplus.wiring import wire
from voxweigh.speakers.network import open_network


@pytest.fixture(scope="module")
def layers(campplus):
    return read_layers(campplus)


@pytest.fixture(scope="module")
def clips(shared):
    paths = sorted(shared.glob("data/lossless/**/*.flac"))[:7]
    bands = [fbank(degrade(load(path), ()).samples)[:900] for path in paths]
    return [each - each.mean(axis=0) for each in bands]


def embedded(layers, arithmetic, features):
    return fast.embedder(layers, arithmetic)(features)


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("frames", [31, 200, 401, 602])
def test_the_lean_graph_computes_what_the_exported_one_does(campplus, layers, clips, frames):
    features = clips[0][:frames]
    assert error(embedded(layers, Exact(), features), open_network(campplus).embed(features)) < 1e-4


def test_8_bits_move_an_embedding_of_real_speech_by_a_few_percent(campplus, clips):
    exact = open_network(campplus)
    errors = [error(fast.quickened(exact).rounded(each), exact.embed(each)) for each in clips]
    assert 0.001 < np.median(errors) < 0.03


def test_processors_without_vnni_get_the_same_sums(layers, clips):
    if not fast.sums_signed_bytes_exactly():
        pytest.skip("this processor has only the unsigned path")
    roundings = fast.load_roundings(fast.ROUNDINGS_PATH)
    signed, unsigned = (
        embedded(layers, Rounded(roundings, signed=choice), clips[0]) for choice in (True, False)
    )
    assert error(unsigned, signed) < 0.001


@pytest.mark.parametrize("limit", [("LONGEST_EMBEDDING", 1), ("SHORTEST_EMBEDDING", 8.9)])
def test_speech_that_rounding_would_move_far_takes_the_exact_path(
    campplus, clips, monkeypatch, limit
):
    exact, short = open_network(campplus), clips[0][: fast.FEWEST_FRAMES - 1]
    quick = fast.quickened(exact)
    assert error(quick.embed(short), exact.embed(short)) < 1e-4
    assert error(quick.embed(clips[0]), exact.embed(clips[0])) > 1e-3
    monkeypatch.setattr(fast, *limit)
    assert error(quick.embed(clips[0]), exact.embed(clips[0])) < 1e-4


def test_fitted_rounding_beats_rounding_to_the_nearest(campplus, layers, clips):
    fitted = fit_roundings(layers, [clip[:300] for clip in clips[1:]])
    exact = Exact()
    wire(layers, exact)
    nearest = {
        number: each._replace(
            parities=np.packbits(in_units(exact.inputs[number][1], each.steps)[0].round() % 2 == 1),
            correction=0 * each.correction,
        )
        if each.parities.size
        else each
        for number, each in fitted.items()
    }
    ours, plain = (
        error(
            embedded(layers, Rounded(each, signed=False), clips[0]),
            open_network(campplus).embed(clips[0]),
        )
        for each in (fitted, nearest)
    )
    assert ours < 0.8 * plain


def test_a_file_laid_out_in_another_way_has_no_fast_path(campplus, tmp_path):
    model = onnx.load(campplus)
    convolutions = [node for node in model.graph.node if node.op_type == "Conv"]
    for node in convolutions[1:3]:  # The same operators and shapes, but other sums.
        next(each for each in node.attribute if each.name == "strides").ints[0] ^= 3
    onnx.save(model, tmp_path / "other.onnx")
    assert fast.quickened(open_network(tmp_path / "other.onnx")) is None
