"""From a snapshot's stored numbers to kpc, km/s and M☉. Units are read, never guessed."""

import math

import numpy as np

from skysieve.core.arrays import Floats
from skysieve.core.errors import SkysieveError
from skysieve.simulations.snapshot import STARS, Snapshot

# For each quantity: our unit in cgs, the header's name for the code's unit and its power, and
# Gadget's exponents of a and h.
_QUANTITIES = {
    "position": (3.085678e21, "UnitLength_in_cm", 1, 1.0, -1.0),
    "velocity": (1e5, "UnitVelocity_in_cm_per_s", 1, 0.5, 0.0),
    "mass": (1.989e33, "UnitMass_in_g", 1, 0.0, -1.0),
    "potential": (1e10, "UnitVelocity_in_cm_per_s", 2, -1.0, 0.0),
}
# A dataset's own cgs factor and exponents of a and h, as EAGLE and as Arepo name them.
_ATTRIBUTES = (
    ("CGSConversionFactor", "to_cgs"),
    ("aexp-scale-exponent", "a_scaling"),
    ("h-scale-exponent", "h_scaling"),
)


def box_is_plausible(snapshot: Snapshot, length_kpc: float) -> bool:
    """Whether that unit gives a cosmological box. Of kpc and Mpc, only one can."""
    return 2e3 <= np.ravel(snapshot.header.get("BoxSize", 0))[0] * length_kpc < 2e6


class Units:
    """A dataset's own attributes come first, then the header's units, then the layout's.

    `length_kpc` is the length unit of a layout that the user named or the file identifies.
    """

    def __init__(self, snapshot: Snapshot, length_kpc: float | None) -> None:
        self._snapshot, self._length_kpc = snapshot, length_kpc
        self._box = float(np.ravel(snapshot.header.get("BoxSize", 0))[0])
        self.h = self._setting("HubbleParam")
        self.a = self._setting(
            "ExpansionFactor" if "ExpansionFactor" in snapshot.header else "Time"
        )
        redshift = snapshot.header.get("Redshift", 1 / self.a - 1)
        if self.a > 1.01 or not math.isclose(self.a * (1 + redshift), 1, rel_tol=0.01):
            raise self._unknown(
                f"its Time, {self.a:g}, is not the scale factor of its Redshift, {redshift:g}. "
                "Only cosmological runs are read."
            )

    def factor(self, dataset: str, quantity: str) -> float:
        """What turns the stars' `dataset` into physical units."""
        ours, setting, power, a_power, h_power = _QUANTITIES[quantity]
        _, attributes = self._snapshot.describe(STARS, dataset) or ((), {})
        cgs, a_power, h_power = (
            next((attributes[name] for name in names if name in attributes), usual)
            for names, usual in zip(_ATTRIBUTES, (0, a_power, h_power), strict=True)
        )
        stated = self._snapshot.header.get(setting, 0) ** power
        if cgs and stated and not math.isclose(cgs, stated, rel_tol=0.01):
            raise self._unknown(f"{dataset} gives {cgs:g} in cgs, but {setting} gives {stated:g}.")
        unit = (cgs or stated) / ours or self._usual(dataset, quantity)
        # Codes round the parsec and the solar mass differently; all mean a power of ten.
        rounded = 10.0 ** round(math.log10(unit))
        unit = rounded if math.isclose(unit, rounded, rel_tol=0.01) else unit
        return unit * self.a**a_power * self.h**h_power

    def box_holding(self, positions: Floats) -> float | None:
        """The periodic box in kpc; None if `positions` lie outside it or have other units."""
        box = self._box * self.factor("Coordinates", "position")
        return box if box and np.all(np.abs(positions - box / 2) <= 0.501 * box) else None

    def _usual(self, dataset: str, quantity: str) -> float:
        if quantity != "position":
            # Every layout has 10¹⁰ M☉/h and km/s, so they follow once the length is known.
            self.factor("Coordinates", "position")
            return 1e10 if quantity == "mass" else 1.0
        if self._length_kpc is None:
            raise self._unknown(
                f"neither {dataset} nor the header states a length unit, and the same names hold "
                "kpc/h in some simulations and Mpc/h in others. Name the simulation with --layout."
            )
        if self._box and not box_is_plausible(self._snapshot, self._length_kpc):
            raise self._unknown(
                f"in the layout named, its box would be {self._box * self._length_kpc / 1e3:g} "
                "Mpc/h across. Check --layout."
            )
        return self._length_kpc

    def _setting(self, name: str) -> float:
        value = self._snapshot.header.get(name)
        if not isinstance(value, int | float) or not value > 0:
            raise self._unknown(f"its Header has no {name} above zero.")
        return value

    def _unknown(self, reason: str) -> SkysieveError:
        return SkysieveError(f"{self._snapshot.path}: the units cannot be told: {reason}")
