"""Each command: parse, call, print."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import skysieve
from skysieve.cli import options as shared
from skysieve.cli.options import option, takes
from skysieve.core.files import all_or_none, check_outputs

app = typer.Typer(
    help="Tell what each row of a catalogue is, how sure that is, and why.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

Table = Annotated[str, typer.Argument(metavar="TABLE")]
Tables = Annotated[list[str], typer.Argument(metavar="TABLE[=CLASS]...")]
ModelFile = Annotated[str, typer.Argument(metavar="MODEL")]
Output = Annotated[str, typer.Option("-o", "--output", metavar="PATH", help="Where to write.")]
TEST = {"test": option(str, "TABLE", "Score on this table, in place of folds.")}
TEST_LABEL = {"test_label": option(str, "COL", "The test table's labels, if not as --label.")}
FOLDS = {"folds": option(int, "K", "The number of folds.")}


def _show(result: Any, as_json: bool = False) -> None:
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)


def _inputs(tables: list[str], options: dict[str, Any]) -> list[Any]:
    """Every file that a command reads, without any =CLASS."""
    named = [*tables, *(options.get(name, "") for name in ("survey", "test"))]
    return [path for each in named for path in (each, each.rpartition("=")[0]) if path]


def _version(asked: bool) -> None:
    if asked:
        print(f"skysieve {skysieve.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
@takes(shared.SEED, shared.JOBS)
def demo(
    job: Annotated[str, typer.Argument(metavar="[clusters|origin]")] = "clusters",
    output: Output = "demo",
    **options: Any,
) -> None:
    """Run a whole job on a built-in mock."""
    _show(skysieve.demo(job, output, **options))


@app.command()
@takes(shared.JSON, shared.FILE)
def inspect(table: Table, **options: Any) -> None:
    """Show a table's rows, columns, units, gaps and recognised roles."""
    as_json = options.pop("json", False)
    _show(skysieve.inspect(table, **options), as_json)


@app.command()
@takes(shared.REPORT, shared.LEARNING, shared.FILE, shared.FIELD, shared.SEED, shared.JOBS)
def train(tables: Tables, output: Output, **options: Any) -> None:
    """Learn from labelled rows, and save the model."""
    report = options.pop("report", None)
    check_outputs([output, report], _inputs(tables, options))
    model = skysieve.train(tables, **options)
    with all_or_none():
        model.save(output)
        if report:
            model.report(report)
    _show(model)


@app.command()
@takes(
    FOLDS,
    TEST,
    TEST_LABEL,
    shared.JSON,
    shared.REPORT,
    shared.LEARNING,
    shared.FILE,
    shared.FIELD,
    shared.SEED,
    shared.JOBS,
)
def evaluate(tables: Tables, **options: Any) -> None:
    """Score methods on rows that they never saw."""
    report, as_json = options.pop("report", None), options.pop("json", False)
    check_outputs([report], _inputs(tables, options))
    comparison = skysieve.evaluate(tables, **options)
    if report:
        comparison.report(report)
    _show(comparison, as_json)


@app.command()
@takes(
    shared.SELECTING,
    shared.REPORT,
    shared.TARGET,
    shared.SHARES,
    shared.FILE,
    shared.FIELD,
    shared.JOBS,
    {"scheduler": option(str, "ADDRESS|local", "Score on Dask workers, into a Parquet folder.")},
)
def predict(model: ModelFile, table: Table, output: Output, **options: Any) -> None:
    """Score every row of a table, and select a list."""
    check_outputs([output, options.get("list"), options.get("report")], [model])
    _show(skysieve.load(model).predict_file(table, output, **options))


@app.command()
@takes(
    {
        "id": option(str, "ID", "The source's id.", "--id"),
        "row": option(int, "N", "Or its row, from 1."),
    },
    shared.REPORT,
    shared.TARGET,
    shared.SHARES,
    shared.FILE,
    shared.FIELD,
)
def explain(model: ModelFile, table: Table, **options: Any) -> None:
    """Say why one source has its probabilities."""
    check_outputs([options.get("report")], [model])
    _show(skysieve.load(model).explain(table, **options))


@app.command()
@takes(
    {
        "radius": option(str, "ANGLE", "The largest separation. [default: 1arcsec]"),
        "id": option(str, "COL", "Match by this column, not by position."),
        "name": option(str, "COL", "The name of the new column. [default: label]"),
    },
    shared.LABELS,
    shared.FILE,
)
def match(
    table: Table,
    labels: Annotated[list[str], typer.Argument(metavar="LABELS[=CLASS]...")],
    output: Output,
    **options: Any,
) -> None:
    """Attach labels from other tables, by sky position or id."""
    check_outputs([output], _inputs([table, *labels], options))
    _write(skysieve.match(table, labels, **options), output)


@app.command()
@takes(
    {
        "subhalo": option(str, "ID,ID", "The galaxies; GROUP:SUBGROUP in EAGLE."),
        "labels": option(list[str], "PATH", "True origins: once for all, or once a snapshot."),
        "layout": option(str, "NAME", "tng, auriga, eagle or artemis, if the file does not say."),
        "radius_kpc": option(float, "KPC", "Keep stars within this radius. [default: 50]"),
        "min_kappa": option(float, "K", "Keep galaxies with this co-rotation; 0.5 selects discs."),
        "solar_scale": option(str, "NAME", "The solar scale of the abundances."),
    }
)
def extract(
    snapshots: Annotated[list[str], typer.Argument(metavar="SNAPSHOT...")],
    output: Output,
    **options: Any,
) -> None:
    """Turn simulation snapshots into a table of stars."""
    files = [path for path in (*snapshots, *options.get("labels", ())) if Path(path).is_file()]
    check_outputs([output], files)
    _write(skysieve.extract(snapshots, **options), output)


def _write(table: Any, output: str) -> None:
    skysieve.write(table, output)
    print(table.meta["skysieve"]["summary"])


@app.command()
@takes(TEST, FOLDS, shared.SET, shared.ROWS, shared.FILE, shared.FIELD, shared.SEED, shared.JOBS)
def reproduce(
    paper: Annotated[str, typer.Argument(metavar="mohammadi2022|sante2024")],
    tables: Tables,
    output: Output,
    **options: Any,
) -> None:
    """Run a paper's protocol on your table, with all its tables and figures."""
    _show(skysieve.reproduce(paper, tables, output=output, **options))
