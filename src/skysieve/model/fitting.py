"""Fit a learner, and calibrate it on its predictions for rows that it had not seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from skysieve.core.arrays import Bools, Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.core.progress import track
from skysieve.core.threads import thread_map
from skysieve.learners.base import Learner
from skysieve.learners.blend import MEMBERS, NETWORK_FROM_ROWS, Blend
from skysieve.learners.preparation import distinct_columns
from skysieve.learners.registry import Method
from skysieve.model.classifier import Classifier, GapHabits, Head, evidence_of, with_telling_gaps
from skysieve.model.rows import Rows
from skysieve.scorers.base import Scorer
from skysieve.trust.calibration import fit_calibration
from skysieve.validation.held_out import HeldOut
from skysieve.validation.metrics import best_threshold
from skysieve.validation.splits import thin

CALIBRATION_ROWS = 100_000
# Up to this many rows, folds run side by side; above it, each fit takes every core in turn.
SMALL_ROWS = 20_000
GAP_ROWS = 12_000


@dataclass(frozen=True)
class Plan:
    """What to fit. `sources` has a row for each band or quantity: the features formed from it."""

    method: Method
    settings: dict[str, Any]
    sources: Bools
    target: int | None
    seed: int = 0
    jobs: int | None = None

    def learner(self, rows: int, jobs: int | None) -> Learner:
        context: dict[str, Any] = {"random_state": self.seed, "n_jobs": jobs}
        if self.method.rule:
            context["accreted"] = self.target
        if self.method.estimator_class() is Blend and rows >= NETWORK_FROM_ROWS:
            context["members"] = (*MEMBERS, "network")
        return self.method.build(self.settings, **context)


@dataclass(frozen=True)
class Fitted:
    """A classifier, and the out-of-fold evidence that calibrated it."""

    classifier: Classifier
    calibration_rows: Ints
    calibrated_on: Rows
    fold: Ints
    evidence: Floats

    def held_out(self, target: int | None) -> HeldOut:
        """Each fold's predictions, by a learner and a calibration fitted on the other folds."""
        rows, p = self.calibrated_on, np.empty_like(self.evidence[:, 0])
        for fold in np.unique(self.fold):
            held = self.fold == fold
            calibration = fit_calibration(self.evidence[~held], rows.y[~held], rows.weight[~held])
            p[held] = calibration.apply(self.evidence[held])
        predicted = self.classifier.decide(p, rows.X)
        return HeldOut(self.calibration_rows, rows.y, p, predicted, rows.weight, self.fold, target)

    def threshold(self, target: int | None) -> float | None:
        """The target's probability that gives the best F1 on the out-of-fold rows."""
        if target is None:
            return None
        rows, p = self.calibrated_on, self.classifier.head.calibration.apply(self.evidence)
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

    def fit(part: Rows) -> Scorer:
        return _fit(plan.learner(len(rows.y), jobs), part, plan.settings)

    tasks = _head_tasks(fit, rows, some, fold)
    gap_model = gap_model and not plan.method.rule
    if gap_model:
        hidden, hidden_fold, copies = _with_values_hidden(some, habits, marked, plan)
        boosted = ("boosted",) if plan.method.estimator.startswith(("blend", "boost")) else ()
        members = ("extra-trees", "radial", "logistic", *boosted)
        gap_tasks = _head_tasks(
            lambda part: _fit(Blend(members, copies, plan.seed, jobs), part, {}),
            hidden,
            hidden,
            hidden_fold,
        )
        tasks = gap_tasks + tasks
    with threadpool_limits(1, "blas"):
        running = thread_map(lambda task: task(), tasks, plan.jobs if side_by_side else 1)
        done = list(track(running, "Training", len(tasks)))
        head, evidence = _assemble(done[-fold.max() - 2 :], some, fold)
        gap_head = _assemble(done, hidden, hidden_fold)[0] if gap_model else None
    shares = np.bincount(rows.y, rows.weight) / rows.weight.sum()
    return Fitted(Classifier(head, habits, gap_head, marked, shares), picked, some, fold, evidence)


def _fit(learner: Learner, rows: Rows, settings: dict[str, Any]) -> Scorer:
    # Names in place of codes where a resampler may have to name a class; both sort alike.
    labels = np.array(rows.classes)[rows.y] if "resample" in settings else rows.y
    try:
        return learner.fit(rows.X, labels, rows.weight, rows.groups).scorer_
    except (TypeError, ValueError) as error:
        if isinstance(error, SkysieveError) or not settings:
            raise
        stated = " ".join(f"{name}={value}" for name, value in settings.items())
        raise SkysieveError(f"The method cannot be fitted with --set {stated}: {error}") from error


def _head_tasks(
    fit: Callable[[Rows], Scorer], rows: Rows, some: Rows, fold: Ints
) -> list[Callable[[], Any]]:
    """The fit to all `rows`, then for each fold of `some` its evidence from a fit to the rest."""

    def held_out(held: Bools) -> Callable[[], Floats]:
        return lambda: evidence_of(fit(some.take(~held)), some.X[held])

    return [lambda: fit(rows), *(held_out(fold == each) for each in range(fold.max() + 1))]


def _assemble(done: list[Any], rows: Rows, fold: Ints) -> tuple[Head, Floats]:
    evidence = np.empty((len(fold), *done[1].shape[1:]))
    for each in range(fold.max() + 1):
        evidence[fold == each] = done[1 + each]
    return Head(done[0], fit_calibration(evidence, rows.y, rows.weight)), evidence


def _with_values_hidden(
    rows: Rows, habits: GapHabits, marked: Ints, plan: Plan
) -> tuple[Rows, Ints, int]:
    """Copies of the rows, each lacking another band; their folds; and the number of copies."""
    rows = rows.take(*thin(rows.y, GAP_ROWS, plan.seed))
    rng = np.random.default_rng(plan.seed)
    count, sources = len(rows.y), len(plan.sources)
    copies = int(np.clip(GAP_ROWS // count, 1, sources + 1))
    original = np.tile(np.arange(count), copies)
    turn = (rng.permutation(count)[original] + np.arange(len(original)) // count) % (sources + 1)
    # One turn in each round hides single cells, of any number, in place of a band.
    hidden = np.vstack([plan.sources, np.zeros_like(plan.sources[:1])])[turn]
    odd = turn == sources
    hidden[odd] = rng.random(hidden[odd].shape) < rng.uniform(0.1, 0.6, (odd.sum(), 1))
    second = rng.random(len(turn)) < 0.2
    hidden[second] |= plan.sources[rng.integers(sources, size=second.sum())]
    repeated = rows.take(original)
    X = np.where(hidden, np.nan, repeated.X)
    seen = with_telling_gaps(X, hidden | habits.unobserved(repeated.X), marked)
    return replace(repeated, X=seen), rows.folds(3, plan.seed)[original], copies
