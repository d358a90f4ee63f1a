"""Which job a labelled table poses: the origin of a galaxy's stars, or the type of a source."""

import re

import numpy as np

from skysieve.core.arrays import Array
from skysieve.features.matching import measure_features
from skysieve.features.menu import derived
from skysieve.features.source import Source
from skysieve.tables.roles.vocabulary import ORBIT

_ORIGINS = re.compile("accret|situ", re.IGNORECASE)
_SOURCE_TYPES = re.compile("gc|ucd|galax|qso|quasar", re.IGNORECASE)


def is_origin(source: Source, labels: Array | None) -> bool:
    """Whether the rows are stars of one galaxy, so that their astrometry means orbits.

    A catalogue of mixed sources may have all six observables too, but there the line-of-sight
    velocity made the labels, and whole classes have no distance.
    """
    roles = source.all_roles
    classes = "" if labels is None else " ".join(map(str, np.unique(labels)))
    if "vx" in roles or _ORIGINS.search(classes):
        return True
    if _SOURCE_TYPES.search(classes):
        return False
    if roles.of_kind(*ORBIT) and not source.has_velocities:
        return "energy" in roles or "L_z" in roles or "r_apo" in roles
    if not source.has_velocities:
        return False
    placed = ~np.isnan(measure_features([derived("r")], source)[:, 0])
    groups = np.zeros(len(placed)) if labels is None else labels
    return all(placed[groups == group].mean() >= 0.5 for group in np.unique(groups))
