import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from skysieve.learners import Blend
from skysieve.learners.preparation import Prepared, fit_preparation
from skysieve.learners.smooth import Logistic, RadialNetwork


def test_a_gap_is_filled_with_the_gaussian_expectation_and_marked():
    covariance = np.array([[1, 0.8, 0.3], [0.8, 1, 0.5], [0.3, 0.5, 1]])
    X = np.random.default_rng(0).multivariate_normal(np.zeros(3), covariance, 50_000)
    X[:500, 1:] = np.nan
    filled = fit_preparation(X, robust=False).apply(np.array([[2, np.nan, np.nan], [0, 0, 0]]))
    assert filled == pytest.approx(np.array([[2, 1.6, 0.6, 1], [0, 0, 0, 0]]), abs=0.05)


def test_the_principal_axes_whiten_the_rows():
    X = np.random.default_rng(0).normal(size=(5000, 3)) @ np.array(
        [[1, 1, 0], [0, 1, 0], [0, 1, 2]]
    )
    projected = fit_preparation(X, robust=False, whitened=True).apply(X)[:, 3:]
    correlation = np.corrcoef(projected.T)
    assert correlation == pytest.approx(np.eye(3), abs=1e-6)
    assert projected.std(axis=0) == pytest.approx(1, abs=0.15)  # the ridge holds it below 1


def test_logistic_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4))
    y = (X[:, :3] + rng.normal(size=(600, 3))).argmax(axis=1)
    theirs = LogisticRegression(C=1, tol=1e-8).fit(X, y).predict_proba(X)
    assert Logistic().fit(X, y).predict_proba(X) == pytest.approx(theirs, abs=5e-3)


def test_the_radial_kernel_matches_its_formula_and_learns_a_ring():
    X = np.random.default_rng(0).normal(size=(1500, 2))
    y = np.hypot(*X.T) < 1
    model = RadialNetwork().fit(X[:1000], y[:1000])
    net = model.scorer_
    squares = ((X[:, None] - net.centres) ** 2).sum(axis=2)
    plain = (1 + net.sharpness * squares / 16) ** -16 @ net.weights + net.bias
    assert net.sums(X) == pytest.approx(plain, abs=0.01)
    assert model.score(X[1000:], y[1000:]) > 0.96


def test_blend_takes_gaps_and_never_reads_under_a_mask():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 3)), np.repeat(["a", "b"], 100)
    X[100:] += 2
    mask = rng.random(X.shape) < 0.1
    model = Blend().fit(np.where(mask, np.nan, X), y)
    masked = model.predict_proba(np.ma.array(np.where(mask, 1e3, X), mask=mask))
    assert np.array_equal(masked, model.predict_proba(np.where(mask, np.nan, X)))
    assert model.score(X, y) > 0.9


def test_resampling_never_sees_the_rows_that_are_scored():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 8)), rng.random(600) < 0.15
    model = Prepared(RadialNetwork(), resample="smote").fit(X[:300], y[:300])
    p = model.predict_proba(X[300:])[:, 1]
    assert abs(p[y[300:]].mean() - p[~y[300:]].mean()) < 0.1  # noise stays noise
    assert model.predict_proba(X[:300])[:, 1].mean() > 0.22  # and the classes were balanced
