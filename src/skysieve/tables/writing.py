"""Write a table, whole or not at all."""

from astropy.table import Table

from skysieve.core.files import PathLike, written_whole


def write(table: Table, path: PathLike, *, format: str | None = None) -> None:
    """Write `table` in the format that the extension of `path` names."""
    with written_whole(path) as draft:
        Table(table, meta={"comments": []}, copy=False).write(draft, format=format)
