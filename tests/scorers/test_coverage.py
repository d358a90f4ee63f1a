import numpy as np
import pytest

from skysieve.scorers.coverage import Coverage


@pytest.mark.parametrize(("count", "width"), [(1, 1), (64, 4), (65, 5), (300, 7)])
def test_coverage_is_that_of_all_pairs(count, width):
    rng = np.random.default_rng(count)
    points, Z = rng.normal(size=(count, width)), rng.normal(0, 1.3, (2000, width))
    Z[rng.random(Z.shape) < 0.2] = np.nan
    nearest = np.sqrt(np.nansum((Z[:, None] - points) ** 2, axis=2).min(axis=1))
    expected = (nearest > 1.1) | (np.abs(Z) > 3).any(axis=1)
    ends = np.full(width, 3.0)
    assert 0.05 < expected.mean() < 0.95
    assert Coverage(points, 1.1, -ends, ends).misses(Z).tolist() == expected.tolist()
