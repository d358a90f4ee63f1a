"""Validation rows, set aside from a learner's own training rows."""

import numpy as np

from skysieve.core.arrays import Array, Bools, Ints
from skysieve.core.errors import SkysieveError


def validation_rows(
    y: Ints, groups: Array | None, fraction: float, rng: np.random.Generator
) -> Bools:
    """Mark `fraction` of each class in each group, always leaving a row of each to train on."""
    if not 0 <= fraction < 1:
        raise SkysieveError(f"validation_fraction must be from 0 to below 1, not {fraction}.")
    strata = y if groups is None else group_codes(groups) * (y.max() + 1) + y
    strata = strata.astype(np.min_scalar_type(strata.max()))  # small integers sort in linear time
    sizes = np.bincount(strata)
    held = np.zeros(len(y), bool)
    for rows in np.split(np.argsort(strata, kind="stable"), np.cumsum(sizes[sizes > 0])[:-1]):
        count = min(round(fraction * len(rows)), len(rows) - 1)
        held[rng.choice(rows, count, replace=False, shuffle=False)] = True
    return held


def group_codes(groups: Array) -> Ints:
    """Groups numbered from 0, in sorted order."""
    return np.searchsorted(np.unique(groups), groups)
