"""Read the tables that carry labels, and apply `--where`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Table

from skysieve.core.arrays import Array, Bools, Floats
from skysieve.core.errors import SkysieveError
from skysieve.model.options import TableOptions
from skysieve.tables.columns import find_column, numbers, texts
from skysieve.tables.reading import open_table
from skysieve.tables.roles import Roles, measured
from skysieve.tables.where import Where

LARGE_ROWS = 1_000_000


@dataclass(frozen=True)
class Input:
    """A table, and the one class of all its rows if it was given as TABLE=CLASS."""

    source: Any
    one_class: str | None = None

    def read(self, options: TableOptions) -> Table:
        table = open_table(self.source, format=options.format, hdu=options.hdu).view()
        if len(table) > LARGE_ROWS:
            table.convert_unicode_to_bytestring()  # a quarter of the memory
        return table

    def labels(self, table: Table, label: str | None) -> Array:
        if self.one_class:
            return np.full(len(table), self.one_class)
        try:
            return texts(table, find_column(table, label or "label"))
        except SkysieveError as error:
            raise SkysieveError(
                f"{error} Name the labels with --label, or give the table one class as TABLE=CLASS."
            ) from None


def as_inputs(tables: Any) -> list[Input]:
    """From one table or a list. Each may be "path=class" or a (table, class) pair."""
    is_pair = isinstance(tables, tuple) and len(tables) == 2 and isinstance(tables[1], str)
    if is_pair and not Path(tables[1]).exists() and "=" not in tables[1]:
        return [Input(*tables)]
    if isinstance(tables, list | tuple):
        if not tables:
            raise SkysieveError("No table was given.")
        return [each for table in tables for each in as_inputs(table)]
    if isinstance(tables, str | os.PathLike) and not Path(tables).exists():
        path, _, name = os.fspath(tables).rpartition("=")
        if path and name.strip() and os.sep not in name:
            return [Input(path, name.strip())]
    return [Input(tables)]


def rows_where(where: Where, table: Table, roles: Roles) -> Bools:
    """`--where`, in each column's own unit, with sentinels such as 99 taken for gaps."""

    def without_sentinels(table: Table, name: str) -> Floats:
        return np.where(np.isnan(measured(table, name, roles)), np.nan, numbers(table, name))

    return where.mask(table, without_sentinels)


def sentinel_notes(counts: dict[str, int]) -> list[str]:
    found = ", ".join(f"{count:,} in {column}" for column, count in counts.items())
    return [f"Sentinel values such as 99 or -9999 were read as gaps: {found}."] if counts else []
