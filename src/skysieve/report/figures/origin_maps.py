"""Stars on a UMAP map (Sante et al. 2024, Figs. 10 and 11)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from skysieve.core.arrays import Floats, Ints
from skysieve.report.figures.origin import MOST_POINTS, coloured_plane, point_size
from skysieve.report.figures.style import class_colours, footnote, legend, literal, sampled

_BARE: dict[str, Any] = {"xlabel": "UMAP 1", "ylabel": "UMAP 2", "xticks": [], "yticks": []}


def umap_map(ax: Axes, places: Floats, colour: Any, **style: Any) -> ScalarMappable:
    """`places` has two columns. `style` is that of `coloured_plane`."""
    ax.set(**_BARE)
    return coloured_plane(ax, places[:, 0], places[:, 1], colour, **style)


def progenitor_map(ax: Axes, places: Floats, codes: Ints, names: Sequence[str]) -> None:
    """The map with a colour for each of `names`, which `codes` index. The first is a background."""
    shown = sampled(codes, MOST_POINTS)
    colours = np.array(["#CCCCCC", *class_colours(names[1:], 0)])
    order = np.random.default_rng(0).permutation(shown)
    order = order[np.argsort(codes[order] > 0, kind="stable")]
    x, y = places[order].T
    ax.scatter(x, y, point_size(len(x)), colours[codes[order]], lw=0, rasterized=True)
    for code in np.unique(codes):
        ax.scatter([], [], 16, colours[code], lw=0, label=literal(names[code]))
    ax.set(**_BARE)
    legend(ax, loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0.1)
    if len(shown) < len(codes):
        footnote(ax, f"{len(shown):,} of {len(codes):,} drawn")
