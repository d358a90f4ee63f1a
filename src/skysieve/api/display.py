"""The result of a job that writes a folder."""

from collections.abc import Iterable
from pathlib import Path

from skysieve.core.files import PathLike
from skysieve.model.display import Displayed


class Written(Displayed):
    """A `folder` of outputs, and an account of them."""

    def __init__(self, folder: PathLike, lines: Iterable[str]) -> None:
        self.folder, self._lines = Path(folder), list(lines)

    def lines(self) -> list[str]:
        return self._lines
