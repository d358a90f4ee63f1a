"""`reproduce`."""

from importlib import import_module
from typing import Any

from skysieve.api.display import Written
from skysieve.core.errors import SkysieveError, suggest
from skysieve.core.files import PathLike
from skysieve.model.options import TrainingOptions

PAPERS = ("mohammadi2022", "sante2024")


def reproduce(
    paper: str,
    tables: Any,
    label: str | None = None,
    *,
    output: PathLike,
    test: Any = None,
    folds: int | None = None,
    **options: Any,
) -> Written:
    """Run a paper's protocol on `tables`, and write its tables and figures in `output`."""
    if paper not in PAPERS:
        raise SkysieveError(f"There is no protocol {paper!r}. {suggest(paper, PAPERS)}")
    protocol = import_module(f"skysieve.papers.{paper}")
    chosen = TrainingOptions.of(label=label, **options)
    return Written(output, protocol.run(tables, chosen, output, test=test, folds=folds))
