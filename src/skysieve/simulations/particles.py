"""What a reader hands over: the stars of one galaxy, in physical units and the file's frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from skysieve.core.arrays import Array, Bools, Floats, Ints
from skysieve.simulations.catalogue import Columns
from skysieve.simulations.snapshot import Snapshot


@dataclass
class Galaxy:
    """`stars` holds `position` (kpc), `velocity` (km/s), `mass`, `id` and any other columns."""

    name: str
    snapshot: Snapshot
    stars: Columns
    # Blocks of positions and masses, of every kind of particle; None without dark matter.
    matter: Callable[[], Iterator[tuple[Floats, Floats]]] | None
    exact_ids: bool
    has_satellites: bool
    box_kpc: float | None = None
    notes: list[str] = field(default_factory=list)

    def keep(self, chosen: Bools) -> None:
        self.stars = {name: values[chosen] for name, values in self.stars.items()}


def integer_ids(stored: Array) -> tuple[Ints, bool]:
    """Ids as 64-bit integers, and whether they still have all their digits."""
    if stored.dtype.kind != "f":
        return stored.astype(np.uint64 if stored.max(initial=0) >= 2**63 else np.int64), True
    with np.errstate(invalid="ignore"):
        ids = stored.astype(np.int64)
        return ids, bool(np.all((ids == stored) & (np.spacing(np.abs(stored)) <= 1)))
