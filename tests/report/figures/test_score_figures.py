import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from skysieve.report import figures
from skysieve.validation.held_out import HeldOut


def held_out(rows, target=1, decimals=12):
    """Labels drawn from the stated probabilities, which are therefore calibrated."""
    rng = np.random.default_rng(0)
    p = rng.dirichlet([0.4] * 3, rows)
    y = (rng.random((rows, 1)) > p.cumsum(axis=1)).sum(axis=1)
    index, weight = np.arange(rows), rng.uniform(0.5, 1.5, rows)
    return HeldOut(index, y, p.round(decimals), p.argmax(axis=1), weight, index % 5, target)


@pytest.fixture
def ax():
    return figures.new_figure()[1]


@pytest.mark.parametrize(("rows", "decimals"), [(300, 1), (300, 12), (200_000, 12)])
def test_the_areas_under_the_curves_are_the_scores(rows, decimals):
    held = held_out(rows, decimals=decimals)
    _, (left, right) = figures.new_figure(1, 2)
    figures.roc(left, {"a": held})
    figures.precision_recall(right, {"a": held})
    truth, weight = (held.y == 1, held.probabilities[:, 1]), {"sample_weight": held.weight}
    x, y = left.lines[0].get_data()
    assert len(x) < 1100
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(*truth, **weight), abs=1e-3)
    x, y = right.lines[0].get_data()
    assert np.diff(x) @ y[1:] == pytest.approx(average_precision_score(*truth, **weight), abs=3e-3)


def test_with_no_target_the_classes_are_pooled_and_it_says_so(ax):
    figures.roc(ax, {"a": held_out(300, target=None)})
    assert ax.get_legend().get_title().get_text() == "All classes pooled"


def test_calibrated_probabilities_lie_on_the_diagonal(ax):
    figures.reliability(ax, held_out(100_000))
    stated, observed = ax.lines[1].get_data()
    assert len(stated) == 10
    assert observed == pytest.approx(stated, abs=0.02)


def test_true_classes_are_rows_of_the_confusion_matrix(ax):
    y, predicted = np.array([0, 0, 0, 0, 1, 1]), np.array([0, 1, 1, 1, 1, 1])
    held = HeldOut(np.arange(6), y, np.eye(3)[predicted], predicted, np.ones(6), 0 * y, 1)
    figures.confusion_matrix(ax, held, ["a", "b", "absent"])
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells[1.5, 0.5] == "75.0%\n3"
    assert cells[0.5, 1.5] == "0.0%\n0"
    assert len(cells) == 6
    assert ax.yaxis_inverted()
