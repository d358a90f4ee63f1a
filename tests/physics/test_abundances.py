import numpy as np
import pytest

from skysieve.core.errors import SkysieveError
from skysieve.physics.abundances import bracket, scale_shift


def test_the_sun_is_zero_and_no_iron_is_a_gap():
    iron = np.array([1.1032e-3, 1.1032e-4, 0])
    result = bracket(iron, np.full(3, 0.7065), "Fe", "H", "eagle")
    np.testing.assert_allclose(result, [0, -1, np.nan], atol=1e-4)


def test_a_scale_by_number_follows_the_definition():
    expected = np.log10(1e-3 / 0.7) - np.log10(55.845 / 1.008) - (7.50 - 12)
    assert bracket(np.array(1e-3), np.array(0.7), "Fe", "H", "asplund2009") == pytest.approx(
        expected
    )


def test_eagles_iron_is_higher_than_aurigas():
    assert scale_shift("Fe", "H", "asplund2009-table5", "eagle") == pytest.approx(0.095, abs=0.001)
    assert abs(scale_shift("Mg", "Fe", "asplund2009-table5", "eagle")) < 0.02


def test_an_unknown_scale_names_the_nearest():
    with pytest.raises(SkysieveError, match="asplund2009"):
        scale_shift("Fe", "H", "asplund09", "eagle")
