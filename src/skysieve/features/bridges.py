"""Colours that span a lost band: without r, both g-r and r-i go, but g-i may still be known."""

from dataclasses import replace

import numpy as np
from astropy.table import Table

from skysieve.core.errors import SkysieveError
from skysieve.features.reading import Reading
from skysieve.features.recipe import Bridge, Feature, Recipe

TRIAL_ROWS = 1000


def choose_bridges(recipe: Recipe, table: Table, reading: Reading) -> Recipe:
    """`recipe` with the bridges that `table` could still form once their band was lost."""
    photometric = {i: f for i, f in enumerate(recipe.features) if f.kind == "bands"}
    known, kept = {frozenset(f.keys) for f in photometric.values()}, []
    for band in sorted({key for f in photometric.values() for key in f.keys}):
        # The pivot is the last colour of the band, which is seldom one that reaches out to u.
        users = sorted((len(f.keys), i) for i, f in photometric.items() if band in f.keys)
        bridges = [_bridge(recipe, band, slot, users[-1][1]) for _, slot in users[:-1]]
        bridges = [each for each in bridges if frozenset(each.feature.keys) not in known]
        if not bridges:
            continue
        try:
            trial = replace(recipe, bridges=tuple(bridges))
            steps = trial.bind(table[:TRIAL_ROWS], replace(reading, without=(band,))).bridge_steps
        except SkysieveError:  # nothing is left without this band
            continue
        kept += [b for b, step in zip(bridges, steps, strict=True) if np.isfinite(step.constant)]
    return replace(recipe, bridges=tuple(kept))


def _bridge(recipe: Recipe, band: str, slot: int, pivot: int) -> Bridge:
    own, other = recipe.features[slot].keys, recipe.features[pivot].keys
    # The sum or difference in which `band` cancels.
    sign = -1 if own.index(band) == other.index(band) else 1
    (far,) = set(other) - {band} or {band}
    keys = tuple(far if key == band else key for key in own)
    return Bridge(Feature("-".join(keys), "mag", "bands", keys, keys, "colors"), slot, pivot, sign)
