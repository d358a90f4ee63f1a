import numpy as np
import pytest
from scipy.stats import spearmanr

from skysieve.physics.galaxy import solar_torus
from skysieve.simulations.fornax import BANDS, CLASSES, LIMITS, mock_fornax
from skysieve.simulations.suite import mock_suite


def test_the_labelled_sample_is_complete_and_has_the_papers_classes():
    table = mock_fornax()
    assert [(table["label"] == name).sum() for name in CLASSES] == [2826, 512, 4399]
    assert not table.has_masked_values
    assert spearmanr(table["u"], table["e_u"]).statistic > 0.99
    assert "mock" in table.meta["skysieve"]
    assert np.array_equal(table["g"], mock_fornax()["g"])
    assert not np.array_equal(table["g"], mock_fornax(seed=1)["g"])


@pytest.mark.parametrize("bias", [False, True])
def test_size_follows_brightness_only_when_planted(bias):
    for group in mock_fornax(30_000, size_bias=bias).group_by("label").groups:
        assert (abs(spearmanr(group["i"], group["FWHM_g"]).statistic) > 0.07) == bias


def test_neither_end_of_a_band_holds_one_class_alone():
    table = mock_fornax()
    for band in BANDS:
        labels = table["label"][np.argsort(table[band])]
        assert min(len(set(labels[:75])), len(set(labels[-75:]))) > 1


def test_the_survey_is_fainter_and_poorer_with_gaps_below_the_limits():
    survey = mock_fornax(10_000, survey=True)
    assert "label" not in survey.colnames
    assert (survey["true_label"] == "ucd_gc").sum() == 200
    assert np.median(survey["i"]) > np.median(mock_fornax()["i"])
    assert survey["Ks"].max() <= LIMITS[-1]
    assert survey["Ks"].mask.any()
    assert np.array_equal(survey["Ks"].mask, survey["FWHM_Ks"].mask)


def test_each_mock_galaxy_is_a_disc_with_debris():
    table = mock_suite(20_001, 4)
    assert len(set(table["id"])) == 20_001
    assert len(set(table["host_r_disc"])) == 4
    for galaxy in table.group_by("galaxy").groups:
        x, y, z, vx, vy, feh = (np.asarray(galaxy[n]) for n in ("x", "y", "z", "vx", "vy", "feh"))
        R, accreted = np.hypot(x, y), np.asarray(galaxy["label"]) == "accreted"
        v_phi = ((x * vy - y * vx) / R)[solar_torus(R, z, 3.6)]
        assert 0.8 < np.median(v_phi) / galaxy["host_v_max"][0] < 1
        assert np.hypot(R, z).max() < 50
        assert np.median(feh[accreted]) < np.median(feh[~accreted]) - 0.3
        assert np.array_equal(galaxy["progenitor"].mask, ~accreted)
        assert len(set(galaxy["progenitor"].compressed())) > 2
        assert abs(spearmanr(galaxy["id"], accreted).statistic) < 0.06


def test_the_second_suite_differs_systematically():
    a, b = (mock_suite(8_000, 16, suite=name) for name in "ab")
    assert not set(a["galaxy"]) & set(b["galaxy"])
    assert b["host_r_half"].mean() > 1.15 * a["host_r_half"].mean()
    assert b["feh"].mean() > a["feh"].mean() + 0.1
    assert b["alpha_fe"].mean() < a["alpha_fe"].mean() - 0.08
