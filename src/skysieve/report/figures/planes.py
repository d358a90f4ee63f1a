"""Labelled sources in a plane: the sky, principal components, a chart, and pairs of features."""

from collections.abc import Mapping, Sequence
from itertools import combinations, cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from skysieve.core.arrays import Floats, Ints
from skysieve.report.figures.style import (
    MOST_POINTS,
    PROTOTYPE,
    SMALL,
    class_colours,
    count_unseen,
    legend,
    literal,
    marks,
    sampled,
    view_of,
)
from skysieve.scorers.preparation import Scaling

SHAPES = "o^sDvP"  # so that the classes differ in grey print too
MOST_IN_LEGEND = 12
WIDEST_FIELD_DEG = 60


def plane(
    ax: Axes,
    points: Floats,
    y: Ints,
    classes: Sequence[str],
    target: int | None = None,
    *,
    labels: Sequence[str] = ("", ""),
    prototypes: Floats | None = None,
    marked: Mapping[str, int] | None = None,
) -> None:
    """(rows, 2) `points` by class, such as a colour–colour diagram, with the axes' `labels`.

    `prototypes` is (classes, 2) or (classes, each, 2). `marked` names rows to ring. Far outliers
    are left outside the view, and counted.
    """
    needed = [points[row] for row in (marked or {}).values()]
    needed += [] if prototypes is None else list(prototypes.reshape(-1, 2))
    views = [view_of(points[:, j], y, [each[j] for each in needed]) for j in (0, 1)]
    ax.set(
        xlabel=literal(labels[0], 40), ylabel=literal(labels[1], 40), xlim=views[0], ylim=views[1]
    )
    _annotated(ax, points, y, classes, target, prototypes, marked or {})


def chart(
    ax: Axes,
    places: Floats,
    y: Ints,
    classes: Sequence[str],
    target: int | None = None,
    **more: Any,
) -> None:
    """The (rows, 2) `places` of `Chart.place`; `more` are the keywords of `plane`."""
    plane(ax, places, y, classes, target, labels=("Chart axis 1", "Chart axis 2"), **more)


def sky_map(
    ax: Axes, ra: Floats, dec: Floats, y: Ints, classes: Sequence[str], target: int | None = None
) -> None:
    """Positions in degrees, with east to the left. A field across RA = 0 stays in one piece."""
    known = np.isfinite(ra) & np.isfinite(dec)
    if known.any():
        around = np.sort(ra[known] % 360)
        gaps = np.diff(around, prepend=around[-1] - 360)
        start = around[gaps.argmax()] if gaps.max() > WIDEST_FIELD_DEG else 0
        ra = np.where(ra % 360 < start, ra % 360 + 360, ra % 360)
        if max(np.ptp(ra[known]), np.ptp(dec[known])) < WIDEST_FIELD_DEG:
            shrinking = max(np.cos(np.radians(np.median(dec[known]))), 0.05)
            ax.set_aspect(1 / shrinking, adjustable="datalim")
    _annotated(ax, np.c_[ra, dec], y, classes, target, None, {})
    ax.xaxis.set_inverted(True)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda at, _: f"{round(at, 6) % 360:.8g}"))
    ax.yaxis.get_major_formatter().set_useOffset(False)  # type: ignore[attr-defined]
    ax.locator_params(axis="x", nbins=6)
    ax.set(xlabel="Right ascension (deg)", ylabel="Declination (deg)")


def principal_components(X: Floats) -> tuple[Floats, Floats]:
    """Each row on the first two principal axes of the z-scores, and every axis's variance share.

    A row with a gap has no place, and no say in the axes.
    """
    Z = Scaling.of(X, robust=False).apply(X)
    complete = Z[np.isfinite(Z).all(axis=1)]
    if len(complete) < 2:
        raise ValueError("Principal components need two rows without gaps.")
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(complete, rowvar=False)))
    first = np.pad(axes[:, ::-1], [(0, 0), (0, 1)])[:, :2]
    return Z @ first, variances[::-1].clip(0) / (variances.sum() or 1)


def pca(ax: Axes, X: Floats, y: Ints, classes: Sequence[str], target: int | None = None) -> None:
    """The rows on the first two principal axes of their z-scores."""
    points, shares = principal_components(X)
    labels = [f"PC {j} ({share:.0%} of variance)" for j, share in enumerate([*shares, 0][:2], 1)]
    plane(ax, points, y, classes, target, labels=labels)


def pairs(
    ax: Axes,
    X: Floats,
    y: Ints,
    classes: Sequence[str],
    target: int | None = None,
    *,
    labels: Sequence[str],
    prototypes: Floats | None = None,
) -> None:
    """Each pair of the few columns of `X`, in a triangle of panels that takes the place of `ax`.

    The view is on the target, if any. `prototypes` is (classes, columns), in the units of `X`.
    """
    side, colours = X.shape[1] - 1, class_colours(classes, target)
    if side < 1:
        raise ValueError("A pair plot needs two columns.")
    focus = slice(None) if target is None else y == target
    needed = np.empty((0, side + 1)) if prototypes is None else prototypes
    views = [view_of(X[focus, j], y[focus], needed[:, j]) for j in range(side + 1)]
    rows = sampled(y, MOST_POINTS // 3)
    for a, b in combinations(range(side + 1), 2):
        panel = ax.inset_axes((a / side, 1 - b / side, 0.95 / side, 0.95 / side))
        at = None if prototypes is None else prototypes[:, [a, b]]
        _dots(panel, X[rows][:, [a, b]], y[rows], colours, at, target, 0.7)
        panel.set(xlim=views[a], ylim=views[b])
        for axis, j, outer in ((panel.xaxis, a, b == side), (panel.yaxis, b, a == 0)):
            axis.set_major_locator(MaxNLocator(4, prune="upper"))
            axis.set_tick_params(labelsize=SMALL - 1, label1On=outer)
            axis.set_label_text(literal(labels[j], 110 // side) if outer else "", fontsize=SMALL)
    ax.set_axis_off()
    notes = ["The view is on " + literal(classes[target], 24)] if target is not None else []
    notes += [f"{len(rows):,} of {len(y):,} rows"] if len(rows) < len(y) else []
    keys = _keys(classes, colours, prototypes is not None)
    where: dict[str, Any] = {"loc": "upper right"} if side > 1 else {"above": True}
    legend(ax, handles=keys, title="; ".join(notes) or None, title_fontsize=SMALL, **where)


def _annotated(
    ax: Axes, points: Floats, y: Ints, classes: Sequence[str], target: int | None,
    prototypes: Floats | None, marked: Mapping[str, int],
) -> None:  # fmt: skip
    """Dots, rings, a legend, and a count of the rows that are not to be seen."""
    colours, known = class_colours(classes, target), np.flatnonzero(np.isfinite(points).all(axis=1))
    rows = known[sampled(y[known])]
    _dots(ax, points[rows], y[rows], colours, prototypes, target, 1)
    keys = _keys(classes, colours, prototypes is not None)
    for name, row, look in marks(marked):
        keys += ax.plot(*points[row], label=name, **look)
    legend(ax, handles=keys, above=True)
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    outside = ((points[known] < low) | (points[known] > high)).any(axis=1)
    count_unseen(ax, len(rows), len(y), int(outside.sum()))


def _dots(
    ax: Axes, points: Floats, y: Ints, colours: Sequence[str], prototypes: Floats | None,
    target: int | None, scale: float,
) -> None:  # fmt: skip
    """The rarer classes lie on top of the commoner, and the target on top of all."""
    counts = np.bincount(y, minlength=len(colours))
    size = scale * np.clip(130 / np.sqrt(len(y) + 1), 2.2, 5)
    look: dict[str, Any] = {"ms": size, "mew": 0, "alpha": 0.65, "ls": "", "rasterized": True}
    for code in sorted(range(len(colours)), key=lambda code: (code == target, -counts[code])):
        ax.plot(*points[y == code].T, marker=SHAPES[code % 6], color=colours[code], **look)
        if prototypes is not None:
            ax.plot(*prototypes[code].T, mfc=colours[code], **PROTOTYPE)


def _keys(classes: Sequence[str], colours: Sequence[str], prototypes: bool) -> list[Line2D]:
    keys = [
        Line2D([], [], ls="", marker=shape, ms=5, color=colour, label=literal(name, 18))
        for name, colour, shape in zip(classes, colours, cycle(SHAPES), strict=False)
    ]
    if len(keys) > MOST_IN_LEGEND:
        more = Line2D([], [], ls="", label=f"and {len(keys) - MOST_IN_LEGEND + 1} more")
        keys = [*keys[: MOST_IN_LEGEND - 1], more]
    return keys + [Line2D([], [], mfc="w", label="Prototype", **PROTOTYPE)] * prototypes
