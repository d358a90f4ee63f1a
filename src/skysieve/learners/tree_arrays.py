"""scikit-learn's and XGBoost's fitted trees as the arrays of a `Trees` scorer."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from skysieve.core.arrays import Array, Floats
from skysieve.scorers.trees import Trees


def from_scikit_learn(trees: Sequence[Any]) -> Trees:
    """The mean of the `tree_` attributes of fitted classifiers that know the same classes."""

    def joined(name: str) -> Array:
        return np.concatenate([getattr(tree, name) for tree in trees])

    shares, exact = joined("value")[:, 0], joined("threshold")
    classes = shares.shape[1]
    # A float32 value is at most a float64 threshold if it is at most the float32 below that.
    threshold = exact.astype(np.float32)
    threshold = np.where(threshold > exact, _just_below(threshold), threshold)
    return _assemble(
        sizes=[tree.node_count for tree in trees],
        links=np.column_stack([joined("children_left"), joined("children_right")]),
        feature=joined("feature"),
        threshold=threshold,
        gaps_go_left=joined("missing_go_to_left"),
        values=shares[:, 1:] if classes == 2 else shares,
        features=int(trees[0].n_features),
        boosted=False,
        start=np.zeros(classes),
        first_class=np.full(len(trees), classes == 2, np.int32),
    )


def from_xgboost(booster: Any, start: Floats) -> Trees:
    """Every tree of a booster whose margins began at `start`, which has one value a class."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]

    def joined(name: str, dtype: type) -> Array:
        return np.array([value for tree in model["trees"] for value in tree[name]], dtype)

    conditions = joined("split_conditions", np.float32)  # at a leaf, its value
    return _assemble(
        sizes=[len(tree["left_children"]) for tree in model["trees"]],
        links=np.column_stack([joined("left_children", int), joined("right_children", int)]),
        feature=joined("split_indices", int),
        threshold=_just_below(conditions),  # XGBoost sends a value on the threshold to the right
        gaps_go_left=joined("default_left", bool),
        values=conditions[:, None],
        features=booster.num_features(),
        boosted=True,
        start=start,
        first_class=np.array(model["tree_info"], np.int32) + (len(start) == 2),
    )


def _just_below(values: Floats) -> Floats:
    return np.nextafter(values, np.float32(-np.inf))


def _assemble(
    sizes: list[int],
    links: Array,
    feature: Array,
    threshold: Array,
    gaps_go_left: Array,
    values: Array,
    **fields: Any,
) -> Trees:
    """Part the libraries' nodes, numbered within each tree, into splits and leaves."""
    firsts = np.cumsum(sizes) - sizes
    splits = links[:, 0] >= 0
    number = np.where(splits, np.cumsum(splits) - 1, -np.cumsum(~splits, dtype=int)).astype(
        np.int32
    )
    return Trees(
        roots=number[firsts],
        children=number[(links + np.repeat(firsts, sizes)[:, None])[splits]],
        feature=feature[splits].astype(np.int32),
        threshold=threshold[splits],
        gaps_go_right=gaps_go_left[splits] == 0,
        leaves=values[~splits].astype(np.float32),
        **fields,
    )
