import numpy as np
import pytest
from scipy.special import expit

from skysieve.learners.lvq.cost import ACTIVATIONS, Blocks
from skysieve.learners.lvq.descent import Descent

FEATURES = 5
CLASSES = np.array([0, 0, 1, 2, 2])
OWNERS = {"shared": 0 * CLASSES, "class": CLASSES, "prototype": np.arange(5)}
PHI = {
    "identity": lambda mu: mu,
    "sigmoid": lambda mu: expit(3 * mu),
    "softplus": lambda mu: np.logaddexp(0, 3 * mu) / 3,
}
VARIANTS = [
    ("identity", "shared", 5),
    ("diagonal", "shared", 5),
    *[("dense", matrices, rank) for matrices in OWNERS for rank in (2, 5)],
]


def plain_cost(X, y, weight, positions, omegas, owners, activation, regularization):
    """Eq. 1, 3, 4 and 5 of Mohammadi et al., as written there."""
    lambdas = np.array([omega.T @ omega for omega in omegas])
    offsets = X[:, None] - positions
    d = np.einsum("ijf,jfg,ijg->ij", offsets, lambdas[owners], offsets)
    same = y[:, None] == CLASSES
    right, wrong = np.where(same, d, np.inf).min(1), np.where(same, np.inf, d).min(1)
    error = np.average(PHI[activation]((right - wrong) / (right + wrong)), weights=weight)
    volumes = [np.linalg.slogdet(o @ o.T / (o**2).sum()).logabsdet for o in omegas]
    return error - regularization / 2 * sum(volumes)


def problem(form, matrices, rank, activation, regularization):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, FEATURES)), rng.integers(3, size=600), rng.uniform(1, 3, 600)
    owners = OWNERS[matrices]
    omegas = {
        "identity": np.eye(FEATURES)[None],
        "diagonal": np.diag(rng.uniform(0.5, 2, FEATURES))[None],
        "dense": rng.normal(size=(owners.max() + 1, rank, FEATURES)),
    }[form]
    descent = Descent(
        CLASSES, owners, form, rank, np.ones(FEATURES), activation, 3.0, regularization, 50, 0.0
    )
    return descent, rows, rng.normal(size=(5, FEATURES)), omegas


@pytest.mark.parametrize("regularization", [0.0, 0.02])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_cost_is_the_papers_and_gradient_its_finite_difference(variant, activation, regularization):
    descent, rows, positions, omegas = problem(*variant, activation, regularization)
    parameters = np.r_[positions.ravel(), omegas.ravel()]
    exact = Blocks.of(*rows, dtype=np.float64)
    value, gradient = descent.cost(exact, parameters)
    expected = plain_cost(*rows, positions, omegas, descent.owners, activation, regularization)
    assert value == pytest.approx(expected, abs=1e-9)
    differences = [
        descent.cost(exact, parameters + step)[0] - descent.cost(exact, parameters - step)[0]
        for step in 1e-7 * np.eye(len(parameters))
    ]
    np.testing.assert_allclose(gradient, np.array(differences) / 2e-7, rtol=1e-5, atol=1e-7)

    single_value, single_gradient = descent.cost(Blocks.of(*rows), parameters)
    assert single_value == pytest.approx(value, abs=1e-6)
    np.testing.assert_allclose(single_gradient, gradient, atol=1e-6)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("scale", [0, 1])
def test_finite_when_rows_and_prototypes_coincide(activation, scale):
    descent, (X, y, weight), positions, omegas = problem("dense", "prototype", 2, activation, 0.01)
    parameters = np.r_[0 * positions.ravel(), scale * omegas.ravel()]
    value, gradient = descent.cost(Blocks.of(0 * X, y, weight), parameters)
    assert np.isfinite(value)
    assert np.isfinite(gradient).all()
