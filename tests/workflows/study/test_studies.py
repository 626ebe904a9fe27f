"""Both studies from end to end, on a few calibration speakers."""

import re
import shutil

import numpy as np
import pytest
import soundfile
from scipy import stats

from voxweigh.audio.tables import read_table
from voxweigh.cli.main import main
from voxweigh.errors import InputError
from voxweigh.evidence.metrics import eer_percent
from voxweigh.report.study.page import save_study_report
from voxweigh.workflows.models import model_path
from voxweigh.workflows.study.measures.run import study_measures
from voxweigh.workflows.study.weighting.run import study_weighting

QUICK = {"quick": True, "workers": 1}


def rows_of(speakers, sessions=2):
    return [row for own in speakers for row in own[:sessions]]


def page_of(folder):
    page = (folder / "report.html").read_text("utf-8")
    links = re.findall(r'href="([^#"]+)"', page)
    assert {folder / link for link in links} == set(folder.glob("*.csv"))
    assert page.count("data:image/png") == len(list(folder.glob("figures/*.png")))
    return page


@pytest.fixture(scope="module")
def street(manifest, noises):
    return manifest([[noises / "street_train_1.flac", "street"]], ("path", "kind"))


@pytest.fixture(scope="module")
def measures(speakers, manifest, street, tmp_path_factory):
    speech = manifest(rows_of(speakers[:4]))
    speech = speech.rename(speech.with_name("a & b.csv"))
    out = tmp_path_factory.mktemp("measures")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOXWEIGH_HOME", str(out))
        return study_measures(speech, noise=street, out=out, **QUICK)


@pytest.fixture(scope="module")
def weighting(speakers, manifest, noises, tmp_path_factory):
    speech = manifest(rows_of(speakers[:4]) + rows_of(speakers[4:14], 1))
    out = tmp_path_factory.mktemp("weighting")
    command = ["study", "weighting", f"--speech={speech}", f"--noise={noises}", f"--out={out}"]
    with pytest.raises(SystemExit) as stop:
        main([*command, "--quick", "--workers=1"])
    assert not stop.value.code
    page, cached = page_of(out), {path: path.stat().st_mtime_ns for path in out.glob("cache/*")}
    study = study_weighting(speech, noise=noises, out=out, **QUICK)
    assert cached == {path: path.stat().st_mtime_ns for path in out.glob("cache/*")}
    return study, page


def test_the_estimated_snr_follows_the_simulated_one(measures):
    own = measures.tables["measures_by_snr"].where(measure="snr_db", noise="white")
    assert own["mean"] == pytest.approx(own["snr"], abs=3)
    tracking = measures.tables["snr_tracking"].where(measure="snr_db", noise="all")
    assert tracking["spearman"].item() > 0.9


@pytest.mark.parametrize("pairing", ["mismatched", "matched"])
def test_table_1_can_be_recomputed_from_the_scatter(measures, pairing):
    points = measures.tables["scatter"].where(pairing=pairing, noise="street")
    groups = [points.where(snr=snr) for snr in points.levels("snr")]
    expected = np.mean([stats.pearsonr(own["kcep"], own["score gmm"])[0] for own in groups])
    cell = {"method": "pearson", "noise": "street", "measure": "kcep", "system": "gmm"}
    found = measures.tables["correlations"].where(pairing=pairing, **cell)
    assert found["mean_r"].item() == pytest.approx(expected)


def test_a_claim_on_table_1_is_that_tables_cell(measures):
    [claim] = [each for each in measures.claims if each.claim.endswith("KCEP, matched")]
    cell = {"method": "pearson", "noise": "street", "measure": "kcep", "system": "gmm-baseline"}
    found = measures.tables["correlations"].where(pairing="matched", **cell)
    assert (claim.estimate, claim.lower) == pytest.approx(
        (found["mean_r"][0], found["mean_r_lower"][0])
    )


def test_matched_scores_are_relative_to_clean_and_fall_in_noise(measures):
    points = measures.tables["scatter"].where(pairing="matched")
    assert (points.where(noise="clean")["score ivector"] == 1).all()
    assert (points.where(snr=0)["score ivector"] < 1).all()


def test_rejecting_nothing_leaves_the_share_of_misleading_trials(measures):
    scores = measures.tables["scores"]
    noisy, same = scores["noise"] != "clean", scores["same"] == 1
    support = (np.where(same, 1, -1) * scores["log10_lr gmm"])[noisy]
    weights = np.where(same, 1 / same.sum(), 1 / (~same).sum())[noisy]
    found = measures.tables["rejection"].where(system="gmm", rejected_percent=0)
    expected = 100 * (weights @ (support < 0)) / (weights @ (abs(support) > 0))
    assert expected > 0
    assert found["misleading_percent"] == pytest.approx(expected)


def test_the_report_says_what_was_lacking_and_judges_nothing_on_four_speakers(measures):
    save_study_report(measures)
    page = page_of(measures.folder)
    assert "neural system is left out" in page
    assert "lack the kind music" in page
    assert "a &amp; b.csv" in page
    assert set(read_table(measures.folder / "claims.csv")["verdict"]) == {"cannot be told"}


def test_single_sessions_give_what_they_can(speakers, manifest, campplus, tmp_path):
    model_path("campplus").parent.mkdir(parents=True)
    shutil.copyfile(campplus, model_path("campplus"))
    soundfile.write(tmp_path / "empty.wav", np.zeros(80_000), 16000)
    speech = manifest([*rows_of(speakers[:3], 1), [tmp_path / "empty.wav", "nobody", "1"]])
    hum = manifest([[tmp_path / "empty.wav", "hum"]], ("path", "kind"))
    study = study_measures(speech, noise=hum, out=tmp_path / "out", systems=["neural"], **QUICK)
    correlations = study.tables["correlations"].where(measure="snr_db")
    assert np.isfinite(correlations.where(pairing="matched")["pooled_r"]).all()
    assert np.isnan(correlations.where(pairing="mismatched")["pooled_r"]).all()
    save_study_report(study)
    page = page_of(study.folder)
    assert "lacks 3 speakers with two or more sessions" in page
    assert "such as that of empty.wav" in page
    assert page.count("too small for this part") == 3


def test_every_weighting_tells_speakers_apart_in_its_own_way(weighting):
    study, page = weighting
    clean, errors = (study.tables[name].where(noise="clean") for name in ("scores", "errors"))
    columns = [clean[f"{row['design']} {row['weighting']}"] for row in errors]
    assert len({column.tobytes() for column in columns}) == 14
    assert errors["eer_percent"] == pytest.approx([eer_percent(c, clean["same"]) for c in columns])
    assert errors["eer_percent"].max() < 35
    assert page.count("data:image/png") == 7


def test_the_papers_score_is_near_the_mean_of_the_frames_llrs(weighting):
    tables = weighting[0].tables
    scores = tables["scores"].where(noise="clean", same=1)
    exact = {row["speaker"]: row["llr_speech"] for row in tables["frame_summaries"]}
    expected = np.array([exact[name] for name in scores["questioned_speaker"]])
    # Keeping the UBM's alignment gives a lower bound, by Jensen's inequality.
    assert (scores["paper none"] <= expected).all()
    assert scores["paper none"] == pytest.approx(expected, abs=0.5)


def test_a_louder_talker_lowers_the_score_and_babble_the_pse(weighting):
    tables = weighting[0].tables
    same = tables["scores"].where(noise="talker", same=1)
    assert same.where(snr=0)["voxweigh none"].mean() < same.where(snr=25)["voxweigh none"].mean()
    own = tables["duration"].where(weighting="learned")
    clean, babble = (own.where(noise=noise)["pse_seconds"] for noise in ("clean", "babble"))
    assert (np.diff(clean) > 0).all()
    assert (babble < clean).all()
    assert (clean < own.where(noise="clean")["seconds"]).all()


def test_a_corpus_that_is_too_small_says_what_it_lacks(
    speakers, manifest, noises, street, tmp_path
):
    enough = rows_of(speakers[:13])
    copy = shutil.copyfile(enough[0][0], tmp_path / "copy.opus")
    cases = [
        (study_measures, rows_of(speakers[:2]), street, "usable speech of 3 speakers"),
        (study_measures, [["gone.wav", "a", "1"]], street, r"gone\.wav: no such file"),
        (study_measures, [enough[0], [copy, "other", "1"]], street, "is a copy of"),
        (study_weighting, rows_of(speakers, 1), noises, "3 speakers with two or more sessions"),
        (study_weighting, rows_of(speakers[:12]), noises, "10 speakers for the UBM"),
        (study_weighting, enough, street, "lacks babble"),
    ]
    for number, (study, rows, noise, message) in enumerate(cases):
        with pytest.raises(InputError, match=message):
            study(manifest(rows), noise=noise, out=tmp_path / str(number), **QUICK)
