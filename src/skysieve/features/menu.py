"""The features that one table offers: by set, by name, and by default."""

import itertools
import re
from dataclasses import replace
from functools import cached_property

import numpy as np

from skysieve.core import limits
from skysieve.core.arrays import Bools
from skysieve.core.errors import SkysieveError, suggest
from skysieve.features import photometry
from skysieve.features.kinematics import FORMULAS
from skysieve.features.recipe import Feature
from skysieve.features.source import Source
from skysieve.tables.columns import find_column
from skysieve.tables.roles import Role
from skysieve.tables.roles.bands import parse, wavelength
from skysieve.tables.roles.values import clean
from skysieve.tables.roles.vocabulary import ABUNDANCES, GAIA_QUALITY, ORBIT, QUANTITIES

KINEMATICS = {
    "paper": ("R", "z", "v_phi", "sigma"),
    "compact": ("log_r", "z_over_r", "v_phi", "sigma"),
}
_CHEMISTRY = ("feh", "alpha_fe", "feh_linear", "alpha_fe_linear")
_FAMILIES = {"size": "sizes", "profile": "sizes", "host": "host", "age": "age", "M_G": "photometry"}
_FAMILIES |= dict.fromkeys(ABUNDANCES, "chemistry") | dict.fromkeys(ORBIT, "kinematics")
_FAMILIES |= dict.fromkeys(("id", "ra", "dec", "l", "b", "sky"), "sky")
_BY_NAME_ONLY = ("other", "text", "array", "flag", "error", "pixel", "length", "id", "mass")
_EXTENDED = ("model", "cmodel", "bdf", "auto", "kron", "petro")


def derived(name: str) -> Feature:
    """A kinematic or chemical feature, whichever columns it may come from."""
    if name in FORMULAS:
        formula = FORMULAS[name]
        return Feature(name, formula.unit, "motion", (name,), formula.sources, "kinematics")
    if name in (*_CHEMISTRY, "age"):
        key = name.removesuffix("_linear")
        kind, unit = ("role", QUANTITIES[key].unit or "") if key == name else ("linear", "")
        return Feature(name, unit, kind, (key,), (key,), _FAMILIES[key])
    raise SkysieveError(f"There is no feature {name!r}. {suggest(name, (*FORMULAS, *_CHEMISTRY))}")


def in_bands(*bands: str, name: str = "") -> Feature:
    family = "colors" if len(bands) == 2 else ""
    return Feature(name or "-".join(bands), "mag", "bands", bands, bands, family)


class Menu:
    """`usable` holds the bands that defaults may draw on."""

    def __init__(self, source: Source, style: str, usable: list[str]) -> None:
        self.source, self.roles, self.style = source, source.roles, style
        # G_RVS is measured only for the stars that have Gaia spectra.
        self.bands = [] if source.is_simulated else [b for b in usable if b.upper() != "GRVS"]
        self._avoided = set(photometry.bands_of(self.roles)) - set(usable)
        self._gaps: dict[str, Bools] = {}

    def _blank_share(self, a: str, b: str) -> float | None:
        path = [role for role, _ in photometry.route(self.roles, a, b, self._avoided)]
        for role in path:
            if role.column not in self._gaps:
                self._gaps[role.column] = np.isnan(clean(self.source.table, role).values)
        gaps = [self._gaps[role.column] for role in path]
        return float(np.any(gaps, axis=0).sum() / max(1, len(gaps[0]))) if path else None

    @cached_property
    def brightness(self) -> str | None:
        return photometry.reference_band(self.bands, self.roles, self._blank_share)

    def of_column(self, role: Role) -> Feature:
        """A column as a feature under its own name, matched by its role where that is safe."""
        name, first = role.column, self.roles.is_used(role)
        if self.source.is_simulated and role.kind in ("M_G", "mag", "color"):
            keys = role.bands or ("M_G",)
            return Feature(name, "mag", "particle", keys, ("photometry",), "photometry")
        if role.kind in ("mag", "color") and first:
            return in_bands(*role.bands, name=name)
        if role.key in FORMULAS and role.key not in ORBIT:
            return replace(derived(role.key), name=name)
        family = _FAMILIES.get(role.kind, "")
        by_role = first and role.kind not in _BY_NAME_ONLY
        sources = role.bands or (role.key if by_role and role.kind in QUANTITIES else name,)
        sources = ("pm",) if role.kind in ("pmra", "pmdec") else sources
        kind, key = ("role", role.key) if by_role else ("columns", name)
        return Feature(name, role.unit, kind, (key,), sources, family)

    def _columns(self, *keys: str) -> list[Feature]:
        return [self.of_column(self.roles.all(key)[0]) for key in keys if key in self.roles]

    def colors(self) -> list[Feature]:
        remedy = "Name the features with --features."
        limits.require_within(len(self.bands), limits.BANDS, "Bands to form colours from", remedy)
        if self.style == "paper":
            pairs = itertools.combinations(self.bands, 2)
            return [in_bands(a, b) for a, b in pairs if self._blank_share(a, b) is not None]
        chosen = photometry.independent_colors(self.bands, self.roles, self._blank_share)
        return [in_bands(a, b) for a, b in chosen]

    def sizes(self) -> list[Feature]:
        roles = [
            r for r in self.roles.of_kind("size", "profile") if not set(r.bands) & self._avoided
        ]
        roles.sort(key=lambda role: wavelength(role.bands[0]) if role.bands else np.inf)
        return [*map(self.of_column, roles), *self._concentrations()]

    def _concentrations(self) -> list[Feature]:
        """A PSF magnitude less a total one, which is how many surveys give a source's size."""
        found = []
        for band in self.bands:
            by_method = {role.method: role.column for role in self.roles.all(f"mag_{band}")}
            total = next((by_method[m] for m in _EXTENDED if m in by_method), None)
            point = by_method.get("psf") or next(
                (c for m, c in by_method.items() if m.startswith("ap")), None
            )
            if "psf" in by_method:  # SDSS's plain magnitudes are model ones
                total = total or by_method.get("")
            elif "kron" in by_method:  # and those of Pan-STARRS are PSF ones
                point = point or by_method.get("")
            if point and total:
                keys = (point, total)
                found.append(Feature("-".join(keys), "mag", "columns", keys, (band,), "sizes"))
        return found

    def kinematics(self) -> list[Feature]:
        orbit = self._columns(*ORBIT)
        moving = self.source.axes == "cartesian" or "pmra" in self.roles or "pml" in self.roles
        return orbit if orbit and not moving else [derived(name) for name in KINEMATICS[self.style]]

    def chemistry(self) -> list[Feature]:
        return [derived("feh"), derived("alpha_fe")]

    def age(self) -> list[Feature]:
        return [derived("age")]

    def photometry(self) -> list[Feature]:
        if self.source.is_simulated:
            return self._columns("M_G", "color_BP-RP")
        return [*self._columns("M_G"), in_bands("BP", "RP")]

    def host(self) -> list[Feature]:
        # The disc's fitted length places the solar torus; it is not among the paper's inputs.
        return [self.of_column(r) for r in self.roles.of_kind("host") if r.key != "host_r_disc"]

    @property
    def recognises_anything(self) -> bool:
        """Whether the table has a default measurement, even one that was then set aside."""
        kinds = ("mag", "color", "size", "vx", "pmra", "feh", "alpha_fe", "age", *GAIA_QUALITY)
        return bool(self.source.all_roles.of_kind(*kinds))

    @property
    def fluxes(self) -> list[str]:
        """The columns that hold a flux in a band for which the table has no magnitude."""
        present, found = photometry.bands_of(self.source.all_roles), []
        for name in (role.column for role in self.roles.all("other")):
            as_magnitude = re.sub("(?i)flux", "mag", name)
            parsed = parse(as_magnitude) if as_magnitude != name else None
            if parsed and not photometry.find_band(parsed.bands[0], present):
                found.append(name)
        return found

    def unrecognised(self) -> list[Feature]:
        return [self.of_column(role) for role in self.roles.all("other") if not role.stated]

    def default(self, is_origin: bool, survey: Source | None = None) -> list[Feature]:
        """Every recognised measurement that suits the job; the caller drops those it lacks."""
        intrinsic = [*self.chemistry(), *self.age()]
        if is_origin:
            # With no line-of-sight velocity there is no orbit, but proper motions still tell.
            orbits = all(each.has_velocities for each in (self.source, survey) if each)
            plain = [] if orbits else self._columns("pmra", "pmdec")
            return [*self.kinematics(), *plain, *intrinsic]
        features = [*self.colors(), *self.sizes()]
        if self.style == "compact" or not features:
            features = [in_bands(self.brightness), *features] if self.brightness else features
            features += self._columns(*GAIA_QUALITY, "parallax", "pmra", "pmdec")
        return features + intrinsic

    def by_name(self, word: str) -> Feature:
        """A column, a derived feature, a magnitude or a colour."""
        table, role = self.source.table, self.roles.by_column.get(word)
        formed = word in _CHEMISTRY or (word in FORMULAS and self.source.axes)
        if formed and not (role and (role.bands or role.kind in ("pixel", "redshift"))):
            return derived(word)
        if role is None and any(name.casefold() == word.casefold() for name in table.colnames):
            role = self.roles.by_column.get(find_column(table, word))
        if role:
            return self.of_column(role)
        present = photometry.bands_of(self.roles)
        tokens = parsed.bands if (parsed := parse(word)) else (word,)
        bands = [photometry.find_band(token, present) for token in tokens]
        if all(bands):
            return in_bands(*map(str, bands))
        if word in FORMULAS:
            return derived(word)
        if word in self.roles:
            return replace(self.of_column(self.roles.all(word)[0]), name=word)
        known = (*table.colnames, *present, "colors", "sizes", "kinematics", "chemistry", *FORMULAS)
        raise SkysieveError(
            f"--features: {self.roles.place} has no column, band or feature {word!r}. "
            + suggest(word, known)
        )
