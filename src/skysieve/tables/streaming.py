"""Tables larger than memory: chunks in, chunks out, and the pieces that a cluster shares out."""

from typing import TYPE_CHECKING

from skysieve.core.errors import SkysieveError
from skysieve.core.files import PathLike
from skysieve.tables.reading import open_table
from skysieve.tables.source import Chunk, Source
from skysieve.tables.writing import Writer, open_writer

if TYPE_CHECKING:
    from skysieve.tables.formats.parquet import Piece

__all__ = ["Chunk", "Source", "Writer", "list_pieces", "open_piece", "open_table", "open_writer"]


def list_pieces(table: PathLike | Source, rows: int = 1_000_000) -> list["Piece"]:
    """A Parquet file, folder or HATS catalogue as picklable pieces, in row order.

    A piece is whole row groups of one file, and ends once it has `rows` rows. There is always
    at least one.
    """
    from skysieve.tables.formats.parquet import ParquetSource

    source = open_table(table)
    if not isinstance(source, ParquetSource) or source.scratch:
        raise SkysieveError(
            f"{source.name} is not Parquet, so it cannot be shared out; convert it first."
        )
    return list(source.pieces(rows)) or source.files[:1]


def open_piece(piece: "Piece") -> Source:
    """One piece, whose chunks count their rows from the start of the whole table."""
    from skysieve.tables.formats.parquet import ParquetSource

    return ParquetSource([piece])
