"""Charting: the prototypes' local projections merged into one map.

Section 3.4 of Mohammadi et al. (2022), who take it from Brand (2003) and Bunte et al. (2009).
"""

from dataclasses import dataclass, replace

import numpy as np

from skysieve.core.arrays import Floats
from skysieve.core.errors import SkysieveError
from skysieve.scorers.prototypes import TINY, Prototypes

NEGLIGIBLE = 1e-10  # an eigenvalue this small beside the largest is rounding


@dataclass(frozen=True)
class Chart:
    """x → Σ_j p_j(x) B_j(P_j(x)). Each axis has mean 0 and variance 1 on the fitted rows."""

    model: Prototypes  # of one member
    bandwidth: float
    maps: Floats  # (prototypes, features + 1, dimensions): B_j∘P_j, with its shift last

    def place(self, X: Floats) -> Floats:
        """Where rows lie on the map, whether or not it was fitted on them: (rows, dimensions)."""
        shares = _responsibilities(self.model.distances(X)[:, 0], self.bandwidth)
        pieces = zip(shares.T, self.maps, strict=True)
        return np.sum([share[:, None] * (X @ map[:-1] + map[-1]) for share, map in pieces], axis=0)


def fit_chart(model: Prototypes, X: Floats, dimensions: int = 2) -> Chart:
    """The map on which the local projections of `X` agree best, for the first member."""
    if dimensions < 1 or len(X) <= dimensions:
        raise SkysieveError(
            f"Cannot chart {len(X)} rows in {dimensions} dimensions; "
            "a chart needs at least one dimension, and more rows than dimensions."
        )
    first = {name: getattr(model, name)[:1] for name in ("positions", "omegas", "relevances")}
    model = replace(model, **first)
    distances = model.distances(X)[:, 0]
    # Wide enough that a typical row ties two charts together; apart, each would shrink to a point.
    bandwidth = float(np.median(np.sort(distances, axis=1)[:, 1])) + TINY
    shares = _responsibilities(distances, bandwidth)

    rows, centred = np.c_[X, np.ones(len(X))], X - X.mean(axis=0)
    local = [
        _projection(omega, position, centred, dimensions)
        for omega, position in zip(model.omegas[0], model.positions[0], strict=True)
    ]
    # With U = [p_j P_j(x)] and D = blockdiag(Σ p_j P_j P_jᵀ), the charts disagree by vᵀ(D - UᵀU)v.
    # So solve cov(U) v = ν D v for the largest ν; whitening each block turns D into the identity.
    local = [
        each @ _whitener(np.sqrt(share)[:, None] * (rows @ each))
        for each, share in zip(local, shares.T, strict=True)
    ]
    merged = np.hstack([shares[:, [j]] * (rows @ each) for j, each in enumerate(local)])
    mean = merged.mean(axis=0)
    axes = _whitener(merged - mean)[:, :dimensions] * np.sqrt(len(X))
    axes = np.pad(axes, [(0, 0), (0, dimensions - axes.shape[1])])
    blocks = np.split(axes, np.cumsum([each.shape[1] for each in local])[:-1])
    maps = np.stack([each @ block for each, block in zip(local, blocks, strict=True)])
    maps[:, -1] -= mean @ axes
    return Chart(model, bandwidth, maps)


def _responsibilities(distances: Floats, bandwidth: float) -> Floats:
    """A Cauchy kernel. Under a Gaussian, a few far rows own a chart, and take over a whole axis."""
    odds = 1 / (distances + bandwidth)
    return odds / odds.sum(axis=1, keepdims=True)


def _projection(omega: Floats, position: Floats, centred: Floats, dimensions: int) -> Floats:
    """The matrix that takes [x, 1] to [P(x), 1], on the directions of Ω(x - w) that vary most."""
    linear = omega.T @ _whitener(centred @ omega.T)[:, :dimensions] * np.sqrt(len(centred))
    return np.block([[linear, np.zeros((len(linear), 1))], [-position @ linear, 1]])


def _whitener(values: Floats) -> Floats:
    """W for which `values @ W` has orthonormal columns, from the largest eigenvalue down."""
    eigenvalues, vectors = np.linalg.eigh(values.T @ values)
    kept = np.flatnonzero(eigenvalues > NEGLIGIBLE * eigenvalues[-1])[::-1]
    return vectors[:, kept] / np.sqrt(eigenvalues[kept])
