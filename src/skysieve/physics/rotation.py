"""A galaxy's circular-velocity curve, and the spherical potential that goes with it."""

from typing import NamedTuple

import numpy as np

from skysieve.core.arrays import Floats

GRAVITY = 4.300917e-6  # kpc (km/s)² / M☉
RADII_KPC = np.geomspace(0.01, 1000, 501)


class RotationCurve(NamedTuple):
    """The circular speed in km/s at each of `RADII_KPC`."""

    speeds: Floats

    @classmethod
    def from_matter(cls, radii: Floats, masses: Floats) -> "RotationCurve":
        """√(GM(<r)/r), from particles of every kind."""
        shells = np.bincount(np.searchsorted(RADII_KPC, radii), masses, len(RADII_KPC) + 1)
        return cls(np.sqrt(GRAVITY * shells[:-1].cumsum() / RADII_KPC))

    @classmethod
    def from_motions(cls, radii: Floats, speeds: Floats, masses: Floats) -> "RotationCurve":
        """An estimate from the stars alone: their r.m.s. speed in shells of equal number.

        By the virial theorem ⟨v²⟩ = ⟨v_c²⟩ over a whole galaxy; shell by shell it holds roughly.
        """
        shells = np.array_split(np.argsort(radii), np.clip(len(radii) // 200, 1, 10))
        middles = [np.median(radii[shell]) for shell in shells]
        squares = [np.average(speeds[shell] ** 2, weights=masses[shell]) for shell in shells]
        return cls(np.sqrt(np.interp(RADII_KPC, middles, squares)))

    def speed(self, radii: Floats) -> Floats:
        return np.interp(radii, RADII_KPC, self.speeds)

    def potential(self, radii: Floats) -> Floats:
        """Φ in km²/s², which is zero at infinity if there is no mass beyond 1 Mpc."""
        squares = self.speeds**2
        steps = (squares[1:] + squares[:-1]) / 2 * np.diff(np.log(RADII_KPC))
        depths = np.append(steps, squares[-1])[::-1].cumsum()[::-1]
        return np.interp(radii, RADII_KPC, -depths)

    def circular_momentum(self, radii: Floats, speeds: Floats) -> Floats:
        """L_circ(E): the angular momentum of the circular orbit that has each star's energy."""
        circular = np.maximum.accumulate(self.potential(RADII_KPC) + self.speeds**2 / 2)
        energies = self.potential(radii) + speeds**2 / 2
        # No orbit has more than the circular one, whatever the noise in the curve.
        return np.maximum(np.interp(energies, circular, RADII_KPC * self.speeds), radii * speeds)
