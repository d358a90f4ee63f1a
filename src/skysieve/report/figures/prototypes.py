"""How sources lie towards the prototypes, and how many dimensions the problem has."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from skysieve.core.arrays import Floats, Ints
from skysieve.report.figures.planes import SHAPES, principal_components
from skysieve.report.figures.style import (
    BLUE,
    GREY,
    MOST_POINTS,
    PALE,
    PROTOTYPE,
    class_colours,
    class_ticks,
    count_unseen,
    footnote,
    legend,
    literal,
    marks,
    sampled,
    view_of,
)

MOST_EIGENVALUES = 24
MOST_COLUMNS = 600
VIOLIN_BINS = 120


def pca_eigenvalues(ax: Axes, X: Floats) -> None:
    """The share of the z-scores' variance on each principal axis, and its running sum."""
    shares = 100 * principal_components(X)[1][:MOST_EIGENVALUES]
    places = np.arange(len(shares)) + 1
    ax.bar(places, shares, color=BLUE, label="Each")
    ax.plot(places, shares.cumsum(), "o-", color="black", ms=3, lw=1, label="Running sum")
    ax.set(xlabel="Principal component", ylabel="Share of variance (%)", ylim=(0, 103))
    ax.set_xlim(0.4, len(shares) + 0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    legend(ax, above=True)


def matrix_eigenvalues(
    ax: Axes, values: Floats, classes: Sequence[str], target: int | None = None, *, cut: float
) -> None:
    """The falling (classes, rank) eigenvalues of each ΩᵀΩ. Those above `cut` set the rank."""
    shares, floor = (values / values[:, :1])[:, :MOST_EIGENVALUES], cut / 1000
    places, colours = np.arange(shares.shape[1]) + 1, class_colours(classes, target)
    for name, own, colour, shape in zip(classes, shares, colours, cycle(SHAPES), strict=False):
        look: dict[str, Any] = {"color": colour, "marker": shape, "ms": 4, "lw": 1}
        ax.plot(places, own.clip(floor), label=literal(name, 18), **look)
    ax.axhline(cut, color=GREY, lw=0.8, ls="--", label=f"Significant above {cut:g}")
    ax.set(xlabel="Eigenvalue number", ylabel="Eigenvalue ÷ largest", yscale="log")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    legend(ax, above=True)
    if (shares < floor).any():
        ax.set_ylim(bottom=floor / 3)
        footnote(ax, "The lowest points are upper limits")


def prototype_distances(
    ax: Axes,
    distances: Floats,
    y: Ints,
    classes: Sequence[str],
    target: int | None = None,
    *,
    marked: Mapping[str, int] | None = None,
) -> None:
    """Each row's (rows, classes) squared distance to each prototype; its own class in colour."""
    rows, colours = sampled(y, MOST_POINTS // 2), class_colours(classes, target)
    logs = np.log10(distances.clip(1e-12))
    jitter = np.random.default_rng(0).uniform(0.05, 0.38, len(rows))
    look: dict[str, Any] = {"ls": "", "marker": "o", "ms": 2.2, "mew": 0, "rasterized": True}
    for code, colour in enumerate(colours):
        own, values = y[rows] == code, distances[rows, code]
        ax.plot(code - jitter[own], values[own], color=colour, alpha=0.6, **look)
        ax.plot(code + jitter[~own], values[~own], color=PALE, **look)
    keys = [Line2D([], [], ls="", marker="o", ms=4, color=PALE, label="Other classes")]
    for name, row, outline in marks(marked or {}):
        outline.update(ls="--", lw=0.8, color="black")
        keys += ax.plot(distances[row], label=name, **outline)
    needed = logs[list((marked or {}).values())].ravel()
    view = view_of(logs[rows].ravel(), (y[rows, None] == range(len(classes))).ravel(), needed)
    ax.set(xlabel="Prototype", ylabel="Squared distance in its metric", yscale="log")
    ax.set_ylim(10 ** view[0], 10 ** view[1])
    class_ticks(ax, classes)
    legend(ax, handles=keys, above=True)
    count_unseen(ax, len(rows), len(y), int(((logs < view[0]) | (logs > view[1])).sum()))


def stacked_probabilities(
    ax: Axes,
    probabilities: Floats,
    classes: Sequence[str],
    about: int,
    *,
    colours: Sequence[str] | None = None,
    marked: Mapping[str, int] | None = None,
) -> None:
    """A bar for each source, in falling order of its probability of the class `about`."""
    order, count = np.argsort(-probabilities[:, about], kind="stable"), len(probabilities)
    edges = np.unique(np.linspace(0, count, MOST_COLUMNS + 1).round().astype(int))
    bars = np.add.reduceat(probabilities[order], edges[:-1]) / np.diff(edges)[:, None]
    colours, floor = colours or class_colours(classes, about), np.zeros(len(bars))
    for code in sorted(range(len(classes)), key=lambda code: code != about):
        top, name = floor + bars[:, code], literal(classes[code], 18)
        ax.stairs(top, edges, baseline=floor, fill=True, color=colours[code], lw=0, label=name)
        floor = top
    for name, row, outline in marks(marked or {}):
        place = np.flatnonzero(order == row)[0] + 0.5
        outline.update(mfc="white")
        ax.plot(place, probabilities[row, about], label=name, **outline)
    averaged = f" ({count:,} averaged into {len(bars)} bars)" if len(bars) < count else ""
    ax.set(xlabel=f"Sources, by falling p({literal(classes[about], 18)}){averaged}")
    ax.set(ylabel="Probability", xlim=(0, count), ylim=(0, 1))
    legend(ax, above=True, borderaxespad=0.7)


def violins(
    ax: Axes,
    values: Floats,
    y: Ints,
    classes: Sequence[str],
    target: int | None = None,
    *,
    label: str = "",
    prototypes: Floats | None = None,
) -> None:
    """One feature in each class, with quartiles, and the (classes,) `prototypes` in its units."""
    view = view_of(values, y, () if prototypes is None else prototypes, tail=10)
    heights, step = np.linspace(*view, VIOLIN_BINS, retstep=True)
    for code, colour in enumerate(class_colours(classes, target)):
        own = values[(y == code) & np.isfinite(values)]
        if len(own):
            low, middle, high = np.percentile(own, [25, 50, 75])
            counts = np.histogram(own, VIOLIN_BINS, (view[0] - step / 2, view[1] + step / 2))[0]
            # Silverman's rule, on the quartiles so that outliers do not smooth the shape away.
            width = max(0.67 * (high - low) * len(own) ** -0.2, step)
            density = np.exp(-0.5 * ((heights[:, None] - heights) / width) ** 2) @ counts
            half = 0.42 * density / (density.max() or 1)
            look: dict[str, Any] = {"color": colour, "alpha": 0.55, "lw": 0}
            ax.fill_betweenx(heights, code - half, code + half, where=half > 0.002, **look)
            ax.vlines(code, low, high, color="black", lw=1.2)
            ax.hlines(middle, code - 0.2, code + 0.2, color="black", lw=0.8)
        if prototypes is not None:
            ax.plot(code, prototypes[code], mfc=colour, **PROTOTYPE)
    ax.set(ylabel=literal(label, 32), ylim=view)
    class_ticks(ax, classes)
