"""The kinematic and chemical quantities that plots, cuts and the radius baseline draw on."""

from astropy.table import Table

from skysieve.core.arrays import Floats
from skysieve.core.errors import SkysieveError
from skysieve.features.matching import measure_features, own_recipe
from skysieve.features.menu import derived
from skysieve.features.plans import Planner, plan
from skysieve.features.reading import Reading
from skysieve.features.source import Source

NAMES = (
    "r", "R", "z", "v_phi", "sigma", "feh", "alpha_fe",
    "energy", "L_z", "circularity", "lz_over_rv",
)  # fmt: skip


def diagnostics(table: Table, reading: Reading | None = None) -> dict[str, Floats]:
    """Whichever of `NAMES` the table allows, with abundances on the table's own solar scale."""
    source = Source.of(table, (reading or Reading()).restricted_to(table))
    possible = []
    for feature in map(derived, NAMES):
        try:
            plan(Planner(own_recipe([feature], source), source), feature)
        except SkysieveError:
            continue
        possible.append(feature)
    if not possible:
        return {}
    columns = measure_features(possible, source).T.copy()
    return {feature.name: values for feature, values in zip(possible, columns, strict=True)}
