"""What the compiled scorers share: checks of the arrays that kernels trust, and the softmax."""

import math
from collections.abc import Callable

import numpy as np

from skysieve.core.arrays import Array, Floats
from skysieve.core.compiled import kernel
from skysieve.core.errors import SkysieveError

BLOCK_ROWS = 8192  # few enough that a block's temporaries stay in cache


def in_blocks(function: Callable[[Floats], Array], X: Floats) -> Array:
    blocks = range(0, max(len(X), 1), BLOCK_ROWS)
    return np.concatenate([function(X[start : start + BLOCK_ROWS]) for start in blocks])


def is_array(value: object, dtype: type, *shape: int | None) -> bool:
    """Whether `value` has this native type and this shape, in which None is any length."""
    return (
        isinstance(value, np.ndarray)
        and value.dtype == dtype
        and value.ndim == len(shape)
        and all(wanted in (None, found) for wanted, found in zip(shape, value.shape, strict=True))
    )


def rows_of(X: Floats, width: int, dtype: type = np.float32) -> Array:
    """`X` as the one kind of array that a kernel is compiled for."""
    if X.ndim != 2 or X.shape[1] != width:
        raise SkysieveError(f"The model takes rows of {width} features, but got shape {X.shape}.")
    with np.errstate(over="ignore"):
        return np.require(X, dtype, ["C", "A", "W", "E"])


@kernel()
def softmax(scores: Floats) -> None:
    """Turn each row of scores into probabilities, in place."""
    if scores.shape[1] == 2:  # the usual case needs only one exponential
        for row in range(scores.shape[0]):
            against = scores[row, 0] - scores[row, 1]
            odds = math.exp(700.0 if against > 700 else against)
            scores[row, 0], scores[row, 1] = odds / (1 + odds), 1 / (1 + odds)
        return
    for row in range(scores.shape[0]):
        largest, total = -math.inf, 0.0
        for k in range(scores.shape[1]):
            largest = scores[row, k] if scores[row, k] > largest else largest
        for k in range(scores.shape[1]):
            scores[row, k] = math.exp(scores[row, k] - largest)
            total += scores[row, k]
        for k in range(scores.shape[1]):
            scores[row, k] /= total
