"""The section for the origin job: the planes of orbits and chemistry, and the published cuts."""

import numpy as np
from astropy.table import Table

from skysieve.core.arrays import Bools, Floats
from skysieve.evaluation.cuts import AppliedCut, cuts_beside
from skysieve.features import Reading
from skysieve.features.diagnostics import diagnostics
from skysieve.report.figures.origin import ABUNDANCES, ENERGY_MOMENTUM, TOOMRE
from skysieve.report.figures.style import mark_mock, new_figure
from skysieve.report.page import Grid, Picture, Section, Text
from skysieve.report.wording import BLANK, number, short

PLANES = (TOOMRE, ENERGY_MOMENTUM, ABUNDANCES)


def orbit_section(
    table: Table,
    reading: Reading,
    *,
    name: str,
    p: Floats,
    chosen: Bools,
    rows: str,
    mock: bool,
    truth: tuple[Bools, Floats] | None = None,
) -> Section:
    """`p` is for the class `name`, which the model gives to the `chosen`; `rows` describes them.

    `truth` has which rows are of that class, and their weights.
    """
    d = diagnostics(table, reading) if len(table) else {}
    if not d:
        return Section("Orbits", [])
    name, blocks = short(name), list[object]()
    if planes := [plane for plane in PLANES if not plane.missing(d)]:
        figure, axes = new_figure(1, len(planes), (0.9 + 3.4 * len(planes), 3.4), squeeze=False)
        for plane, ax in zip(planes, axes[0], strict=True):
            label = f"Probability of {short(name, 24)}" if plane is planes[-1] else None
            plane.draw(ax, d, p, label=label)
        if mock:
            mark_mock(figure)
        drawn = ", ".join(plane.name for plane in planes)
        blocks.append(Picture(figure, f"{drawn}, for {rows}."))
    blocks += [
        Text(f"The {plane.name} is not drawn: the table does not give {' or '.join(lacking)}.")
        for plane in PLANES
        if (lacking := plane.missing(d))
    ]
    return Section("Orbits", [*blocks, _cuts(cuts_beside(d), name, chosen, rows, truth)])


def _cuts(
    cuts: list[AppliedCut], name: str, chosen: Bools, rows: str, truth: tuple[Bools, Floats] | None
) -> Grid:
    measures = ["Purity", "Completeness", "F1"] if truth else ["Also the model's"]

    def cells(selected: Bools, decided: Bools) -> list[str]:
        counts = [f"{selected.sum():,}", f"{(~decided).sum():,}"]
        if truth is None:
            return [*counts, f"{(selected & chosen).sum():,}"]
        from skysieve.validation.metrics import list_scores

        return [*counts, *map(number, list_scores(truth[0], selected, truth[1]).values())]

    lines = [["This model", f"{name} is the most probable class"]]
    lines[0] += cells(chosen, np.ones_like(chosen))
    for cut in cuts:
        if cut.missing:
            why = f"Not applied: the table does not give {', '.join(cut.missing)}"
            lines.append([cut.title, why, *[BLANK] * (2 + len(measures))])
        else:
            lines.append([cut.title, cut.rule, *cells(cut.selected, cut.decided)])
    return Grid(
        ["Selection", "Rule", "Selected", "Undecided", *measures],
        lines,
        f"The published cuts for accreted stars beside the model, for {rows}. They are read as in "
        "the analysis of Sante et al. (2024). A row that lacks a value which a cut needs is "
        "undecided, and not selected."
        + ("" if truth else " No count here is a measure of the accreted fraction."),
    )
