"""Rewrite a galaxy's values, labels and weights: what was fitted without it must not move a bit."""

import numpy as np

import skysieve
from skysieve.papers.sante2024.models import TML

PROBES = 50


def rewritten(table, galaxy):
    """All but the galaxy's first rows change. Those show what the model now makes of them."""
    table, rng = table.copy(), np.random.default_rng(1)
    rows = np.flatnonzero(table["galaxy"] == galaxy)[PROBES:]
    for name in ("x", "z", "vy", "feh", "alpha_fe", "age", "bp_rp", "mass"):
        table[name][rows] *= rng.uniform(0.3, 0.9, len(rows))
    table["label"][rows] = np.where(table["label"][rows] == "accreted", "in_situ", "accreted")
    return table


def test_no_model_or_threshold_of_the_protocol_sees_a_test_galaxy(study, study_of, mock):
    (tested,) = study.suite.used_for("test").values()
    other = study_of(rewritten(mock, tested.name), jobs=2, weight="mass")
    assert len(study.fits) == 6
    for name, fit in study.fits.items():
        assert other.fits[name].threshold == fit.threshold
        assert np.array_equal(other.fits[name].score(study.suite.test), study.p[name])
        assert other.pr_auc[name] != study.pr_auc[name]


def test_the_same_change_to_a_training_galaxy_does_show(study, study_of, mock):
    trained = next(iter(study.suite.used_for("training").values()))
    other = study_of(rewritten(mock, trained.name), weight="mass")
    assert other.fits[TML].threshold != study.fits[TML].threshold
    assert not np.array_equal(other.p[TML], study.p[TML])


def test_evaluate_keeps_tml_and_its_threshold_from_the_held_out_galaxy(mock):
    first, second = (
        skysieve.evaluate(
            table, label="label", method="tml", set="max_epochs=4"
        )._evaluation.results["tml"]
        for table in (mock, rewritten(mock, "a02"))
    )
    own = np.flatnonzero(mock["galaxy"] == "a02")
    p = [each.held_out.probabilities for each in (first, second)]
    assert np.array_equal(p[0][own[:PROBES]], p[1][own[:PROBES]])
    assert np.array_equal(first.thresholds[own], second.thresholds[own])
    # The other folds trained on that galaxy, so there the change shows.
    assert not np.array_equal(p[0][: own[0]], p[1][: own[0]])
    assert first.thresholds[0] != second.thresholds[0]
