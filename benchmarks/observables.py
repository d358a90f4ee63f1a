"""A million mock stars from observables to scores, beside astropy's SkyCoord and then XGBoost.

Both take the same table in memory, form the paper's four kinematic features, and walk 100 boosted
trees of depth 6 that were fitted to the same mock particles. The best of a few runs, on every core.
"""

import argparse
import time

import numpy as np
from astropy import units as u
from astropy.coordinates import Galactocentric, SkyCoord, galactocentric_frame_defaults
from astropy.table import Table
from sklearn.metrics import average_precision_score
from xgboost import XGBClassifier

import skysieve
from skysieve.features import Sun
from skysieve.physics.frames import galactocentric, to_observables
from skysieve.simulations.suite import mock_suite

AXES = ("x", "y", "z", "vx", "vy", "vz")
UNITS = {
    "ra": u.deg,
    "dec": u.deg,
    "distance": u.kpc,
    "pmra": u.mas / u.yr,
    "pmdec": u.mas / u.yr,
    "radial_velocity": u.km / u.s,
}


def phase_space(particles):
    return np.array([particles[axis] for axis in AXES], float)


def features(x, y, z, vx, vy, vz):
    R = np.hypot(x, y)
    v_R, v_phi = (x * vx + y * vy) / R, (x * vy - y * vx) / R
    return np.array([R, z, v_phi, np.hypot(v_R, vz)], np.float32).T


def with_astropy(stars, booster):
    ra, dec, distance, pmra, pmdec, speed = (stars[name].quantity for name in UNITS)
    seen = SkyCoord(
        ra, dec, distance=distance, pm_ra_cosdec=pmra, pm_dec=pmdec, radial_velocity=speed,
        copy=False,
    )  # fmt: skip
    with galactocentric_frame_defaults.set("v4.0"):
        centred = seen.transform_to(Galactocentric()).data
    x, y, z = centred.xyz.to_value(u.kpc)
    vx, vy, vz = centred.differentials["s"].d_xyz.to_value(u.km / u.s)
    return booster.inplace_predict(features(-x, y, z, -vx, vy, vz))


def timed(function, repeats):
    """The least wall and CPU seconds after a first run, and the result."""
    result, costs = function(), []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        function()
        costs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return *np.min(costs, axis=0), result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="200,000 stars")
    rows, repeats = (200_000, 1) if parser.parse_args().quick else (1_000_000, 3)
    particles, unseen = mock_suite(40_000, 8, 0), mock_suite(rows, 4, 1)
    observed = to_observables(galactocentric(*Sun()), phase_space(unseen))
    stars = Table(list(observed), names=list(UNITS), units=UNITS)
    model = skysieve.train(particles, "label", method="xgboost", features="kinematics")
    peer = XGBClassifier(n_estimators=100, max_depth=6)
    peer.fit(features(*phase_space(particles)), particles["label"] == "accreted")

    costs = {
        "SkyCoord, then XGBoost": timed(lambda: with_astropy(stars, peer.get_booster()), repeats),
        "skysieve, xgboost": timed(lambda: model.predict(stars)["p_accreted"], repeats),
    }
    print(f"| {rows:,} mock stars | Seconds | CPU seconds | Average precision |\n|---|---|---|---|")
    for name, (wall, cpu, p) in costs.items():
        precision = average_precision_score(unseen["label"] == "accreted", p)
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {precision:.3f} |")
    theirs, ours = (wall for wall, *_ in costs.values())
    print(
        f"\n{theirs / ours:.1f} times as fast (≥ 2): {'met' if theirs >= 2 * ours else 'MISSED'}."
    )


if __name__ == "__main__":
    main()
