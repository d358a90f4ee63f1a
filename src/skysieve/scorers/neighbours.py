"""A place on a map, and class probabilities, from a row's nearest training rows."""

import math
from functools import cached_property

import numpy as np

from skysieve.core.arrays import Array, Floats, Ints
from skysieve.core.compiled import kernel
from skysieve.core.stored import require, stored
from skysieve.scorers.base import Scorer
from skysieve.scorers.kernels import is_array, rows_of


@stored("neighbours")
class Neighbours(Scorer):
    """Weighted means over the `count` nearest of `rows`, by Euclidean distance.

    As in UMAP, a neighbour's pull falls exponentially with its distance beyond the nearest one's.
    A row with a gap has no neighbours, and gets NaN.
    """

    rows: Floats  # (rows, features)
    places: Floats  # (rows, dimensions)
    labels: Ints  # (rows,)
    votes: Floats  # (rows,): the weight of each label
    classes: int
    count: int

    def __post_init__(self) -> None:
        require(is_array(self.rows, np.float32, None, None) and self.rows.size, "neighbour rows")
        rows = len(self.rows)
        require(isinstance(self.count, int) and 0 < self.count <= rows, "neighbour count")
        require(
            is_array(self.places, np.float32, rows, None)
            and is_array(self.votes, np.float32, rows)
            and all(np.isfinite(part).all() for part in (self.rows, self.places, self.votes))
            and (self.votes > 0).all(),
            "neighbour places",
        )
        require(
            is_array(self.labels, np.int32, rows)
            and isinstance(self.classes, int)
            and 0 <= self.labels.min() <= self.labels.max() < self.classes <= rows,
            "neighbour labels",
        )

    def place(self, X: Floats) -> Floats:
        """Where each row lies on the map: (rows, dimensions)."""
        return self._means(X, self.places, np.ones_like(self.votes))

    def probabilities(self, X: Floats) -> Floats:
        return self._means(X, self.labels[:, None] == np.arange(self.classes), self.votes)

    @cached_property
    def _columns(self) -> Floats:
        return self.rows.T.copy()

    def _means(self, X: Floats, values: Array, weights: Floats) -> Floats:
        X = rows_of(X, self.rows.shape[1])
        means = np.zeros((len(X), values.shape[1]))
        work = np.empty(len(values), np.float32), np.empty(self.count), np.empty(self.count, int)
        values = np.array(values, np.float64, order="C")
        _average(X, self._columns, values, weights.astype(np.float64), *work, means)
        return means


@kernel()
def _average(
    X: Array,
    columns: Array,
    values: Array,
    weights: Array,
    squares: Array,
    least: Array,
    nearest: Array,
    means: Array,
) -> None:
    count = len(nearest)
    for row in range(X.shape[0]):
        for other in range(len(squares)):
            squares[other] = 0
        for feature in range(X.shape[1]):
            value = X[row, feature]
            for other in range(len(squares)):
                offset = columns[feature, other] - value
                squares[other] += offset * offset
        for k in range(count):
            least[k], nearest[k] = math.inf, 0
        worst = math.inf
        for other in range(len(squares)):
            if squares[other] < worst:
                k = count - 1
                while k and least[k - 1] > squares[other]:
                    least[k], nearest[k] = least[k - 1], nearest[k - 1]
                    k -= 1
                least[k], nearest[k] = squares[other], other
                worst = least[count - 1]
        closest, scale, total = math.sqrt(least[0]), 1e-30, 0.0
        for k in range(count):
            least[k] = math.sqrt(least[k]) - closest
            scale += least[k] / count
        for k in range(count):
            pull = weights[nearest[k]] * math.exp(-least[k] / scale)
            total += pull
            for column in range(values.shape[1]):
                means[row, column] += pull * values[nearest[k], column]
        for column in range(values.shape[1]):
            means[row, column] /= total
