import json

import numpy as np
import pytest
from astropy.table import Table, vstack

import skysieve
from skysieve.simulations.fornax import mock_fornax
from skysieve.simulations.suite import mock_suite


def findings(table, **options):
    found = skysieve.evaluate(table, method="lvq", folds=2, **options).to_dict()["audit"][
        "findings"
    ]
    return {each["kind"]: each["text"] for each in found}


def noise(rows, seed=0):
    rng = np.random.default_rng(seed)
    table = Table(rng.normal(size=(rows, 5)), names=list("abcde"))
    table["label"] = np.where(rng.random(rows) < 0.25, "gc", "star")
    return table


@pytest.mark.parametrize("settings", [{}, {"resample": "smote"}])
def test_noise_scores_as_chance_even_when_resampled_or_listed_twice(settings):
    twice = vstack([noise(300), noise(300)])
    result = skysieve.evaluate(twice, method="forest", set={"trees": 20} | settings, folds=3)
    assert result.scores["forest"]["roc_auc"] == pytest.approx(0.5, abs=0.1)
    assert "300 rows are duplicates" in str(result)


def test_a_group_is_held_out_whole():
    rng = np.random.default_rng(0)
    table = noise(800)
    table["galaxy"] = np.arange(800) % 40
    table["a"] = rng.normal(size=40)[table["galaxy"]]  # tells the galaxy, and so its label
    table["label"] = np.where(table["galaxy"] % 2, "gc", "star")
    options = {"method": "forest", "features": "a", "set": "trees=10"}
    assert skysieve.evaluate(table, group="none", **options).scores["forest"]["roc_auc"] > 0.95
    assert skysieve.evaluate(table, **options).scores["forest"]["roc_auc"] < 0.75


def test_origin_is_scored_by_galaxy_beside_the_radius():
    data = skysieve.evaluate(mock_suite(1600, 4), method=["lvq", "cut-helmi"]).to_dict()
    assert list(data["methods"]) == ["lvq", "cut-helmi", "radius"]
    assert len(data["methods"]["lvq"]["groups"]) == 4 and data["mock"]
    assert 0 < data["methods"]["lvq"]["at_threshold"]["threshold"] < 1
    assert json.loads(json.dumps(data, allow_nan=False)) == data


def test_a_test_table_is_scored_and_its_overlap_is_reported(fornax):
    result = skysieve.evaluate(fornax[:600], method="lvq", test=fornax[550:])
    assert result.to_dict()["rows"] == 350
    assert "50 test rows are duplicates of training rows" in str(result)


def test_the_audit_is_quiet_on_a_clean_mock_and_finds_what_is_planted():
    clean = mock_fornax(3000)
    assert findings(clean) == {}
    assert "FWHM" in findings(mock_fornax(3000, size_bias=True))["brightness"]
    clean["code"] = (clean["label"] == "ucd_gc") + 2 * (clean["label"] == "star")
    assert findings(clean) == {}  # not a default feature
    assert "code alone separates ucd_gc" in findings(clean, features="auto,code")["label copy"]


def test_the_audit_compares_a_survey():
    survey = mock_fornax(3000, 2, survey=True)
    assert "Reweighted to it" in findings(mock_fornax(1500), survey=survey)["survey"]
    assert findings(mock_fornax(1500), survey=mock_fornax(3000, 2)) == {}
