import numpy as np
import pytest
from astropy import units as u
from astropy.coordinates import Galactocentric, SkyCoord

from skysieve.physics.frames import galactocentric, to_galactocentric, to_observables

SUN = (8.3, 0.027, 11.1, 232.2, 7.25)


def stars():
    low, high = (0, -90, 0.1, -20, -20, -300), (360, 90, 30, 20, 20, 300)
    return np.random.default_rng(0).uniform(low, high, (200, 6)).T


@pytest.mark.parametrize("axes", ["icrs", "galactic"])
def test_it_is_astropys_frame_with_x_mirrored(axes):
    seen = stars()
    names = {
        "icrs": "ra dec distance pm_ra_cosdec pm_dec",
        "galactic": "l b distance pm_l_cosb pm_b",
    }
    units = (u.deg, u.deg, u.kpc, u.mas / u.yr, u.mas / u.yr, u.km / u.s)
    parts = zip([*names[axes].split(), "radial_velocity"], seen, units, strict=True)
    frame = Galactocentric(
        galcen_distance=8.3 * u.kpc, z_sun=27 * u.pc, galcen_v_sun=SUN[2:] * (u.km / u.s)
    )
    truth = SkyCoord(frame=axes, **{name: v * unit for name, v, unit in parts}).transform_to(frame)
    expected = np.r_[truth.cartesian.xyz.value, truth.velocity.d_xyz.value]
    expected[[0, 3]] *= -1
    result = to_galactocentric(galactocentric(*SUN, axes), *seen)
    np.testing.assert_allclose(result, expected, atol=1e-8)


def test_the_sun_has_positive_angular_momentum():
    x, y, _, vx, vy, _ = to_galactocentric(galactocentric(*SUN), *np.zeros((6, 1)))
    assert x * vy - y * vx == pytest.approx(8.3 * 232.2, rel=1e-4)


def test_there_and_back():
    frame, seen = galactocentric(*SUN), stars()
    np.testing.assert_allclose(to_observables(frame, to_galactocentric(frame, *seen)), seen)
