"""The resamplings that the forest's trees and the members of an LVQ ensemble share."""

from collections.abc import Iterator

import numpy as np

from skysieve.core.arrays import Ints


def bootstrap_counts(rows: int, members: int, fraction: float, seed: int | None) -> Iterator[Ints]:
    """For each member, how often each row comes up in `fraction * rows` draws with replacement.

    Member k draws from the seed's k-th child, so it does not depend on how many others there are.
    """
    draws = max(1, round(fraction * rows))
    for child in np.random.SeedSequence(seed).spawn(members):
        yield np.bincount(np.random.default_rng(child).integers(rows, size=draws), minlength=rows)
