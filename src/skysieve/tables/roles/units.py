"""Units as text: read from a column or its name, and turned into plain factors."""

import functools
import re

from astropy import units

_SPELLINGS = {
    "kms": "km / s", "km_s": "km / s", "km/sec": "km / s", "masyr": "mas / yr",
    "mas_yr": "mas / yr", "mas/year": "mas / yr", "degree": "deg", "degrees": "deg",
    "pixel": "pix", "pixels": "pix", "px": "pix", "arcsecs": "arcsec", "mags": "mag",
    "gyr": "Gyr", "myr": "Myr", "mpc": "Mpc", "km/s": "km / s", "mas/yr": "mas / yr",
    "---": "", "-": "", "[-]": "dex", "[sun]": "dex", "sun": "dex",
    **{name: name for name in ("pc", "kpc", "deg", "rad", "mas", "arcsec", "arcmin", "pix", "yr")},
    "dex": "dex", "mag": "mag",
}  # fmt: skip
_IN_BRACKETS = re.compile(r"(.+?)[ _]*[\[(]([^\[\]()]*)[\])]")
_AS_SUFFIX = re.compile(
    r"(.+)_(k?pc|mpc|km_?s|mas_?yr|mas|deg|arcsec|arcmin|pix|px|[gm]yr|dex)", re.IGNORECASE
)


@functools.cache
def tidy(unit: str) -> str:
    """One spelling for each unit; one that astropy does not know stays as it is."""
    unit = _SPELLINGS.get(unit.strip().casefold(), unit.strip())
    parsed = units.Unit(unit, parse_strict="silent")
    return unit if isinstance(parsed, units.UnrecognizedUnit) else parsed.to_string()


def split_unit(name: str) -> tuple[str, str]:
    """A name such as `dist[kpc]` or `distance_pc`, as the bare name and its unit."""
    match = _IN_BRACKETS.fullmatch(name.strip()) or _AS_SUFFIX.fullmatch(name.strip())
    if match and (not match[2] or match[2].casefold() in _SPELLINGS or is_unit(match[2])):
        return match[1], tidy(match[2])
    return name.strip(), ""


def is_unit(text: str) -> bool:
    """Whether `text` is a length, angle, time or speed; single letters are too often bands."""
    kinds = ("pc", "deg", "yr", "km / s", "mas / yr", "km2 / s2", "km kpc / s")
    return len(text) > 1 and any(factor(tidy(text), kind) for kind in kinds)


@functools.cache
def factor(source: str, target: str) -> float | None:
    """What turns values in `source` into values in `target`, or None if nothing does."""
    if source == target:
        return 1.0
    try:
        have, want = units.Unit(source), units.Unit(target)
        linear = isinstance(have, units.UnitBase) and isinstance(want, units.UnitBase)
        return float(have.to(want)) if linear else None
    except (ValueError, TypeError):
        return None
