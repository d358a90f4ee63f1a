from itertools import pairwise

import numpy as np
import pytest
from scipy.special import softmax

from skysieve.scorers.network import Network, StackedNetworks


def network(*widths):
    rng = np.random.default_rng(0)
    weights = [rng.normal(0, pair[0] ** -0.5, pair).astype(np.float32) for pair in pairwise(widths)]
    return Network(tuple(weights), tuple(rng.normal(size=n).astype(np.float32) for n in widths[1:]))


@pytest.mark.parametrize(
    "widths", [(8, 100, 1), (3, 1), (21, 13, 40, 5, 3), (1, 2, 11), (9, 7, 6, 1)]
)
@pytest.mark.parametrize("spread", [1, 20])
def test_matches_plain_numpy(widths, spread):
    net = network(*widths)
    X = x = np.random.default_rng(1).normal(0, spread, (300, widths[0]))
    for weight, bias in zip(net.weights, net.biases, strict=True):
        scores = x @ weight + bias
        x = 1.0507009873554805 * np.where(scores > 0, scores, 1.6732632423543772 * np.expm1(scores))
    if widths[-1] == 1:
        scores = np.column_stack([np.zeros(len(X)), scores])
    np.testing.assert_allclose(net.probabilities(X), softmax(scores, axis=1), atol=2e-6 * spread)


def test_a_bad_row_spoils_no_other():
    net = network(3, 20, 5, 1)
    X = np.random.default_rng(1).normal(size=(400, 3))
    clean = net.probabilities(X)
    X[0, 0], X[1, 1] = np.nan, np.inf
    found = net.probabilities(X)
    assert np.isnan(found[0]).all()
    assert (found[2:] == clean[2:]).all()


def test_refuses_parts_that_do_not_join():
    net = network(3, 4, 1)
    for weights, biases in [(net.weights[::-1], net.biases[::-1]), (net.weights, net.biases[::-1])]:
        with pytest.raises(ValueError, match="inconsistent"):
            Network(weights, biases)
    with pytest.raises(ValueError, match="inconsistent"):
        StackedNetworks((net, net), network(3, 1))
