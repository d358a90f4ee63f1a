"""Keep a few rows of a stream of scored pieces: the list, the best candidates and a sample.

A gatherer's `kept` is replaced, never changed, and those of consecutive parts of a table add up.
"""

from dataclasses import dataclass, field

import numpy as np
from astropy.table import Table, vstack

from skysieve.core.arrays import Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.core.files import PathLike
from skysieve.core.flags import NEVER_SELECTED
from skysieve.model.prediction import Piece, Prediction
from skysieve.tables.columns import origin
from skysieve.tables.lists import write_list
from skysieve.tables.roles.values import has_sky_position, sky_position
from skysieve.tables.tidying import PROVENANCE

CANDIDATES = 200
SAMPLE_ROWS = 4000


@dataclass(frozen=True, eq=False)
class _Highest:
    """The rows with the highest keys so far, in falling order. Of equals, the earlier wins."""

    most: int
    keys: Floats = field(default_factory=lambda: np.empty(0))
    table: Table = field(default_factory=Table)

    def with_rows(self, piece: Piece, keys: Floats) -> "_Highest":
        floor = self.keys[-1] if len(self.keys) == self.most else -np.inf
        rows = np.flatnonzero(keys > floor)
        if not len(rows) and self.table.colnames:
            return self
        rows = rows[np.argsort(-keys[rows], kind="stable")[: self.most]]
        return self + _Highest(self.most, keys[rows], piece.table(rows))

    def __add__(self, other: "_Highest") -> "_Highest":
        if not len(self.keys) or not len(other.keys):
            return self if len(self.keys) else other
        keys = np.r_[self.keys, other.keys]
        order = np.argsort(-keys, kind="stable")[: self.most]
        table = vstack([self.table, other.table], metadata_conflicts="silent")
        return _Highest(self.most, keys[order], table[order])


@dataclass(frozen=True)
class _Views:
    best: _Highest
    sample: _Highest

    def __add__(self, other: "_Views") -> "_Views":
        return _Views(self.best + other.best, self.sample + other.sample)


def _lots(rows: Ints) -> Floats:
    """A random-looking number that a row's place alone decides: the mixer of SplitMix64."""
    bits = (rows + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits.astype(float)


class Glimpse:
    """What a report shows of a table of any size: its `best` candidates and a random `sample`."""

    def __init__(self, prediction: Prediction) -> None:
        self._scoring = prediction.scoring
        self.kept = _Views(_Highest(CANDIDATES), _Highest(SAMPLE_ROWS))

    def add(self, piece: Piece) -> None:
        added, classes, target = piece.columns, self._scoring.model.classes, self._scoring.target
        names = classes if target is None else [classes[target]]
        keys = np.max([added[f"p_{name}"] for name in names], axis=0)
        keys -= added["sieve_flags"] & int(NEVER_SELECTED) > 0
        keys += 2 * added.get("sieve_selected", 0)
        best, sample = self.kept.best, self.kept.sample
        self.kept = _Views(best.with_rows(piece, keys), sample.with_rows(piece, _lots(piece.rows)))

    @property
    def best(self) -> Table:
        return self.kept.best.table

    @property
    def sample(self) -> Table:
        return self.kept.sample.table


class TargetList:
    """The selected rows, or with no selection the unflagged rows classed as the target."""

    def __init__(self, prediction: Prediction, path: PathLike, head: Table) -> None:
        self._prediction, self._path = prediction, path
        scoring = prediction.scoring
        if scoring.target is None:
            raise SkysieveError("Name the class for --list with --target.")
        self._target = scoring.target
        self._name, self._roles = scoring.model.classes[scoring.target], scoring.binding.roles
        if str(path).lower().endswith(".reg") and not has_sky_position(self._roles):
            raise SkysieveError(
                f"{path}: DS9 regions need sky positions, and {origin(head)} has none; name them "
                "with --column ra=NAME --column dec=NAME, or write a table."
            )
        self.kept: tuple[Table, ...] = ()

    def add(self, piece: Piece) -> None:
        added, roles = piece.columns, self._roles
        if "sieve_selected" in added:
            rows = np.flatnonzero(added["sieve_selected"])
        else:
            usable = added["sieve_flags"] & int(NEVER_SELECTED) == 0
            rows = np.flatnonzero(usable & (added["sieve_class"] == self._target))
        if self.kept and not len(rows):
            return
        table, part = piece.chunk.take(rows).table(), Table()
        if roles.id:
            part[roles.id] = table[roles.id]
        if has_sky_position(roles):
            part["ra"], part["dec"] = sky_position(table, roles)
        if step := self._prediction.scoring.binding.brightness_step:
            # An observer needs the apparent magnitude, as the table gives it.
            values = self._prediction.scoring.binding.load(table)[0]
            own = [(name, weight) for name, weight in step.terms if roles.by_column[name].bands]
            band = self._prediction.scoring.model.recipe.brightness
            name = own[0][0] if len(own) == 1 else f"{band}mag"
            part[name] = np.ma.masked_invalid(sum(weight * values[n] for n, weight in own))
            part[name].unit = "mag"
        for name in (*(f"p_{self._name}{end}" for end in ("", "_low", "_high")), "sieve_flags"):
            if name in added:
                part[name] = added[name][rows]
        self.kept += (part,)

    def write(self, provenance: dict[str, str]) -> None:
        table = vstack([*filter(len, self.kept)] or self.kept[0], metadata_conflicts="silent")
        table = table[np.argsort(-np.asarray(table[f"p_{self._name}"]), kind="stable")]
        table.add_column(np.arange(1, len(table) + 1), name="rank", index=0, rename_duplicate=True)
        table.meta[PROVENANCE] = provenance
        ra, dec = ("ra", "dec") if has_sky_position(self._roles) else (None, None)
        write_list(table, self._path, ra=ra, dec=dec, label=self._roles.id or "rank")


Gatherer = Glimpse | TargetList
