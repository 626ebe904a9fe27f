from itertools import combinations

import numpy as np
import pytest
import soundfile
from scipy import signal

import voxweigh
from voxweigh.audio.manifests import read_speech
from voxweigh.audio.tables import write_table
from voxweigh.simulate.steps import Band, Clipping, Codec, Noise, degrade


def test_the_same_voice_is_supported_and_another_is_not(system, known, same_voice, other_voice):
    same, other = (
        voxweigh.compare(each, known, system=system) for each in (same_voice, other_voice)
    )
    assert same.bounds[0] <= other.log10_lr < 0 < same.log10_lr <= same.bounds[1]
    assert (same.system, same.verbal) == (system, None)
    assert same.heading == "indicative, not validated for this case"


def test_real_speakers(system, shared):
    folder = shared / "data/speech/calibration"
    questioned, *_, own = sorted(folder.glob("ls84/*.opus"))
    other = min(folder.glob("ls121/*.opus"))
    same, different = (voxweigh.compare(questioned, each, system=system) for each in (own, other))
    assert different.log10_lr < 0 < same.log10_lr


def test_a_trial_scores_the_same_alone_in_a_batch_and_in_compare(
    system, known, same_voice, other_voice, tmp_path
):
    header, row = "questioned,known,questioned_ranges\n", f"{same_voice},{known},2-5\n"
    (tmp_path / "alone.csv").write_text(header + row)
    (tmp_path / "batch.csv").write_text(
        f"{header}{known},{other_voice},0-9\n{row}{other_voice},{known},0-4\n"
    )
    alone = voxweigh.score(tmp_path / "alone.csv", system=system, exact=True, workers=1)
    batch = voxweigh.score(tmp_path / "batch.csv", system=system, exact=True, workers=2)
    result = voxweigh.compare(voxweigh.load(same_voice, ranges="2-5"), known, system=system)
    assert result.score == alone.score[0] == batch.score[1]
    assert result.log10_lr == alone.log10_lr[0] == batch.log10_lr[1]
    alone, batch = (voxweigh.score(tmp_path / f, system=system) for f in ("alone.csv", "batch.csv"))
    assert alone.log10_lr[0] == batch.log10_lr[1] == pytest.approx(result.log10_lr, abs=0.25)


@pytest.mark.parametrize("chain", [(), (Codec("mp3"),), (Band(300, 3400), Codec("gsm"))])
def test_the_same_audio_is_declined_even_cut_and_re_encoded(known, tmp_path, chain):
    copy = degrade(voxweigh.load(known, ranges="3.217-9"), chain)
    soundfile.write(tmp_path / "copy.wav", copy.samples, copy.sample_rate)
    result = voxweigh.compare(tmp_path / "copy.wav", known)
    assert result.log10_lr is result.score is None
    assert "same or overlapping audio" in result.reasons[0]


def test_parts_of_one_file_must_not_overlap_at_all(known):
    first, touching, apart = (voxweigh.load(known, ranges=r) for r in ("0-8", "7.9-16", "8-16"))
    assert voxweigh.compare(first, touching).log10_lr is None
    result = voxweigh.compare(first, apart)
    assert result.log10_lr is not None
    assert "one file" in result.reasons[0]


def test_several_known_recordings_add_up_in_any_order(same_voice, known):
    questioned = voxweigh.load(same_voice, ranges="0-8")
    parts = [voxweigh.load(known, ranges=r) for r in ("0-3", "4-7", "9-12")]
    one, forward, backward = (
        voxweigh.compare(questioned, k) for k in (parts[0], parts, parts[::-1])
    )
    assert forward.score == backward.score > one.score


def test_repeated_and_unsuitable_known_recordings_are_left_out(same_voice, known):
    questioned, part = (voxweigh.load(each, ranges="0-5") for each in (same_voice, known))
    result = voxweigh.compare(questioned, [part, np.zeros(16_000), part], sample_rate=16_000)
    assert result.score == voxweigh.compare(questioned, part).score
    assert sum("left out" in reason for reason in result.reasons) == 2


@pytest.mark.parametrize("side", [0, 1])
def test_an_unsuitable_side_is_declined(known, side):
    sides = [np.zeros(48_000), known][:: 1 - 2 * side]
    result = voxweigh.compare(*sides, sample_rate=16_000)
    assert result.log10_lr is None
    assert "unsuitable" in result.reasons[0]


def test_telephone_audio_scores_alike_however_it_is_stored(same_voice, known, installed, tmp_path):
    import soxr

    call = degrade(voxweigh.load(same_voice, ranges="0-8"), (Band(300, 3400), Codec("gsm"))).samples
    for rate in (8000, 48_000):
        soundfile.write(tmp_path / f"{rate}.wav", soxr.resample(call / 8, 16_000, rate), rate)
    narrow, wide = (voxweigh.compare(tmp_path / f"{rate}.wav", known) for rate in (8000, 48_000))
    assert narrow.system == "neural"
    assert wide.score == pytest.approx(narrow.score, rel=0.05)


def test_minutes_of_speech_are_neither_declined_nor_extrapolated(shared, installed, tmp_path):
    def joined(speaker):
        files = sorted((shared / "data/speech/train" / speaker).glob("*.opus"))
        return voxweigh.load(
            np.concatenate([voxweigh.load(f).samples for f in files]), sample_rate=48_000
        )

    first, second = joined("ls19"), joined("ls32")
    whole = voxweigh.compare(first, second)
    assert whole.questioned.net_speech_seconds > 100
    assert whole.log10_lr < -0.3
    assert "validated range" not in " ".join(whole.reasons)
    parts = [
        voxweigh.compare(
            voxweigh.load(first, ranges=[(t, t + 30)]), voxweigh.load(second, ranges=[(t, t + 30)])
        ).score
        for t in (0, 40, 80)
    ]
    assert whole.score == pytest.approx(np.mean(parts), abs=5)


def test_one_radio_channel_under_two_voices_is_no_evidence(system, known, other_voice):
    radio = (Noise(("white",), 20), Band(450, 2400, 6), Clipping(0.3), Band(400, 2600, 4))
    sides = (degrade(voxweigh.load(each, ranges="0-8"), radio) for each in (other_voice, known))
    assert voxweigh.compare(*sides, system=system).log10_lr < np.log10(4)


@pytest.mark.parametrize(
    "chain",
    [
        "band 300 3400; codec gsm; clipping 0.05",
        "band 300 3400; codec amr-nb; codec mp3 16000",
        "gate",
    ],
)
def test_damage_that_no_model_learned_does_not_make_strangers_alike(
    system, chain, shared, tmp_path
):
    entries = read_speech(shared / "data/speech/calibration/manifest.csv")
    men = {each.speaker: each.item for each in entries if each.columns["sex"] == "M"}
    for name, item in list(men.items())[:7]:
        voxweigh.degrade(voxweigh.load(item, ranges="0-12"), chain, out=tmp_path / f"{name}.wav")
    pairs = combinations(sorted(tmp_path.glob("*.wav")), 2)
    write_table(
        tmp_path / "trials.csv", ("questioned", "known"), [(a.name, b.name) for a, b in pairs]
    )
    log10_lrs = np.nan_to_num(voxweigh.score(tmp_path / "trials.csv", system=system).log10_lr)
    assert len(log10_lrs) == 21
    assert (log10_lrs >= 1).sum() <= 1


def test_the_same_strange_damage_on_both_sides_is_declined(system, known, other_voice):
    def through_a_pipe(path):
        samples = degrade(voxweigh.load(path, ranges="0-8"), ()).samples
        return signal.lfilter([1], [1, *[0] * 9, -0.98], samples) / 50

    sides = map(through_a_pipe, (other_voice, known))
    result = voxweigh.compare(*sides, system=system, sample_rate=16_000)
    assert result.log10_lr is None
    assert "unusual damage on both sides" in " ".join(result.reasons)
