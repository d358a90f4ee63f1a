"""The mock suite's stars as a Gaia-like survey with spectra would see them."""

import numpy as np
from astropy.table import MaskedColumn, Table

from skysieve.physics.frames import galactocentric, to_observables
from skysieve.physics.milky_way import Sun

REACH_KPC = 4.0
# Round figures for a giant of G = 15 in Gaia DR3, and for a medium-resolution spectrum.
ERRORS = {
    "parallax": (0.03, "mas"),
    "pmra": (0.03, "mas/yr"),
    "pmdec": (0.03, "mas/yr"),
    "radial_velocity": (4.0, "km/s"),
    "feh": (0.1, None),
}


def mock_gaia(stars: Table, seed: int = 0, *, with_velocity: float = 0.7) -> Table:
    """The `stars` within 4 kpc of the Sun, with the truth in `true_label`.

    Each is first turned about the disc's axis to near the Sun, so that the whole solar ring is
    used. A share `with_velocity` of them, at random, have a radial velocity.
    """
    rng, frame = np.random.default_rng(seed), galactocentric(*Sun())
    x, y, z, vx, vy, vz = (np.asarray(stars[v + axis], float) for v in ("", "v") for axis in "xyz")
    turn = np.exp(1j * (rng.uniform(-0.5, 0.5, len(x)) - np.arctan2(y, x)))
    place, motion = (x + 1j * y) * turn, (vx + 1j * vy) * turn
    space = np.array([place.real, place.imag, z, motion.real, motion.imag, vz])
    near = np.linalg.norm(space[:3] - frame.sun[:3, None], axis=0) < REACH_KPC
    ra, dec, distance, *motions = to_observables(frame, space[:, near])
    table = Table({"source_id": np.asarray(stars["id"])[near]})
    table["ra"], table["dec"] = (MaskedColumn(each, unit="deg") for each in (ra, dec))
    truths = 1 / distance, *motions, np.asarray(stars["feh"], float)[near]
    for (name, (error, unit)), truth in zip(ERRORS.items(), truths, strict=True):
        lacking = rng.random(len(ra)) > (with_velocity if name == "radial_velocity" else 1)
        table[name] = MaskedColumn(rng.normal(truth, error), mask=lacking, unit=unit)
        table[f"{name}_error"] = MaskedColumn(np.full(len(ra), error), mask=lacking, unit=unit)
    table["true_label"] = stars["label"][near]
    table.meta["skysieve"] = {"mock": "a disc galaxy seen from the Sun, with Gaia-like errors"}
    return table
