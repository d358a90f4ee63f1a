"""Choose a model's features from its training table, and say what was left and why."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from astropy.table import Table

from skysieve.core import limits
from skysieve.core.arrays import Array
from skysieve.core.errors import SkysieveError
from skysieve.core.flags import Flag
from skysieve.features import chemistry, photometry
from skysieve.features.matching import SETS, assemble, resolve
from skysieve.features.menu import Menu, derived
from skysieve.features.planning import Planner
from skysieve.features.plausibility import check_plausible
from skysieve.features.reading import Reading
from skysieve.features.recipe import Feature, Recipe
from skysieve.features.source import SKY_AXES, Absent, Source
from skysieve.tables.columns import find_column
from skysieve.tables.roles import Role, recognise
from skysieve.tables.roles.stated import parse_role
from skysieve.tables.roles.values import clean
from skysieve.tables.roles.vocabulary import ORBIT

_ORIGINS = re.compile("accret|situ|halo|dis[ck]", re.IGNORECASE)
_SOURCE_TYPES = re.compile("gc|ucd|galax|qso|quasar|cluster", re.IGNORECASE)
_REASONS = {
    "other": "not a recognised measurement",
    "radial_velocity": "line-of-sight velocity, which often made the labels",
    "M_G": "absolute or particle photometry",
}


@dataclass(frozen=True)
class Choice:
    recipe: Recipe
    used: tuple[str, ...]  # the columns that the features are formed from
    left: dict[str, str]  # each other column -> why it is not used
    notes: tuple[str, ...]


def choose_recipe(
    table: Table,
    *,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    reserved: Collection[str] = (),
    style: str = "compact",
    labels: Array | None = None,
    reading: Reading | None = None,
    survey: Table | None = None,
    required: Sequence[str] = (),
) -> Choice:
    """The recipe for the labelled rows in `table`, in the "compact" or the "paper" style.

    `features` names columns, sets, derived features or "auto"; `required` are the derived features
    that the method needs. `reserved` columns, such as the label, are never features.
    """
    chooser = _Chooser(table, exclude or (), reserved, style, labels, reading or Reading(), survey)
    chosen = [f for word in features or ["auto"] for f in chooser.expand(word.strip())]
    needed = [f for word in required for f in chooser.expand(word, required=True)]
    # One feature may come under two names, such as gmag and g; the method's name for it wins.
    unique: dict[tuple[str, tuple[str, ...]], Feature] = {}
    for feature in chosen:
        unique.setdefault((feature.kind, feature.keys), feature)
    unique |= {(feature.kind, feature.keys): feature for feature in needed}
    return chooser.finish(list({feature.name: feature for feature in unique.values()}.values()))


class _Chooser:
    def __init__(
        self, table: Table, exclude: Sequence[str], reserved: Collection[str], style: str,
        labels: Array | None, reading: Reading, survey: Table | None,
    ) -> None:  # fmt: skip
        self.all_roles = roles = recognise(table, reading.columns)
        self.labels = None if labels is None else np.asarray(labels)
        self.left = dict.fromkeys(
            (n for n in reserved if n in table.colnames), "label, group or weight"
        )
        self.notes: list[str] = []
        everything = Menu(Source(table, roles, reading), style, photometry.bands_of(roles))
        words = self._exclude_columns(table, exclude, everything)
        offered = [f for name in SETS for f in getattr(everything, name)()]
        offered += [*everything.default(False), *map(derived, ("r", "R", "z", "log_r", "z_over_r"))]
        offered += Menu(everything.source, "paper", everything.bands).colors()
        self.unwanted = resolve("--exclude", words, offered, roles)
        self.unwanted |= resolve("--without", reading.without, offered, roles)
        self.source = Source(table, roles.without(self.left), replace(reading, without=()))
        self.survey = None if survey is None else self._survey_source(survey, reading)
        self.blank = self._recipe([derived("r")], None, False)
        self.menu = Menu(self.source, style, self._usable_bands())
        self.is_origin = self._is_origin()

    def _exclude_columns(self, table: Table, exclude: Sequence[str], menu: Menu) -> list[str]:
        """Set aside the excluded columns, and give back the words that name more than a column."""
        words = []
        for word in map(str.strip, exclude):
            folded = [name for name in table.colnames if name.casefold() == word.casefold()]
            if word not in folded and (not folded or word in ("r", "R", *SETS)):
                words.append(word)
                continue
            role = menu.roles.by_column[find_column(table, word)]
            self.left[role.column] = "excluded"
            rest = photometry.bands_of(menu.roles.without(self.left))
            if role.bands == (word,) and word not in rest:  # that was the whole band
                words.append(word)
        return words

    def _survey_source(self, survey: Table, reading: Reading) -> Source:
        head = survey[:: max(1, len(survey) // 20_000)]
        stated = {
            k: v for k, v in reading.columns.items() if v.lstrip("-").split(":")[0] in head.colnames
        }
        roles = recognise(head, stated)
        blank = [
            n
            for n, r in roles.by_column.items()
            if r.kind
            in ("mag", "color", "size", "feh", "alpha_fe", "abundance", "age", "radial_velocity")
            and np.isnan(clean(head, r).values).all()
        ]
        return Source(head, roles.without(blank if len(head) >= 100 else ()), Reading(stated))

    def _usable_bands(self) -> list[str]:
        """The bands that are wanted, that the survey has, and that more than one class has."""
        roles = self.source.roles
        usable = []
        for band in photometry.bands_of(roles):
            carriers = [role for role in roles.of_kind("mag", "color") if band in role.bands]
            if band in self.unwanted:
                fault = "excluded"
            elif self.survey and band not in photometry.bands_of(self.survey.roles):
                fault = "not in the survey"
            elif self.source.is_simulated:
                fault = ""
            else:
                values = [clean(self.source.table, role).values for role in carriers]
                fault = self._fault_in_filling(~np.isnan(values).all(axis=0))
            if fault:
                for name, role in roles.by_column.items():
                    if band in role.bands:
                        self.left.setdefault(name, fault)
            else:
                usable.append(band)
        return usable

    def _fault_in_filling(self, present: Array) -> str:
        if not present.any():
            return "blank throughout"
        if self.labels is not None and not present.all():
            classes = self.labels[present]
            if (classes == classes[0]).all() and (self.labels != classes[0]).any():
                return f"filled only for {classes[0]}"
        return ""

    def _is_origin(self) -> bool:
        """Whether these are stars of one galaxy. If not, astrometry is no more than a measurement."""
        source, roles = self.source, self.source.roles
        if source.axes == "cartesian" or self.all_roles.has("x", "vx"):
            return True
        classes = "" if self.labels is None else " ".join(map(str, np.unique(self.labels)))
        if re.search("accret|situ", classes, re.IGNORECASE) or any(key in roles for key in ORBIT):
            return True
        if not source.axes or not roles.has(*SKY_AXES[source.axes], "radial_velocity"):
            return False
        if _SOURCE_TYPES.search(classes) and not _ORIGINS.search(classes):
            return False
        trial = assemble(
            self.blank, replace(source, notes=[], reading=replace(source.reading, offsets={}))
        )
        placed = trial.measure(source.table).flags & Flag.NO_DISTANCE == 0
        groups = np.zeros(len(placed)) if self.labels is None else self.labels
        return all(placed[groups == group].mean() >= 0.5 for group in np.unique(groups))

    def expand(self, word: str, required: bool = False) -> list[Feature]:
        name = {"colours": "colors"}.get(word.casefold(), word.casefold())
        if name == "auto":
            return self._default()
        if name not in SETS or (word in self.source.table.colnames and name != "age"):
            return [self._single(word, required)]
        members = getattr(self.menu, name)()
        wanted = [feature for feature in members if self._wanted(feature)]
        absences = [self._absence(feature, self.source) for feature in wanted]
        if members and not wanted and not required:
            return []
        if all(absences):
            reason = absences[0] if absences else f"{self.source.roles.place} has no such columns."
            raise SkysieveError(f"The feature set {name} cannot be formed. {reason}")
        return [feature for feature, absent in zip(wanted, absences, strict=True) if not absent]

    def _single(self, word: str, required: bool) -> Feature:
        if word in self.left and word not in self.source.roles.by_column:
            raise SkysieveError(
                f"{word} cannot be a feature: it is set aside as {self.left[word]}."
            )
        return derived(word) if required else self.menu.by_name(word)

    def _wanted(self, feature: Feature) -> bool:
        return not {feature.name, feature.family, *feature.sources} & self.unwanted

    def _planned(self, feature: Feature, source: Source) -> Planner:
        planner = Planner(self.blank, replace(source, notes=[]), (), {})
        planner.plan(feature)
        return planner

    def _absence(self, feature: Feature, source: Source) -> str:
        try:
            self._planned(feature, source)
        except Absent as error:
            return str(error)
        return ""

    def _default(self) -> list[Feature]:
        offered = [
            f for f in self.menu.default(self.is_origin) if not self._absence(f, self.source)
        ]
        if not offered:
            roles = self.source.roles.by_column
            offered = [
                self.menu.of_column(role)
                for role in roles.values()
                if role.kind == "other" and not role.stated
            ]
            offered.sort(key=lambda feature: feature.name)
            self.notes.append(
                "No column was recognised as a measurement, so every numeric column with no "
                "other role is used."
            )
        kept = []
        for feature in offered:
            if not self._wanted(feature):
                self._leave(feature, "excluded")
            elif self.survey and self._absence(feature, self.survey):
                self._leave(feature, "not in the survey")
            else:
                kept.append(feature)
        if not kept:
            return []
        limits.require_within(len(kept), limits.FEATURES, "Features", "Choose with --features.")
        binding = assemble(self._recipe(kept, None, self.is_origin), replace(self.source, notes=[]))
        check_plausible(binding, self._recipe(kept, None, self.is_origin), self.source)
        present = ~np.isnan(binding.measure(self.source.table).X)
        faults = [self._fault_in_filling(column) for column in present.T]
        for feature, fault in zip(kept, faults, strict=True):
            if fault:
                self._leave(feature, fault)
                self.notes.append(f"{feature.name} is left out: it is {fault}.")
        return [feature for feature, fault in zip(kept, faults, strict=True) if not fault]

    def _leave(self, feature: Feature, reason: str) -> None:
        for column in self._planned(feature, self.source).inputs:
            self.left.setdefault(column, reason)

    def _recipe(self, features: list[Feature], brightness: str | None, is_origin: bool) -> Recipe:
        source, reading = self.source, self.source.reading
        element = chemistry.recorded(source.table, source.roles, "alpha_element")
        general = source.roles.all("alpha_fe")
        if "mg_fe" in source.roles and not (general and (element or general[0].stated)):
            element = "Mg"
        scale = chemistry.scale_of(source.table, source.roles, reading)
        return Recipe(
            tuple(features), brightness, is_origin, {}, {}, scale, element,
            reading.distance_modulus, bool(reading.ebv),
        )  # fmt: skip

    def finish(self, features: list[Feature]) -> Choice:
        source = self.source
        if not features:
            reasons = "; ".join(f"{name}: {why}" for name, why in list(self.left.items())[:12])
            raise SkysieveError(
                f"{source.roles.place} has no column left to learn from ({reasons}). Name the "
                "features with --features, or their roles with --column."
            )
        limits.require_within(len(features), limits.FEATURES, "Features", "Name fewer.")
        is_origin = self.is_origin or any(feature.kind == "motion" for feature in features)
        recipe = self._recipe(features, None if is_origin else self.menu.brightness, is_origin)
        binding = assemble(recipe, source)
        check_plausible(binding, recipe, source)
        inputs = binding.inputs
        learnt = {
            role.key: name
            for name, role in inputs.items()
            if source.roles.all(role.key)[:1] == [role]
        }
        stated = {
            parse_role(word.strip())[1]: text for word, text in source.reading.columns.items()
        }
        recipe = replace(recipe, learnt_from=learnt, stated=stated)
        fed = {name for f in features for name in self._planned(f, source).inputs}
        used = tuple(name for name in source.table.colnames if name in fed)
        left = {
            name: self.left.get(name) or self._reason(role, inputs)
            for name, role in self.all_roles.by_column.items()
            if name not in fed
        }
        return Choice(recipe, used, left, (*self.notes, *binding.notes))

    def _reason(self, role: Role, inputs: dict[str, Role]) -> str:
        rival = next((name for name, each in inputs.items() if each.key == role.key), role.column)
        if rival != role.column and role.key != "other":
            return f"{rival} is used instead"
        if role.kind in ("mag", "color") and self.source.is_simulated:
            return _REASONS["M_G"]
        return _REASONS.get(role.kind) or ("error" if role.kind == "error" else role.text)
