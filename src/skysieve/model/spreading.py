"""Score a table whose parts are taken up elsewhere: by other processes, or on other machines."""

import copy
import operator
import pickle
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from pathlib import Path
from typing import Any

from skysieve.core.errors import SkysieveError
from skysieve.core.version import __version__
from skysieve.model.gathering import Gatherer
from skysieve.model.options import ScoringOptions
from skysieve.model.prediction import Prediction, Run, chunk_rows
from skysieve.model.scoring import Scored, Scoring
from skysieve.model.tally import Tally
from skysieve.model.trained import Trained
from skysieve.tables.folders import open_part
from skysieve.tables.source import Source

# Applies a function to each part, and adds up the results in row order. The text names the pass.
Spread = Callable[[Callable[[Source], Any], str], Any]


@dataclass(frozen=True)
class Packed:
    """A function, with the model in it, as bytes that each worker unpacks only once."""

    content: bytes
    version: str

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Packed":
        return cls(pickle.dumps(function), __version__)

    def __call__(self, *arguments: Any) -> Any:
        if self.version != __version__:
            raise SkysieveError(
                f"A worker has skysieve {__version__}, and this machine has {self.version}; "
                "install the same version on both."
            )
        return _unpacked(self.content)(*arguments)


_unpacked = lru_cache(maxsize=1)(pickle.loads)


@dataclass(frozen=True)
class _Outcome:
    tally: Tally
    kept: tuple[Any, ...]  # by each gatherer

    def __add__(self, other: "_Outcome") -> "_Outcome":
        return _Outcome(self.tally + other.tally, tuple(map(operator.add, self.kept, other.kept)))


class SpreadRun(Run):
    """A run whose passes go through `spread`. Here only the head of `source` is read."""

    def __init__(
        self, model: Trained, source: Source, options: ScoringOptions, spread: Spread
    ) -> None:
        self._spread = spread
        super().__init__(model, source, options)

    def finish(self, gatherers: list[Gatherer], folder: Path | None = None) -> None:
        """The last pass: set `tally`, fill the gatherers, and write the parts into `folder`."""
        task = partial(_finish, self.prediction, gatherers, folder, self.provenance)
        outcome = self._spread(task, "Scoring")
        self.tally = outcome.tally
        self.tally.check_filled(self._scoring, self.source.name)
        for gatherer, kept in zip(gatherers, outcome.kept, strict=True):
            gatherer.kept = kept

    def _summarise(self, function: Callable[[Scored], Any]) -> Any:
        return self._spread(partial(_summarise, self._scoring, function), "Surveying")


def _summarise(scoring: Scoring, function: Callable[[Scored], Any], part: Source) -> Any:
    chunks = part.chunks(chunk_rows(part, scoring.model), scoring.columns)
    return reduce(operator.add, (function(scoring.score(chunk)) for chunk in chunks))


def _finish(
    prediction: Prediction,
    gatherers: list[Gatherer],
    folder: Path | None,
    meta: dict[str, str],
    part: Source,
) -> _Outcome:
    """Safe to run twice on a part, as happens when a worker dies: its file is replaced whole."""
    gatherers, tallies = [copy.copy(each) for each in gatherers], []
    with nullcontext() if folder is None else open_part(folder, part.first_row, meta) as out:
        for chunk in part.chunks(chunk_rows(part, prediction.scoring.model)):
            piece = prediction.piece(chunk)
            tallies.append(piece.tally)
            if out:
                out.write(piece.chunk, piece.arrow())
            for gatherer in gatherers:
                gatherer.add(piece)
    return _Outcome(reduce(operator.add, tallies), tuple(each.kept for each in gatherers))
