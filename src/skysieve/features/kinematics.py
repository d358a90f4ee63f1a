"""Kinematic features, from positions and velocities or from what is seen on the sky."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from skysieve.core.arrays import Array, Floats
from skysieve.core.flags import Flag
from skysieve.physics import potential
from skysieve.tables.roles.vocabulary import CARTESIAN

if TYPE_CHECKING:
    from skysieve.physics.frames import Frame

LEAST_PARALLAX_OVER_ERROR = 5
# With no error to go by: five times the error of Gaia's best parallaxes, in mas.
LEAST_PARALLAX = 0.1
# No star of a galaxy moves this fast along the line of sight, in km/s.
FASTEST = 3000
_NEAREST = 1e-3  # kpc; keeps the logarithm finite at the very centre

_PLACE, _IN_PLANE = ("x", "y", "z"), ("x", "y", "vx", "vy")
_USABLE = "\0usable parallax"  # a key that no column can have


class PhaseSpace:
    """Galactocentric positions (kpc) and velocities (km/s), and what follows from them."""

    def __init__(self, axes: Iterable[Floats], own: Mapping[str, Floats]) -> None:
        rows: list[Floats] = list(axes)
        self.x, self.y, self.z, self.vx, self.vy, self.vz = rows
        self._own = own

    @cached_property
    def R(self) -> Floats:
        return np.sqrt(self.x * self.x + self.y * self.y)

    @cached_property
    def r(self) -> Floats:
        return np.sqrt(self.R * self.R + self.z * self.z)

    @cached_property
    def L_z(self) -> Floats:
        return self.x * self.vy - self.y * self.vx

    @cached_property
    def v_R(self) -> Floats:
        return (self.x * self.vx + self.y * self.vy) / self.R

    @cached_property
    def speed(self) -> Floats:
        return np.sqrt(self.vx * self.vx + self.vy * self.vy + self.vz * self.vz)

    @cached_property
    def energy(self) -> Floats:
        own = self._own.get("potential")
        return (potential.milky_way(self.R, self.z) if own is None else own) + self.speed**2 / 2


class Formula(NamedTuple):
    unit: str
    axes: tuple[str, ...]
    compute: Callable[[PhaseSpace], Floats]

    @property
    def sources(self) -> tuple[str, ...]:
        """The observables behind it, as `--without` names them."""
        moves = any(axis.startswith("v") for axis in self.axes)
        return ("radial_velocity", "pm", "distance") if moves else ("distance",)


FORMULAS = {
    "x": Formula("kpc", ("x",), lambda s: s.x),
    "y": Formula("kpc", ("y",), lambda s: s.y),
    "z": Formula("kpc", ("z",), lambda s: s.z),
    "r": Formula("kpc", _PLACE, lambda s: s.r),
    "R": Formula("kpc", ("x", "y"), lambda s: s.R),
    "log_r": Formula("", _PLACE, lambda s: np.log10(np.maximum(s.r, _NEAREST))),
    "z_over_r": Formula("", _PLACE, lambda s: np.abs(s.z) / np.maximum(s.r, _NEAREST)),
    "vx": Formula("km / s", ("vx",), lambda s: s.vx),
    "vy": Formula("km / s", ("vy",), lambda s: s.vy),
    "vz": Formula("km / s", ("vz",), lambda s: s.vz),
    "v_R": Formula("km / s", _IN_PLANE, lambda s: s.v_R),
    "v_phi": Formula("km / s", _IN_PLANE, lambda s: s.L_z / s.R),
    "sigma": Formula("km / s", (*_IN_PLANE, "vz"), lambda s: np.sqrt(s.v_R * s.v_R + s.vz * s.vz)),
    "L_z": Formula("km kpc / s", _IN_PLANE, lambda s: s.L_z),
    "lz_over_rv": Formula("", CARTESIAN, lambda s: s.L_z / (s.r * s.speed)),
    "energy": Formula("km2 / s2", CARTESIAN, lambda s: s.energy),
    "circularity": Formula("", CARTESIAN, lambda s: s.L_z / potential.circular_momentum(s.energy)),
}


@dataclass(frozen=True)
class Motion:
    """Where one table keeps its phase space."""

    columns: dict[str, str]  # the part that it plays, such as "lon" or "vx" -> the column
    frame: "Frame | None" = None  # None if the table is Galactocentric already
    zero_point: float = 0.0
    moves: bool = True  # whether any feature needs velocities

    def screen(self, values: dict[str, Floats], error: Floats | None, flags: Array) -> None:
        """Settle which parallaxes can be inverted, and flag what the row lacks.

        This is done once, on the values as measured, so that perturbing them by their errors
        cannot move a row across the signal-to-noise limit.
        """
        if self.frame is None:
            return
        part = {name: values[column] for name, column in self.columns.items()}
        lacking = np.isnan(part["distance"]) if "distance" in part else np.ones(len(flags), bool)
        if "parallax" in part:
            least = LEAST_PARALLAX if error is None else LEAST_PARALLAX_OVER_ERROR * error
            usable = lacking & (part["parallax"] - self.zero_point > least)
            values[_USABLE] = np.where(usable, 1.0, np.nan)
            lacking &= ~usable
        flags[lacking] |= int(Flag.NO_DISTANCE)
        if "speed" in part:
            flags[np.abs(part["speed"]) > FASTEST] |= int(Flag.IMPOSSIBLE_VALUE)
            flags[~(np.abs(part["speed"]) <= FASTEST)] |= int(Flag.NO_RADIAL_VELOCITY)
        elif self.moves:
            flags |= int(Flag.NO_RADIAL_VELOCITY)

    def distance(self, values: Mapping[str, Floats]) -> Floats:
        """In kpc: the supplied distance, or else the inverse of a parallax that `screen` passed."""
        supplied = values.get(self.columns.get("distance", ""))
        if "parallax" not in self.columns:
            assert supplied is not None
            return supplied
        inverse = values[_USABLE] / (values[self.columns["parallax"]] - self.zero_point)
        return inverse if supplied is None else np.where(np.isnan(supplied), inverse, supplied)

    def phase_space(self, values: Mapping[str, Floats]) -> PhaseSpace:
        part = {name: values[column] for name, column in self.columns.items()}
        gap = np.full(len(next(iter(part.values()))), np.nan)
        if self.frame is None:
            return PhaseSpace([part.get(axis, gap) for axis in CARTESIAN], part)
        from skysieve.physics.frames import to_galactocentric

        speed = part.get("speed", gap)
        seen = (
            part["lon"], part["lat"], self.distance(values), part.get("pm_lon", gap),
            part.get("pm_lat", gap), np.where(np.abs(speed) <= FASTEST, speed, np.nan),
        )  # fmt: skip
        return PhaseSpace(to_galactocentric(self.frame, *seen), part)
