"""Labelled rows with the features that one method will learn from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from astropy.table import Table

from skysieve.core import limits
from skysieve.core.arrays import Array, Bools, Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.features import Binding, Choice, Reading, Recipe, choose_recipe
from skysieve.features.bridges import choose_bridges
from skysieve.learners.registry import method_named
from skysieve.model.fitting import Plan
from skysieve.model.inputs import sentinel_notes
from skysieve.model.labelled import Labelled
from skysieve.model.options import TrainingOptions, as_list
from skysieve.model.rows import Rows
from skysieve.tables.columns import origin, texts
from skysieve.tables.roles.values import has_sky_position, sky_position
from skysieve.validation.duplicates import same_source

DUPLICATE_SEARCH_ROWS = 300_000


@dataclass(frozen=True, eq=False)
class Sample:
    method: str
    labelled: Labelled
    choice: Choice
    reading: Reading
    binding: Binding
    rows: Rows
    brightness: Floats  # NaN where there is none
    plan: Plan
    notes: tuple[str, ...]

    @property
    def recipe(self) -> Recipe:
        return self.choice.recipe

    @cached_property
    def sky(self) -> tuple[Floats, Floats] | None:
        """Right ascension and declination in degrees, if the table has them."""
        table, roles = self.labelled.table, self.binding.roles
        return sky_position(table, roles) if has_sky_position(roles) else None

    def ids(self, rows: Ints) -> Array:
        """The ids of these rows, or their row numbers where there are none."""
        numbered = np.array([f"row {row + 1}" for row in self.labelled.file_rows[rows]], dtype=str)
        if (column := self.binding.roles.id) is None:
            return numbered
        ids = texts(Table([self.labelled.table[column][rows]]), column)
        return np.where(ids == "", numbered, ids)


def make_sample(
    labelled: Labelled, name: str, options: TrainingOptions, settings: dict[str, Any]
) -> Sample:
    """Choose and measure the features for the method `name`, which has these `settings`."""
    method, place = method_named(name), origin(labelled.table)
    remedy = "Thin them with --where, or use --method blend."
    limits.require_within(len(labelled.y), method.most_rows, f"{place}: rows for {name}", remedy)
    if method.needs_groups and len(labelled.group_names) < 3:
        raise SkysieveError(f"{name} needs three or more galaxies; name their column with --group.")
    features, exclude, notes = as_list(options.features), as_list(options.exclude), []
    reading = options.reading
    if labelled.survey is not None:
        reading = reading.restricted_to(labelled.table)
    if method.rule:
        if labelled.target is None:
            raise SkysieveError(f"{name} needs to know the accreted class; name it with --target.")
        rule: Any = method.build(settings)
        features, exclude, reading = list(rule.feature_names), [], replace(reading, without=())
        notes += [rule.description] if hasattr(rule, "description") else []
    choice = choose_recipe(
        labelled.table,
        features=features or None,
        exclude=exclude,
        reserved=(*labelled.reserved, *labelled.partial),
        style=method.style,
        labels=np.array(labelled.classes)[labelled.y],
        reading=reading,
        survey=labelled.survey,
        required=features if method.rule else method.requires,
    )
    absent = dict.fromkeys(set(labelled.partial) - set(labelled.reserved), "not in every table")
    choice = replace(
        choice, left={name: absent.get(name, why) for name, why in choice.left.items()}
    )
    reading = replace(reading, without=())
    recipe = choose_bridges(choice.recipe, labelled.table, reading)
    seed, jobs, target = options.seed, options.jobs, labelled.target
    plan = Plan(method, settings, _sources(recipe), target, seed, jobs, recipe.bridges)
    return measure(name, labelled, replace(choice, recipe=recipe), reading, plan, notes)


def measure(
    name: str, labelled: Labelled, choice: Choice, reading: Reading, plan: Plan, notes: list[str]
) -> Sample:
    """The sample that these rows give under a recipe already chosen."""
    binding = choice.recipe.bind(labelled.table, reading)
    measured = binding.measure(labelled.table)
    X = measured.X
    if np.isnan(X).all():
        raise SkysieveError(
            f"{origin(labelled.table)}: {', '.join(choice.recipe.names)} are blank in every "
            "labelled row; choose other --features."
        )
    notes = [*labelled.notes, *choice.notes, *binding.notes, *notes]
    notes += sentinel_notes(measured.sentinels)
    if lacking := int(np.isnan(X).any(axis=1).sum()):
        notes.append(f"{lacking:,} of {len(X):,} rows lack some value; they are used all the same.")
    brightness = np.full(len(X), np.nan) if measured.brightness is None else measured.brightness
    rows = Rows(X, labelled.y, labelled.classes, labelled.weight, labelled.groups)
    unique_notes = tuple(dict.fromkeys(notes))
    sample = Sample(name, labelled, choice, reading, binding, rows, brightness, plan, unique_notes)
    if len(X) > DUPLICATE_SEARCH_ROWS:
        return sample
    return replace(sample, rows=replace(rows, source=same_source(X, sample.sky)))


def _sources(recipe: Recipe) -> Bools:
    """For each band or quantity, the features and bridges that would be lost with it."""
    formed = [*recipe.sources, *(bridge.feature.sources for bridge in recipe.bridges)]
    lost = [[name in each for each in formed] for name in sorted(set().union(*formed))]
    return np.unique(lost or np.eye(len(formed), dtype=bool), axis=0)
