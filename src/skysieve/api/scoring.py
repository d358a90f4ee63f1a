"""Scoring and explaining, with the lists and reports that go with them."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy.table import Table

from skysieve.api.display import Displayed
from skysieve.core.errors import SkysieveError, suggest
from skysieve.core.files import PathLike, all_or_none, check_outputs
from skysieve.model.explanation import Explanation, explain
from skysieve.model.gathering import Glimpse, TargetList
from skysieve.model.labels import folded
from skysieve.model.options import ScoringOptions
from skysieve.model.prediction import Prediction, Run
from skysieve.model.tally import Tally
from skysieve.model.trained import Trained
from skysieve.tables.columns import texts
from skysieve.tables.lists import check_list
from skysieve.tables.reading import open_table
from skysieve.tables.source import Chunk, Source
from skysieve.tables.writing import check_writable, open_writer


@dataclass(frozen=True, repr=False)
class Summary(Displayed):
    """What scoring a file found. The expectations are NaN unless a list was selected."""

    rows: int
    selected: int
    expected_purity: float
    expected_completeness: float
    sentences: tuple[str, ...]

    @classmethod
    def of(cls, prediction: Prediction, tally: Tally) -> "Summary":
        chosen = prediction.selection
        expected = (
            (chosen.expected_purity, chosen.expected_completeness) if chosen else (np.nan,) * 2
        )
        return cls(tally.rows, tally.selected, *expected, tuple(prediction.lines(tally)))

    def lines(self) -> list[str]:
        return list(self.sentences)


def score_table(
    model: Trained,
    table: Any,
    options: ScoringOptions,
    output: PathLike | None,
    listing: PathLike | None,
    report: PathLike | None,
) -> tuple[Table | None, Summary]:
    """Score into `output` or, without one, into the table that is returned."""
    check_outputs([output, listing, report], [table])
    if output is not None:
        check_writable(output)
    if listing is not None:
        check_list(listing)
    run = Run(model, open_table(table, format=options.format, hdu=options.hdu), options)
    targets = None if listing is None else TargetList(run.prediction, listing, run.source.head)
    glimpse = None if report is None else Glimpse(run.prediction)
    tables = []
    with all_or_none():
        with nullcontext() if output is None else open_writer(output, meta=run.provenance) as out:
            for piece in run.pieces():
                if out is None:
                    tables.append(piece.table())
                else:
                    out.write(piece.chunk, piece.added)
                for gatherer in filter(None, (targets, glimpse)):
                    gatherer.add(piece)
        if targets:
            targets.write(run.provenance)
        if report is not None and glimpse:
            from skysieve.report.pages import write_prediction_report

            write_prediction_report(report, run.source.name, run.prediction, run.tally, glimpse)
    summary = Summary.of(run.prediction, run.tally)
    if output is not None:
        return None, summary
    scored = run.joined(tables)
    scored.meta["skysieve"]["summary"] = "\n".join(summary.sentences)
    return scored, summary


def explain_one(
    model: Trained,
    table: Any,
    id: object,
    row: int | None,
    options: ScoringOptions,
    report: PathLike | None,
) -> Explanation:
    check_outputs([report], [table])
    source = open_table(table, format=options.format, hdu=options.hdu)
    scoring = Run(model, source, options).prediction.scoring
    if id is not None and row is not None:
        raise SkysieveError("Give --id or --row, not both.")
    if id is not None:
        row = _row_with_id(source, scoring.binding.roles.id, str(id))
    elif row is None and source.rows != 1:
        raise SkysieveError("Say which source to explain with --id, or with --row.")
    row = 1 if row is None else row
    scored = scoring.score(_row(source, row))
    (explanation,) = explain(scoring, scored, [f"Row {row}" if id is None else str(id)])
    if report is not None:
        from skysieve.report.pages import write_explanation_report

        write_explanation_report(report, model, explanation)
    return explanation


def _row_with_id(source: Source, column: str | None, wanted: str) -> int:
    if column is None:
        raise SkysieveError(
            f"{source.name} has no id column; name it with --column id=NAME, or use --row."
        )
    rows: list[int] = []
    for chunk in source.chunks(columns=[column]):
        ids = texts(chunk.table(), column)
        rows += (np.flatnonzero(ids == wanted.strip()) + chunk.start + 1).tolist()
    known = texts(source.head, column).tolist()
    rows = rows or [row for row, each in enumerate(known, 1) if folded(each) == folded(wanted)]
    if not rows:
        raise SkysieveError(f"{source.name} has no {column} {wanted!r}. {suggest(wanted, known)}")
    if len(rows) > 1:
        listed = ", ".join(map(str, rows[:10]))
        raise SkysieveError(f"{source.name}: {wanted!r} is in rows {listed}; choose with --row.")
    return rows[0]


def _row(source: Source, row: int) -> Chunk:
    for chunk in source.chunks():
        if chunk.start < row <= chunk.start + len(chunk):
            return chunk.take(np.array([row - 1 - chunk.start]))
    raise SkysieveError(
        f"{source.name} has no row {row}; its rows count from 1 to {source.rows:,}."
    )
