"""How to form each feature from one table's columns. Only names, units and options decide."""

from collections.abc import Collection
from typing import NoReturn

from skysieve.core.errors import SkysieveError, suggest
from skysieve.features import chemistry, photometry
from skysieve.features.binding import UNOBSERVED, Step
from skysieve.features.kinematics import FORMULAS, MOTION
from skysieve.features.recipe import Feature, Recipe
from skysieve.features.source import SKY_AXES, Absent, Source
from skysieve.physics.abundances import scale_shift
from skysieve.physics.extinction import extinction_coefficient
from skysieve.physics.milky_way import HOST
from skysieve.tables.columns import find_column
from skysieve.tables.roles import Role
from skysieve.tables.roles.bands import parse
from skysieve.tables.roles.units import factor
from skysieve.tables.roles.vocabulary import ABUNDANCES, CARTESIAN, QUANTITIES

_LOOK_ALIKES = {"feh": "m_h", "alpha_fe": "alpha_m", "mg_fe": "alpha_m"}


class Planner:
    """Plans one feature at a time, and gathers the columns that they use."""

    def __init__(
        self, recipe: Recipe, source: Source, without: Collection[str], offsets: dict[str, float]
    ) -> None:
        self.recipe, self.source, self.roles = recipe, source, source.roles
        self.without, self.offsets = without, offsets
        self.inputs: dict[str, Role] = {}
        self.needed: dict[str, str] = {}
        self.parts: dict[str, str] = {}  # the columns of the phase space, by the part they play
        self.pairs: dict[str, tuple[str, str]] = {}  # abundances converted row by row

    def plan(self, feature: Feature) -> Step:
        if {feature.name, feature.family, *feature.sources} & set(self.without):
            return UNOBSERVED
        if feature.kind == "motion":
            return self._motion(feature)
        if feature.kind == "particle":
            return self._particle(feature)
        if feature.kind == "bands":
            return self._bands(feature)
        if feature.kind == "columns":
            return self._columns(feature)
        return self._role(feature)._replace(exponent=feature.kind == "linear")

    def use(self, role: Role, without_name: str | None) -> str:
        self.inputs[role.column] = role
        if without_name:
            self.needed.setdefault(role.column, without_name)
        return role.column

    def _absent(self, feature: Feature, what: str, key: str, without: str) -> NoReturn:
        usual = self.recipe.learnt_from.get(key, key.removeprefix("mag_"))
        others = [name for name in self.source.table.colnames if name not in self.inputs]
        naming = f"Name its column with --column {key}=NAME, or if" if key else "If"
        raise Absent(
            f"{self.roles.place} has no {what}, which the feature {feature.name} needs. "
            f"{suggest(usual or without, others)} {naming} it was never observed, pass --without {without}."
        )

    def _require(self, feature: Feature, key: str, without: str) -> Role:
        if role := self.roles.find(key):
            return role
        if (alike := _LOOK_ALIKES.get(key)) and alike in self.roles:
            other = self.roles.all(alike)[0]
            raise Absent(
                f"{self.roles.place}: the feature {feature.name} needs {QUANTITIES.get(key, QUANTITIES['alpha_fe']).text}, and "
                f"column {other.column!r} is {other.text}, another quantity. To let it stand in, "
                f"pass --column {key}={other.column} (and any --offset); or pass --without {without}."
            )
        name = self.recipe.learnt_from.get(key, key)
        what = f"{QUANTITIES[key].text} ({name})" if key in QUANTITIES else f"column {name!r}"
        self._absent(feature, what, key, without)

    def _converted(self, feature: Feature, role: Role) -> float:
        """The factor from the column's unit to the one that the feature was learnt in."""
        learnt = feature.unit or ("arcsec" if role.kind == "size" else "")
        if not role.unit or not learnt:
            if feature.unit and role.quantity.unit is None:
                self.source.note(f"{role.column} has no unit, and is taken to be in {learnt}.")
            return 1.0
        if (scale := factor(role.unit, learnt)) is None:
            assumed = "" if feature.unit else " (the unit of a size that has none)"
            raise SkysieveError(
                f"{self.roles.place}: column {role.column} is in {role.unit}, but the model learnt "
                f"it in {learnt}{assumed}; convert it first, or correct its unit with --column "
                f"{role.key}={role.column}:{learnt.replace(' ', '')}."
            )
        return scale

    def _bands(self, feature: Feature) -> Step:
        a, b = (*feature.keys, photometry.ZERO)[:2]
        path = photometry.route(self.roles, a, b, self.without)
        if not path and photometry.route(self.roles, a, b):
            return UNOBSERVED
        if not path:
            present = photometry.bands_of(self.roles)
            band = next((band for band in feature.keys if band not in present), None)
            band = band or min(feature.keys, key=lambda each: each == self.recipe.brightness)
            what = (
                f"band {band}"
                if band not in present
                else f"columns that give {'-'.join(feature.keys)}"
            )
            key = f"mag_{band}"
            if key not in self.recipe.learnt_from:
                colors = (
                    k
                    for k in self.recipe.learnt_from
                    if band in k.removeprefix("color_").split("-")
                )
                key = next(colors, key)
            self._absent(feature, what, key, band)
        for role, _ in path:
            self._check_method(self.roles.find(role.key) or role)
            lost = min(role.bands, key=lambda band: sum(band in s for s in self.recipe.sources))
            self.use(role, lost)
        terms = tuple((role.column, float(sign)) for role, sign in path)
        return self._corrected(Step(terms), {a: 1, b: -1})

    def _check_method(self, role: Role) -> None:
        """A PSF magnitude is no substitute for a Petrosian one."""
        learnt = parse(name := self.recipe.learnt_from.get(role.key, ""))
        if learnt and learnt.method != role.method and not role.stated:
            if learnt.method and role.method:
                raise SkysieveError(
                    f"{self.roles.place}: the model learnt from {name}, and {role.column} is "
                    f"measured in another way. To use it anyway, pass --column {role.key}={role.column}."
                )
            self.source.note(f"{role.column} stands for {name}, which the model learnt from.")
        if role.method == "dered" and self.source.reading.ebv:
            raise SkysieveError(
                f"{self.roles.place}: {role.column} is corrected for extinction already; drop --ebv."
            )

    def _corrected(self, step: Step, signs: dict[str, int]) -> Step:
        """`step`, a signed sum of bands, with offsets, extinction and distance allowed for."""
        reading, bands = self.source.reading, {b: s for b, s in signs.items() if b and s}
        constant = sum(sign * self.offsets.get(band, 0.0) for band, sign in bands.items())
        constant -= sum(bands.values()) * (reading.distance_modulus or 0.0)
        if not reading.ebv or not bands:
            return step._replace(constant=constant)
        dimming = sum(sign * extinction_coefficient(band) for band, sign in bands.items())
        if not isinstance(reading.ebv, str):
            return step._replace(constant=constant - dimming * reading.ebv)
        column = self.use(Role(find_column(self.source.table, reading.ebv), "ebv", "ebv"), None)
        return Step((*step.terms, (column, -dimming)), constant)

    def _particle(self, feature: Feature) -> Step:
        if not self.source.is_simulated:
            raise SkysieveError(
                f"{self.roles.place} holds real stars, but the model learnt {feature.name} from "
                "simulated particles. A particle is a whole stellar population, with M_G from "
                "about -13 to -5, and no star looks like one. Train without the photometry set."
            )
        return self._role(feature) if len(feature.keys) == 1 else self._bands(feature)

    def _columns(self, feature: Feature) -> Step:
        terms, signs = [], dict[str, int]()
        for name, sign in zip(feature.keys, (1, -1), strict=False):
            alike = [
                each
                for each in self.roles.by_column
                if each.strip().casefold() == name.strip().casefold()
            ]
            if not alike:
                self._absent(feature, f"column {name!r}", "", feature.sources[0])
            role = self.roles.by_column[find_column(self.source.table, name)]
            terms.append(
                (self.use(role, feature.sources[0]), sign * self._converted(feature, role))
            )
            for band, way in zip(
                role.bands if role.unit == "mag" else (), (sign, -sign), strict=False
            ):
                signs[band] = signs.get(band, 0) + way
        return self._corrected(Step(tuple(terms)), signs)

    def _role(self, feature: Feature) -> Step:
        key, without = feature.keys[0], feature.sources[0]
        if key in HOST and key not in self.roles and not self.source.is_simulated:
            self.source.note(f"{key} is the Milky Way's published value, {HOST[key]:g}.")
            return Step(constant=HOST[key])
        role = self._alpha(feature) if key == "alpha_fe" else self._require(feature, key, without)
        term = (
            self.use(role, without),
            1.0 if feature.kind == "linear" else self._converted(feature, role),
        )
        if role.kind not in ABUNDANCES:
            return Step((term,))
        offset = self.offsets.get(key, self.offsets.get(role.key, 0.0))
        return Step((term,), offset + self._rescaled(role))

    def _alpha(self, feature: Feature) -> Role:
        """The column of the α element that the model learnt from."""
        learnt = self.recipe.alpha_element
        own_key = f"{(learnt or 'Mg').casefold()}_fe"
        general = self.roles.find("alpha_fe")
        if general and general.stated:
            return general
        if own_key in self.roles and (learnt or not general):
            return self._require(feature, own_key, "alpha_fe")
        role = self._require(feature, "alpha_fe", "alpha_fe")
        element = chemistry.recorded(self.source.table, self.roles, "alpha_element")
        if learnt and element and element.casefold() != learnt.casefold():
            raise SkysieveError(
                f"{self.roles.place}: {role.column} is [{element}/Fe], but the model learnt "
                f"[{learnt}/Fe]. To let it stand in, pass --column alpha_fe={role.column}."
            )
        if learnt and not element:
            self.source.note(f"{role.column} is taken to be [{learnt}/Fe], as in training.")
        return role

    def _rescaled(self, role: Role) -> float:
        """What puts an abundance on the model's solar scale, unless each row names its own."""
        source, target = self.source, self.recipe.solar_scale
        scale = chemistry.scale_of(source.table, self.roles, source.reading)
        pair = chemistry.elements(role.key, self.recipe.alpha_element)
        if pair and target and "solar_scale" in self.roles and not source.reading.solar_scale:
            self.pairs[role.column] = pair
        if not pair or scale == target:
            return 0.0
        if not (scale and target):
            unknown = self.roles.place if target else "the training table"
            source.note(
                f"Abundances are not converted, since the solar scale of {unknown} is not known "
                "(--solar-scale states it)."
            )
            return 0.0
        shift = scale_shift(*pair, scale, target)
        source.note(
            f"{role.column} moves by {shift:+.3f} dex, from the {scale} solar scale to {target}."
        )
        return 0.0 if role.column in self.pairs else shift

    def _motion(self, feature: Feature) -> Step:
        name, source = feature.keys[0], self.source
        moves = FORMULAS[name].sources == MOTION
        complete = source.axes == "cartesian" or (
            source.axes and self.roles.has(*SKY_AXES[source.axes], "radial_velocity")
        )
        if name in ("energy", "circularity", "L_z"):
            # A simulation's orbits belong to its own potential, and no other will do.
            own_potential = source.is_simulated and source.axes == "cartesian" and name != "L_z"
            if name in self.roles and (own_potential or not complete):
                return Step(((self.use(self._require(feature, name, name), name), 1.0),))
            if own_potential:
                key = "potential" if name == "energy" else name
                self.parts["potential"] = self.use(self._require(feature, key, name), name)
            elif name != "L_z":
                source.note("Energies and circularities are in the potential of McMillan (2017).")
        if source.axes == "cartesian":
            for axis in CARTESIAN[: 6 if moves else 3]:
                without = "radial_velocity" if axis.startswith("v") else "distance"
                self.parts[axis] = self.use(self._require(feature, axis, without), without)
        else:
            self._observables(feature, moves)
        return Step(formula=name)

    def _observables(self, feature: Feature, moves: bool) -> None:
        lon, lat, pm_lon, pm_lat = SKY_AXES[self.source.axes or "icrs"]
        if not self.source.axes and not self.roles.has(lon, lat):
            raise Absent(
                f"{self.roles.place}: the feature {feature.name} needs all of x, y, z, vx, vy and vz, "
                "or else ra, dec, a distance or parallax, pmra, pmdec and radial_velocity. Name "
                "them with --column ROLE=NAME[:UNIT], or pass --without kinematics."
            )
        wanted = {"lon": (lon, "kinematics"), "lat": (lat, "kinematics")}
        if moves:
            wanted |= {"pm_lon": (pm_lon, "pm"), "pm_lat": (pm_lat, "pm")}
            wanted |= {"speed": ("radial_velocity", "radial_velocity")}
        ways = [key for key in ("distance", "parallax") if key in self.roles]
        ways = (
            [key for key in ways if self.roles.all(key)[0].stated]
            if ways == ["distance", "parallax"] and self.roles.all("parallax")[0].stated
            else ways
        )
        for key in ways or ["distance"]:
            role = self._require(feature, key, "distance")
            self.parts[key] = self.use(role, "distance" if len(ways) == 1 else None)
        for part, (key, without) in wanted.items():
            self.parts[part] = self.use(self._require(feature, key, without), without)
