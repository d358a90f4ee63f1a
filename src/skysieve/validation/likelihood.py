"""The cross-entropy that regressions on class scores minimise."""

import numpy as np

from skysieve.core.arrays import Floats, Ints


def cross_entropy(logits: Floats, y: Ints, weight: Floats) -> tuple[float, Floats]:
    """The weighted sum over rows, and its gradient in the (rows, classes) logits."""
    shifted = np.array(logits.T, dtype=float, order="C")  # sums over few classes are fast this way
    shifted -= shifted.max(axis=0)
    odds = np.exp(shifted)
    total, truth = odds.sum(axis=0), (y, np.arange(len(y)))
    odds *= weight / total
    odds[truth] -= weight
    return float(weight @ (np.log(total) - shifted[truth])), odds.T
