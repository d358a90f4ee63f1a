"""Score one chunk. Python, the command and Dask all come through here."""

from dataclasses import dataclass

import numpy as np
from astropy.table import Table

from skysieve.core.arrays import Array, Bools, Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.core.flags import NEVER_SELECTED, Flag
from skysieve.features import Binding, Measured
from skysieve.model.inputs import rows_where
from skysieve.model.labels import find_class
from skysieve.model.options import ScoringOptions, as_mapping
from skysieve.model.trained import Trained
from skysieve.tables.columns import origin
from skysieve.tables.source import Chunk
from skysieve.tables.where import Where
from skysieve.trust.shares import reweighted, stated_shares

INTERVAL_DRAWS = 32
INTERVAL_PERCENTILES = (16, 84)
INTERVAL_BLOCK = 16_384


@dataclass(frozen=True, eq=False)
class Scored:
    """Every row of a chunk, with `wanted` marking those that `--where` keeps."""

    start: int
    measured: Measured
    unobserved: Bools
    base: Floats  # probabilities at the training shares
    flags: Ints
    wanted: Bools

    @property
    def brightness(self) -> Floats:
        brightness = self.measured.brightness
        return np.full(len(self.base), np.nan) if brightness is None else brightness


@dataclass(frozen=True, eq=False)
class Scoring:
    """A model bound to one table's columns. `ratio` is each class's share over that in training."""

    model: Trained
    options: ScoringOptions
    binding: Binding
    target: int | None
    ratio: Floats
    where_columns: tuple[str, ...]

    @classmethod
    def of(cls, model: Trained, head: Table, options: ScoringOptions) -> "Scoring":
        """`head` needs to hold only the table's first rows."""
        binding = model.recipe.bind(head, options.reading)
        target = model.target
        if options.target is not None:
            target = find_class(options.target, model.classes, "--target")
        if target is None and options.selects:
            raise SkysieveError(
                f"Name the class to select with --target: {', '.join(model.classes)}."
            )
        if options.intervals and not binding.error_columns:
            raise SkysieveError(
                f"--intervals needs error columns, and {origin(head)} has none for the model's "
                "features; name them with --column, or leave the option out."
            )
        where = Where(options.where).columns(head.colnames, origin(head)) if options.where else []
        return cls(model, options, binding, target, _stated_ratio(model, options), tuple(where))

    @property
    def columns(self) -> list[str]:
        """The input columns that `score` reads."""
        return list(dict.fromkeys((*self.binding.columns, *self.where_columns)))

    @property
    def where_cuts_features(self) -> bool:
        """Whether `--where` selects on what the model sees, other than the magnitude."""
        step = self.binding.brightness_step
        magnitude = {column for column, _ in step.terms} if step and len(step.terms) == 1 else set()
        return bool(set(self.where_columns) & set(self.binding.inputs) - magnitude)

    def score(self, chunk: Chunk) -> Scored:
        table = chunk.table(self.columns)
        measured = self.binding.measure(table)
        X, classifier = measured.X, self.model.classifier
        flags = measured.flags.astype(np.int16)
        if (blank := np.isnan(X)).any():
            gaps = np.count_nonzero(blank, axis=1)
            flags[gaps > self.binding.unobserved.sum()] |= int(Flag.GAPS)
            flags[np.isnan(measured.bridged).all(axis=1)] |= int(Flag.NO_MEASUREMENTS)
        flags[self.model.domain.unfamiliar(X)] |= int(Flag.UNFAMILIAR)
        wanted = np.ones(len(X), dtype=bool)
        if self.options.where:
            wanted = rows_where(Where(self.options.where), table, self.binding.roles)
        unobserved = classifier.habits.unobserved(X, self.binding.unobserved)
        base = classifier.probabilities(measured.bridged, unobserved)
        return Scored(chunk.start, measured, unobserved, base, flags, wanted)

    def written(self, base: Floats) -> Floats:
        """Probabilities at the shares that the output assumes."""
        return base if (self.ratio == 1).all() else reweighted(base, self.ratio)

    def usable(self, scored: Scored) -> Bools:
        """The rows whose flags let them be selected."""
        barred = Flag.NO_MEASUREMENTS if self.options.include_flagged else NEVER_SELECTED
        return scored.flags & int(barred) == 0

    def added(self, chunk: Chunk, scored: Scored) -> dict[str, Array]:
        """The columns that scoring adds, with `sieve_class` still as an index of the classes."""
        p, classes = self.written(scored.base), self.model.classes
        added: dict[str, Array] = {
            "sieve_class": self.model.classifier.decide(p, scored.measured.X)
        }
        added |= {f"p_{name}": p[:, code] for code, name in enumerate(classes)}
        if self.options.intervals:
            low, high = self._intervals(chunk, scored)
            for code in range(len(classes)) if self.target is None else [self.target]:
                added[f"p_{classes[code]}_low"] = np.minimum(low[:, code], p[:, code])
                added[f"p_{classes[code]}_high"] = np.maximum(high[:, code], p[:, code])
        return added | {"sieve_flags": scored.flags}

    def _intervals(self, chunk: Chunk, scored: Scored) -> Floats:
        table = chunk.table([*self.binding.columns, *self.binding.error_columns])
        classifier, bounds = self.model.classifier, np.empty((2, *scored.base.shape))
        width = scored.unobserved.shape[1]
        for start in range(0, len(table), INTERVAL_BLOCK):
            rows = slice(start, start + INTERVAL_BLOCK)
            draws = [
                classifier.probabilities(
                    X, classifier.habits.unobserved(X[:, :width]) | scored.unobserved[rows]
                )
                for X in self.binding.perturbed(table[rows], INTERVAL_DRAWS)
            ]
            bounds[:, rows] = np.percentile(self.written(np.array(draws)), INTERVAL_PERCENTILES, 0)
        return bounds


def _stated_ratio(model: Trained, options: ScoringOptions) -> Floats:
    training = model.classifier.shares
    if not options.shares or options.estimates_shares:
        return np.ones(len(training))
    stated = {}
    for name, share in as_mapping(options.shares, "--shares").items():
        code = find_class(name, model.classes, "--shares")
        try:
            stated[code] = float(share)
        except ValueError:
            raise SkysieveError(f"--shares {name}={share}: give a fraction, as in 0.05.") from None
    return stated_shares(stated, training, model.classes) / training
