from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from skysieve.core.stored import decode, encode
from skysieve.scorers.prototypes import SMALLEST_SHARE, Prototypes

LABELS = np.array([0, 0, 1, 2, 2, 2])
X = np.random.default_rng(1).normal(size=(3000, 7))


@pytest.fixture(scope="module")
def scorer():
    rng = np.random.default_rng(0)
    omegas = np.triu(rng.normal(0, 0.2, (10, 6, 6, 7)))
    return Prototypes(rng.normal(size=(10, 6, 7)), LABELS, omegas, np.full((10, 6, 7), 1 / 7))


def test_scores_match_plain_numpy(scorer):
    offsets = X[:, None, None] - scorer.positions
    d = np.einsum("ikjf,kjfg,ikjg->ikj", offsets, scorer.omegas.mT @ scorer.omegas, offsets)
    nearest = np.stack([d[..., label == LABELS].min(axis=2) for label in range(3)], axis=2)
    np.testing.assert_allclose(scorer.distances(X), d, rtol=1e-9)
    np.testing.assert_allclose(scorer.probabilities(X), softmax(-nearest, axis=2).mean(axis=1))
    shares = nearest / nearest.sum(axis=2, keepdims=True) + SMALLEST_SHARE
    np.testing.assert_allclose(scorer.evidence(X), -np.log(shares).mean(axis=1, keepdims=True))


@pytest.mark.parametrize("method", ["distances", "probabilities", "evidence"])
@pytest.mark.parametrize("vote", [False, True])
def test_a_row_scores_the_same_to_the_bit_in_any_batch(scorer, method, vote):
    score = getattr(replace(scorer, vote=vote), method)
    whole = score(X)
    for part in (
        slice(0, 0),
        slice(7, 8),
        slice(2999, None),
        slice(3, 2500),
        slice(None, None, -3),
    ):
        np.testing.assert_array_equal(score(X[part]), whole[part])


def test_finite_on_a_prototype_and_far_from_all(scorer):
    rows = np.r_[scorer.positions[0], np.full((1, 7), 1e30), np.full((1, 7), 1e200)]
    assert np.isfinite(scorer.evidence(rows)).all()
    np.testing.assert_allclose(scorer.probabilities(rows).sum(axis=1), 1)


def test_survives_the_model_file(scorer):
    arrays = {}
    loaded = decode(encode(scorer, arrays), arrays)
    np.testing.assert_array_equal(loaded.evidence(X), scorer.evidence(X))


@pytest.mark.parametrize(
    "damage",
    [
        {"labels": LABELS[1:]},
        {"labels": LABELS * 2},
        {"labels": LABELS - 1},
        {"omegas": np.ones((10, 6, 6, 8))},
        {"omegas": np.ones((10, 6, 0, 7))},
        {"positions": np.full((10, 6, 7), np.nan)},
    ],
)
def test_fields_that_do_not_fit_together_are_refused(scorer, damage):
    with pytest.raises(ValueError, match="inconsistent"):
        replace(scorer, **damage)


def test_the_wrong_width_is_refused(scorer):
    with pytest.raises(ValueError, match="number of features"):
        scorer.distances(X[:, :6])
