"""What the compiled scorers share: checks of the arrays that kernels trust, and the softmax."""

import math

import numpy as np

from skysieve.core.arrays import Array, Floats
from skysieve.core.compiled import kernel
from skysieve.core.errors import SkysieveError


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
    for row in range(scores.shape[0]):
        largest, total = -math.inf, 0.0
        for k in range(scores.shape[1]):
            if scores[row, k] > largest:
                largest = scores[row, k]
        for k in range(scores.shape[1]):
            below = scores[row, k] - largest
            scores[row, k] = math.exp(below) if below else 1.0
            total += scores[row, k]
        for k in range(scores.shape[1]):
            scores[row, k] /= total
