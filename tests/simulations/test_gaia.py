import numpy as np
import pytest

import skysieve
from skysieve.features.diagnostics import diagnostics
from skysieve.simulations.gaia import mock_gaia
from skysieve.simulations.suite import mock_suite


def test_the_observables_give_back_each_stars_orbit():
    stars = mock_suite(3000, 1)
    seen = mock_gaia(stars)
    truth = diagnostics(stars[np.isin(stars["id"], seen["source_id"])])
    found = diagnostics(seen)
    assert np.isnan(found["v_phi"]).mean() == pytest.approx(0.3, abs=0.08)
    assert np.nanmedian(np.abs(found["v_phi"] - truth["v_phi"])) < 6
    assert np.nanmedian(np.abs(found["R"] - truth["R"])) < 0.2


def test_for_a_survey_with_no_radial_velocities_the_proper_motions_are_features():
    labelled = mock_gaia(mock_suite(6000, 1), with_velocity=1)
    survey = labelled["ra", "dec", "parallax", "parallax_error", "pmra", "pmdec"]
    model = skysieve.train(labelled, "true_label", survey=survey, method="lvq")
    assert model.features == ("log_r", "z_over_r", "pmra", "pmdec")
