"""Labelled rows as arrays, and their folds."""

from dataclasses import dataclass

import numpy as np

from skysieve.core.arrays import Array, Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.validation.splits import assign_folds


@dataclass(frozen=True, eq=False)
class Rows:
    """`y` indexes the sorted `classes`. Rows that share a group, or a `source`, share a fold."""

    X: Floats
    y: Ints
    classes: tuple[str, ...]
    weight: Floats
    groups: Ints | None = None
    source: Ints | None = None

    @property
    def grouped(self) -> bool:
        return self.groups is not None and self.groups.min() < self.groups.max()

    def take(self, rows: Array, weight_factor: Floats | float = 1.0) -> "Rows":
        groups, source = (
            None if each is None else each[rows] for each in (self.groups, self.source)
        )
        weight = self.weight[rows] * weight_factor
        return Rows(self.X[rows], self.y[rows], self.classes, weight, groups, source)

    def folds(self, count: int, seed: int) -> Ints:
        """Each row's fold. The rows outside any one fold hold every class."""
        grouped = self.grouped
        count = count if grouped else max(2, min(count, np.bincount(self.y).max()))
        fold = assign_folds(self.y, self.groups if grouped else self.source, count, seed)
        for code, name in enumerate(self.classes):
            if len(np.unique(fold[self.y == code])) < 2:
                cause = "lies in too few groups" if grouped else "has too few distinct sources"
                remedy = "use --group none" if grouped else "leave it out with --classes"
                raise SkysieveError(
                    f"Class {name!r} {cause} to be both learnt and tested; label more, or {remedy}."
                )
        return fold
