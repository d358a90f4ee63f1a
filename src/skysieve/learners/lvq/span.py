"""The directions in which the training rows vary. Outside them, Ω would be arbitrary."""

from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.scorers.prototypes import Prototypes

ROUNDING = 1e-8  # an eigenvalue of the correlation matrix below this is rounding, not variation
CONSTANT = 1e-12  # a spread this small beside a column's mean is rounding too


@dataclass(frozen=True)
class Span:
    """Orthogonal coordinates on the span of the data, with a mean variance of 1."""

    centre: Floats  # (features,)
    basis: Floats  # (features, dimensions), orthonormal
    unit: float
    variances: Floats  # (dimensions,)

    @classmethod
    def of(cls, X: Floats, weight: Floats, rotate: bool) -> "Span":
        """The principal axes of `X` or, unless `rotate`, its columns that are not constant."""
        share = weight / weight.sum()
        centre = share @ X
        offsets = X - centre
        offsets *= np.sqrt(share)[:, None]
        covariance = offsets.T @ offsets
        spread = np.sqrt(covariance.diagonal())
        varies = spread > CONSTANT * abs(centre)
        if not varies.any():
            raise SkysieveError("Every feature is constant in the training rows; choose others.")
        basis, variances = np.eye(len(centre))[:, varies], spread[varies] ** 2
        if rotate:  # the rank is judged on correlations, so that units do not decide it
            spread = spread[varies, None]
            values, vectors = np.linalg.eigh(basis.T @ covariance @ basis / spread / spread.T)
            root = spread * vectors[:, values > ROUNDING] * np.sqrt(values[values > ROUNDING])
            axes, spreads, _ = np.linalg.svd(root, full_matrices=False)
            basis, variances = basis @ axes, spreads**2
        return cls(centre, basis, np.sqrt(variances.mean()), variances / variances.mean())

    def coordinates(self, X: Floats) -> Floats:
        return (X - self.centre) @ (self.basis / self.unit)

    def scorer(
        self, positions: Floats, labels: Ints, omegas: Floats, vote: bool = False
    ) -> Prototypes:
        """Members fitted in these coordinates, taken back to the features."""
        traces = (omegas**2).sum(axis=(2, 3), keepdims=True)
        omegas = omegas / np.sqrt(traces.mean(axis=1, keepdims=True)) @ self.basis.T
        # k copies of a column each have leverage 1/k and 1/k² of the lone column's Λ_ii, so that
        # the ratio shares its relevance among them. Independent columns have leverage 1.
        leverage = (self.basis**2).sum(axis=1)
        relevances = (omegas**2).sum(axis=2) / np.where(leverage > 0, leverage, 1)
        return Prototypes(
            positions=self.centre + self.unit * positions @ self.basis.T,
            labels=labels,
            omegas=np.asarray(np.linalg.qr(omegas, mode="r")),  # the same Λ, scored twice as fast
            relevances=relevances / relevances.sum(axis=2, keepdims=True),
            vote=vote,
        )


def distinct_rows(X: Floats, y: Ints, weight: Floats) -> tuple[Floats, Ints, Floats]:
    """Each labelled row once, with its summed weight, in an order that its values alone decide.

    The cost has many minima, and rounding can pick among them. This makes a fit the same whatever
    the order of the rows, and a weight of 2 the same as a repeat.
    """
    X = np.ascontiguousarray(X, dtype=np.float64)
    bits = X.view(np.uint64)
    mixers = np.random.default_rng(0).integers(1 << 63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    order = np.argsort((bits ^ (bits >> 32)) @ mixers + y.astype(np.uint64))
    X, y = X[order], y[order]
    first = np.flatnonzero(np.r_[True, (X[1:] != X[:-1]).any(axis=1) | (y[1:] != y[:-1])])
    return X[first], y[first], np.add.reduceat(weight[order], first)
