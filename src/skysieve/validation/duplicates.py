"""Rows that are one source listed twice, and so must share a fold."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from skysieve.core.arrays import Floats, Ints

SAME_SOURCE_ARCSEC = 0.5
# Fewer equal values than this, or more copies, are coarse measurements and no coincidence.
EQUAL_VALUES = 3
MOST_COPIES = 20


def same_source(X: Floats, sky_deg: tuple[Floats, Floats] | None) -> Ints | None:
    """A number for each row, shared by rows with equal features or positions; None if no two do."""
    measured = np.flatnonzero(np.isfinite(X).sum(axis=1) >= EQUAL_VALUES)
    links: list[Ints] = [measured[_equal_rows(np.nan_to_num(X[measured], nan=np.inf))]]
    if sky_deg is not None:
        links.append(_close_pairs(*np.radians(sky_deg)))
    first, second = np.concatenate(links).T
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(X), len(X)))
    count, source = connected_components(graph, directed=False)
    return source if count < len(X) else None


def _equal_rows(values: Floats) -> Ints:
    _, first, which, copies = np.unique(
        values, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    return np.column_stack([np.arange(len(values)), first[which]])[copies[which] <= MOST_COPIES]


def _close_pairs(ra: Floats, dec: Floats) -> Ints:
    points = np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])
    placed = np.flatnonzero(np.isfinite(points).all(axis=1))
    points, first, which, copies = np.unique(
        points[placed], axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    equal = np.column_stack([np.arange(len(placed)), first[which]])[copies[which] <= MOST_COPIES]
    near = KDTree(points).query_pairs(np.radians(SAME_SOURCE_ARCSEC / 3600), output_type="ndarray")
    return placed[np.concatenate([equal, first[near]])]
