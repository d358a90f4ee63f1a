"""The options that say how to read one table, in training or in scoring."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from astropy.table import Table

from skysieve.core.errors import SkysieveError, suggest
from skysieve.physics.abundances import solar_scale
from skysieve.physics.milky_way import Sun
from skysieve.tables.roles.stated import split_statement


@dataclass(frozen=True)
class Reading:
    """How to read a table. Numbers may be given as text, as they come from a command line."""

    columns: Mapping[str, str] = field(default_factory=dict)  # role -> NAME[:UNIT]
    ebv: str | float | None = None  # E(B-V): a column or one value
    offsets: Mapping[str, float] = field(default_factory=dict)  # band or abundance -> value added
    distance_modulus: float | None = None
    without: Sequence[str] = ()
    parallax_zero_point: float = 0.0  # mas, subtracted from each parallax
    sun: Sun | Mapping[str, float] = field(default_factory=Sun)
    solar_scale: str | None = None  # that of the table's abundances

    def __post_init__(self) -> None:
        names = [self.without] if isinstance(self.without, str) else self.without or ()
        offsets, modulus = self.offsets or {}, self.distance_modulus
        tidied = {
            "columns": {role.strip(): text for role, text in (self.columns or {}).items()},
            "ebv": _reddening(self.ebv),
            "offsets": {
                k.strip(): _number(v, f"--offset {k}", -50, 50) for k, v in offsets.items()
            },
            "distance_modulus": modulus and _number(modulus, "--distance-modulus", -10, 50),
            "without": tuple(part.strip() for name in names for part in name.split(",") if part),
            "parallax_zero_point": _number(
                self.parallax_zero_point or 0, "--parallax-zero-point (in mas)", -1, 1
            ),
            "sun": _sun(self.sun),
            "solar_scale": self.solar_scale and self.solar_scale.strip().casefold(),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        if self.solar_scale:
            solar_scale(self.solar_scale)

    def restricted_to(self, table: Table, other: Table | None = None) -> "Reading":
        """These options, less the stated columns that `table` lacks.

        Given the `other` table that the options also serve, one that neither has is kept, so that
        reading `table` reports it.
        """

        def has(each: Table, text: str) -> bool:
            name = split_statement(each.colnames, text)[0].strip().casefold()
            return name in {column.strip().casefold() for column in each.colnames}

        columns = {
            role: text
            for role, text in self.columns.items()
            if has(table, text) or (other is not None and not has(other, text))
        }
        return replace(self, columns=columns)


def _number(value: Any, option: str, low: float, high: float) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not low <= number <= high:
        raise SkysieveError(f"{option} must be a number from {low:g} to {high:g}, not {value!r}.")
    return number


def _reddening(ebv: str | float | None) -> str | float | None:
    try:
        float(ebv)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return ebv
    return _number(ebv, "--ebv", -1, 50)


def _sun(given: Sun | Mapping[str, float] | None) -> Sun:
    values = given._asdict() if isinstance(given, Sun) else dict(given or {})
    ranges = {"distance": (5, 12), "height": (-0.2, 0.2), "vy": (100, 400)}
    for name, value in values.items():
        if name not in Sun._fields:
            raise SkysieveError(f"--sun has no parameter {name!r}. {suggest(name, Sun._fields)}")
        unit = "km/s" if name.startswith("v") else "kpc"
        values[name] = _number(value, f"--sun {name} (in {unit})", *ranges.get(name, (-100, 100)))
    return Sun(**values)
