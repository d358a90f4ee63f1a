"""Where the training rows lie, so that a row unlike all of them can be flagged."""

import math

import numpy as np

from skysieve.core.arrays import Array, Bools, Floats, Ints
from skysieve.core.compiled import kernel
from skysieve.core.stored import require, stored
from skysieve.scorers.kernels import is_array
from skysieve.scorers.preparation import Preparation, Scaling

# All in units of the compressed, robustly scaled features.
CELL = 0.25
MARGIN = 0.25
LEAST_REACH = 0.75
MOST_CELLS = 3000


@stored("domain")
class Domain:
    """A row is familiar if each value is near the training range, and a cell is within reach."""

    scaling: Scaling
    low: Floats
    high: Floats
    cells: Floats  # coarse places that training rows occupy
    reach: float

    def __post_init__(self) -> None:
        width = len(self.scaling.centre)
        require(is_array(self.cells, np.float64, None, width), "domain")
        require(all(is_array(end, np.float64, width) for end in (self.low, self.high)), "domain")

    def unfamiliar(self, X: Floats) -> Bools:
        """Judged on the values that each row has."""
        out = np.ones(len(X), dtype=bool)
        _clear_familiar(self.scaling.apply(X), self.low, self.high, self.cells, self.reach**2, out)
        return out


def fit_domain(X: Floats, preparation: Preparation, sample: Ints) -> Domain:
    """The range comes from all rows, and the cells from the `sample` of them."""
    from scipy.spatial import KDTree

    ends = preparation.scaling.apply(np.array([np.fmin.reduce(X), np.fmax.reduce(X)]))
    filled = preparation.apply(X[sample])[:, : X.shape[1]]
    distinct = np.unique(filled, axis=0)
    loneliness = KDTree(distinct).query(distinct, k=[min(2, len(distinct))])[0]
    reach = max(LEAST_REACH, 1.25 * np.quantile(loneliness, 0.995))
    cells, rows = np.unique(np.round(filled / CELL) * CELL, axis=0, return_counts=True)
    # Crowded cells first, in no order among equals, so that most searches end at once.
    order = np.lexsort([np.random.default_rng(0).random(len(cells)), -rows])
    return Domain(preparation.scaling, ends[0] - MARGIN, ends[1] + MARGIN, cells[order], reach)


@kernel()
def _clear_familiar(
    Z: Array, low: Array, high: Array, cells: Array, reach_squared: float, unfamiliar: Array
) -> None:
    for row in range(Z.shape[0]):
        outside = False
        for j in range(Z.shape[1]):
            outside |= Z[row, j] < low[j] or Z[row, j] > high[j]
        if outside:
            continue
        for cell in range(cells.shape[0]):
            total = 0.0
            for j in range(Z.shape[1]):
                offset = Z[row, j] - cells[cell, j]
                total += 0.0 if math.isnan(offset) else offset * offset
            if total <= reach_squared:
                unfamiliar[row] = False
                break
