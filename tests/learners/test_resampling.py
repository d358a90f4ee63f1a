from itertools import combinations

import numpy as np
import pytest

from skysieve.core.errors import SkysieveError
from skysieve.learners.resampling import resample

NAMES = ["star", "gc", "galaxy"]


def rows(counts, separation=1.0):
    y = np.repeat(np.arange(len(counts)), counts)
    return np.random.default_rng(0).normal(size=(len(y), 3)) + separation * y[:, None], y, 1.0 + y


@pytest.mark.parametrize("kind", ["smote", "borderline"])
def test_each_synthetic_row_lies_between_two_real_rows_of_its_class(kind):
    X, y, weight = rows([60, 15, 25])
    X_all, y_all, weight_all = resample(X, y, weight, kind, seed=0)
    assert np.bincount(y_all).tolist() == [60, 60, 60]
    np.testing.assert_array_equal(X_all[:100], X)
    np.testing.assert_allclose(weight_all, 1 + y_all)
    for row, label in zip(X_all[100:], y_all[100:], strict=True):
        a, b = np.array(list(combinations(X[y == label], 2))).transpose(1, 0, 2)
        to_a, to_b, direct = np.linalg.norm([row - a, row - b, a - b], axis=2)
        assert (to_a + to_b - direct).min() < 1e-12


def test_the_seed_decides():
    first, again, other = (resample(*rows([30, 10]), "smote", seed)[0] for seed in (1, 1, 2**40))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("kind", ["smote", "borderline"])
def test_too_few_rows_names_the_class_and_both_counts(kind):
    with pytest.raises(SkysieveError, match=r"needs 6 training rows .* 'gc' has 4"):
        resample(*rows([60, 4, 25]), kind, 0, NAMES)


def test_borderline_without_a_border_never_passes_as_balanced():
    with pytest.raises(SkysieveError, match="no row of 'gc' on a border"):
        resample(*rows([60, 15], separation=50), "borderline", 0, NAMES)


def test_balanced_classes_come_back_unchanged():
    X, y, weight = rows([3, 3])
    np.testing.assert_array_equal(resample(X, y, weight, "borderline", 0)[0], X)


def test_gaps_and_unknown_kinds_are_refused():
    X, y, weight = rows([30, 10])
    with pytest.raises(SkysieveError, match="Did you mean 'smote'"):
        resample(X, y, weight, "smot", 0)
    with pytest.raises(SkysieveError, match="gaps"):
        resample(np.where(X > 2, np.nan, X), y, weight, "smote", 0)
