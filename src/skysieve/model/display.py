"""Results that read well in a terminal and in a notebook."""

import html
from abc import ABC, abstractmethod


class Displayed(ABC):
    @abstractmethod
    def lines(self) -> list[str]:
        """The result in words, as the command prints it."""

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'
