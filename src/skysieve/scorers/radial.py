"""A radial-basis network: a weighted sum of bumps, each centred among the training rows."""

import numpy as np

from skysieve.core.arrays import Array, Floats
from skysieve.core.compiled import kernel
from skysieve.core.stored import require, stored
from skysieve.scorers.base import Scorer
from skysieve.scorers.kernels import is_array, rows_of, softmax

BLOCK = 128


@stored("radial")
class Radial(Scorer):
    """Each bump is (1 + sharpness·d²/16)⁻¹⁶: nearly a Gaussian, with no exponential to compute."""

    centres: Floats  # (bumps, features)
    sharpness: float
    weights: Floats  # (bumps, outputs)
    bias: Floats  # (outputs,)

    def __post_init__(self) -> None:
        require(is_array(self.centres, np.float32, None, None), "radial centres")
        require(is_array(self.weights, np.float32, len(self.centres), None), "radial weights")
        require(is_array(self.bias, np.float64, self.weights.shape[1]), "radial bias")

    def sums(self, X: Floats) -> Floats:
        """The outputs before the softmax."""
        X = rows_of(X, self.centres.shape[1])
        out = np.empty((len(X), len(self.bias)))
        work = [np.zeros((size, BLOCK), np.float32) for size in (X.shape[1], len(self.bias), 1)]
        _sum_bumps(X, self.centres, np.float32(self.sharpness / 16), self.weights, *work, out)
        return out + self.bias

    def probabilities(self, X: Floats) -> Floats:
        scores = self.sums(X)
        softmax(scores)
        return scores


@kernel(fastmath={"contract"})
def _sum_bumps(
    X: Array,
    centres: Array,
    scale: np.float32,
    weights: Array,
    columns: Array,
    totals: Array,
    bump: Array,
    out: Array,
) -> None:
    one, far = np.float32(1), np.float32(20)  # beyond `far`, products would be slow subnormals
    for first in range(0, X.shape[0], BLOCK):
        rows = BLOCK if first + BLOCK < X.shape[0] else X.shape[0] - first
        for row in range(rows):
            for j in range(X.shape[1]):
                columns[j, row] = X[first + row, j]
        for c in range(weights.shape[1]):
            for k in range(BLOCK):
                totals[c, k] = 0
        for centre in range(centres.shape[0]):
            for k in range(BLOCK):
                bump[0, k] = 0
            for j in range(X.shape[1]):
                place = centres[centre, j]
                for k in range(BLOCK):
                    offset = columns[j, k] - place
                    bump[0, k] += offset * offset
            for k in range(BLOCK):
                reach = scale * bump[0, k]
                height = one / (one + (reach if reach < far else far))
                height *= height
                height *= height
                height *= height
                bump[0, k] = height * height
            for c in range(weights.shape[1]):
                weight = weights[centre, c]
                for k in range(BLOCK):
                    totals[c, k] += weight * bump[0, k]
        for row in range(rows):
            for c in range(weights.shape[1]):
                out[first + row, c] = totals[c, row]
