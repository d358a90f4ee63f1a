"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from skysieve.learners.registry import DEFAULT, METHODS


def option(kind: Any, metavar: str, help: str, *names: str) -> Any:
    """The annotation of an option that may be left out."""
    return Annotated[kind | None, typer.Option(*names, metavar=metavar, help=help)]


def switch(name: str, help: str) -> Any:
    return Annotated[bool | None, typer.Option(name, help=help)]


FILE = {
    "column": option(list[str], "ROLE=NAME[:UNIT]", "Say what a column is. May be repeated."),
    "where": option(str, "EXPR", "Use only the rows where this holds, as in 'g < 21'."),
    "format": option(str, "NAME", "The table's format, where it cannot be told."),
    "hdu": option(str, "N|NAME", "Which table of a file that holds several."),
}
FIELD = {
    "ebv": option(str, "COL|VALUE", "Correct this table for a reddening E(B-V)."),
    "offset": option(list[str], "BAND=MAG", "Add to a band (AB against Vega) or an abundance."),
    "distance_modulus": option(float, "MAG", "Subtract from this table's magnitudes."),
    "without": option(list[str], "BAND", "A band or quantity that was not observed."),
    "parallax_zero_point": option(float, "MAS", "Subtract from each parallax."),
    "sun": option(list[str], "NAME=VALUE", "distance, height (kpc); vx, vy, vz (km/s)."),
    "solar_scale": option(str, "NAME", "The solar scale of this table's abundances."),
}
LABELS = {
    "label": option(str, "COL", "The column of labels; blank means unlabelled. [default: label]"),
    "classes": option(list[str], "VALUE=CLASS,...", "Rename and merge; the rest is unlabelled."),
}
TARGET = {"target": option(str, "CLASS", "The class that is sought.")}
JOBS = {"jobs": option(int, "N", "Threads to use. [default: every core]")}
SEED = {"seed": option(int, "N", "The same seed gives the same result. [default: 0]")}
ROWS = {
    **LABELS,
    **TARGET,
    "exclude": option(list[str], "A,B", "Columns, bands or sets never to use."),
    "group": option(str, "COL|none", "Never split these groups. [default: galaxy, if present]"),
    "weight": option(str, "COL", "Each row's weight in fitting, calibration and scores."),
}
SET = {"set": option(list[str], "NAME=VALUE", "A parameter of the method. May be repeated.")}
LEARNING = {
    **ROWS,
    "chemical_labels": option(str, "al-fe|mg-mn-al", "Label stars by their abundances instead."),
    "features": option(list[str], "A,B", "Columns or feature sets. [default: auto]"),
    "method": option(list[str], "NAME", f"{', '.join(METHODS)}. [default: {DEFAULT}]"),
    **SET,
    "survey": option(str, "TABLE", "The unlabelled table that the model is meant for."),
}
SHARES = {"shares": option(list[str], "CLASS=SHARE|estimate", "Correct for other class shares.")}
SELECTING = {
    "purity": option(float, "P", "Select the longest list expected to be this pure."),
    "top": option(int, "N", "Select the N best."),
    "list": option(str, "FILE", "Write the ranked selection, as a table or DS9 regions (.reg)."),
    "intervals": switch("--intervals", "Add each probability's range under the errors."),
    "include_flagged": switch(
        "--include-flagged", "Let rows unlike the training rows be selected."
    ),
}
REPORT = {"report": option(str, "HTML", "Also write a report.")}
JSON = {"json": switch("--json", "Print JSON.")}


def takes(*groups: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options. Those that the user sets arrive in its `**options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for group in groups
            for name, kind in group.items()
        ]

        @functools.wraps(command)
        def run(**given: Any) -> None:
            command(**{name: value for name, value in given.items() if value not in (None, [])})

        run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in (*own, *shared)}
        return run

    return decorate
