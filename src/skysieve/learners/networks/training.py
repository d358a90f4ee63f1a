"""The one training loop: shuffled epochs, halving on a plateau, and early stopping."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skysieve.core.arrays import Array, Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.core.progress import bar
from skysieve.learners.holdout import validation_rows
from skysieve.learners.networks import descent
from skysieve.scorers.network import Network

BUFFER_VALUES = 1 << 18
FEWEST_VALIDATION_ROWS = 10
WIDTH_STEP = 8  # inputs are padded to a multiple, so that feature subsets share compiled code


@dataclass(frozen=True)
class Recipe:
    """How to train; `MLP` describes the fields."""

    hidden: tuple[int, ...]
    batch_norm: bool
    max_epochs: int
    epoch_rows: int | None
    batch_size: int | None
    learning_rate: float
    l2: float
    average: bool
    plateau: int
    patience: int
    tolerance: float
    validation_fraction: float

    def __post_init__(self) -> None:
        counts = {"max_epochs": self.max_epochs, "plateau": self.plateau, "patience": self.patience}
        optional = {"epoch_rows": self.epoch_rows, "batch_size": self.batch_size}
        given = [(name, value) for name, value in optional.items() if value is not None]
        for name, value in [*counts.items(), *given, *(("hidden", n) for n in self.hidden)]:
            if not isinstance(value, int | np.integer) or value < 1:
                raise SkysieveError(f"{name} takes whole numbers from 1 up, not {value!r}.")
        if not (self.learning_rate > 0 and self.l2 >= 0):
            raise SkysieveError("learning_rate must be above 0, and l2 at least 0.")


class Rows(NamedTuple):
    X: Floats
    y: Ints
    weight: Floats

    def take(self, index: Ints) -> "Rows":
        return Rows(self.X.take(index, axis=0), self.y[index], self.weight[index])


class Epoch(NamedTuple):
    validation_loss: float
    learning_rate: float


def train(
    rows: Rows, classes: int, groups: Array | None, recipe: Recipe, rng: np.random.Generator
) -> tuple[Network, list[Epoch]]:
    """The network of the epoch with the lowest validation loss, and the record of every epoch."""
    held = validation_rows(rows.y, groups, recipe.validation_fraction, rng)
    fitted, checked = np.flatnonzero(~held), np.flatnonzero(held)
    if len(checked) < FEWEST_VALIDATION_ROWS:
        fitted = checked = np.arange(len(held))
    validation = rows.take(_bounded(checked, recipe.epoch_rows, rng))
    trainer = _Trainer(rows, fitted, classes, recipe, rng)
    history: list[Epoch] = []
    rate, lowest, mark, stale = recipe.learning_rate, np.inf, np.inf, 0
    with bar("Training a network", recipe.max_epochs) as progress:
        while len(history) < recipe.max_epochs and stale < recipe.patience:
            network = trainer.epoch(rate)
            loss = _cross_entropy(network, validation)
            history.append(Epoch(loss, rate))
            if loss < lowest or len(history) == 1:
                best, lowest = network, loss
            mark, stale = (loss, 0) if loss < mark * (1 - recipe.tolerance) else (mark, stale + 1)
            if stale and stale % recipe.plateau == 0:
                rate /= 2
            progress.update()
    return best, history


def _bounded(index: Ints, most: int | None, rng: np.random.Generator) -> Ints:
    return index if most is None or len(index) <= most else rng.choice(index, most, replace=False)


def _cross_entropy(network: Network, rows: Rows) -> float:
    right = network.probabilities(rows.X)[np.arange(len(rows.y)), rows.y]
    return -float(np.average(np.log(right + 1e-12), weights=rows.weight))


class _Trainer:
    """A network in training on the rows at `index`."""

    def __init__(
        self, rows: Rows, index: Ints, classes: int, recipe: Recipe, rng: np.random.Generator
    ) -> None:
        self.rows, self.features = rows, rows.X.shape[1]
        width = -(-self.features // WIDTH_STEP) * WIDTH_STEP
        outputs = 1 if classes == 2 else classes
        self.layout = descent.Layout((width, *recipe.hidden, outputs), recipe.batch_norm)
        self.batch = recipe.batch_size or (64 if len(index) < 50_000 else 128)
        self.steps = -(-min(len(index), recipe.epoch_rows or len(index)) // self.batch)
        self.capacity = max(1, BUFFER_VALUES // (width * self.batch))
        self.order = _Shuffled(index, rng)
        self.averaging = np.float32(min(1, 4 / self.steps) if recipe.average else 1)
        self.mean_weight = rows.weight[index].mean()
        parameters, penalised = self._initial(rng)
        self.state = descent.initial_state(parameters)
        self.penalty = penalised * np.float32(recipe.l2 / len(index))
        if recipe.batch_norm:
            sample = rows.X[_bounded(index, 1_000_000, rng)]
            self.mean, self.variance = (
                sample.mean(axis=0, dtype=float),
                sample.var(axis=0, dtype=float),
            )

    def _initial(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """LeCun's normal weights, which SELU is made for; and which parameters are weights."""
        size = sum(np.prod(shape) for shape in self.layout.shapes())
        parameters, penalised = np.zeros((2, size), np.float32)
        parts = zip(self.layout.split(parameters), self.layout.split(penalised), strict=True)
        for place, (part, mask) in enumerate(parts):
            if part.ndim == 2:
                used = part if place else part[: self.features]
                used[:], mask[:] = rng.normal(0, len(used) ** -0.5, used.shape), 1
        if self.layout.batch_norm:
            self.layout.split(parameters)[-2][:] = 1
        return parameters, penalised

    def epoch(self, rate: float) -> Network:
        for done in range(0, self.steps, self.capacity):
            count = min(self.capacity, self.steps - done)
            batches = self._batches(count)
            np.asarray(self.state.average)  # wait, so that buffers do not pile up
            self.state = descent.descend(
                self.state, self.layout, batches, count, rate, self.penalty, self.averaging
            )
        return self._network()

    def _batches(self, count: int) -> tuple[Floats, ...]:
        """A fresh buffer, since JAX may still be reading the last one."""
        rows = self.rows.take(self.order.take(count * self.batch))
        x = np.zeros((self.capacity, self.batch, self.layout.widths[0]), np.float32)
        y, weight = np.zeros((2, self.capacity, self.batch), np.float32)
        x[:count, :, : self.features] = rows.X.reshape(count, self.batch, -1)
        y[:count] = rows.y.reshape(count, -1)
        weight[:count] = rows.weight.reshape(count, -1) / self.mean_weight
        return x, y, weight

    def _network(self) -> Network:
        """The weights so far, without padding and with the normalisation folded in."""
        parameters = np.array(self.state.average)
        if not np.isfinite(parameters).all():
            raise SkysieveError("The network diverged; scale the features or lower learning_rate.")
        parts = self.layout.split(parameters)
        parts[0] = parts[0][: self.features]
        if self.layout.batch_norm:
            *parts, scale, shift = parts
            gain = scale[: self.features] / np.sqrt(self.variance + descent.BATCH_NORM_EPSILON)
            parts[1] += ((shift[: self.features] - gain * self.mean)[:, None] * parts[0]).sum(
                axis=0
            )
            parts[0] *= gain[:, None]
        return Network(tuple(parts[0::2]), tuple(parts[1::2]))


class _Shuffled:
    """An endless run of rows, in a new order on each pass, so that every batch is full."""

    def __init__(self, index: Ints, rng: np.random.Generator) -> None:
        self.index, self.rng, self.waiting = index, rng, index[:0]

    def take(self, count: int) -> Ints:
        while len(self.waiting) < count:
            self.waiting = np.concatenate([self.waiting, self.rng.permutation(self.index)])
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken
