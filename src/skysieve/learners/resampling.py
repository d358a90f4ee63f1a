"""SMOTE (Chawla et al. 2002) and Borderline-SMOTE (Han et al. 2005), for training rows only."""

from collections.abc import Sequence

import numpy as np

from skysieve.core.arrays import Floats, Ints
from skysieve.core.errors import SkysieveError, suggest

KINDS = {"smote": "SMOTE", "borderline": "Borderline-SMOTE"}
NEIGHBOURS = 5


def resample(
    X: Floats, y: Ints, weight: Floats, kind: str, seed: int, names: Sequence[str] | None = None
) -> tuple[Floats, Ints, Floats]:
    """The rows given, then synthetic ones that bring every class up to the size of the largest.

    Split first: a synthetic row carries news of the rows it was made from. It takes its class's
    mean weight. `y` counts classes from 0, and `names` are what messages call them.
    """
    if kind not in KINDS:
        raise SkysieveError(f"There is no resampling called {kind!r}. {suggest(kind, KINDS)}")
    if not np.isfinite(X).all():
        raise SkysieveError(f"{KINDS[kind]} cannot use rows with gaps; fill or drop them first.")
    counts = np.bincount(y)
    called = [str(name) for name in (range(len(counts)) if names is None else names)]
    smaller = np.flatnonzero((counts > 0) & (counts < counts.max()))
    if not len(smaller):
        return X, y, weight
    if counts[label := smaller[counts[smaller].argmin()]] <= NEIGHBOURS:
        raise SkysieveError(
            f"{KINDS[kind]} needs {NEIGHBOURS + 1} training rows of each class, but "
            f"{called[label]!r} has {counts[label]}. Label more, or train without resampling."
        )

    from imblearn.over_sampling import SMOTE, BorderlineSMOTE

    sampler = SMOTE if kind == "smote" else BorderlineSMOTE
    state = np.random.RandomState(np.random.MT19937(seed))
    X_all, y_all = sampler(k_neighbors=NEIGHBOURS, random_state=state).fit_resample(X, y)
    if len(short := smaller[np.bincount(y_all)[smaller] < counts.max()]):
        raise SkysieveError(
            f"{KINDS[kind]} found no row of {called[short[0]]!r} on a border with another class, "
            "so it cannot balance the classes. Use SMOTE, or train without resampling."
        )
    made = y_all[len(y) :]
    return X_all, y_all, np.r_[weight, np.bincount(y, weight)[made] / counts[made]]
