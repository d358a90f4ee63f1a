"""One scorer for the forest, extra trees and boosted trees.

A step down a tree has no branch. Values become unsigned keys in the same order, and a node is one
64-bit word: the place of its left child above, the complement of its threshold's key below. Adding
a row's key carries into the upper half exactly when the row goes right. A leaf points to itself
and never carries. Each feature has two keys, with a gap lowest in one and highest in the other.

Small trees are swept instead: every split is tried on every row, many rows to an instruction. A
row carries a label, which a split passes on to its left child and changes for its right one.
"""

from functools import cached_property

import numpy as np

from skysieve.core.arrays import Array, Bools, Floats, Ints
from skysieve.core.compiled import kernel
from skysieve.core.stored import require, stored
from skysieve.scorers.base import Scorer
from skysieve.scorers.kernels import is_array, rows_of, softmax

BLOCK = 1024
SWEPT_SPLITS = 64  # the mean size of tree up to which sweeping beats walking
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)


@stored("trees")
class Trees(Scorer):
    """Decision trees whose leaves are averaged or, if `boosted`, summed into a softmax.

    In `roots` and `children`, n >= 0 is split n and n < 0 is leaf -1 - n. A row goes to the second
    child if its value, as float32, is above the threshold. A tree adds its leaf's values to the
    classes from `first_class` on. Averaged trees of two classes may leave the first one out.
    """

    features: int
    boosted: bool
    start: Floats  # (classes,)
    roots: Ints  # (trees,)
    first_class: Ints  # (trees,)
    feature: Ints  # (splits,)
    threshold: Floats  # (splits,)
    gaps_go_right: Bools  # (splits,)
    children: Ints  # (splits, 2)
    leaves: Floats  # (leaves, values)

    def __post_init__(self) -> None:
        require(is_array(self.roots, np.int32, None) and len(self.roots), "tree roots")
        require(is_array(self.children, np.int32, None, 2), "tree children")
        trees, splits = len(self.roots), len(self.children)
        require(
            isinstance(self.features, int)
            and 0 < self.features < 1 << 20
            and is_array(self.feature, np.int32, splits)
            and ((self.feature >= 0) & (self.feature < self.features)).all()
            and is_array(self.threshold, np.float32, splits)
            and not np.isnan(self.threshold).any()
            and is_array(self.gaps_go_right, np.bool_, splits),
            "tree splits",
        )
        require(
            is_array(self.start, np.float64, None)
            and is_array(self.leaves, np.float32, trees + splits, None)
            and np.isfinite(self.start).all()
            and np.isfinite(self.leaves).all()
            and is_array(self.first_class, np.int32, trees)
            and self.first_class.min() >= 0
            and int(self.first_class.max()) + self.leaves.shape[1] <= len(self.start),
            "tree leaves",
        )
        # Every node has one parent, which comes before it: so every walk ends, at a leaf.
        onward = (self.children < 0) | (self.children > np.arange(splits)[:, None])
        nodes = np.sort(np.concatenate([self.roots, self.children.ravel()]))
        require(onward.all() and (nodes == np.arange(-trees - splits, splits)).all(), "tree links")

    def probabilities(self, X: Floats) -> Floats:
        X = rows_of(X, self.features)
        totals = np.tile(self.start, (len(X), 1))
        keys = np.empty((min(len(X), BLOCK), 2 * self.features), np.uint32)
        work, labels = np.empty((3, BLOCK), np.uint64), np.empty(BLOCK, np.uint32)
        for first in range(0, len(X), BLOCK):
            block = slice(first, first + BLOCK)
            _make_keys(X[block].view(np.uint32), keys)
            if len(self.children) <= SWEPT_SPLITS * len(self.roots):
                _sweep(keys.T.copy(), *self._sweeps, labels, totals[block])
            else:
                _walk(keys.ravel(), np.uint64(keys.shape[1]), *self._tables, *work, totals[block])
        if self.boosted:
            softmax(totals)
            return totals
        totals /= len(self.roots)
        if self.leaves.shape[1] == 1:
            totals[:, 0] = 1 - totals[:, 1]
        return totals

    @cached_property
    def _tables(self) -> tuple[Array, Array, Array, Array, int]:
        """The walker's nodes, key columns, leaf values and classes, and its first stride.

        Tree t starts at place t, and the children of split n lie side by side after the roots.
        """
        links = np.concatenate([self.roots, self.children.ravel()])
        splitting = links >= 0
        split = links[splitting]
        keys = np.empty((len(split), 2), np.uint32)
        _make_keys(self.threshold[split].view(np.uint32)[:, None].copy(), keys)
        left = len(self.roots) + 2 * split.astype(np.uint64)
        nodes = np.arange(len(links), dtype=np.uint64) << _HALF
        nodes[splitting] = left << _HALF | ~keys[:, 0]
        columns = np.zeros(len(links), np.uint32)
        columns[splitting] = self.feature[split] + self.features * self.gaps_go_right[split]
        values = np.zeros((len(links), self.leaves.shape[1]), np.float32)
        values[~splitting] = self.leaves[~links[~splitting]]
        level, depth = self.roots, 0
        while depth < 8 and (level >= 0).any():
            level, depth = self.children[level[level >= 0]].ravel(), depth + 1
        return nodes, columns, values, self.first_class.astype(np.uint64), depth

    @cached_property
    def _sweeps(self) -> tuple[Array, Array, Array, Array]:
        """Each tree's splits, parents first; where they end; values by label; and classes.

        A split is its key column, its threshold's key, its label and its right child's label.
        """
        nodes, columns, values, first_class, _ = self._tables
        links, by_label = nodes.tolist(), np.zeros_like(values)
        splits, ends = [], []
        for root in range(len(self.roots)):
            waiting = [(root, root)]
            for place, label in waiting:
                left, complement = divmod(links[place], 1 << 32)
                if left == place:
                    by_label[label] = values[place]
                else:
                    splits.append((columns[place], 0xFFFFFFFF - complement, label, left + 1))
                    waiting += [(left, label), (left + 1, left + 1)]
            splits += [(0, 0, 0, 0)] * (-len(splits) % 4)  # these change no label
            ends.append(len(splits))
        return np.array(splits, np.uint32).reshape(-1, 4), np.array(ends), by_label, first_class


@kernel()
def _make_keys(bits: Array, keys: Array) -> None:
    """The bits of float32 values as integers in the same order: gaps lowest, then gaps highest."""
    width = bits.shape[1]
    for row in range(bits.shape[0]):
        for column in range(width):
            size = bits[row, column] & 0x7FFFFFFF
            key = 0x80000000 - size if bits[row, column] >> 31 else 0x80000000 + size
            gap = size > 0x7F800000
            keys[row, column] = 0 if gap else key
            keys[row, width + column] = 0xFFFFFFFF if gap else key


@kernel()
def _walk(
    keys: Array,
    width: np.uint64,
    nodes: Array,
    columns: Array,
    values: Array,
    first_class: Array,
    first_stride: int,
    at: Array,
    walking: Array,
    reached: Array,
    totals: Array,
) -> None:
    """Take a block of rows down each tree together, so that the processor overlaps their steps."""
    rows = np.uint64(totals.shape[0])
    for tree in range(first_class.shape[0]):
        for k in range(rows):
            at[k], walking[k] = tree, k
        count, stride = rows, first_stride
        while count:
            for _ in range(0, stride, 2):
                for k in range(count):
                    place, row = at[k], walking[k] * width
                    place = (nodes[place] + keys[row + columns[place]]) >> _HALF
                    at[k] = (nodes[place] + keys[row + columns[place]]) >> _HALF
            kept = np.uint64(0)
            for k in range(count):
                place, row = at[k], walking[k]
                reached[row], at[kept], walking[kept] = place, place, row
                kept += np.uint64(nodes[place] & _LOW != 0)
            count, stride = kept, 4
        for value in range(np.uint64(values.shape[1])):
            target = first_class[tree] + value
            for k in range(rows):
                totals[k, target] += values[reached[k], value]


@kernel()
def _sweep(
    keys: Array,
    splits: Array,
    ends: Array,
    values: Array,
    first_class: Array,
    labels: Array,
    totals: Array,
) -> None:
    """Try four splits at a time on (columns, rows) `keys`."""
    rows = totals.shape[0]
    for tree in range(len(ends)):
        for k in range(rows):
            labels[k] = tree
        for at in range(ends[tree - 1] if tree else 0, ends[tree], 4):
            (c0, t0, l0, r0), (c1, t1, l1, r1) = _split(splits, at), _split(splits, at + 1)
            (c2, t2, l2, r2), (c3, t3, l3, r3) = _split(splits, at + 2), _split(splits, at + 3)
            for k in range(rows):
                label = labels[k]
                label = r0 if (label == l0) & (keys[c0, k] > t0) else label
                label = r1 if (label == l1) & (keys[c1, k] > t1) else label
                label = r2 if (label == l2) & (keys[c2, k] > t2) else label
                labels[k] = r3 if (label == l3) & (keys[c3, k] > t3) else label
        for value in range(np.uint64(values.shape[1])):
            target = first_class[tree] + value
            for k in range(rows):
                totals[k, target] += values[labels[k], value]


@kernel(inline="always")
def _split(splits: Array, at: int) -> tuple[int, int, int, int]:
    return splits[at, 0], splits[at, 1], splits[at, 2], splits[at, 3]
