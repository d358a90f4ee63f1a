"""Score a whole table, a chunk at a time on every core, into memory or into a file."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from astropy.table import Table

from skysieve.core.arrays import Array, Floats, Ints
from skysieve.core.progress import bar
from skysieve.core.threads import thread_map
from skysieve.core.version import __version__
from skysieve.model.options import ScoringOptions
from skysieve.model.scoring import Scored, Scoring
from skysieve.model.selection import Selection, survey
from skysieve.model.tally import Tally, shares_line
from skysieve.model.trained import Trained
from skysieve.tables.arrow import from_numpy
from skysieve.tables.columns import carried
from skysieve.tables.source import Chunk, Source
from skysieve.tables.stacking import concatenated
from skysieve.tables.tidying import PROVENANCE

CHUNK_ROWS = 65_536
CHUNK_CELLS = 2_000_000
# Up to this many rows, the scores of a first pass are kept for the next.
REMEMBERED_ROWS = 500_000


def chunk_rows(source: Source, model: Trained) -> int:
    return min(CHUNK_ROWS, CHUNK_CELLS // max(len(source.names), len(model.classes)))


@dataclass(frozen=True, eq=False)
class Piece:
    """The wanted rows of one chunk, with the columns that scoring adds to them."""

    chunk: Chunk
    rows: Ints  # each one's place in the whole table
    columns: dict[str, Array]  # with `sieve_class` as an index of `labels`
    labels: Array
    tally: Tally

    @cached_property
    def added(self) -> Table:
        named = {"sieve_class": self.labels[self.columns["sieve_class"]]}
        return Table(self.columns | named, copy=False)

    def arrow(self) -> pa.Table:
        """`added`, without the cost of NumPy's fixed-width text."""
        arrays = {name: from_numpy(values) for name, values in self.columns.items()}
        arrays["sieve_class"] = from_numpy(self.labels).take(arrays["sieve_class"])
        return pa.Table.from_arrays(list(arrays.values()), list(arrays))

    def table(self, rows: Ints | None = None) -> Table:
        """Some rows or all, with the added columns and those of its own that are `carried`."""
        table = (self.chunk if rows is None else self.chunk.take(rows)).table()
        kept = carried(table.colnames, self.columns)
        table.keep_columns(list(kept))
        table.rename_columns(list(kept), list(kept.values()))
        added = self.added if rows is None else self.added[rows]
        table.add_columns(list(added.itercols()), copy=False)
        return table


@dataclass(frozen=True, eq=False)
class Prediction:
    """Everything that is settled before the last pass. It can be sent to another process."""

    scoring: Scoring
    selection: Selection | None
    shares: Floats

    def piece(self, chunk: Chunk, scored: Scored | None = None) -> Piece:
        scoring, model = self.scoring, self.scoring.model
        scored = scored or scoring.score(chunk)
        added = scoring.added(chunk, scored)
        if self.selection:
            added["sieve_selected"] = self.selection.selected(scoring, scored)
        rows = np.flatnonzero(scored.wanted)
        if len(rows) < len(chunk):
            added = {name: values[rows] for name, values in added.items()}
            chunk = chunk.take(rows)
        labels = np.array(model.classes).astype(np.int64 if model.whole_numbers else str)
        return Piece(chunk, rows + chunk.start, added, labels, Tally.of(scored, added))

    @property
    def provenance(self) -> dict[str, str]:
        """What goes into the output's header."""
        model = self.scoring.model
        notes = {
            "version": __version__,
            "method": model.method,
            "shares": shares_line(self.scoring, self.shares),
            "selection": " ".join(self.selection.lines) if self.selection else "",
            "mock": model.mock,
            "proxy": model.proxy,
        }
        return {key: text for key, text in notes.items() if text}

    def lines(self, tally: Tally) -> list[str]:
        model = self.scoring.model
        lines = tally.lines(self.scoring, self.shares)
        lines += [f"The model was trained on mock data: {model.mock}"] if model.mock else []
        lines += [model.proxy] if model.proxy else []
        return lines + list(self.selection.lines if self.selection else ())


class Run:
    """One table's scoring in this process. `tally` is complete once `pieces` is used up."""

    tally: Tally

    def __init__(self, model: Trained, source: Source, options: ScoringOptions) -> None:
        self.source, self._jobs = source, options.jobs
        self._rows = chunk_rows(source, model)
        self._remembered: dict[int, Scored] = {}
        self._scoring = Scoring.of(model, source.head, options)
        self.prediction = Prediction(*survey(self._scoring, self._summarise))

    @property
    def provenance(self) -> dict[str, str]:
        own = self.prediction.provenance
        return {k: v for k, v in self.source.provenance.items() if k != "selection"} | own

    def pieces(self) -> Iterator[Piece]:
        def piece(chunk: Chunk) -> Piece:
            return self.prediction.piece(chunk, self._remembered.get(chunk.start))

        for index, each in enumerate(self._map(piece, "Scoring")):
            self.tally = self.tally + each.tally if index else each.tally
            yield each
        self.tally.check_filled(self._scoring, self.source.name)

    def joined(self, tables: list[Table]) -> Table:
        table = concatenated(tables)
        table.meta[PROVENANCE] = self.provenance
        return table

    def _summarise(self, function: Callable[[Scored], Any]) -> Any:
        def summary(chunk: Chunk) -> Any:
            scored = self._remembered.get(chunk.start) or self._scoring.score(chunk)
            if self.source.rows <= REMEMBERED_ROWS:
                self._remembered[chunk.start] = scored
            return function(scored)

        return reduce(operator.add, self._map(summary, "Surveying", self._scoring.columns))

    def _map(
        self, function: Callable[[Chunk], Any], description: str, columns: list[str] | None = None
    ) -> Iterator[Any]:
        chunks = self.source.chunks(self._rows, columns)
        with bar(description, self.source.rows, unit=" rows", unit_scale=True) as progress:
            for rows, result in thread_map(lambda c: (len(c), function(c)), chunks, self._jobs):
                progress.update(rows)
                yield result
