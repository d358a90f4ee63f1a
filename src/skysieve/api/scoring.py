"""Scoring and explaining, with the lists and reports that go with them."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from skysieve.core.errors import SkysieveError, suggest
from skysieve.core.files import PathLike, all_or_none, check_outputs
from skysieve.model.display import Displayed
from skysieve.model.explanation import Explanation, explain
from skysieve.model.gathering import Gatherer, Glimpse, TargetList
from skysieve.model.labels import folded
from skysieve.model.options import ScoringOptions
from skysieve.model.prediction import Prediction, Run
from skysieve.model.tally import Tally
from skysieve.model.trained import Trained
from skysieve.tables.columns import texts
from skysieve.tables.folders import check_folder, means_folder, open_folder_writer
from skysieve.tables.lists import check_list
from skysieve.tables.reading import open_table
from skysieve.tables.source import Chunk, Source
from skysieve.tables.writing import Writer, check_writable, open_writer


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


class Extras:
    """The list and the report, of which either or both may not be wanted."""

    def __init__(self, listing: PathLike | None, report: PathLike | None) -> None:
        self.listing, self.report = listing, report
        self._gatherers: list[Gatherer] = []

    def check(self, table: Any, output: PathLike | None = None) -> None:
        """Refuse, before any work, outputs that clash with `table` or with one another."""
        check_outputs([output, self.listing, self.report], [table])
        if self.listing is not None:
            check_list(self.listing)
        for path in filter(None, (self.listing, self.report)):
            if output is not None and Path(output).resolve() in Path(path).resolve().parents:
                raise SkysieveError(f"{path} lies in {output}, which is replaced; put it beside.")

    def start(self, run: Run) -> list[Gatherer]:
        """What must be shown every piece of the run."""
        if self.listing is not None:
            self._gatherers.append(TargetList(run.prediction, self.listing, run.source.head))
        if self.report is not None:
            self._gatherers.append(Glimpse(run.prediction))
        return self._gatherers

    def write(self, run: Run) -> None:
        for gatherer in self._gatherers:
            if isinstance(gatherer, TargetList):
                gatherer.write(run.provenance)
            elif self.report is not None:
                from skysieve.report.pages import write_prediction_report

                write_prediction_report(
                    self.report, run.source, run.prediction, run.tally, gatherer
                )


def score_table(
    model: Trained,
    table: Any,
    options: ScoringOptions,
    output: PathLike | None,
    listing: PathLike | None,
    report: PathLike | None,
) -> tuple[Table | None, Summary]:
    """Score into `output`, a file or a folder, or without one into the table that is returned."""
    extras = Extras(listing, report)
    extras.check(table, output)
    if output is not None:
        (check_folder if means_folder(output) else check_writable)(output)
    run = Run(model, open_table(table, format=options.format, hdu=options.hdu), options)
    gatherers, tables = extras.start(run), []
    with all_or_none():
        with nullcontext() if output is None else _writer(output, run.provenance) as out:
            for piece in run.pieces():
                if out is None:
                    tables.append(piece.table())
                else:
                    out.write(piece.chunk, piece.arrow())
                for gatherer in gatherers:
                    gatherer.add(piece)
        extras.write(run)
    summary = Summary.of(run.prediction, run.tally)
    if output is not None:
        return None, summary
    scored = run.joined(tables)
    scored.meta["skysieve"]["summary"] = "\n".join(summary.sentences)
    return scored, summary


def _writer(output: PathLike, meta: dict[str, str]) -> AbstractContextManager[Writer]:
    return (open_folder_writer if means_folder(output) else open_writer)(output, meta=meta)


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

        write_explanation_report(report, model, explanation, source.provenance.get("mock", ""))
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
