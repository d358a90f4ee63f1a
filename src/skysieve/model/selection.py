"""Choose a list from a whole survey, in a first pass that keeps only a summary of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from skysieve.core.arrays import Bools, Floats, Ints
from skysieve.model.scoring import Scored, Scoring
from skysieve.tables.wording import called, counted
from skysieve.trust.census import LEVELS, Census, Judged, cells_of, level_of, take_census
from skysieve.trust.mixture import misfits
from skysieve.trust.purity import Forecast, longest_list
from skysieve.trust.reference import Reference
from skysieve.trust.shares import estimate_ratio, expected_counts

# Scores every chunk, applies a function to each result, and adds up what that returns.
Summarise = Callable[[Callable[[Scored], Any]], Any]


@dataclass(frozen=True)
class Selection:
    """Which rows are listed: those from a `level` of probability up, or the `rows` named."""

    lines: tuple[str, ...]
    level: int = LEVELS
    rows: Ints | None = None
    expected_purity: float = np.nan
    expected_completeness: float = np.nan

    def selected(self, scoring: Scoring, scored: Scored) -> Bools:
        if self.rows is not None:
            return np.isin(np.arange(len(scored.base)) + scored.start, self.rows)
        rows, target = _judged(scoring, scored), _target(scoring)
        tested = ~_reference(scoring).untested(rows.brightness, target)
        return rows.usable & rows.wanted & tested & (level_of(rows.score) >= self.level)


@dataclass(frozen=True)
class _Best:
    """The `most` highest-scoring rows so far. Of equals, the earlier row wins."""

    most: int
    index: Ints
    score: Floats
    base: Floats
    brightness: Floats

    def trimmed(self) -> "_Best":
        order = np.lexsort([self.index, -self.score])[: self.most]
        return _Best(self.most, *(each[order] for each in self._columns))

    @property
    def _columns(self) -> tuple[Any, ...]:
        return self.index, self.score, self.base, self.brightness

    def __add__(self, other: "_Best") -> "_Best":
        pairs = zip(self._columns, other._columns, strict=True)
        return _Best(self.most, *map(np.concatenate, pairs)).trimmed()


@dataclass(frozen=True)
class _Summary:
    census: Census
    best: _Best | None

    def __add__(self, other: "_Summary") -> "_Summary":
        return _Summary(
            self.census + other.census, self.best and other.best and self.best + other.best
        )


def _target(scoring: Scoring) -> int:
    return scoring.target or 0


def _reference(scoring: Scoring) -> Reference:
    reference = scoring.model.reference
    return reference if scoring.binding.brightness_step else reference.without_magnitude()


def _judged(scoring: Scoring, scored: Scored) -> Judged:
    # A cut on the features leaves each row's probability valid, but what passes is no mixture
    # of the classes. So the survey is then judged by all its rows.
    population = scored.wanted | scoring.where_cuts_features
    score = scoring.written(scored.base)[:, _target(scoring)]
    usable, X = scoring.usable(scored), scored.measured.X
    return Judged(X, scored.brightness, scored.base, score, usable, scored.wanted, population)


def _summary(scoring: Scoring, scored: Scored) -> _Summary:
    rows, best = _judged(scoring, scored), None
    if scoring.options.top:
        at = np.flatnonzero(rows.usable & rows.wanted)
        values = rows.score[at], rows.base[at], rows.brightness[at]
        best = _Best(scoring.options.top, at + scored.start, *values).trimmed()
    return _Summary(take_census(rows, _reference(scoring), _target(scoring)), best)


def survey(scoring: Scoring, summarise: Summarise) -> tuple[Scoring, Selection | None, Floats]:
    """The first passes that the options need: the final scoring, its list and the class shares."""
    reference, stated = _reference(scoring), scoring.ratio
    shares = scoring.model.classifier.shares * stated
    if scoring.options.estimates_shares:
        cells = summarise(partial(_summary, scoring)).census.population
        if cells.any():
            scoring = replace(scoring, ratio=estimate_ratio(cells, reference.shares_by_magnitude()))
            shares = expected_counts(cells, scoring.ratio).sum(axis=(0, 1, 2)) / cells.sum()
    if not scoring.options.selects:
        return scoring, None, shares
    summary = summarise(partial(_summary, scoring))
    forecast = Forecast.of(summary.census, reference, _target(scoring), stated, scoring.ratio)
    if summary.best is None:
        return scoring, _by_purity(scoring, summary.census, forecast), shares
    return scoring, _by_rank(scoring, summary.census, forecast, summary.best), shares


def _by_purity(scoring: Scoring, census: Census, forecast: Forecast) -> Selection:
    purity, name = scoring.options.purity or 0, scoring.model.classes[forecast.target]
    barred = _barred(scoring, census, untested=True)

    def declined(reason: str) -> Selection:
        return Selection((f"The list is empty: {reason}", *barred))

    if not census.candidates.any():
        return declined(f"a purity of {purity:g} cannot be confirmed for any of these rows.")
    if doubt := _doubt(scoring, census, forecast):
        return declined(f"a purity of {purity:g} cannot be confirmed, because {doubt}")
    length, found = forecast.lists(census.candidates)
    level = longest_list(length, found, purity)
    if level < LEVELS:
        selection = _listed(name, length[level], found[level], forecast, census)
        return replace(selection, level=level, lines=(*selection.lines, *barred))
    labelled = int((forecast.reference.y == forecast.target).sum())
    return declined(
        f"no list of {name} from these rows can be confirmed at a purity of {purity:g}; the best "
        f"is expected to reach {np.max(found / np.maximum(length, 1)):.3g}, judged by {labelled:,} "
        f"held-out {name} rows. Lower --purity, use --top, or label more sources."
    )


def _by_rank(scoring: Scoring, census: Census, forecast: Forecast, best: _Best) -> Selection:
    reference, count = forecast.reference, len(best.index)
    barred = _barred(scoring, census, untested=False)
    if not count:
        return Selection(("The list is empty: no row can be selected.", *barred))
    cells = cells_of(best.base, best.score, best.brightness, reference, forecast.target)
    found = forecast.lists(cells)[1][0]
    selection = _listed(scoring.model.classes[forecast.target], count, found, forecast, census)
    doubt = _doubt(scoring, census, forecast) if census.population.any() else ""
    if untested := int(reference.untested(best.brightness, forecast.target).sum()):
        doubt = f"{untested:,} of its rows lie {_beyond_labels(scoring)}."
    warning = [f"That purity cannot be confirmed, because {doubt}"] if doubt else []
    lines = (*selection.lines, *warning, *barred)
    return replace(selection, rows=best.index, lines=lines)


def _listed(
    name: str, length: float, found: float, forecast: Forecast, census: Census
) -> Selection:
    completeness = found / max(forecast.targets(census.candidates).sum(), found, 1e-9)
    counts = forecast.class_counts(census.population).sum(axis=0)
    name, rows = called(name), counted(round(length), "row")
    lines = [
        f"Selected {rows}, with an expected yield of {found:,.1f} ({name}): expected "
        f"purity {found / length:.3f}, expected completeness {completeness:.2f}."
    ]
    if counts.any():
        share = counts[forecast.target] / counts.sum()
        lines.append(
            f"The table's share of {name} is estimated at {share:.1%}; that is allowed for "
            "wherever it lowers the purity, never where it would raise it."
        )
    return Selection(tuple(lines), LEVELS, None, found / length, completeness)


def _doubt(scoring: Scoring, census: Census, forecast: Forecast) -> str:
    """Why the survey is no mixture of the labelled classes; "" if it is one."""
    recipe = scoring.model.recipe
    if census.flagged > 0.5 * (census.rows - census.untested) and census.rows >= 20:
        return "most rows are unlike the training rows, or have no measurements."
    magnitudes = [each.kind == "bands" and len(each.keys) == 1 for each in recipe.features]
    judged = ~scoring.binding.unobserved & ~np.array(magnitudes)
    counts = forecast.class_counts(census.population)
    found = misfits(census.values, counts, forecast.reference, recipe.names, judged)
    if not found:
        return ""
    remedy = (
        "Train with --survey, or rank the rows with --top."
        if recipe.is_origin
        else "Reddening (--ebv), another photometric system (--offset) or a band that was not "
        "observed (--without) can do this; --top ranks the rows regardless."
    )
    return f"the table is no mixture of the labelled classes: {'; '.join(found[:3])}. {remedy}"


def _beyond_labels(scoring: Scoring) -> str:
    brightest, faintest = _reference(scoring).tested_range(_target(scoring))
    return (
        f"fainter than {scoring.model.recipe.brightness} = {faintest:.1f} or brighter than "
        f"{brightest:.1f}, where no contaminants were labelled"
    )


def _barred(scoring: Scoring, census: Census, *, untested: bool) -> list[str]:
    lines = []
    if untested and census.untested:
        lines.append(
            f"Purity cannot be confirmed for {census.untested:,} of {census.rows:,} rows, which "
            f"are not selected: they lie {_beyond_labels(scoring)}."
        )
    if census.flagged:
        lines.append(
            f"Not selected, for having no measurements or being unlike any training row: "
            f"{census.flagged:,} of {census.rows:,} rows."
        )
    return lines
