"""Train a model: fit and calibrate, then record its domain, its scores and its audit."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from skysieve.core.arrays import Floats
from skysieve.core.errors import SkysieveError, suggest
from skysieve.core.threads import one_blas_thread
from skysieve.core.version import __version__
from skysieve.learners.preparation import fit_preparation
from skysieve.learners.registry import method_named
from skysieve.model.auditing import Audit, audit
from skysieve.model.fitting import fit_classifier
from skysieve.model.rows import Rows
from skysieve.model.sample import Sample
from skysieve.model.trained import Trained
from skysieve.scorers.preparation import Preparation
from skysieve.trust.domain import MOST_CELLS, fit_domain
from skysieve.trust.reference import Reference
from skysieve.validation.held_out import HeldOut
from skysieve.validation.splits import thin

BACKGROUND_ROWS = 32
BLURRED_OVER = 4
_LIBRARIES = ("astropy", "numpy", "numba", "scipy", "sklearn", "xgboost", "jax", "umap")


@dataclass(frozen=True, eq=False)
class Training:
    """A model, with what is known of its training rows and is not saved with it."""

    model: Trained
    sample: Sample
    held_out: HeldOut
    audit: Audit


def settings_for(methods: Sequence[str], settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Each method's share of `--set`. A name that no method takes is an error."""
    taken = [method_named(name).parameters() if settings else [] for name in methods]
    known = {name for names in taken for name in names}
    for name in settings.keys() - known:
        raise SkysieveError(
            f"--set {name}: {' or '.join(methods)} has no such parameter. "
            f"{suggest(name, sorted(known))}"
        )
    return [{name: settings[name] for name in settings if name in names} for names in taken]


def describe_folds(sample: Sample, folds: int) -> str:
    labelled = sample.labelled
    if len(labelled.group_names) < 2:
        return f"stratified {folds}-fold cross-validation"
    if len(labelled.group_names) == folds:
        return f"leaving out one {labelled.group_column} at a time, of {folds}"
    return f"{folds}-fold cross-validation that never splits a {labelled.group_column}"


@one_blas_thread()
def train(sample: Sample) -> Training:
    labelled, rows, plan = sample.labelled, sample.rows, sample.plan
    fitted = fit_classifier(rows, plan)
    held_out = fitted.held_out(plan.target)
    some, preparation = fitted.out_of_fold.rows, fit_preparation(rows.X, robust=True)
    brightness = sample.brightness[held_out.rows]
    findings = audit(sample, held_out)
    model = Trained(
        method=sample.method,
        settings={name: str(value) for name, value in plan.settings.items()},
        classes=labelled.classes,
        whole_numbers=labelled.whole_numbers,
        target=plan.target,
        counts=tuple(np.bincount(rows.y).tolist()),
        recipe=sample.recipe,
        classifier=fitted.classifier,
        domain=fit_domain(rows.X, preparation, thin(rows.y, MOST_CELLS, plan.seed)[0]),
        reference=Reference.of(some.X, some.y, some.weight, held_out.probabilities, brightness),
        background=_background(some, preparation, plan.seed),
        scores=held_out.scores,
        protocol=describe_folds(sample, held_out.fold.max() + 1),
        threshold=fitted.threshold(plan.target),
        mock=labelled.mock,
        proxy=labelled.proxy,
        findings=tuple(finding.text for finding in findings.findings),
        seed=plan.seed,
        versions={"skysieve": __version__}
        | {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules},
    )
    return Training(model, sample, held_out, findings)


def _background(rows: Rows, preparation: Preparation, seed: int) -> Floats:
    """Rows like the training rows, in their shares. Each is a mean of neighbours, not a source."""
    rng = np.random.default_rng(seed)
    order = np.lexsort([rng.random(len(rows.y)), rows.y])
    total = np.cumsum(rows.weight[order])
    picked = order[
        np.searchsorted(total, (np.arange(0.5, BACKGROUND_ROWS) / BACKGROUND_ROWS) * total[-1])
    ]
    Z = preparation.apply(rows.X)
    near = KDTree(Z).query(Z[picked], BLURRED_OVER)[1]
    means = preparation.scaling.undo(Z[near, : rows.X.shape[1]].mean(axis=1))
    return np.where(np.isnan(rows.X[picked]), np.nan, means)
