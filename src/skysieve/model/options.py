"""The options of training and scoring, under the names that the command gives them.

A list may also be given as "A,B", and a mapping as "A=1,B=2" or a list of such pairs.
"""

import ast
import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

from skysieve.core.errors import SkysieveError, suggest
from skysieve.features import Reading


def as_list(value: Any) -> list[str]:
    if value is None:
        return []
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [part.strip() for item in items for part in str(item).split(",") if part.strip()]


def as_mapping(value: Any, option: str, *, bare: bool = False) -> dict[str, Any]:
    """With `bare`, a lone word stands for itself; otherwise it continues the value before it."""
    if isinstance(value, Mapping):
        return {str(key): item for key, item in value.items()}
    pairs: dict[str, Any] = {}
    key = None
    for part in as_list(value):
        if "=" in part or bare:
            key, _, item = (word.strip() for word in part.partition("="))
            if key in pairs:
                raise SkysieveError(f"{option} gives {key} twice; keep one.")
            pairs[key] = item if "=" in part else key
        elif key is None:
            raise SkysieveError(f"{option} takes NAME=VALUE, but got {part!r}.")
        else:
            pairs[key] += f",{part}"
    return pairs


def _literal(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return ast.literal_eval(value.title() if value in ("none", "true", "false") else value)
    except (ValueError, SyntaxError):
        return value


@dataclass(frozen=True)
class TableOptions:
    """How to read a table."""

    column: Any = None
    where: str | None = None
    format: str | None = None
    hdu: int | str | None = None
    ebv: str | float | None = None
    offset: Any = None
    distance_modulus: float | None = None
    parallax_zero_point: float = 0.0
    sun: Any = None
    solar_scale: str | None = None
    without: Any = None
    target: Any = None
    jobs: int | None = None

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From keywords, with a suggestion for one that is unknown."""
        known = [field.name for field in dataclasses.fields(cls)]
        for name in options.keys() - known:
            raise SkysieveError(f"There is no option {name!r}. {suggest(name, known)}")
        return cls(**{name: value for name, value in options.items() if value is not None})

    @property
    def reading(self) -> Reading:
        return Reading(
            columns=as_mapping(self.column, "--column"),
            ebv=self.ebv,
            offsets=as_mapping(self.offset, "--offset"),
            distance_modulus=self.distance_modulus,
            without=as_list(self.without),
            parallax_zero_point=self.parallax_zero_point,
            sun=as_mapping(self.sun, "--sun"),
            solar_scale=self.solar_scale,
        )


@dataclass(frozen=True)
class TrainingOptions(TableOptions):
    label: str | None = None
    chemical_labels: str | None = None
    classes: Any = None
    features: Any = None
    exclude: Any = None
    group: str | None = None
    weight: str | None = None
    set: Any = None
    survey: Any = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("label", "group", "weight"):  # a DataFrame's columns may be numbered
            if (column := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(column))
        if not 0 <= self.seed < 2**32:
            raise SkysieveError(f"--seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if self.label and self.chemical_labels:
            raise SkysieveError("Give --label or --chemical-labels, not both.")

    @property
    def renames(self) -> dict[str, str]:
        pairs = as_mapping(self.classes, "--classes", bare=True)
        return {value: str(name) for value, name in pairs.items()}

    @property
    def settings(self) -> dict[str, Any]:
        return {name: _literal(value) for name, value in as_mapping(self.set, "--set").items()}


@dataclass(frozen=True)
class ScoringOptions(TableOptions):
    purity: float | None = None
    top: int | None = None
    shares: Any = None
    intervals: bool = False
    include_flagged: bool = False

    def __post_init__(self) -> None:
        if self.purity is not None and self.top is not None:
            raise SkysieveError("Give --purity or --top, not both.")
        if self.purity is not None and (isinstance(self.purity, str) or not 0 < self.purity < 1):
            raise SkysieveError(f"--purity is a fraction between 0 and 1, not {self.purity!r}.")
        if self.top is not None and not (isinstance(self.top, Integral) and self.top >= 1):
            raise SkysieveError(f"--top must be 1 or more, as an integer, not {self.top!r}.")

    @property
    def selects(self) -> bool:
        return self.purity is not None or self.top is not None

    @property
    def estimates_shares(self) -> bool:
        return not isinstance(self.shares, Mapping) and as_list(self.shares) == ["estimate"]
