"""FITS tables. astropy decodes each run of rows; the gaps that it misses are found here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from astropy.io import fits
from astropy.table import Table, vstack

from skysieve.core.arrays import Array, Bools
from skysieve.core.errors import SkysieveError
from skysieve.tables.columns import values_and_gaps
from skysieve.tables.source import Source, choose_table, spans
from skysieve.tables.tidying import build_column, checked_names, notes_of, tidy

RECORD = 2880


@dataclass(frozen=True)
class _Extension:
    header: fits.Header
    offset: int


class FitsSource(Source):
    def __init__(self, path: Path, name: str, hdu: int | str | None) -> None:
        self.path, self.name = path, name
        with path.open("rb") as file, fits.open(file, memmap=False) as hdus:
            tables = [
                (number, _Extension(each.header, each.fileinfo()["datLoc"]))
                for number, each in enumerate(hdus)
                if isinstance(each, fits.BinTableHDU | fits.TableHDU)
            ]
        found = [
            (n, str(e.header.get("EXTNAME", "unnamed")), e.header["NAXIS2"]) for n, e in tables
        ]
        if hdu is None and any(title == "LDAC_OBJECTS" for _, title, _ in found):
            hdu = "LDAC_OBJECTS"  # a mosaic has one for each detector
        self.extensions = [tables[index][1] for index in choose_table(found, hdu, name)]
        header = self.extensions[0].header
        checked_names([header.get(f"TTYPE{n + 1}", "") for n in range(header["TFIELDS"])], name)
        for each in self.extensions:
            size = each.header["NAXIS1"] * each.header["NAXIS2"] + each.header["PCOUNT"]
            if each.offset + size > path.stat().st_size:
                raise SkysieveError(f"{name} ends before its last row; copy or download it again.")
        self.rows = sum(each.header["NAXIS2"] for each in self.extensions)
        self.names = self._read(self.extensions[0], 0, min(header["NAXIS2"], 1), None).colnames
        pairs = [str(value).partition("=") for value in header["SIEVE*"].values()]
        self.provenance = {unquote(key): unquote(value) for key, _, value in pairs}

    def blocks(self, rows: int, names: list[str]) -> Iterator[Table]:
        for start, stop in spans(self.rows, rows):
            parts = []
            for each in self.extensions:
                count = each.header["NAXIS2"]
                if max(start, 0) < min(stop, count) or not self.rows:
                    parts.append(self._read(each, max(start, 0), min(stop, count), names))
                start, stop = start - count, stop - count
            yield parts[0] if len(parts) == 1 else vstack(parts, "exact", "silent")

    def _read(self, extension: _Extension, start: int, stop: int, names: list[str] | None) -> Table:
        header = extension.header.copy()
        width, total = header["NAXIS1"], header["NAXIS2"]
        with self.path.open("rb") as file:
            file.seek(extension.offset + start * width)
            data = file.read((stop - start) * width)
            file.seek(extension.offset + total * width)
            heap = file.read(header["PCOUNT"])
        header["NAXIS2"] = stop - start
        if "THEAP" in header:
            header["THEAP"] -= (total - stop + start) * width
        kind = fits.TableHDU if header["XTENSION"] == "TABLE" else fits.BinTableHDU
        hdu = kind.fromstring(
            b"".join((header.tostring().encode(), data, heap, bytes(RECORD))),
            uint=True,
            character_as_bytes=True,
        )
        return _decoded(hdu, names, self.name)


def _decoded(hdu: Any, names: list[str] | None, place: str) -> Table:
    stored = np.ndarray.view(hdu.data, np.ndarray)
    numbered = {column.name: (n, column) for n, column in enumerate(hdu.columns, 1)}
    table = Table.read(hdu, unit_parse_strict="silent", mask_invalid=False)
    table.meta = {}
    for name in table.colnames:
        if names is not None and name.strip() not in names and name in numbered:
            table.remove_column(name)
        elif name in numbered and isinstance(table[name], np.ndarray):
            number, column = numbered[name]
            values, gaps = values_and_gaps(table[name])
            if values.dtype.kind == "O" and "A" in column.format:
                values = np.array(["".join(cell) for cell in values], str)
            elif values.dtype.kind != "O" and stored[name].size == gaps.size:
                gaps = gaps | _stored_gaps(stored[name], column, hdu).reshape(gaps.shape)
            notes = _notes(hdu.header, number) | notes_of(table[name])
            table[name] = build_column(name, values, gaps, notes)
    table = tidy(table, place)
    return table if names is None else Table([table[name] for name in names], copy=False)


def _stored_gaps(stored: Array, column: Any, hdu: Any) -> Bools:
    """Gaps that astropy reads as values: blanks as 0, null booleans, and scaled nulls."""
    if isinstance(hdu, fits.TableHDU):
        return np.isin(np.strings.strip(stored), [b"", str(column.null or "").strip().encode()])
    if column.format.format == "L":
        return stored == 0
    if stored.dtype.kind in "iu" and isinstance(column.null, int):
        return stored == column.null
    return np.zeros(stored.shape, bool)


def _notes(header: fits.Header, number: int) -> dict[str, str]:
    notes = {"description": header.get(f"TCOMM{number}"), "ucd": header.get(f"TUCD{number}")}
    if "CDS-CAT" in header:  # VizieR puts both in the comments of other cards
        comments = [
            header.comments[key] for key in (f"TBCOL{number}", f"TFORM{number}") if key in header
        ]
        ucd = re.search(r"UCD=(\S+)", " ".join(comments))
        notes = {"description": header.comments[f"TTYPE{number}"], "ucd": ucd and ucd[1]} | {
            key: note for key, note in notes.items() if note
        }
    return {key: unquote(str(note)) for key, note in notes.items() if note}
