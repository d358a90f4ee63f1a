"""Small snapshots built to each simulation's documented layout, from a galaxy of known values."""

from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

A = 0.8
RUNS = {"tng": (0.6774, 75_000.0, 1), "auriga": (0.6777, 67.77, 1e3), "eagle": (0.6777, 67.77, 1e3)}


def disc(count=600, first_id=2**60, centre=(9e3, 8e3, 7e3), seed=0):
    """A tilted, moving disc in physical units, whose ids a float would spoil."""
    rng = np.random.default_rng(seed)
    R, angle = rng.gamma(2, 2.5, count).clip(max=25), rng.uniform(0, 2 * np.pi, count)
    position = np.c_[R * np.cos(angle), R * np.sin(angle), rng.normal(0, 0.3, count)]
    velocity = 200 * np.c_[-np.sin(angle), np.cos(angle), 0 * R] + rng.normal(0, 20, (count, 3))
    tilt = Rotation.from_rotvec([0.9, -1.7, 0.4])
    return {
        "id": first_id + rng.permutation(count),
        "position": tilt.apply(position) + centre,
        "velocity": tilt.apply(velocity) + np.array([300, -100, 50]),
        "mass": rng.uniform(1e7, 2e7, count),
        "birth": rng.uniform(0.1, A, count),
        "iron": 10 ** rng.uniform(-4.5, -2.7, count),
    }


def joined(*galaxies):
    return {name: np.concatenate([each[name] for each in galaxies]) for name in galaxies[0]}


def write(path, stars, run="tng", *, parts=1, units=True, extra=None, **header):
    """Write `stars` in the run's stored units, and return the paths of the parts."""
    h, box, length = RUNS[run]
    count, eagle = len(stars["id"]), run == "eagle"
    hydrogen, magnesium = np.full(count, 0.74), stars["iron"] * 0.9
    fields = {
        "Coordinates": stars["position"] * h / A / length % box,
        "Velocity" if eagle else "Velocities": stars["velocity"] / np.sqrt(A),
        "Mass" if eagle else "Masses": stars["mass"] * h / 1e10,
        "ParticleIDs": stars["id"],
        "StellarFormationTime" if eagle else "GFM_StellarFormationTime": stars["birth"],
    }
    if eagle:
        elements = {"Hydrogen": hydrogen, "Iron": stars["iron"], "Magnesium": magnesium}
        fields |= {f"ElementAbundance/{name}": each for name, each in elements.items()}
    else:
        fields["GFM_Metals"] = np.full((count, 10 if run == "tng" else 9), 0.01)
        fields["GFM_Metals"][:, [0, 6, 8]] = np.c_[hydrogen, magnesium, stars["iron"]]
    settings = {"Time": A, "Redshift": 1 / A - 1, "HubbleParam": h, "BoxSize": box}
    settings |= {"Omega0": 0.307, "OmegaLambda": 0.693, "NumFilesPerSnapshot": parts}
    settings |= {"NumPart_Total": [0, 0, 0, 0, count, 0], **header}
    if units:
        settings["UnitLength_in_cm"] = 3.085678e21 * length
    path.parent.mkdir(parents=True, exist_ok=True)
    paths = [path.with_suffix(f".{k}.hdf5") for k in range(parts)] if parts > 1 else [path]
    # The first of several parts has no stars, as happens in real snapshots.
    shares = [[]] * (parts > 1) + np.array_split(np.arange(count), max(parts - 1, 1))
    for part, rows in zip(paths, shares, strict=True):
        with h5py.File(part, "w") as file:
            file.create_group("Header").attrs.update(settings)
            for name, values in (fields | (extra or {})).items():
                if len(rows) and values is not None:
                    file[f"PartType4/{name}"] = values[rows]
    return paths


def datasets(path, values, **header):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs.update(header)
        file.update(values)
    return path


@pytest.fixture(scope="session")
def build():
    return SimpleNamespace(a=A, disc=disc, joined=joined, write=write, datasets=datasets)
