"""Abundances in bracket notation, on named solar scales."""

import math
from typing import NamedTuple

import numpy as np

from skysieve.core.arrays import Floats
from skysieve.core.errors import SkysieveError, suggest

ATOMIC_MASS = {"H": 1.008, "O": 15.999, "Mg": 24.305, "Si": 28.085, "Fe": 55.845}


class SolarScale(NamedTuple):
    """The Sun's mass fraction of each element over that of hydrogen, as a logarithm."""

    source: str
    log_mass_ratio: dict[str, float]


def _by_number(source: str, whole_masses: bool = False, **log_epsilon: float) -> SolarScale:
    """A scale from A(X) = 12 + log10(n_X / n_H)."""
    mass = {name: round(m) if whole_masses else m for name, m in ATOMIC_MASS.items()}
    ratios = {name: a - 12 + math.log10(mass[name] / mass["H"]) for name, a in log_epsilon.items()}
    return SolarScale(source, {"H": 0.0, **ratios})


def _by_mass(source: str, **fraction: float) -> SolarScale:
    return SolarScale(source, {name: math.log10(x / fraction["H"]) for name, x in fraction.items()})


_GREVESSE = _by_number("Grevesse, Asplund & Sauval 2007", O=8.66, Mg=7.53, Si=7.51, Fe=7.45)

SOLAR_SCALES = {
    "eagle": _by_mass(
        "EAGLE's snapshots", H=0.70649785, O=5.4926244e-3, Mg=5.907064e-4, Si=6.825874e-4,
        Fe=1.1032152e-3,
    ),
    "asplund2009": _by_number(
        "Asplund et al. 2009, photosphere", O=8.69, Mg=7.60, Si=7.51, Fe=7.50
    ),
    "asplund2009-table5": _by_number(
        "Asplund et al. 2009, Table 5, with whole atomic masses", True,
        O=8.73, Mg=7.64, Si=7.55, Fe=7.54,
    ),
    "grevesse2007": _GREVESSE,
    # Both surveys set their zero points on the Sun and on solar-metallicity stars, so a bracket of
    # 0 is the real Sun. They quote Grevesse et al. (2007) as the reference for absolute values.
    "apogee": _GREVESSE,
    "galah": _GREVESSE,
}  # fmt: skip


def solar_scale(name: str) -> SolarScale:
    """The scale called `name`, in any letter case."""
    if (scale := SOLAR_SCALES.get(name.strip().casefold())) is None:
        raise SkysieveError(f"There is no solar scale {name!r}. {suggest(name, SOLAR_SCALES)}")
    return scale


def _solar_ratio(a: str, b: str, scale: str) -> float:
    ratios = solar_scale(scale).log_mass_ratio
    for element in (a, b):
        if element not in ratios:
            raise SkysieveError(
                f"The solar scale {scale} has no {element}, only {', '.join(ratios)}."
            )
    return ratios[a] - ratios[b]


def bracket(mass_fraction_a: Floats, mass_fraction_b: Floats, a: str, b: str, scale: str) -> Floats:
    """[a/b] from mass fractions; NaN where either is not above zero, which has no logarithm."""
    top, bottom = np.asarray(mass_fraction_a, float), np.asarray(mass_fraction_b, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where((top > 0) & (bottom > 0), np.log10(top / bottom), np.nan)
    return ratio - _solar_ratio(a, b, scale)


def scale_shift(a: str, b: str, source: str, target: str) -> float:
    """What to add to an [a/b] on the `source` scale to put it on the `target` scale."""
    return _solar_ratio(a, b, source) - _solar_ratio(a, b, target)
