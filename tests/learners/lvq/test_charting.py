import subprocess
import sys

import numpy as np
import pytest
from scipy.linalg import block_diag, eigh
from sklearn.linear_model import LinearRegression

from skysieve.core.errors import SkysieveError
from skysieve.learners.lvq.charting import fit_chart
from skysieve.learners.lvq.ensembles import LVQEnsemble
from skysieve.learners.lvq.estimators import GLVQ, GMLVQ, LGMLVQ


def plane(noise, seed=0):
    """Four classes laid out on a plane that is tilted into six noisy dimensions."""
    rng = np.random.default_rng(seed)
    y = np.arange(1200) % 4
    layout = np.array([[0, 0], [3, 0], [0, 2], [3.5, 3]])[y] + rng.normal(0, 0.6, (1200, 2))
    tilt = np.linalg.qr(np.random.default_rng(9).normal(size=(6, 2))).Q.T
    return layout @ tilt + rng.normal(0, noise, (1200, 6)), y, layout


@pytest.mark.parametrize(("noise", "least"), [(0, 1 - 1e-9), (0.1, 0.95)])
@pytest.mark.parametrize(
    "estimator", [LGMLVQ(rank=2), LGMLVQ(), GMLVQ(), GLVQ(), LVQEnsemble(members=2)], ids=str
)
def test_a_planted_plane_comes_back_up_to_an_affine_map(estimator, noise, least):
    X, y, layout = plane(noise)
    chart = fit_chart(estimator.fit(X, y).scorer_, X)
    affine = LinearRegression().fit(chart.place(X), layout)
    new, _, new_layout = plane(noise, seed=1)
    assert affine.score(chart.place(new), new_layout) > least


def test_the_map_solves_the_generalised_eigenproblem():
    X, y, _ = plane(0.5)
    model = LGMLVQ(rank=2).fit(X, y)
    chart = fit_chart(model.scorer_, X)
    odds = 1 / (model.scorer_.distances(X).T + chart.bandwidth)
    shares = (odds / odds.sum(axis=0)).mT
    local = np.einsum("jmf,ijf->jim", model.omegas_, X[:, None] - model.prototypes_)
    local = np.dstack([local, np.ones((4, len(X)))])
    U, D = np.hstack(shares * local), block_diag(*((shares * local).mT @ local))
    expected = U @ eigh(D - U.T @ U, U.T @ U)[1][:, 1:3] * np.sqrt(len(X))  # the first is constant
    np.testing.assert_allclose(abs(chart.place(X)), abs(expected), atol=1e-6)


@pytest.mark.parametrize(("rank", "dimensions"), [(1, 2), (2, 3), (None, 3)])
def test_any_rank_gives_standardised_axes(rank, dimensions):
    X, y, _ = plane(0.3)
    chart = fit_chart(LGMLVQ(rank=rank).fit(X, y).scorer_, X, dimensions)
    places = chart.place(X)
    np.testing.assert_allclose(places.T @ places / len(X), np.eye(dimensions), atol=1e-8)
    np.testing.assert_allclose(chart.place(X[5:6]), places[5:6])


def test_axes_that_the_rows_cannot_fill_are_zero():
    X, y = np.repeat([[0.0], [1.0]], 5, axis=0), np.repeat([0, 1], 5)
    scorer = GLVQ().fit(X, y).scorer_
    np.testing.assert_allclose(abs(fit_chart(scorer, X).place(X)), [[1, 0]] * 10)
    with pytest.raises(SkysieveError, match="more rows than dimensions"):
        fit_chart(scorer, X[:2])


def test_charting_does_not_import_scikit_learn():
    code = "import sys, skysieve.learners.lvq.charting; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
