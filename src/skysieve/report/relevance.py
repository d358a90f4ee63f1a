"""The section on which features a model uses, and how much."""

from collections.abc import Mapping, Sequence

import numpy as np

from skysieve.core.arrays import Floats
from skysieve.model.explanation import Explanation, prototypes_of
from skysieve.model.trained import Trained
from skysieve.report.explorer import colours_of
from skysieve.report.page import Bar, Grid, Items, Section, Text
from skysieve.report.wording import listed, number, short, without_folders

MOST_NAMES = 60


def mean_effects(explanations: Sequence[Explanation]) -> Floats | None:
    """The mean size of each feature's Shapley contribution."""
    sizes = [np.abs(each.contributions) for each in explanations]
    return np.mean(sizes, axis=0) if sizes else None


def feature_section(
    model: Trained,
    typical: Sequence[Explanation],
    left: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
) -> Section:
    """`typical` explains sources that were picked without regard to their probabilities."""
    names, effects = model.recipe.names, mean_effects(typical)
    columns = {"Feature": [*map(short, names)], "Unit": [*map(short, model.recipe.units)]}
    bars, captions, order = {}, [], np.arange(len(names))
    if effects is not None:
        order = np.argsort(-effects, kind="stable")
        bars["Mean effect"] = _bars(effects, effects.max(), "#55626f")
        abouts = {each.about for each in typical}
        about = short(abouts.pop()) if len(abouts) == 1 else "a source's own class"
        captions.append(
            f"Mean effect is how far a feature moves the probability of {about}, either way: the "
            f"mean size of its Shapley contribution over {len(typical):,} sources."
        )
    if view := prototypes_of(model):
        prototypes = view.prototypes
        relevances = [
            prototypes.relevances[:, prototypes.labels == code, : len(names)].mean(axis=(0, 1))
            for code in range(len(model.classes))
        ]
        each = zip(model.classes, relevances, colours_of(model, model.target), strict=True)
        bars |= {f"Relevance for {n}": _bars(own, np.max(relevances), c) for n, own, c in each}
        captions.append(
            "Relevance is a feature's share in the distance to a class's prototypes"
            + ("; the rest goes to which values are blank." if _marks_gaps(relevances) else ".")
        )
        if model.method == "blend":
            captions.append("It describes only the prototypes, one member of the blend.")
    rows = [[column[j] for column in (*columns.values(), *bars.values())] for j in order]
    blocks: list[object] = [Grid([*columns, *map(short, bars)], rows, " ".join(captions))]
    if left:
        by_reason: dict[str, list[str]] = {}
        for name, reason in left.items():
            by_reason.setdefault(reason, []).append(name)
        unused = [[listed(group, MOST_NAMES), reason] for reason, group in by_reason.items()]
        blocks.append(Grid(["Columns left out", "Why"], unused))
    blocks += [Items([*map(without_folders, notes)])] if notes else []
    return Section("Features", [Text(f"The model uses {_count(len(names))}."), *blocks])


def _count(features: int) -> str:
    return "one feature" if features == 1 else f"{features} features"


def _marks_gaps(relevances: Sequence[Floats]) -> bool:
    return bool(np.sum(relevances, axis=1).min() < 0.99)


def _bars(values: Floats, longest: float, colour: str) -> list[Bar]:
    return [Bar(number(value), float(value / (longest or 1)), colour) for value in values]
