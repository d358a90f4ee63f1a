import numpy as np
import pytest

from skysieve.core.errors import SkysieveError
from skysieve.learners.cuts import HelmiCut, MassariCut, MyeongCut, RadiusBaseline

nan = np.nan
CASES = [
    (HelmiCut(), {(232, 209): 0, (232, 211): 1, (82, 150): 1, (92, 150): 0, (-50, nan): 1}),
    (HelmiCut("paper"), {(200, nan): 0.5, (nan, nan): 0.5, (nan, 300): 1}),
    (MyeongCut("paper"), {(-1, 100): 1, (-1, 200): 0, (0, 100): 0, (nan, 200): 0, (-1, nan): 0.5}),
    (MyeongCut(), {(-1, 200): 1, (0, 100): 1, (0, 200): 0, (nan, 200): 0.5, (-1, nan): 1}),
    (MassariCut("paper"), {(0.6,): 1, (0.4,): 0, (-0.9,): 0, (nan,): 0.5}),
    (MassariCut(), {(3, 1, 0): 0, (8, -1, -0.9): 0, (8, 1, 0.2): 1, (8, -6, 0.9): 1}),
    (MassariCut(), {(3, 1, nan): 0, (8, 1, nan): 0.5, (8, 6, nan): 1}),
]


@pytest.mark.parametrize("accreted", [0, 1])
@pytest.mark.parametrize(("cut", "answers"), CASES)
def test_rules_on_worked_stars(cut, answers, accreted):
    X = np.array(list(answers))
    cut.set_params(accreted=accreted).fit(X, np.arange(len(X)) % 2)
    assert cut.predict_proba(X)[:, accreted].tolist() == list(answers.values())
    assert f"reading={cut.reading}" in cut.description


@pytest.mark.parametrize("outside", ["accreted", "in_situ"])
def test_the_baseline_always_ranks_by_radius(outside):
    r = np.linspace(0, 50, 100)[:, None]
    y = np.where(r[:, 0] > 20, outside, "in_situ" if outside == "accreted" else "accreted")
    model = RadiusBaseline().fit(r, y)
    assert (np.diff(model.predict_proba(r)[:, 0]) > 0).all()
    assert model.predict_proba([[nan]]).tolist() == [[0.5, 0.5]]
    assert outside == "in_situ" or model.score(r, y) > 0.9


@pytest.mark.parametrize(
    ("cut", "y", "message"),
    [
        (HelmiCut(), [0, 1, 2], "3 classes"),
        (MassariCut(), [0, 1, 1], "r, z, lz_over_rv"),
        (MyeongCut("papers"), [0, 1, 1], "Did you mean 'paper'"),
        (HelmiCut(accreted=2), [0, 1, 1], "0 or 1"),
    ],
)
def test_refusals(cut, y, message):
    with pytest.raises(SkysieveError, match=message):
        cut.fit(np.ones((3, 2)), y)
