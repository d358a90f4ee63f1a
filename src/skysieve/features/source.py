"""One table as a source of features: what it is, and where it keeps each quantity."""

from dataclasses import dataclass, field
from functools import cached_property

from astropy.table import Table

from skysieve.core.errors import SkysieveError
from skysieve.features.reading import Reading
from skysieve.tables.roles import Roles
from skysieve.tables.roles.vocabulary import CARTESIAN, RIGHT_HANDED

SKY_AXES = {"icrs": ("ra", "dec", "pmra", "pmdec"), "galactic": ("l", "b", "pml", "pmb")}


class Absent(SkysieveError):
    """The table lacks what a feature is formed from."""


@dataclass
class Source:
    table: Table
    roles: Roles
    reading: Reading
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    @cached_property
    def axes(self) -> str | None:
        """Which columns give the phase space: "icrs", "galactic", "cartesian", or none."""
        roles = self.roles
        placed = [name for name, keys in SKY_AXES.items() if roles.has(*keys[:2])]
        placed = placed if "distance" in roles or "parallax" in roles else []
        moving = [name for name in placed if roles.has(*SKY_AXES[name])]
        if roles.has(*CARTESIAN):
            stated = any(roles.all(axis)[0].stated for axis in CARTESIAN)
            if stated or not (moving and "radial_velocity" in roles):
                return "cartesian"
        return next(iter(moving + placed), None)

    @cached_property
    def is_simulated(self) -> bool:
        """Whether the rows are a simulation's. Real stars have a place on the sky."""
        roles = self.roles
        if roles.of_kind("host"):
            return True
        on_sky = roles.has("ra", "dec") or roles.has("l", "b")
        return "x" in roles and not on_sky and not RIGHT_HANDED.search(roles.all("x")[0].column)
