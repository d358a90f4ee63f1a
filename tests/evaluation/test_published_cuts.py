import numpy as np
import pytest

from skysieve.core.errors import SkysieveError
from skysieve.evaluation.cuts import cuts_beside

# A disc star, a retrograde halo star, a metal-rich bulge star, and a disc star with no [Fe/H].
STARS = {
    "v_phi": np.array([230.0, -50, 100, 220]),
    "sigma": np.array([30.0, 200, 90, 20]),
    "feh": np.array([0.0, -1.5, 0.1, np.nan]),
    "r": np.array([8.0, 20, 1, 8]),
    "z": np.array([0.1, 15, 0.5, 0]),
    "lz_over_rv": np.array([0.98, -0.1, 0.4, 0.99]),
}


def test_each_reading_selects_what_its_rule_says():
    cuts = {cut.title: cut for cut in cuts_beside(STARS, ("analysis", "paper"))}
    assert {title: np.flatnonzero(cut.selected).tolist() for title, cut in cuts.items()} == {
        "Helmi et al. (2018)": [1],
        "Myeong et al. (2018), as analysed": [1, 2],
        "Myeong et al. (2018), as printed": [1],
        "Massari et al. (2019), as analysed": [1],
        "Massari et al. (2019), as printed": [],
    }
    assert cuts["Myeong et al. (2018), as analysed"].decided.tolist() == [True, True, True, False]
    assert cuts["Myeong et al. (2018), as printed"].decided.all()
    assert cuts["Massari et al. (2019), as printed"].missing == ("circularity",)


def test_scores_are_weighted():
    scores = cuts_beside(STARS)[1].scores(np.array([0, 1, 0, 1], bool), np.array([1, 3, 1, 9.0]))
    assert (scores["purity"], scores["completeness"]) == (3 / 4, 3 / 12)


def test_an_unknown_reading_is_refused():
    with pytest.raises(SkysieveError, match="Did you mean 'paper'"):
        cuts_beside(STARS, ["papers"])
