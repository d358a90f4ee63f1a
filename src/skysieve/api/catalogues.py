"""`inspect`, `match` and `extract`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy import units
from astropy.table import Table

from skysieve.core.errors import SkysieveError
from skysieve.core.text import aligned, plain
from skysieve.model.display import Displayed
from skysieve.model.inputs import as_inputs, rows_where
from skysieve.model.labels import check_renames, class_codes
from skysieve.model.options import TableOptions, TrainingOptions
from skysieve.tables.columns import find_column, origin, texts, values_and_gaps
from skysieve.tables.matching import LabelSet, attach_labels
from skysieve.tables.reading import open_table, read
from skysieve.tables.roles import Roles, recognise
from skysieve.tables.roles.values import clean, has_sky_position, sky_position
from skysieve.tables.tidying import PROVENANCE
from skysieve.tables.where import Where
from skysieve.tables.wording import counted


@dataclass(frozen=True, repr=False)
class Inspection(Displayed):
    """`columns` has each one's name, type, unit, role, and numbers of gaps and of sentinels."""

    name: str
    rows: int
    columns: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return plain({"name": self.name, "rows": self.rows, "columns": self.columns})

    def lines(self) -> list[str]:
        cells = [[str(value or "") for value in column.values()] for column in self.columns]
        size = f"{counted(self.rows, 'row')}, {counted(len(self.columns), 'column')}"
        return [f"{self.name}: {size}", *aligned([list(self.columns[0]), *cells])]


def inspect(table: Any, **options: Any) -> Inspection:
    """A table's rows, columns, units, gaps and recognised roles."""
    chosen = TableOptions.of(**options)
    source = open_table(table, format=chosen.format, hdu=chosen.hdu)
    roles = recognise(source.head, chosen.reading.columns)
    described = roles.describe()
    columns: dict[str, dict[str, Any]] = {
        each.name: {"name": each.name, "type": _type(each), "unit": str(each.unit or "")}
        | {"gaps": 0, "sentinels": 0, "role": described[each.name]}
        for each in source.head.itercols()
    }
    rows = 0
    for chunk in source.chunks():
        part = _filtered(chunk.table(), chosen.where, roles)
        rows += len(part)
        for name, column in columns.items():
            values, gaps = values_and_gaps(part[name])
            column["gaps"] += int(gaps.all(axis=tuple(range(1, gaps.ndim))).sum())
            if values.ndim == 1 and values.dtype.kind in "iuf":
                column["sentinels"] += clean(part, roles.by_column[name]).sentinels
    return Inspection(source.name, rows, list(columns.values()))


def _type(column: Any) -> str:
    name = "text" if column.dtype.kind in "SUOT" else column.dtype.name
    return name + "".join(f"[{size}]" for size in column.shape[1:])


def _filtered(table: Table, where: str | None, roles: Roles) -> Table:
    return table[rows_where(Where(where), table, roles)] if where else table


def match(
    table: Any,
    labels: Any,
    *,
    radius: Any = "1arcsec",
    id: str | None = None,
    name: str = "label",
    **options: Any,
) -> Table:
    """`table` with one more column, `name`, holding the labels of its counterparts in `labels`.

    Rows are matched within `radius` (arcseconds, unless it has a unit), or by the column `id`, or
    by recognised ids where a table has no positions. `labels` is as the tables of `train`, and the
    keywords `label` and `classes` apply to them. `meta["skysieve"]["summary"]` says what matched.
    """
    chosen = TrainingOptions.of(**options)
    catalogue = read(table, format=chosen.format, hdu=chosen.hdu)
    inputs = as_inputs(labels)
    others = [read(each.source) for each in inputs]
    stated = chosen.reading.columns
    for text in stated.values():
        names = [name for each in (catalogue, *others) for name in each.colnames]
        find_column(dict.fromkeys(names), text.split(":")[0], origin(catalogue))
    catalogue = _filtered(catalogue, chosen.where, _roles(catalogue, stated))
    words = [each.labels(other, chosen.label) for each, other in zip(inputs, others, strict=True)]
    check_renames(np.concatenate(words), chosen.renames, "the label table")
    sets = []
    for each, other, own in zip(inputs, others, words, strict=True):
        codes, classes = class_codes(
            own, None if each.one_class else chosen.renames, (), origin(other)
        )
        sets.append(
            LabelSet(origin(other), np.array([*classes, ""])[codes], **_keys(other, stated, id))
        )
    keys, arcsec = _keys(catalogue, stated, id), _arcseconds(radius)
    matched, summary = attach_labels(catalogue, sets, radius_arcsec=arcsec, column=name, **keys)
    return _with_summary(matched, summary.lines())


def _roles(table: Table, stated: Any) -> Roles:
    """A `--column` holds in each table that has that column."""
    own = {role: text for role, text in stated.items() if text.split(":")[0] in table.colnames}
    return recognise(table, own)


def _keys(table: Table, stated: Any, id: str | None) -> dict[str, Any]:
    if id:
        return {"ids": texts(table, id)}
    roles = _roles(table, stated)
    keys = {"ids": texts(table, roles.id)} if roles.id else {}
    if has_sky_position(roles):
        keys["ra"], keys["dec"] = sky_position(table, roles)
    return keys


def _arcseconds(radius: Any) -> float:
    try:
        angle = units.Quantity(radius.replace('"', "arcsec") if isinstance(radius, str) else radius)
        return float(angle.value if angle.unit == "" else angle.to_value(units.arcsec))
    except (TypeError, ValueError):
        raise SkysieveError(f"--radius {radius} is not an angle; write it as in 1arcsec.") from None


def extract(snapshots: Any, **options: Any) -> Table:
    """The star particles of simulated galaxies, centred and aligned, in physical units.

    The keywords are the options of `skysieve extract`. `meta["skysieve"]["summary"]` says what was
    done and what could not be.
    """
    from skysieve.simulations.extraction import extract as read_snapshots

    given = {name: value for name, value in options.items() if value is not None}
    return _with_summary(*read_snapshots(snapshots, **given))


def _with_summary(table: Table, lines: list[str]) -> Table:
    table.meta[PROVENANCE] = {**table.meta.get(PROVENANCE, {}), "summary": "\n".join(lines)}
    return table
