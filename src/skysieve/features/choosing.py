"""Choose a model's features from its training table, and say what was left and why."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from astropy.table import Table

from skysieve.core import limits
from skysieve.core.arrays import Array
from skysieve.core.errors import SkysieveError
from skysieve.features import job, sifting
from skysieve.features.matching import checked_binding, measure_features, own_recipe
from skysieve.features.menu import Menu, derived
from skysieve.features.options import SETS
from skysieve.features.plans import Planner, plan
from skysieve.features.reading import Reading
from skysieve.features.recipe import Feature, Recipe
from skysieve.features.source import Absent, Source
from skysieve.tables.roles import Role
from skysieve.tables.roles.stated import parse_role

_REASONS = {
    "other": "not a recognised measurement",
    "radial_velocity": "line-of-sight velocity, which often made the labels",
    "M_G": "absolute or particle photometry",
    "error": "error",
    "flag": "flag or class code",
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
    or sets that the method needs. `reserved` columns, such as the label, are never features.
    """
    reading = reading or Reading()
    surveyed = None if survey is None else sifting.survey_source(survey, reading)
    whole = Source.of(table, reading if survey is None else reading.restricted_to(table, survey))
    chooser = _Chooser(whole, exclude or (), reserved, style, labels, surveyed)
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
        self, whole: Source, exclude: Sequence[str], reserved: Collection[str], style: str,
        labels: Array | None, survey: Source | None,
    ) -> None:  # fmt: skip
        self.labels, self.survey = None if labels is None else np.asarray(labels), survey
        self.notes: list[str] = []
        columns, self.unwanted = sifting.excluded(whole, exclude)
        self.left = dict.fromkeys(columns, "excluded")
        self.left |= dict.fromkeys(reserved, "kept for the label, group or weight")
        reading = replace(whole.reading, without=())
        self.source = source = replace(whole, reading=reading, aside=frozenset(self.left))
        self.is_origin = job.is_origin(source, self.labels)
        faults = sifting.band_faults(source, self.unwanted, survey, self.labels)
        for name, role in source.roles.by_column.items():
            if fault := next(filter(None, (faults.get(band) for band in role.bands)), None):
                self.left[name] = fault
        self.menu = Menu(source, style, [band for band, fault in faults.items() if not fault])

    def expand(self, word: str, required: bool = False) -> list[Feature]:
        """The features that one word of `--features` stands for."""
        name = word.casefold().replace("colours", "colors")
        if name == "auto":
            return self._default()
        if name in SETS and (required or name == "age" or word not in self.source.roles.by_column):
            return self._set(name, required)
        if required:
            return [derived(word)]
        for column in self.source.aside:
            if column.casefold() == name and word not in self.source.roles.by_column:
                raise SkysieveError(f"{column} cannot be a feature: it is {self.left[column]}.")
        return [self.menu.by_name(word)]

    def _set(self, name: str, required: bool) -> list[Feature]:
        members = getattr(self.menu, name)()
        wanted = [feature for feature in members if self._wanted(feature)]
        if members and not wanted and not required:
            return []
        absences = [self._absence(feature, self.source) for feature in wanted]
        if all(absences):
            reason = absences[0] if absences else f"{self.source.roles.place} has no such columns."
            raise Absent(f"The feature set {name} cannot be formed. {reason}")
        return [feature for feature, absent in zip(wanted, absences, strict=True) if not absent]

    def _wanted(self, feature: Feature) -> bool:
        return not {feature.name, feature.family, *feature.sources} & self.unwanted

    def _inputs(self, feature: Feature, source: Source) -> dict[str, Role]:
        planner = Planner(own_recipe([feature], self.source), source.quiet())
        plan(planner, feature)
        return planner.inputs

    def _absence(self, feature: Feature, source: Source) -> str:
        try:
            self._inputs(feature, source)
        except Absent as error:
            return str(error)
        return ""

    def _default(self) -> list[Feature]:
        offered = [
            f
            for f in self.menu.default(self.is_origin, self.survey)
            if not self._absence(f, self.source)
        ]
        if not offered and not self.menu.recognises_anything:
            offered = self.menu.unrecognised()
            self.notes.append(
                "No column was recognised as a measurement, so every numeric column with no "
                "other role is used."
            )
        elif len(fluxes := self.menu.fluxes) > 1:
            self.notes.append(
                f"No colours are formed from fluxes ({', '.join(fluxes)}); add magnitudes to the "
                "table, or name the fluxes with --features."
            )
        limits.require_within(len(offered), limits.FEATURES, "Features", "Choose with --features.")
        faults = {feature: self._unsuitable(feature) for feature in offered}
        if kept := [feature for feature in offered if not faults[feature]]:
            X = measure_features(kept, self.source, checked=True)
            for feature, values in zip(kept, X.T, strict=True):
                if fault := sifting.fault_in_filling(~np.isnan(values), self.labels):
                    faults[feature] = fault
                    self.notes.append(f"{feature.name} is left out: it is {fault}.")
        for feature in filter(faults.get, offered):
            self.left = (
                dict.fromkeys(self._inputs(feature, self.source), faults[feature]) | self.left
            )
        return [feature for feature in offered if not faults[feature]]

    def _unsuitable(self, feature: Feature) -> str:
        if not self._wanted(feature):
            return "excluded"
        return "not in the survey" if self.survey and self._absence(feature, self.survey) else ""

    def finish(self, features: list[Feature]) -> Choice:
        source, roles = self.source, self.source.roles
        if not features:
            reasons = "; ".join(f"{name}: {why}" for name, why in self._left(set()).items())
            raise Absent(
                f"{roles.place} has no column left to learn from ({reasons[:400]}). Name the "
                "features with --features, or their roles with --column."
            )
        limits.require_within(len(features), limits.FEATURES, "Features", "Name fewer.")
        is_origin = self.is_origin or any(feature.kind == "motion" for feature in features)
        brightness = None if is_origin else self.menu.brightness
        recipe = replace(own_recipe(features, source), brightness=brightness, is_origin=is_origin)
        binding = checked_binding(recipe, source)
        first = [role for role in binding.inputs.values() if roles.is_used(role)]
        recipe = replace(
            recipe,
            learnt_from={role.key: role.column for role in first},
            stated={parse_role(word)[1]: text for word, text in source.reading.columns.items()},
        )
        fed = {name for feature in features for name in self._inputs(feature, source)}
        used = tuple(name for name in source.table.colnames if name in fed)
        return Choice(recipe, used, self._left(fed), (*self.notes, *binding.notes))

    def _left(self, fed: set[str]) -> dict[str, str]:
        roles = self.source.all_roles.by_column
        used = {roles[name].key: name for name in fed if roles[name].key not in _REASONS}
        left = {}
        for name, role in roles.items():
            kind = "M_G" if role.bands and self.source.is_simulated else role.kind
            rival = role.key in used and f"{used[role.key]} is used instead"
            if name not in fed:
                left[name] = self.left.get(name) or rival or _REASONS.get(kind) or role.text
        return left
