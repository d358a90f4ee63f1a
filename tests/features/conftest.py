import numpy as np
import pytest
from astropy.table import Table

from skysieve.simulations.suite import mock_suite


@pytest.fixture
def photometry():
    """Forty sources in four bands, with errors and one size."""
    random = np.random.default_rng(0)
    table = Table({"id": np.arange(40)})
    for index, band in enumerate("ugri"):
        table[band] = random.normal(22 - index, 0.5, 40)
        table[f"e_{band}"] = np.full(40, 0.01 * (4 - index))
    table["FWHM_u"] = random.uniform(1, 2, 40)
    table["FWHM_u"].unit = "arcsec"
    return table


@pytest.fixture
def gaia():
    """Forty stars as the Gaia archive names them."""
    random = np.random.default_rng(1)
    ranges = {
        "ra": (0, 360), "dec": (-80, 80), "parallax": (0.5, 2), "parallax_error": (0.02, 0.04),
        "pmra": (-5, 5), "pmra_error": (0.5, 1), "pmdec": (-5, 5), "pmdec_error": (0.5, 1),
        "radial_velocity": (-80, 80), "radial_velocity_error": (1, 3), "ruwe": (0.9, 1.2),
        "fe_h": (-1, 0),
    }  # fmt: skip
    return Table({name: random.uniform(*span, 40) for name, span in ranges.items()})


@pytest.fixture(scope="session")
def _suite():
    return mock_suite(6000)


@pytest.fixture
def suite(_suite):
    return _suite.copy()
