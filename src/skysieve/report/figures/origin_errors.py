"""Where a model's mistakes lie (Sante et al. 2024, Figs. 4 and 5)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from skysieve.core.arrays import Bools, Floats
from skysieve.report.figures.origin import MOST_POINTS, Plane
from skysieve.report.figures.style import BLUE, TARGET, footnote, sampled

MARGIN = 0.22  # the depth of a side panel, as a share of the axis
MISTAKES = "#222222"


def mistakes(
    ax: Axes,
    plane: Plane,
    wrong: Mapping[str, Floats],
    known: Mapping[str, Floats],
    real: Bools,
    *,
    wrong_weight: Floats | None = None,
    known_weight: Floats | None = None,
) -> list[Any]:
    """The `wrong` stars in `plane`. Side panels set them against the `known` stars of each origin.

    `real` marks those of `known` that are accreted. Returns the three lines, for a legend.
    """
    extent, points = plane.extent(known), plane.coordinates(wrong)
    shown = sampled(np.zeros(len(points[0]), np.intp), MOST_POINTS)
    size, alpha = (9, 0.7) if len(shown) < 500 else (3, 0.35)
    x, y = (v[shown] for v in points)
    ax.scatter(x, y, size, MISTAKES, lw=0, alpha=alpha, rasterized=True)
    ax.set(xlabel=plane.x.label, ylabel=plane.y.label, xlim=extent[0], ylim=extent[1])
    if len(shown) < len(points[0]):
        footnote(ax, f"{len(shown):,} of {len(points[0]):,} drawn")
    weight = np.ones(len(real)) if known_weight is None else known_weight
    x, y = plane.coordinates(known)
    groups = [
        ("In situ, in training", BLUE, (x[~real], y[~real]), weight[~real]),
        ("Accreted, in training", TARGET, (x[real], y[real]), weight[real]),
        ("Misclassified", MISTAKES, points, wrong_weight),
    ]
    top = ax.inset_axes((0, 1.02, 1, MARGIN), xlim=extent[0])
    side = ax.inset_axes((1.02, 0, MARGIN, 1), ylim=extent[1])
    lines = []
    for label, colour, values, weights in groups:
        look: dict[str, Any] = {"color": colour, "lw": 1.1, "label": label}
        lines += top.plot(*_density(values[0], weights, extent[0]), drawstyle="steps-mid", **look)
        places, density = _density(values[1], weights, extent[1])
        half = (places[1] - places[0]) / 2
        side.plot(density.repeat(2), (places[:, None] + [-half, half]).ravel(), **look)
    top.set_axis_off()
    side.set_axis_off()
    return lines


def _density(
    values: Floats, weight: Floats | None, limits: tuple[float, float]
) -> tuple[Floats, Floats]:
    bins = int(np.clip(2 * len(values) ** (1 / 3), 10, 40))
    counts, edges = np.histogram(values, bins, limits, weights=weight)
    return (edges[1:] + edges[:-1]) / 2, counts * bins / (counts.sum() or 1)
