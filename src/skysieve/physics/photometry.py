"""Gaia magnitudes from SDSS ones."""

import numpy as np
from numpy.polynomial.polynomial import polyval

from skysieve.core.arrays import Floats


def gaia_from_sdss(g: Floats, i: Floats) -> tuple[Floats, Floats]:
    """G and BP−RP by Riello et al. (2021, Table C.2); NaN outside the colours that they fitted."""
    colour = g - i
    magnitude = g + polyval(colour, (-0.1064, -0.4964, -0.09339, 0.004444))
    bp_rp = polyval(colour, (0.3971, 0.777, -0.04164, 0.008237))
    return (
        np.where((colour > -1.0) & (colour < 9.0), magnitude, np.nan),
        np.where((colour > -0.5) & (colour < 3.5), bp_rp, np.nan),
    )
