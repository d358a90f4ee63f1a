"""Keep a few rows of a stream of scored pieces: the list, the best candidates and a sample."""

import numpy as np
from astropy.table import Table, vstack

from skysieve.core.arrays import Floats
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


class _Highest:
    """The rows with the highest keys so far, in falling order."""

    def __init__(self, most: int) -> None:
        self.most, self.keys = most, np.empty(0)
        self.table: Table = Table()

    def add(self, piece: Piece, keys: Floats) -> None:
        floor = self.keys[-1] if len(self.keys) == self.most else -np.inf
        rows = np.flatnonzero(keys > floor)
        if len(rows) or not self.table.colnames:
            rows = rows[np.argsort(-keys[rows], kind="stable")[: self.most]]
            keys = np.r_[self.keys, keys[rows]]
            order = np.argsort(-keys, kind="stable")[: self.most]
            parts = [self.table, piece.table(rows)] if self.table.colnames else [piece.table(rows)]
            self.table, self.keys = vstack(parts, metadata_conflicts="silent")[order], keys[order]


class Glimpse:
    """What a report shows of a table of any size: its `best` candidates and a random `sample`."""

    def __init__(self, prediction: Prediction) -> None:
        self._scoring = prediction.scoring
        self._best, self._sample = _Highest(CANDIDATES), _Highest(SAMPLE_ROWS)
        self._rng = np.random.default_rng(0)

    def add(self, piece: Piece) -> None:
        added, classes, target = piece.added, self._scoring.model.classes, self._scoring.target
        names = classes if target is None else [classes[target]]
        keys = np.max([added[f"p_{name}"] for name in names], axis=0)
        keys -= np.asarray(added["sieve_flags"]) & int(NEVER_SELECTED) > 0
        if "sieve_selected" in added.colnames:
            keys += 2 * np.asarray(added["sieve_selected"])
        self._best.add(piece, keys)
        self._sample.add(piece, self._rng.random(len(added)))

    @property
    def best(self) -> Table:
        return self._best.table

    @property
    def sample(self) -> Table:
        return self._sample.table


class TargetList:
    """The selected rows, or with no selection the unflagged rows classed as the target."""

    def __init__(self, prediction: Prediction, path: PathLike, head: Table) -> None:
        self._prediction, self._path = prediction, path
        scoring = prediction.scoring
        if scoring.target is None:
            raise SkysieveError("Name the class for --list with --target.")
        self._name, self._roles = scoring.model.classes[scoring.target], scoring.binding.roles
        if str(path).lower().endswith(".reg") and not has_sky_position(self._roles):
            raise SkysieveError(
                f"{path}: DS9 regions need sky positions, and {origin(head)} has none; name them "
                "with --column ra=NAME --column dec=NAME, or write a table."
            )
        self._parts: list[Table] = []

    def add(self, piece: Piece) -> None:
        added, roles = piece.added, self._roles
        if "sieve_selected" in added.colnames:
            rows = np.flatnonzero(added["sieve_selected"])
        else:
            usable = np.asarray(added["sieve_flags"]) & int(NEVER_SELECTED) == 0
            rows = np.flatnonzero(usable & (added["sieve_class"].astype(str) == self._name))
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
            if name in added.colnames:
                part[name] = added[name][rows]
        self._parts.append(part)

    def write(self, provenance: dict[str, str]) -> None:
        table = vstack(self._parts, metadata_conflicts="silent")
        table = table[np.argsort(-np.asarray(table[f"p_{self._name}"]), kind="stable")]
        table.add_column(np.arange(1, len(table) + 1), name="rank", index=0, rename_duplicate=True)
        table.meta[PROVENANCE] = provenance
        ra, dec = ("ra", "dec") if has_sky_position(self._roles) else (None, None)
        write_list(table, self._path, ra=ra, dec=dec, label=self._roles.id or "rank")
