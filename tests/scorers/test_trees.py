from dataclasses import replace

import numpy as np
import pytest
import xgboost
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from skysieve.core.errors import SkysieveError
from skysieve.learners.tree_arrays import from_scikit_learn, from_xgboost


@pytest.fixture(autouse=True, params=[-1, 10**6], ids=["walked", "swept"])
def either_kernel(request, monkeypatch):
    monkeypatch.setattr("skysieve.scorers.trees.SWEPT_SPLITS", request.param)


def table(classes, gaps=0.1):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4))
    X[:, 0] = X[:, 0].round()  # ties, zero and minus zero
    y = (X.sum(axis=1) + rng.normal(size=600)).argsort().argsort() * classes // 600
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y


def on_thresholds(trees):
    """Rows made of the trees' thresholds, the floats on either side of them, and gaps."""
    rng = np.random.default_rng(1)
    columns = []
    for feature in range(trees.features):
        edges = trees.threshold[(trees.feature == feature) & (abs(trees.threshold) < 1e30)]
        near = [np.nextafter(edges, np.float32(side)) for side in (-np.inf, np.inf)]
        values = np.concatenate([edges, *near, edges.astype(float) + 1e-10])
        columns.append(rng.choice(values, 2500))
    X = np.column_stack(columns)
    for special in (np.nan, 0.0, -0.0):
        X[rng.random(X.shape) < 0.05] = special
    return X


@pytest.fixture(scope="module")
def trees():
    forest = RandomForestClassifier(5, random_state=0).fit(*table(3))
    return from_scikit_learn([tree.tree_ for tree in forest])


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("ensemble", [RandomForestClassifier, ExtraTreesClassifier])
@pytest.mark.parametrize("max_leaves", [None, 9])
def test_matches_scikit_learn(ensemble, classes, gaps, max_leaves):
    forest = ensemble(8, max_leaf_nodes=max_leaves, random_state=0).fit(*table(classes, gaps))
    trees = from_scikit_learn([tree.tree_ for tree in forest])
    X = on_thresholds(trees)
    np.testing.assert_allclose(trees.probabilities(X), forest.predict_proba(X), atol=1e-7)


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "shape", [{"max_depth": 3}, {"max_depth": 11}, {"gamma": 3}, {"gamma": 1e9}]
)
def test_matches_xgboost(classes, gaps, shape):
    objective = {"objective": "multi:softprob", "num_class": classes, "base_score": 0}
    if classes == 2:
        objective = {"objective": "binary:logistic", "base_score": 0.5}
    X, y = table(classes, gaps)
    booster = xgboost.train(objective | shape | {"nthread": 1}, xgboost.DMatrix(X, y), 8)
    trees = from_xgboost(booster, np.zeros(classes))
    X = on_thresholds(trees) if len(set(trees.feature)) == 4 else X
    found = trees.probabilities(X)
    expected = booster.inplace_predict(X.astype(np.float32))
    np.testing.assert_allclose(found[:, 1] if classes == 2 else found, expected, atol=1e-6)


def test_values_past_float32_go_where_large_ones_do(trees):
    signs = np.array([[1.0, -1, 1, -1]])
    for size in (1e300, np.inf):
        assert (trees.probabilities(signs * size) == trees.probabilities(signs * 1e30)).all()


def test_refuses_rows_of_another_width(trees):
    with pytest.raises(SkysieveError, match="4 features"):
        trees.probabilities(np.zeros((2, 3)))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("children", 0),
        ("children", 10**6),
        ("children", -(10**6)),
        ("roots", 10**6),
        ("feature", 4),
        ("feature", -1),
        ("first_class", 1),
        ("first_class", -1),
        ("threshold", np.nan),
        ("leaves", np.inf),
    ],
)
def test_refuses_altered_values(trees, field, value):
    altered = getattr(trees, field).copy()
    altered.flat[-1] = value
    with pytest.raises(ValueError, match="inconsistent"):
        replace(trees, **{field: altered})


def test_refuses_a_loop_in_which_every_node_has_one_parent(trees):
    roots, children = trees.roots.copy(), trees.children.copy()
    roots[0], children[0, 0] = children[0, 0], roots[0]
    with pytest.raises(ValueError, match="tree links"):
        replace(trees, roots=roots, children=children)
