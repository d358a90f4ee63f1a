import json
import os
import subprocess
import sys

import numpy as np
import pytest

from skysieve.physics.potential import circular_momentum, milky_way

PLACES = [(8.2, 0.02), (0.5, 0.3), (3.0, -1.5), (20.0, 30.0), (150.0, 0.0)]
GALPY = f"""
import json
from galpy.potential import evaluatePotentials
from galpy.potential.mwpotentials import McMillan17 as model
print(json.dumps([
    233.1**2 * float(evaluatePotentials(model, R / 8.21, z / 8.21, use_physical=False))
    for R, z in {PLACES}
]))
"""


def test_the_grid_agrees_with_galpy(tmp_path):
    # galpy reads its settings from here, and so neither writes at home nor looks for updates.
    (tmp_path / ".galpyrc").write_text("[version-check]\ndo-check = False\n")
    run = subprocess.run(
        [sys.executable, "-c", GALPY], cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)},
        capture_output=True, text=True, check=True,
    )  # fmt: skip
    truth = json.loads(run.stdout.splitlines()[-1])
    np.testing.assert_allclose(milky_way(*np.transpose(PLACES)), truth, rtol=1e-3)


def test_a_circular_orbit_at_the_sun_has_circularity_one():
    radius, speed = 8.21, 233.1  # McMillan (2017), Table 3
    energy = milky_way(np.array([radius]), np.zeros(1)) + speed**2 / 2
    assert circular_momentum(energy) == pytest.approx(radius * speed, rel=0.005)


def test_gaps_and_unbound_orbits_give_nan():
    assert np.isnan(milky_way(np.array([np.nan]), np.zeros(1))).all()
    assert np.isnan(circular_momentum(np.array([1e4, np.nan]))).all()
