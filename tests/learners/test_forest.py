import numpy as np
import pytest

from skysieve.core.errors import SkysieveError
from skysieve.learners.bootstraps import bootstrap_counts
from skysieve.learners.forest import ExtraTrees, Forest


def test_a_member_draws_its_share_whatever_the_number_of_members():
    few, many = (np.array(list(bootstrap_counts(4000, n, 0.75, 5))) for n in (3, 8))
    assert (few == many[:3]).all()
    assert (many.sum(axis=1) == 3000).all()
    assert len(np.unique(many, axis=0)) == 8
    assert np.mean(many == 0) == pytest.approx(np.exp(-0.75), abs=0.01)


def test_a_tree_knows_exactly_the_rows_of_its_bootstrap():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 3)), rng.integers(2, size=400)
    right = Forest(trees=1, random_state=7).fit(X, y).predict(X) == y
    drawn = next(bootstrap_counts(400, 1, 0.75, 7)) > 0
    assert right[drawn].all()
    assert right[~drawn].mean() < 0.65


def test_importance_is_out_of_bag_and_finds_the_planted_feature():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 3))
    X[:, 2] = 1
    y = np.where(X[:, 0] + rng.normal(0, 0.7, 800) > 0, "gc", "star")
    forest = Forest(trees=30).fit(X, y)
    signal, noise, constant = forest.permutation_importance(X, y)
    assert signal > 0.15
    assert abs(noise) < 0.02  # the trees split on it, so it would matter on their own rows
    assert constant == 0
    with pytest.raises(SkysieveError, match="same order"):
        forest.permutation_importance(X[::-1], y[::-1])


@pytest.mark.parametrize("learner", [Forest, ExtraTrees])
def test_a_masked_value_is_a_gap(learner):
    y = np.arange(200) % 2
    X = np.ma.masked_array(np.random.default_rng(0).normal(size=(200, 1)), y[:, None] == 1)
    model = learner(trees=20).fit(X, y)
    assert model.predict([[np.nan], [0.0]]).tolist() == [1, 0]
