"""HDF5 files that are written in numbered parts, read as if they were one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from skysieve.core.arrays import Array, Ints
from skysieve.core.errors import SkysieveError

Rows = range | Ints  # ascending, and counted over all the parts

BLOCK_ROWS = 1 << 20
_NUMBERED = re.compile(r"(?P<stem>.+)\.(?P<part>\d+)(?P<suffix>\.(?:hdf5|h5))")


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """The file, with any failure to read it turned into an error that names it."""
    if not path.exists():
        raise SkysieveError(f"{path} does not exist.")
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, KeyError) as error:
        raise SkysieveError(f"{path} is not HDF5, or is damaged or incomplete: {error}") from error


def scalars(node: h5py.HLObject) -> dict[str, Any]:
    """A node's attributes. Some writers store a scalar as an array of one, or text as bytes."""
    values = {name: np.squeeze(value).tolist() for name, value in node.attrs.items()}
    return {k: v.decode(errors="replace") if isinstance(v, bytes) else v for k, v in values.items()}


def header(path: Path) -> dict[str, Any]:
    """The run's settings, from whichever of the usual groups holds them."""
    with opened(path) as file:
        groups = [scalars(file[name]) for name in ("Parameters", "Units", "Header") if name in file]
    return {name: value for group in groups for name, value in group.items()}


def stem(path: Path) -> str:
    """The name that all the parts share."""
    return named["stem"] if (named := _NUMBERED.fullmatch(path.name)) else path.stem


def all_parts(path: Path, count_attribute: str) -> list[Path]:
    """Every part of the set to which `path` belongs, in numeric order."""
    settings = header(path)
    count, named = settings.get(count_attribute), _NUMBERED.fullmatch(path.name)
    if count == 1 or "CutoutType" in settings or not (named or count):
        return [path]
    if named is None:
        raise SkysieveError(
            f"{path} is one of {count:g} parts, by its {count_attribute}, but the others cannot "
            "be found; name them NAME.0.hdf5, NAME.1.hdf5 and so on, in one folder."
        )
    siblings = (_NUMBERED.fullmatch(each.name) for each in path.parent.iterdir())
    found = {int(m["part"]): m[0] for m in siblings if m and m["stem"] == named["stem"]}
    count = max(int(count or max(found) + 1), int(named["part"]) + 1)
    if (gap := next((part for part in range(count) if part not in found), None)) is not None:
        raise SkysieveError(
            f"{path.with_name(f'{named[1]}.{gap}{named[3]}')} is missing: it is one of {count} "
            "parts, and all must be in one folder."
        )
    return [path.with_name(found[part]) for part in range(count)]


class Parts:
    """The datasets of a group are columns, whose rows run on from one part to the next."""

    def __init__(self, paths: list[Path]) -> None:
        self.paths, self.path = paths, paths[0]
        self._starts: dict[str, Ints] = {}

    def count(self, group: str) -> int:
        """The number of rows, from the datasets' shapes, since a header's counts can be stale."""
        return int(self._first_rows(group)[-1])

    def describe(self, group: str, name: str) -> tuple[tuple[int, ...], dict[str, Any]] | None:
        """The shape of one row of a dataset, and its attributes; None if there is no such one."""
        for path, size in zip(self.paths, np.diff(self._first_rows(group)), strict=True):
            if size:
                with opened(path) as file:
                    node = file[group].get(name)
                    return (node.shape[1:], scalars(node)) if hasattr(node, "shape") else None
        return None

    def read(self, group: str, name: str, rows: Rows | None = None) -> Array:
        return np.concatenate(list(self.blocks(group, name, rows)))

    def blocks(self, group: str, name: str, rows: Rows | None = None) -> Iterator[Array]:
        """The `rows` of a dataset, a block at a time. Blocks that hold none are not read."""
        starts = self._first_rows(group).tolist()
        rows = range(starts[-1]) if rows is None else rows
        for path, start, end in zip(self.paths, starts, starts[1:], strict=False):
            if not len(_between(rows, start, end)):
                continue
            with opened(path) as file:
                dataset = file[group].get(name)
                if dataset is None or len(dataset) != end - start:
                    raise SkysieveError(
                        f"{path}: {group}/{name} is missing, or lacks the {end - start:,} rows "
                        "of its group; fetch the file again."
                    )
                for low in range(start, end, BLOCK_ROWS):
                    if len(wanted := _between(rows, low, min(low + BLOCK_ROWS, end))):
                        block = dataset[wanted[0] - start : wanted[-1] + 1 - start]
                        yield block if isinstance(wanted, range) else block[wanted - wanted[0]]

    def _first_rows(self, group: str) -> Ints:
        if group not in self._starts:
            self._starts[group] = np.cumsum([0, *(_length(path, group) for path in self.paths)])
        return self._starts[group]


def _length(path: Path, group: str) -> int:
    with opened(path) as file:
        nodes = file[group].values() if isinstance(file.get(group), h5py.Group) else ()
        return next((len(node) for node in nodes if getattr(node, "shape", ())), 0)


def _between(rows: Rows, low: int, high: int) -> Rows:
    if isinstance(rows, range):
        return range(max(rows.start, low), min(rows.stop, high))
    return rows[np.searchsorted(rows, low) : np.searchsorted(rows, high)]
