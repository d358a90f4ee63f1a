"""Results that read well in a terminal and in a notebook."""

import html
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from skysieve.core.files import PathLike


class Displayed(ABC):
    @abstractmethod
    def lines(self) -> list[str]:
        """The result in words, as the command prints it."""

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'


class Written(Displayed):
    """A `folder` of outputs, and an account of them."""

    def __init__(self, folder: PathLike, lines: Iterable[str]) -> None:
        self.folder, self._lines = Path(folder), list(lines)

    def lines(self) -> list[str]:
        return self._lines
