"""Fit the scaling and gap filling, and put them in front of a learner."""

import dataclasses

import numpy as np
from sklearn.base import clone

from skysieve.core.arrays import Array, Bools, Floats, Ints
from skysieve.learners.base import Learner
from skysieve.scorers.preparation import Preparation, PreparedScorer, Scaling

SAMPLE_ROWS = 100_000
FILL_ROUNDS = 4
# Added to variances of about 1, so that redundant colours leave a matrix that can be inverted.
FILL_RIDGE = 0.01
WHITENING_RIDGE = 0.05


def distinct_columns(gaps: Bools) -> Ints:
    """One column for each different pattern of gaps down the rows, leaving out those with none."""
    first = {column.tobytes(): index for index, column in reversed(list(enumerate(gaps.T)))}
    return np.array(sorted(j for j in first.values() if gaps[:, j].any()), dtype=np.int64)


def fit_preparation(X: Floats, *, robust: bool, whitened: bool = False) -> Preparation:
    """Learn a preparation from training rows; with `whitened`, also their principal axes."""
    X = X[:: -(-len(X) // SAMPLE_ROWS)]
    scaling, gaps = Scaling.of(X, robust), np.isnan(X)
    features, marked = X.shape[1], distinct_columns(gaps)
    no_axes = np.empty((0, features + len(marked)))
    preparation = Preparation(scaling, np.zeros(features), np.eye(features), marked, no_axes)
    for _ in range(FILL_ROUNDS if len(marked) else 1):
        filled = preparation.apply(X)[:, :features]
        # A filled value lacks the scatter of a measured one; put that back.
        lost = gaps.mean(axis=0) / np.diag(preparation.precision)
        precision = np.linalg.inv(_covariance(filled) + np.diag(lost + FILL_RIDGE))
        preparation = Preparation(scaling, filled.mean(axis=0), precision, marked, no_axes)
    if not whitened:
        return preparation
    variances, directions = np.linalg.eigh(_covariance(preparation.apply(X)[:, :features]))
    # The marks stay as they are: whitened, a rare gap would set its rows far from all others.
    axes = np.eye(preparation.width)
    axes[:features, :features] = (directions / np.sqrt(variances + WHITENING_RIDGE)).T
    return dataclasses.replace(preparation, axes=axes)


def _covariance(Z: Floats) -> Floats:
    return np.atleast_2d(np.cov(Z, rowvar=False, bias=True))


class Prepared(Learner):
    """`learner` behind scaling, gap filling and optional `resample` ("smote" or "borderline").

    All three are fitted in `fit`, so within a cross-validation they see training rows only.
    `robust` scales by median and spread with asinh, in place of z-scores.
    """

    accepts_gaps = True

    def __init__(
        self,
        learner: Learner,
        *,
        robust: bool = False,
        resample: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.learner = learner
        self.robust = robust
        self.resample = resample
        self.random_state = random_state

    def _learn(self, X: Floats, y: Ints, weight: Floats, groups: Array | None) -> PreparedScorer:
        preparation = fit_preparation(X, robust=self.robust)
        Z = preparation.apply(X)
        if self.resample:
            from skysieve.learners.resampling import resample

            names = [str(name) for name in self.classes_]
            Z, y, weight = resample(Z, y, weight, self.resample, self.random_state, names)
            groups = None  # a synthetic row belongs to no group
        self.learner_ = clone(self.learner).fit(Z, y, weight, groups)
        return PreparedScorer(preparation, self.learner_.scorer_)
