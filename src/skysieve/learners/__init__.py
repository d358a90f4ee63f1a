"""scikit-learn estimators on arrays. Each is imported on first use, with its own libraries."""

from typing import Any

from skysieve.learners.registry import METHODS

_ESTIMATORS = {method.estimator.split(":")[1]: method for method in METHODS.values()}
__all__ = sorted(_ESTIMATORS)


def __getattr__(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _ESTIMATORS[name].estimator_class()
