import numpy as np
import pytest

from skysieve.core.errors import SkysieveError
from skysieve.learners.holdout import validation_rows
from skysieve.learners.networks import descent, perceptrons
from skysieve.learners.networks.perceptrons import GANN, MLP, TML


def table(rows=600, features=8, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    return X, (X[:, 0] * X[:, 1] + rng.normal(0, 0.1, rows) > 0).astype(int)


@pytest.mark.parametrize(
    ("model", "count"),
    [(MLP(10), 101), (MLP(50), 501), (MLP(), 1001), (MLP((50, 50)), 3051), (GANN(), 35_777)],
)
def test_the_papers_parameter_counts(model, count):
    assert model.set_params(max_epochs=1).fit(*table()).parameter_count_ == count


def test_the_defaults_learn_a_curved_boundary_from_few_rows():
    assert MLP().fit(*table(500, 4)).score(*table(3000, 4, seed=1)) > 0.85


def test_other_row_counts_and_feature_subsets_compile_nothing():
    MLP(max_epochs=2).fit(*table())
    compiled = descent.descend._cache_size()
    for rows, features in [(30, 8), (777, 3), (9000, 5)]:
        MLP(max_epochs=2, learning_rate=0.1 / features).fit(*table(rows, features))
    assert descent.descend._cache_size() == compiled


@pytest.mark.parametrize(
    "layout", [descent.Layout((3, 4, 1), False), descent.Layout((3, 5, 4, 3), True)]
)
def test_gradients_match_finite_differences(layout):
    rng = np.random.default_rng(0)
    at = rng.normal(0, 0.5, sum(map(np.prod, layout.shapes()))).astype(np.float32)
    batch = (rng.normal(size=(64, 3)), np.arange(64.0) % 2, rng.random(64))
    loss = descent.jax.jit(lambda parameters: descent.loss(parameters, layout, *batch))
    slopes = [(loss(at + step) - loss(at - step)) / 2e-3 for step in 1e-3 * np.eye(len(at))]
    np.testing.assert_allclose(descent.jax.grad(loss)(at), slopes, atol=2e-3)


def test_halves_on_a_plateau_stops_and_keeps_the_best_epoch():
    X, _ = table()
    y = np.random.default_rng(1).integers(2, size=len(X))
    model = MLP(tolerance=0, plateau=5, patience=12).fit(X, y)
    losses, rates = np.array(model.history_).T
    best = losses.argmin()
    assert len(losses) == best + 13
    assert (rates[best + 1 :] / rates[best + 1]).tolist() == [1] * 5 + [0.5] * 5 + [0.25] * 2
    shorter = MLP(tolerance=0, max_epochs=int(best) + 1).fit(X, y)
    assert (shorter.predict_proba(X) == model.predict_proba(X)).all()


def test_validation_takes_a_fifth_of_each_group_and_spares_a_lone_row():
    groups, y = np.repeat(["a", "b"], [100, 401]), np.arange(501) % 2
    y[-1] = 2
    held = validation_rows(y, groups, 0.2, np.random.default_rng(0))
    assert (held[:100].sum(), held[100:].sum(), held[-1]) == (20, 80, False)


def test_the_benchmark_network_balances_classes_and_normalises_its_inputs():
    y = (np.arange(20_000) % 10 == 0).astype(int)
    X = np.random.default_rng(0).normal(1000 + 50 * y, 50)[:, None]
    found = GANN(hidden=8, learning_rate=0.01).fit(X, y).predict_proba([[975], [1025], [1075]])
    np.testing.assert_allclose(found[:, 1], [0.269, 0.5, 0.731], atol=0.05)  # the exact posterior


@pytest.mark.parametrize("classes", [2, 3])
def test_tml_members_see_one_group_and_the_head_never_their_own(monkeypatch, classes):
    X, _ = table(300)
    y, groups = np.arange(300) % classes, np.repeat(["g1", "g2", "g3"], 100)
    real, seen = perceptrons.train, []

    def spy(rows, *rest):
        seen.append(rows.X)
        return real(rows, *rest)

    monkeypatch.setattr(perceptrons, "train", spy)
    TML(hidden=8, max_epochs=2, n_jobs=1).fit(X, y, groups=groups)
    assert (np.array(seen[:3]) == X.reshape(3, 100, -1)).all()
    zeroed = (seen[3].reshape(300, 3, -1) == 0).all(axis=2)
    assert (zeroed == np.repeat(np.eye(3), 100, axis=0)).all()


@pytest.mark.parametrize(
    ("model", "message"), [(TML(), "--group"), (MLP(hidden=(0,)), "hidden"), (MLP(l2=-1), "l2")]
)
def test_refusals(model, message):
    with pytest.raises(SkysieveError, match=message):
        model.fit(*table())
