from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info, threadpool_limits

from skysieve.core.errors import SkysieveError
from skysieve.core.threads import thread_map
from skysieve.learners.lvq.ensembles import LGMLVQEnsemble, LVQEnsemble
from skysieve.learners.lvq.estimators import GLVQ, GMLVQ, GRLVQ, LGMLVQ

SINGLE = [GLVQ(), GRLVQ(), GMLVQ(), LGMLVQ(), LGMLVQ(rank=2, prototypes=2, matrices="class")]
ALL = [*SINGLE, LGMLVQ(rank="auto"), LVQEnsemble(members=2), LGMLVQEnsemble(members=3)]


def expected_failures(estimator):
    if isinstance(estimator, LGMLVQEnsemble):  # as for scikit-learn's own forests
        return {"check_sample_weight_equivalence_on_dense_data": "repeats change the bootstraps"}
    return {}


@parametrize_with_checks(ALL, expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def planted(rows=1500, seed=0):
    """Class k is narrow in feature k, and like the other classes in all the rest."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(rows, 6)), np.arange(rows) % 3
    X[np.arange(rows), y] = rng.normal(1.5, 0.1, rows)
    return (X - X.mean(0)) / X.std(0), y


def blobs(rows=600, shift=3.0):
    """Two classes that differ in the first feature alone."""
    X, y = np.random.default_rng(1).normal(size=(rows, 4)), np.arange(rows) % 2
    X[:, 0] += shift * y
    return (X - X.mean(0)) / X.std(0), y


@pytest.mark.parametrize("estimator", SINGLE, ids=str)
def test_probabilities_are_equation_2_of_the_fitted_attributes(estimator):
    X, y = planted(300)
    names = np.array(["galaxy", "gc", "star"])
    model = clone(estimator).fit(X, names[y])
    z = np.einsum("jmf,ijf->ijm", model.omegas_, X[:, None] - model.prototypes_)
    d = (z**2).sum(axis=2)
    nearest = np.stack([d[:, model.prototype_labels_ == name].min(1) for name in names], axis=1)
    np.testing.assert_allclose(model.predict_proba(X), softmax(-nearest, axis=1), rtol=1e-10)
    assert (model.predict(X) == model.prototype_labels_[d.argmin(1)]).all()
    diagonals = (model.omegas_**2).sum(axis=1)
    assert diagonals.sum(axis=1).mean() == pytest.approx(1)
    np.testing.assert_allclose(model.relevances_, diagonals / diagonals.sum(1, keepdims=True))


def test_each_variant_has_its_form_of_matrix():
    X, y = planted(300)
    glvq, grlvq, gmlvq, lgmlvq, by_class = (
        np.einsum("jmf,jmg->jfg", omegas, omegas)
        for omegas in (clone(each).fit(X, y).omegas_ for each in SINGLE)
    )
    np.testing.assert_allclose(glvq[0], np.eye(6) / 6)
    assert np.count_nonzero(grlvq[0]) == 6 < np.count_nonzero(gmlvq[0])
    assert np.allclose(gmlvq[0], gmlvq[1]) and not np.allclose(lgmlvq[0], lgmlvq[1])
    assert np.allclose(by_class[0], by_class[1]) and not np.allclose(by_class[1], by_class[2])
    assert np.linalg.matrix_rank(by_class).tolist() == [2] * 6


@pytest.mark.parametrize("activation", ["identity", "sigmoid"])
@pytest.mark.parametrize("rank", [2, None])
def test_relevances_find_each_classs_planted_feature(rank, activation):
    model = LGMLVQ(rank=rank, activation=activation).fit(*planted())
    assert model.relevances_.argmax(axis=1).tolist() == [0, 1, 2]
    assert model.relevances_[:, 3:].max() < 0.05
    assert model.score(*planted(seed=1)) > 0.85


@pytest.mark.parametrize("variant", [GRLVQ, GMLVQ])
def test_a_shared_matrix_finds_the_planted_feature(variant):
    assert variant().fit(*blobs()).relevances_[0, 0] > 0.9


@pytest.mark.parametrize("estimator", ALL, ids=str)
def test_a_constant_column_has_no_relevance_and_no_effect(estimator):
    X, y = planted(300)
    model = clone(estimator).fit(np.c_[np.full(300, 0.1), X], y)
    assert (model.scorer_.relevances[..., 0] == 0).all()
    np.testing.assert_allclose(*(model.predict_proba(np.c_[np.full(300, v), X]) for v in (0.1, 9)))


@pytest.mark.parametrize("variant", [GRLVQ, GMLVQ, LGMLVQ])
def test_copies_of_a_column_share_its_relevance(variant):
    X, y = planted()
    alone = variant().fit(X, y).relevances_
    copied = variant().fit(np.c_[X, X[:, 0], X[:, 0]], y).relevances_
    np.testing.assert_allclose(copied[:, 0], copied[:, 7], rtol=0.05)
    copied[:, 0] += copied[:, 6:].sum(axis=1)
    np.testing.assert_allclose(copied[:, :6], alone, atol=0.05)


def test_omega_stays_in_the_five_dimensions_of_fifteen_colours():
    bands, y = planted()
    colours = np.stack([a - b for a, b in combinations(bands.T, 2)], axis=1).astype(np.float32)
    model = LGMLVQ().fit(colours, y)
    unvaried = np.linalg.svd(colours - colours.mean(0), full_matrices=False).Vh[5:]
    assert model.rank_ == 5
    assert abs(model.omegas_ @ unvaried.T).max() < 1e-5


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_chosen_rank_is_that_of_the_problem(dimensions):
    rng = np.random.default_rng(0)
    y = np.arange(3000) % 2**dimensions
    X = rng.normal(size=(3000, 8))
    X[:, :dimensions] += 4 * (y[:, None] >> np.arange(dimensions) & 1)
    model = GMLVQ(rank="auto").fit((X - X.mean(0)) / X.std(0), y)
    assert model.omegas_.shape[1] == model.rank_ == dimensions


def test_the_regulariser_evens_out_the_eigenvalues():
    weak, strong = (GMLVQ(regularization=r).fit(*blobs()).omegas_[0] for r in (0, 0.1))
    assert np.linalg.cond(strong) < 3 and np.linalg.cond(weak) > 10


def test_several_prototypes_find_the_parts_of_a_class():
    rng = np.random.default_rng(0)
    place = np.arange(600) % 3
    X, y = np.c_[place - 1.0, 0 * place] + rng.normal(0, 0.1, (600, 2)), place % 2
    model = GLVQ(prototypes=[2, 1]).fit(X, y)
    assert model.prototype_labels_.tolist() == [0, 0, 1]
    np.testing.assert_allclose(np.sort(model.prototypes_[:, 0]), [-1, 0, 1], atol=0.2)


def test_class_weights_are_sample_weights_and_move_the_border():
    X, y = blobs(shift=1.5)
    weighted = LGMLVQ(class_weight={1: 4}).fit(X, y)
    same = LGMLVQ().fit(X, y, sample_weight=1 + 3 * y)
    np.testing.assert_array_equal(weighted.prototypes_, same.prototypes_)
    assert weighted.predict(X).mean() > LGMLVQ().fit(X, y).predict(X).mean() + 0.1
    balanced = LGMLVQ(class_weight="balanced").fit(X, y, sample_weight=1 + 3 * y)
    assert balanced.predict(X).mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("estimator", ALL, ids=str)
def test_more_prototypes_than_distinct_rows(estimator):
    X, y = np.repeat(np.eye(3), [20, 20, 1], axis=0), np.repeat([1, 2, 3], [20, 20, 1])
    assert (clone(estimator).set_params(prototypes=4).fit(X, y).predict(X) == y).all()


def test_reordered_columns_and_masked_values_are_refused():
    X, y = blobs()
    frame = pd.DataFrame(X, columns=["a", "b", "c", "[Fe/H]"])
    with pytest.raises(ValueError, match="same order"):
        LGMLVQ().fit(frame, y).predict(frame.iloc[:, ::-1])
    with pytest.raises(ValueError, match="NaN"):
        LGMLVQ().fit(np.ma.masked_greater(X, 2), y)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"prototypes": [1, 2, 3]}, "one for each of the 2 classes"),
        ({"prototypes": [1, 0]}, "from 1 up"),
        ({"class_weight": {7: 2}}, "7, which is no class"),
        ({"class_weight": {1: -2}}, "above 0"),
        ({"rank": 0}, "'rank' parameter"),
        ({"activation": "relu"}, "'activation' parameter"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        LGMLVQ(**parameters).fit(*blobs())


def test_all_features_constant_is_an_error():
    with pytest.raises(SkysieveError, match="Every feature is constant"):
        LGMLVQ().fit(np.ones((6, 2)), np.arange(6) % 2)


def test_overlapping_fits_leave_the_blas_threads_as_they_were():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        list(thread_map(lambda rows: LGMLVQ().fit(*planted(rows)), [300, 3000] * 4, 4))
        assert threadpool_info() == before
