"""The three real labelled catalogues, their splits, and the printing that benchmarks share."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold

import skysieve

DATA = Path(__file__).parents[2] / "shared" / "data"


class Catalogue(NamedTuple):
    folder: str
    target: str
    magnitude: str
    features: str
    bands: str

    def read(self):
        return skysieve.read(DATA / "clusters" / self.folder / "labelled.csv")

    def matrix(self, table):
        """The measured columns as they stand, which is what the peers learn from."""
        columns = [np.ma.asarray(table[name], float) for name in self.features.split()]
        return np.column_stack([column.filled(np.nan) for column in columns])


CATALOGUES = {
    "M31": Catalogue(
        "m31_peacock2010", "old_gc", "g", "g u-g g-r r-i i-z g-Ks Rg RKs", "u g r i z Ks"
    ),
    "Virgo": Catalogue("virgo_ko2017", "gc_ucd", "imag", "imag g-r g-i", "g r i"),
    "Gaia": Catalogue(
        "gaia_ucd",
        "ucd",
        "phot_g_mean_mag",
        "phot_g_mean_mag bp_rp g_rp phot_bp_rp_excess_factor astrometric_excess_noise ruwe "
        "ipd_frac_multi_peak parallax pmra pmdec",
        "G BP RP",
    ),
}


def splits(table, repeats, folds=5, seed=1):
    """Stratified (training rows, test rows), a whole cross-validation after another."""
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return list(splitter.split(table["label"], table["label"]))


def is_quick(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a small run, to check the script")
    return parser.parse_args().quick


def verdict(met):
    return "met" if met else "**missed**"


def show(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(*(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n", flush=True)
