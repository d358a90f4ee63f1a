"""A column's values as its role reads them: in the role's unit, with sentinels as gaps."""

import re
from typing import NamedTuple

import numpy as np
from astropy.table import Table

from skysieve.core.arrays import Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.tables.columns import GAP_WORDS, find_column, numbers, origin, row_number, texts
from skysieve.tables.roles.role import Role, Roles

_NINES = np.array([9.99, 9.999, 99, 99.9, 99.99, 99.999, 99.9999, 999, 999.9, 999.99, 999.999, 9999,
                   9999.9, 9999.99, 9999.999, 99999, 99999.9, 999999, 9999999])  # fmt: skip
# Any role takes -999, -9999 and their like for a gap, and any run of nines outside its range.
# These roles do the same inside their range, from the size given here.
_NINES_FROM = {
    "color": 9.9, "mag_error": 9.9, "size": 99, "ruwe": 99, "error": 999, "parallax": 999,
    "radial_velocity": 9999, "pmra": 9999, "pmdec": 9999,
}  # fmt: skip
_ZERO_IS_A_GAP = ("mag", "size", "distance")
_HUGE = 1e29
_SEXAGESIMAL = re.compile(r"([-+−]?)\s*(\d+)[\s:hd°]+(\d+\.?\d*)[\s:m'′]*(\d+\.?\d*)?[s\"″]?")


class Cleaned(NamedTuple):
    values: Floats
    sentinels: int
    impossible: Ints  # the rows whose value no such quantity can have


def clean(table: Table, role: Role) -> Cleaned:
    """The column of `role`, with its sentinels and impossible values blanked and counted."""
    sky = role.kind in ("ra", "dec") and table[role.column].dtype.kind in "SUO"
    raw = _sky_text(table, role) if sky else numbers(table, role.column)
    values = raw if role.scale == 1 else raw * role.scale
    quantity, nines_from = role.quantity, _NINES_FROM.get(role.kind, _HUGE)
    outside = (values < quantity.low) | (values > quantity.high)
    nines_below = -9.998 if role.kind == "mag" else -min(998, nines_from)
    suspect = outside | (raw <= nines_below) | (raw >= nines_from)
    if role.kind in _ZERO_IS_A_GAP:
        suspect |= raw == 0
    rows = np.flatnonzero(suspect)
    if not len(rows):
        return Cleaned(values, 0, rows)
    size = np.abs(raw[rows])
    nearest = _NINES[np.searchsorted(_NINES[:-1], size * (1 - 2e-7))]
    sentinel = (np.abs(size - nearest) <= 2e-7 * nearest) | (size >= _HUGE)
    if role.kind in _ZERO_IS_A_GAP:
        sentinel |= size == 0
    if role.kind in ("mag", "color", "size"):  # 99 less a magnitude, or a size of -1
        sentinel |= outside[rows] & ((size > 50) | (size == 1))
    if role.kind in ("mass", "host"):  # these may be in grams
        sentinel &= size < _HUGE
    impossible = rows[outside[rows] & ~sentinel]
    values[rows[sentinel]] = values[impossible] = np.nan
    return Cleaned(values, int(sentinel.sum()), impossible)


def measured(table: Table, name: str, roles: Roles) -> Floats:
    """A column as numbers in its role's unit, with that role's sentinels blanked."""
    return clean(table, roles.by_column[find_column(table, name)]).values


def _sky_text(table: Table, role: Role) -> Floats:
    """Decimal or sexagesimal text, in the column's unit; sexagesimal right ascension is hours."""
    values = np.full(len(table), np.nan)
    for row, word in enumerate(texts(table, role.column).tolist()):
        if match := _SEXAGESIMAL.fullmatch(word):
            angle = float(match[2]) + float(match[3]) / 60 + float(match[4] or 0) / 3600
            hours = role.kind == "ra" and not re.search("[d°]", word)
            values[row] = angle * (15 if hours else 1) * (-1 if match[1] in ("-", "−") else 1)
            values[row] /= abs(role.scale)
        elif word.casefold() not in GAP_WORDS:
            try:
                values[row] = float(word.replace("−", "-"))
            except ValueError:
                raise SkysieveError(
                    f"{origin(table)}: column {role.column!r} should hold a {role.text}, but "
                    f"row {row_number(table, row):,} is {word!r}; correct or blank that cell."
                ) from None
    return values


def has_sky_position(roles: Roles) -> bool:
    """Whether `sky_position` can answer."""
    return bool(roles.ra and roles.dec) or roles.has("rah", "ram", "ded", "dem")


def sky_position(table: Table, roles: Roles) -> tuple[Floats, Floats]:
    """Right ascension and declination in degrees, from decimal, sexagesimal or split columns."""
    if (ra := roles.find("ra")) and (dec := roles.find("dec")):
        return clean(table, ra).values, clean(table, dec).values
    if not has_sky_position(roles):
        raise SkysieveError(
            f"{roles.place} has no sky position; name it with --column ra=NAME --column dec=NAME."
        )

    def joined(*keys: str) -> Floats:
        whole, minutes = (numbers(table, roles.all(key)[0].column) for key in keys[:2])
        seconds = numbers(table, roles.all(keys[2])[0].column) if keys[2] in roles else 0.0
        return np.copysign(np.abs(whole) + minutes / 60 + np.nan_to_num(seconds) / 3600, whole)

    declination = joined("ded", "dem", "des")
    if sign := roles.find("de_sign"):
        south = np.isin(texts(table, sign.column), ("-", "−"))
        declination = np.where(south, -np.abs(declination), declination)
    return 15 * joined("rah", "ram", "ras"), declination
