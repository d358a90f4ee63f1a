"""Folds that keep the classes in proportion and never split a group."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from skysieve.core.arrays import Floats, Ints


def assign_folds(y: Ints, groups: Ints | None, folds: int, seed: int) -> Ints:
    """The fold, from 0, of each row. With no more groups than folds, each group is a fold."""
    if groups is None:
        splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    else:
        distinct, groups = np.unique(groups, return_inverse=True)
        if len(distinct) <= folds:
            return groups
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    fold = np.empty(len(y), dtype=np.intp)
    with warnings.catch_warnings():
        # Callers refuse a class that is too small, by name.
        warnings.filterwarnings("ignore", "The least populated class|The groups parameter")
        for index, (_, held_out) in enumerate(splitter.split(y, y, groups)):
            fold[held_out] = index
    return np.unique(fold, return_inverse=True)[1]


def thin(y: Ints, most: int, seed: int) -> tuple[Ints, Floats]:
    """About `most` rows, with the factor on each one's weight that undoes the thinning.

    Common classes are thinned first, so a rare one keeps its rows.
    """
    if len(y) <= most:
        return np.arange(len(y)), np.ones(len(y))
    counts = np.bincount(y)
    floor = most // (4 * len(counts))
    kept = np.minimum(counts, np.maximum(floor, counts * most // len(y)))
    rng = np.random.default_rng(seed)
    picks = [rng.choice(np.flatnonzero(y == c), n, replace=False) for c, n in enumerate(kept)]
    rows = np.sort(np.concatenate(picks))
    factor = counts[y[rows]] / kept[y[rows]]
    return rows, factor / factor.mean()
