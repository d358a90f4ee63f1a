import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn import metrics

from skysieve.validation.duplicates import same_source
from skysieve.validation.likelihood import cross_entropy
from skysieve.validation.metrics import all_scores, best_threshold, calibration_error
from skysieve.validation.splits import assign_folds, thin


def test_weighted_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    p, y, w = rng.dirichlet([1, 1, 1], 300), rng.integers(3, size=300), rng.random(300)
    said, weighted = p.argmax(axis=1), {"sample_weight": w}
    scores = all_scores(y, p, said, w, target=1)
    purity, completeness, f1, _ = metrics.precision_recall_fscore_support(y, said, **weighted)
    assert [scores[k] for k in ("purity", "completeness", "f1")] == pytest.approx(
        [purity[1], completeness[1], f1[1]]
    )
    assert scores["macro_accuracy"] == pytest.approx(completeness.mean())
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y, p, **weighted))
    assert all_scores(y, p, said, w, None)["f1"] == pytest.approx(f1.mean())


def test_calibration_error_and_threshold_on_worked_examples():
    real, p, w = np.array([0, 0, 1, 1], bool), np.array([0.15, 0.65, 0.65, 0.95]), np.ones(4)
    assert calibration_error(real, p, w) == pytest.approx((0.15 + 0.3 + 0.05) / 4)
    assert best_threshold(real, p, w) == 0.65


def test_cross_entropy_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    logits, y, w = rng.normal(size=(5, 3)), rng.integers(3, size=5), rng.random(5)
    numeric = approx_fprime(logits.ravel(), lambda v: cross_entropy(v.reshape(5, 3), y, w)[0])
    assert cross_entropy(logits, y, w)[1].ravel() == pytest.approx(numeric, abs=1e-5)


@pytest.mark.parametrize("count", [3, 40])
def test_a_group_is_never_split(count):
    rng = np.random.default_rng(0)
    groups = rng.integers(count, size=400)
    fold = assign_folds(rng.integers(2, size=400), groups, 5, 0)
    assert len(set(zip(groups, fold, strict=True))) == count
    assert len(set(fold)) == min(count, 5)


def test_thinning_keeps_a_rare_class_and_the_shares():
    y = np.r_[np.zeros(100_000, int), np.ones(50, int)]
    rows, factor = thin(y, 1000, 0)
    assert len(rows) < 1100 and y[rows].sum() == 50
    assert np.average(y[rows], weights=factor) == pytest.approx(y.mean())


def test_duplicates_are_found_by_value_and_by_position():
    X = np.random.default_rng(0).normal(size=(6, 3))
    X[1], X[4], X[5] = X[0], np.nan, np.nan
    ra, dec = np.array([1, 2, 3, 3 + 0.2 / 3600, 5, np.nan]), np.zeros(6)
    source = same_source(X, (ra, dec))
    assert source[0] == source[1] and source[2] == source[3] and len(set(source)) == 4
    assert same_source(X[1:], None) is None
