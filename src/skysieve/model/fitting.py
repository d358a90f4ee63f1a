"""Fit a learner, and calibrate it on its predictions for rows that it had not seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from skysieve.core.arrays import Bools, Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.core.progress import track
from skysieve.core.threads import one_blas_thread, thread_map
from skysieve.features.recipe import Bridge
from skysieve.learners.base import Learner
from skysieve.learners.blend import MEMBERS, NETWORK_FROM_ROWS, Blend
from skysieve.learners.preparation import distinct_columns
from skysieve.learners.registry import Method
from skysieve.model.classifier import (
    Classifier,
    GapHabits,
    Head,
    gap_view,
    with_bridges,
)
from skysieve.model.rows import Rows
from skysieve.scorers.base import Scorer
from skysieve.scorers.committee import Committee
from skysieve.scorers.kernels import in_blocks
from skysieve.trust.calibration import Calibration, calibrate
from skysieve.validation.held_out import HeldOut
from skysieve.validation.metrics import best_threshold
from skysieve.validation.splits import thin

CALIBRATION_ROWS = 100_000
# Up to this many rows, folds run side by side; above it, each fit takes every core in turn.
SMALL_ROWS = 20_000
GAP_ROWS = 12_000
GAP_VALUES = 240_000
GAP_MEMBERS = ("prototypes", "extra-trees", "radial")


@dataclass(frozen=True)
class Plan:
    """What to fit. For each band or quantity, `sources` marks the features and bridges it makes."""

    method: Method
    settings: dict[str, Any]
    sources: Bools
    target: int | None
    seed: int = 0
    jobs: int | None = None
    bridges: tuple[Bridge, ...] = ()

    def learner(self, rows: Rows, jobs: int | None) -> Learner:
        context: dict[str, Any] = {"random_state": self.seed, "n_jobs": jobs}
        if self.method.rule:
            context["accreted"] = self.target
        if self.method.estimator_class() is Blend:
            context["steady"] = rows.grouped
            context["members"] = (*MEMBERS, *["network"] * (len(rows.y) >= NETWORK_FROM_ROWS))
        return self.method.build(self.settings, **context)


@dataclass(frozen=True)
class OutOfFold:
    """Each row's evidence from a learner that was fitted on the other folds."""

    rows: Rows
    fold: Ints
    evidence: Floats
    has_steady_channel: bool

    def calibration(self, part: Bools | slice = slice(None)) -> Calibration:
        rows = self.rows
        groups = rows.groups[part] if self.has_steady_channel and rows.groups is not None else None
        return calibrate(self.evidence[part], rows.y[part], rows.weight[part], groups)

    @one_blas_thread()
    def probabilities(self) -> Floats:
        """Each fold's, under a calibration that was also fitted on the other folds."""
        p = np.empty_like(self.evidence[:, 0])
        for fold in range(self.fold.max() + 1):
            held = self.fold == fold
            p[held] = self.calibration(~held).apply(self.evidence[held])
        return p


@dataclass(frozen=True)
class Fitted:
    """A classifier, and what calibrated it: `picked` are the places of those rows."""

    classifier: Classifier
    picked: Ints
    out_of_fold: OutOfFold
    calibration: Calibration

    def held_out(self, target: int | None) -> HeldOut:
        rows, p = self.out_of_fold.rows, self.out_of_fold.probabilities()
        predicted = self.classifier.decide(p, rows.X)
        fold = self.out_of_fold.fold
        return HeldOut(self.picked, rows.y, p, predicted, rows.weight, fold, target)

    def threshold(self, target: int | None) -> float | None:
        """The target's probability that gives the best F1 on the out-of-fold rows."""
        if target is None:
            return None
        rows, p = self.out_of_fold.rows, self.calibration.apply(self.out_of_fold.evidence)
        return best_threshold(rows.y == target, p[:, target], rows.weight)


def fit_classifier(rows: Rows, plan: Plan, *, gap_model: bool = True) -> Fitted:
    """Fit on `rows` alone. Without `gap_model`, the method's own head must serve every row."""
    picked, factor = thin(rows.y, CALIBRATION_ROWS, plan.seed)
    some = rows.take(picked, factor)
    fold = some.folds(3 if plan.method.costly else 5, plan.seed)
    side_by_side = len(rows.y) <= SMALL_ROWS and not plan.method.costly
    jobs = 1 if side_by_side else plan.jobs
    habits = GapHabits.of(rows.X)
    marked = habits.familiar[distinct_columns(np.isnan(some.X[:, habits.familiar]))]
    tasks = _head_tasks(plan.learner(rows, jobs), plan.settings, rows, some, fold)
    gap_model = gap_model and not plan.method.rule
    if gap_model:
        hidden, hidden_fold, copies = _with_values_hidden(some, habits, marked, plan)
        learner = Blend(GAP_MEMBERS, copies, rows.grouped, plan.seed, jobs)
        tasks = _head_tasks(learner, {}, hidden, hidden, hidden_fold) + tasks
    with one_blas_thread():
        running = thread_map(lambda task: task(), tasks, plan.jobs if side_by_side else 1)
        done = list(track(running, "Training", len(tasks)))
        head, out_of_fold, calibration = _assemble(done[-fold.max() - 2 :], some, fold)
        gap_head = _assemble(done, hidden, hidden_fold)[0] if gap_model else None
    shares = np.bincount(rows.y, rows.weight) / rows.weight.sum()
    classifier = Classifier(head, habits, gap_head, marked, plan.bridges, shares)
    return Fitted(classifier, picked, out_of_fold, calibration)


def _fit(learner: Learner, rows: Rows, settings: dict[str, Any]) -> Scorer:
    # Names in place of codes where a resampler may have to name a class; both sort alike.
    labels = np.array(rows.classes)[rows.y] if "resample" in settings else rows.y
    try:
        return clone(learner).fit(rows.X, labels, rows.weight, rows.groups).scorer_
    except (TypeError, ValueError) as error:
        if isinstance(error, SkysieveError) or not settings:
            raise
        stated = " ".join(f"{name}={value}" for name, value in settings.items())
        raise SkysieveError(f"The method cannot be fitted with --set {stated}: {error}") from error


def _head_tasks(
    learner: Learner, settings: dict[str, Any], rows: Rows, some: Rows, fold: Ints
) -> list[Callable[[], Any]]:
    """The fit to all `rows`, then for each fold of `some` its evidence from a fit to the rest."""

    def held_out(held: Bools) -> Callable[[], Floats]:
        return lambda: in_blocks(_fit(learner, some.take(~held), settings).evidence, some.X[held])

    folds = [held_out(fold == each) for each in range(fold.max() + 1)]
    return [lambda: _fit(learner, rows, settings), *folds]


def _assemble(done: list[Any], rows: Rows, fold: Ints) -> tuple[Head, OutOfFold, Calibration]:
    scorer, evidence = done[0], np.empty((len(fold), *done[1].shape[1:]))
    for each in range(fold.max() + 1):
        evidence[fold == each] = done[1 + each]
    out_of_fold = OutOfFold(rows, fold, evidence, isinstance(scorer, Committee))
    calibration = out_of_fold.calibration()
    if out_of_fold.has_steady_channel and not calibration.weights[:-1].any():
        alone = replace(calibration, weights=calibration.weights[-1:])
        return Head(scorer.members["steady"], alone), out_of_fold, calibration
    return Head(scorer, calibration), out_of_fold, calibration


def _with_values_hidden(
    rows: Rows, habits: GapHabits, marked: Ints, plan: Plan
) -> tuple[Rows, Ints, int]:
    """Copies of the rows, each lacking another band; their folds; and the number of copies."""
    most = min(GAP_ROWS, GAP_VALUES // rows.X.shape[1])
    rows = rows.take(*thin(rows.y, most, plan.seed))
    rng = np.random.default_rng(plan.seed)
    count, sources = len(rows.y), len(plan.sources)
    copies = int(np.clip(most // count, 1, sources + 1))
    original = np.tile(np.arange(count), copies)
    turn = (rng.permutation(count)[original] + np.arange(len(original)) // count) % (sources + 1)
    # One turn in each round hides single cells, of any number, in place of a band.
    hidden = np.vstack([plan.sources, np.zeros_like(plan.sources[:1])])[turn]
    odd = turn == sources
    hidden[odd] = rng.random(hidden[odd].shape) < rng.uniform(0.1, 0.6, (odd.sum(), 1))
    second = rng.random(len(turn)) < 0.2
    hidden[second] |= plan.sources[rng.integers(sources, size=second.sum())]
    repeated, width = rows.take(original), rows.X.shape[1]
    hidden[rng.random(len(turn)) < 0.15, width:] = True  # some tables cannot form the bridges
    X = np.where(hidden, np.nan, with_bridges(repeated.X, width, plan.bridges))
    seen = gap_view(X, hidden[:, :width] | habits.unobserved(repeated.X), marked, plan.bridges)
    return replace(repeated, X=seen), rows.folds(3, plan.seed)[original], copies
