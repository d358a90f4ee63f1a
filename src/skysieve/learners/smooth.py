"""Two smooth learners for scaled rows: logistic regression and a radial-basis network."""

import numpy as np
from scipy.optimize import minimize

from skysieve.core.arrays import Array, Floats, Ints
from skysieve.learners.base import Learner
from skysieve.scorers.network import Network
from skysieve.scorers.radial import Radial
from skysieve.validation.likelihood import cross_entropy

MOST_STEPS = 100


def _regress(X: Floats, y: Ints, weight: Floats, ridge: float) -> tuple[Floats, Floats]:
    """Weights (features, classes) and biases of a ridge-penalised logistic regression.

    In whitened coordinates L-BFGS needs a few dozen steps, where scikit-learn's takes hundreds.
    """
    rows, classes = len(X), y.max() + 1
    weight, mean = weight / weight.mean(), X.mean(axis=0)
    X = X - mean
    variances, axes = np.linalg.eigh(X.T @ X)
    scales = np.sqrt(rows / (0.1 * np.maximum(variances, 0) + ridge))
    design = np.column_stack([X @ (axes * scales), np.full(rows, 3.0)]).astype(np.float32)
    penalty = np.r_[ridge * scales**2, 0][:, None]

    def objective(flat: Floats) -> tuple[float, Floats]:
        values = flat.reshape(-1, classes)
        loss, slope = cross_entropy(design @ values.astype(np.float32), y, weight)
        gradient = design.T @ slope.astype(np.float32) + penalty * values
        return (loss + (penalty * values**2).sum() / 2) / rows, gradient.ravel() / rows

    options = {"maxiter": MOST_STEPS, "gtol": 3e-4, "ftol": 1e-6}
    start = np.zeros(design.shape[1] * classes)
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    values = best.reshape(-1, classes)
    weights = (axes * scales) @ values[:-1]
    return weights, 3 * values[-1] - mean @ weights


class Logistic(Learner):
    """Logistic regression, the model that changes least from one galaxy to the next.

    A few groups teach less than their many rows suggest, so the ridge grows with rows a group.
    """

    def __init__(self, ridge: float = 1.0, ridge_per_row: float = 0.2) -> None:
        self.ridge = ridge
        self.ridge_per_row = ridge_per_row

    def _learn(self, X: Floats, y: Ints, weight: Floats, groups: Array | None) -> Network:
        rows_a_group = 0 if groups is None else len(y) / len(np.unique(groups))
        weights, bias = _regress(X, y, weight, self.ridge + self.ridge_per_row * rows_a_group)
        return Network((weights.astype(np.float32),), (bias.astype(np.float32),))


class RadialNetwork(Learner):
    """Kernel logistic regression on `bumps` centres (the Nyström approximation).

    `sharpness` is in units of one over the rows' total variance.
    """

    def __init__(
        self, bumps: int = 160, sharpness: float = 0.5, ridge: float = 0.03, random_state: int = 0
    ) -> None:
        self.bumps = bumps
        self.sharpness = sharpness
        self.ridge = ridge
        self.random_state = random_state

    def _learn(self, X: Floats, y: Ints, weight: Floats, groups: Array | None) -> Radial:
        rng = np.random.default_rng(self.random_state)
        chance = np.bincount(y)[y] ** -0.5  # a rare class gets more than its share of centres
        picked = rng.choice(len(X), min(self.bumps, len(X)), replace=False, p=chance / chance.sum())
        # Shaken a little, so that the model file holds no training row.
        centres = X[picked] + rng.normal(size=X[picked].shape) * 0.1 * X.std(axis=0)
        sharpness = float(self.sharpness / (X.var(axis=0).sum() or 1))

        def network(weights: Floats, bias: Floats | None = None) -> Radial:
            bias = np.zeros(weights.shape[1]) if bias is None else bias
            narrow = np.ascontiguousarray(weights, np.float32)
            return Radial(centres.astype(np.float32), sharpness, narrow, bias)

        overlaps, modes = np.linalg.eigh(network(np.eye(len(centres))).sums(centres))
        kept = overlaps > 1e-3
        basis = modes[:, kept] / np.sqrt(overlaps[kept])
        weights, bias = _regress(network(basis).sums(X), y, weight, self.ridge)
        return network(basis @ weights, bias)
