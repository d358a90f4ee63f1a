"""Scoring beyond one process, with the `dask` extra."""

from functools import partial
from importlib.util import find_spec
from typing import Any

from skysieve.api.scoring import Extras, Summary
from skysieve.core.errors import SkysieveError
from skysieve.core.files import PathLike, all_or_none
from skysieve.model.options import ScoringOptions
from skysieve.model.spreading import SpreadRun
from skysieve.model.trained import Trained
from skysieve.tables.folders import check_folder, open_folder
from skysieve.tables.streaming import list_pieces, open_table

# A small table is still cut into about this many pieces, where its row groups allow.
PIECES = 64
PIECE_ROWS = (10_000, 1_000_000)


def score_on_cluster(
    model: Trained,
    table: PathLike,
    options: ScoringOptions,
    output: PathLike,
    listing: PathLike | None,
    report: PathLike | None,
    scheduler: Any,
) -> Summary:
    """Score Parquet into a folder. The workers must see both under the same paths as we do."""
    if not all(map(find_spec, ("distributed", "cryptography"))):
        raise SkysieveError(
            "--scheduler needs the extra skysieve[dask]; in a clone, run pip install '.[dask]'"
        )
    from skysieve.model.cluster import connected, spread_pieces

    extras = Extras(listing, report)
    extras.check(table, output)
    check_folder(output)
    source = open_table(table, format=options.format, hdu=options.hdu)
    pieces = list_pieces(source, sorted((*PIECE_ROWS, source.rows // PIECES))[1])
    with all_or_none(), connected(scheduler, options.jobs) as client:
        run = SpreadRun(model, source, options, partial(spread_pieces, client, pieces))
        with open_folder(output) as folder:
            run.finish(extras.start(run), folder)
        extras.write(run)
    return Summary.of(run.prediction, run.tally)


def score_frame(
    model: Trained,
    frame: Any,
    options: ScoringOptions,
    listing: PathLike | None,
    report: PathLike | None,
) -> Any:
    """A Dask DataFrame or an LSDB catalogue with the scores added, still to be computed."""
    from skysieve.model.frames import FrameRun

    extras = Extras(listing, report)
    extras.check(frame)
    run = FrameRun(model, frame, options, gathers=bool(listing or report))
    gatherers = extras.start(run)
    if gatherers or not run.head_is_filled:
        run.finish(gatherers)
    with all_or_none():
        extras.write(run)
    return run.scored()
