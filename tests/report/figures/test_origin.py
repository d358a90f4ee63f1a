import io

import numpy as np
import pytest

from skysieve.core.errors import SkysieveError
from skysieve.report.figures.origin import TOOMRE, abundance_plane, energy_momentum, toomre
from skysieve.report.figures.origin_errors import mistakes
from skysieve.report.figures.origin_maps import progenitor_map
from skysieve.report.figures.origin_scores import galaxy_matrix, ranked_bars
from skysieve.report.figures.style import new_figure


def test_few_stars_are_points_in_the_units_of_the_axes():
    d = {"L_z": np.array([1800.0, -500, np.nan]), "energy": np.array([-1.6e5, -1e5, -1e5])}
    _, ax = new_figure()
    drawn = energy_momentum(ax, d, [0.1, 0.9, 0.5])
    points = np.column_stack([drawn.get_offsets(), drawn.get_array()])
    assert np.allclose(sorted(points.tolist()), [[-0.5, -1, 0.9], [1.8, -1.6, 0.1]])
    assert [text.get_text() for text in ax.texts] == ["1 not shown"]


def test_many_stars_are_weighted_means_in_bins_and_a_wild_one_is_left_off():
    rng = np.random.default_rng(0)
    v_phi, sigma = rng.uniform(-200, 200, 50_000).repeat(2), rng.uniform(0, 300, 50_000).repeat(2)
    v_phi[:2] = 1e6
    # Each star has a twin of thrice its weight, which is accreted only if retrograde.
    twin = np.tile([False, True], 50_000)
    _, ax = new_figure()
    drawn = toomre(ax, {"v_phi": v_phi, "sigma": sigma}, twin & (v_phi < 0), weight=1 + 2.0 * twin)
    means = drawn.get_array()
    assert np.allclose(means[:, :25].compressed(), 0.75) and means[:, 35:].max() == 0
    assert ax.get_xlim()[1] < 300
    assert ax.texts[0].get_text() == "mean in bins; 2 not shown"


def test_a_plane_names_what_it_lacks():
    with pytest.raises(SkysieveError, match="needs alpha_fe"):
        abundance_plane(new_figure()[1], {"feh": np.zeros(3)}, np.zeros(3))


@pytest.mark.parametrize("count", [0, 500])
def test_side_panels_peak_where_each_origin_lies(count):
    rng, real = np.random.default_rng(0), np.arange(4000) < 1000
    known = {"v_phi": rng.normal(np.where(real, 0, 220), 20), "sigma": rng.uniform(0, 99, 4000)}
    wrong = {name: values[:count] for name, values in known.items()}
    lines = mistakes(new_figure()[1], TOOMRE, wrong, known, real)
    peaks = [line.get_xdata()[line.get_ydata().argmax()] for line in lines[:2]]
    assert peaks == pytest.approx([220, 0], abs=20)
    assert lines[2].get_ydata().any() == bool(count)


def test_names_are_drawn_as_text():
    name, (figure, axes) = r"$\nonsense$", new_figure(1, 3)
    ranked_bars(axes[0], {name: 0.9, "b": 0.2}, name, baselines={name: 0.5})
    galaxy_matrix(axes[1], np.array([[0.25, np.nan], [0.5, 0.75]]), [name, "b"], [name, "b"])
    progenitor_map(axes[2], np.eye(2), np.array([0, 1]), ["In situ", name])
    figure.savefig(io.BytesIO(), format="png", dpi=40)
    assert [bar.get_width() for bar in axes[0].patches] == [0.2, 0.9]
    assert {text.get_text(): text.get_position() for text in axes[1].texts}["0.50"] == (0.5, 1.5)
