"""The kinematic and chemical quantities that plots, cuts and the radius baseline draw on."""

from dataclasses import replace

from astropy.table import Table

from skysieve.core.arrays import Floats
from skysieve.core.errors import SkysieveError
from skysieve.features.matching import assemble
from skysieve.features.menu import derived
from skysieve.features.planning import Planner
from skysieve.features.reading import Reading
from skysieve.features.recipe import Recipe
from skysieve.features.source import Source
from skysieve.tables.roles import recognise

NAMES = (
    "r", "R", "z", "v_phi", "sigma", "feh", "alpha_fe", "energy", "L_z", "circularity", "lz_over_rv",
)  # fmt: skip


def diagnostics(table: Table, reading: Reading | None = None) -> dict[str, Floats]:
    """Whichever of `NAMES` the table allows, with abundances on the table's own solar scale."""
    reading = replace(reading or Reading(), without=())
    source = Source(table, recognise(table, reading.columns), reading)
    element = "Mg" if "mg_fe" in source.roles else None
    recipe = Recipe(tuple(map(derived, NAMES)), None, True, {}, {}, None, element, None, False)
    possible = []
    for feature in recipe.features:
        try:
            Planner(recipe, source, (), {}).plan(feature)
        except SkysieveError:
            continue
        possible.append(feature)
    if not possible:
        return {}
    X = assemble(replace(recipe, features=tuple(possible)), source).measure(table).X
    return {feature.name: X[:, index].copy() for index, feature in enumerate(possible)}
