import numpy as np
import pytest
from sklearn.datasets import make_classification, make_moons

from skysieve.learners.forest import Forest
from skysieve.learners.lvq import ensembles
from skysieve.learners.lvq.ensembles import LGMLVQEnsemble, LVQEnsemble, class_bootstrap


@pytest.fixture(scope="module")
def rows():
    return make_classification(500, 6, n_informative=4, n_classes=3, random_state=0)


@pytest.mark.parametrize("ensemble", [LVQEnsemble, LGMLVQEnsemble])
def test_a_member_depends_on_the_seed_and_its_number_alone(ensemble, rows):
    def positions(**parameters):
        return ensemble(**parameters).fit(*rows).scorer_.positions

    five = positions(members=5, n_jobs=1)
    np.testing.assert_array_equal(five[:3], positions(members=3, n_jobs=3))
    assert not np.allclose(five[0], five[1])
    assert not np.allclose(five, positions(members=5, random_state=1))


def test_members_learn_from_the_bootstraps_of_the_forests_trees(rows, monkeypatch):
    X, y = rows
    seen, lay_out = [], ensembles.Blocks.of
    monkeypatch.setattr(ensembles.Blocks, "of", lambda *args: seen.append(args) or lay_out(*args))
    LGMLVQEnsemble(members=4, random_state=7, n_jobs=1).fit(X, y)
    trees = Forest(trees=4, random_state=7).fit(X, y)._members
    for (_, labels, weight), tree in zip(seen[1:], trees, strict=True):
        assert len(labels) == tree.n_node_samples[0]
        np.testing.assert_allclose(np.bincount(labels, weight), 375 * tree.value[0, 0])


def test_probabilities_of_the_papers_ensemble_are_shares_of_votes(rows):
    X, y = rows
    model = LGMLVQEnsemble(members=7).fit(X, y)
    votes = model.prototype_labels_[model.scorer_.distances(X).argmin(axis=2)]
    np.testing.assert_allclose(model.predict_proba(X), (votes[..., None] == [0, 1, 2]).mean(axis=1))


def test_the_recipe_learns_a_curved_border():
    model = LVQEnsemble().fit(*make_moons(600, noise=0.15, random_state=0))
    X, y = make_moons(600, noise=0.15, random_state=1)
    assert np.mean(model.scorer_.evidence(X)[:, 0].argmax(axis=1) == y) > 0.97


def test_a_bounded_bootstrap_keeps_rare_classes_and_every_classs_weight():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [50_000, 40, 1])
    weight = rng.uniform(0, 2, len(y))
    drawn, shares = class_bootstrap(y, weight, 1000, rng)
    assert 900 < len(drawn) <= 1000
    assert np.sum(y[drawn] == 1) > 15
    np.testing.assert_allclose(np.bincount(y[drawn], shares), np.bincount(y, weight))
    assert weight[drawn].mean() == pytest.approx(4 / 3, abs=0.06)  # E[w²] / E[w]
