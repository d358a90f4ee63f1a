"""Read any table whole."""

from typing import Any

from astropy.table import Table

from skysieve.tables.columns import origin, set_origin

__all__ = ["origin", "read"]


def read(source: Any, *, format: str | None = None, hdu: int | str | None = None) -> Table:
    """A file, astropy Table or pandas DataFrame as an astropy Table with its gaps masked."""
    if isinstance(source, Table):
        return Table(source)
    if hasattr(source, "iloc"):
        return Table.from_pandas(source)
    options = {} if hdu is None else {"hdu": hdu}
    return set_origin(Table.read(source, format=format, **options), str(source))
