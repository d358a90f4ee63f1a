"""Scores by set of features and by galaxy (Sante et al. 2024, Figs. 1 and 6, and Table 2)."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from skysieve.core.arrays import Floats
from skysieve.report.figures.origin import colour_bar
from skysieve.report.figures.style import BLUE, GREY, SMALL, TARGET, legend, literal

MOST_ANNOTATED = 14


def ranked_bars(
    ax: Axes,
    values: Mapping[str, float],
    label: str,
    *,
    marked: Collection[str] = (),
    baselines: Mapping[str, float] | None = None,
) -> None:
    """A bar for each name, the largest on top. Those `marked` stand out; `baselines` are lines."""
    names = sorted(values, key=lambda name: np.nan_to_num(values[name]))
    colours = [TARGET if name in marked else BLUE for name in names]
    bars = ax.barh(range(len(names)), [values[name] for name in names], 0.7, color=colours)
    box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    ax.bar_label(bars, fmt="%.3f", padding=3, fontsize=SMALL, bbox=box)
    ax.set_yticks(range(len(names)), [literal(name, 32) for name in names])
    ax.tick_params(axis="y", length=0)
    ax.set(xlabel=literal(label, 80), ylim=(-0.6, len(names) - 0.4))
    ax.margins(x=0.13)
    for (name, value), dash in zip((baselines or {}).items(), ("--", ":", "-."), strict=False):
        ax.axvline(value, color="k", ls=dash, lw=1, label=f"{literal(name)} ({value:.3f})")
    if baselines:
        legend(ax, above=True)


def galaxy_matrix(ax: Axes, scores: Floats, trained: Sequence[str], tested: Sequence[str]) -> None:
    """PR-AUC with a row for each galaxy `trained` on and a column for each one `tested` on.

    Rows past the square are baselines, which do not stretch the scale of colours.
    """
    square = np.ma.masked_invalid(scores[: len(tested)]).compressed()
    low = square.min() if len(square) else 0
    cells = ax.pcolormesh(scores, cmap="cividis", vmin=low, edgecolors="w", lw=0.5)
    if len(tested) <= MOST_ANNOTATED:
        dark = low + 0.55 * (cells.get_clim()[1] - low)
        for row, column in np.ndindex(scores.shape):
            score = scores[row, column]
            colour = GREY if np.isnan(score) else "w" if score < dark else "k"
            text = "–" if np.isnan(score) else f"{score:.2f}"
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", c=colour, size=SMALL)
    across, down = ([literal(name, 16) for name in names] for names in (tested, trained))
    ax.set_xticks(np.arange(len(across)) + 0.5, across, rotation=40, ha="right")
    ax.set_yticks(np.arange(len(down)) + 0.5, down)
    ax.set(xlabel="Tested on", ylabel="Trained on", ylim=(len(down), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    colour_bar(cells, [ax], "PR-AUC")
