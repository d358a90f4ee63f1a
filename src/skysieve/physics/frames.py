"""From what is seen on the sky to Galactocentric positions and velocities, and back.

The frame is astropy's `Galactocentric` with x mirrored: the Sun lies at x > 0 and moves towards
+y, so that the disc has v_phi > 0 and L_z > 0.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from skysieve.core.arrays import Floats
from skysieve.core.compiled import kernel

KM_S_PER_MAS_YR_KPC = 4.740470463533348


class Frame(NamedTuple):
    """Galactocentric = rotation · heliocentric + sun, for positions and for velocities."""

    rotation: Floats
    sun: Floats  # x, y, z in kpc, then vx, vy, vz in km/s


@functools.cache
def galactocentric(
    distance: float, height: float, vx: float, vy: float, vz: float, axes: str = "icrs"
) -> Frame:
    """The transform from "icrs" or "galactic" axes, for a Sun given in kpc and km/s."""
    from astropy import coordinates, units

    with coordinates.galactocentric_frame_defaults.set("v4.0"):
        target = coordinates.Galactocentric(
            galcen_distance=distance * units.kpc, z_sun=height * units.kpc
        )
    points = coordinates.CartesianRepresentation(np.c_[np.zeros(3), np.eye(3)] * units.kpc)
    source = coordinates.ICRS if axes == "icrs" else coordinates.Galactic
    images = source(points).transform_to(target).cartesian.xyz.to_value(units.kpc)
    images[0] *= -1
    rotation = np.ascontiguousarray(images[:, 1:] - images[:, :1])
    return Frame(rotation, np.r_[images[:, 0], -vx, vy, vz])


@kernel()
def _transform(
    lon: Floats, lat: Floats, distance: Floats, pm_lon: Floats, pm_lat: Floats, speed: Floats,
    rotation: Floats, sun: Floats, out: Floats,
) -> None:  # fmt: skip
    for row in range(len(lon)):
        a, d = math.radians(lon[row]), math.radians(lat[row])
        cos_a, sin_a, cos_d, sin_d = math.cos(a), math.sin(a), math.cos(d), math.sin(d)
        east_speed = KM_S_PER_MAS_YR_KPC * distance[row] * pm_lon[row]
        north_speed = KM_S_PER_MAS_YR_KPC * distance[row] * pm_lat[row]
        for axis in range(3):
            m0, m1, m2 = rotation[axis, 0], rotation[axis, 1], rotation[axis, 2]
            level = m0 * cos_a + m1 * sin_a
            outward, north = level * cos_d + m2 * sin_d, m2 * cos_d - level * sin_d
            east = m1 * cos_a - m0 * sin_a
            out[axis, row] = sun[axis] + distance[row] * outward
            out[3 + axis, row] = (
                sun[3 + axis] + speed[row] * outward + east_speed * east + north_speed * north
            )


def to_galactocentric(frame: Frame, *observables: Floats) -> Floats:
    """Rows x, y, z (kpc) and vx, vy, vz (km/s); a velocity is NaN unless all six are known.

    `observables` are longitude and latitude (deg), distance (kpc), the two proper motions
    (mas/yr, the first with the cosine of latitude) and the line-of-sight velocity (km/s).
    """
    columns = [np.ascontiguousarray(each, dtype=np.float64) for each in observables]
    out = np.empty((6, len(columns[0])))
    _transform(*columns, frame.rotation, frame.sun, out)
    return out


def to_observables(frame: Frame, phase_space: Floats) -> Floats:
    """The inverse of `to_galactocentric`, as six rows."""
    x, y, z = frame.rotation.T @ (phase_space[:3] - frame.sun[:3, None])
    vx, vy, vz = frame.rotation.T @ (phase_space[3:] - frame.sun[3:, None])
    level = np.hypot(x, y)
    distance = np.hypot(level, z)
    east = (x * vy - y * vx) / level
    north = (vz * level - z * (x * vx + y * vy) / level) / distance
    to_pm = 1 / (KM_S_PER_MAS_YR_KPC * distance)
    lon, lat = np.degrees(np.arctan2(y, x)) % 360, np.degrees(np.arctan2(z, level))
    speed = (x * vx + y * vy + z * vz) / distance
    return np.array([lon, lat, distance, east * to_pm, north * to_pm, speed])
