"""Compare methods on rows, or whole galaxies, that they never saw."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from skysieve.core.arrays import Floats, Ints
from skysieve.core.errors import SkysieveError
from skysieve.core.progress import track
from skysieve.evaluation.results import Evaluation, Result
from skysieve.features.diagnostics import diagnostics
from skysieve.model.auditing import audit
from skysieve.model.classifier import GapHabits
from skysieve.model.fitting import fit_classifier
from skysieve.model.labelled import Labelled, load_labelled
from skysieve.model.labels import FEWEST_ROWS, check_classes
from skysieve.model.options import TrainingOptions
from skysieve.model.rows import Rows
from skysieve.model.sample import Sample, make_sample, measure
from skysieve.model.training import Training, describe_folds, settings_for
from skysieve.tables.columns import origin
from skysieve.trust.audits import Finding
from skysieve.validation.duplicates import same_source
from skysieve.validation.held_out import HeldOut

BASELINE = "radius"
FOLDS = 5
MOST_GROUPS_ONE_BY_ONE = 12


def evaluate(
    labelled: Labelled,
    methods: Sequence[str],
    options: TrainingOptions,
    *,
    folds: int | None = None,
    test: Any = None,
    test_label: str | None = None,
) -> Evaluation:
    """Every method meets the same folds; or, given a `test` table, is scored on that."""
    if folds is not None and test is not None:
        raise SkysieveError("Give --folds or --test, not both.")
    methods = list(dict.fromkeys(methods))
    settings = settings_for(methods, options.settings)
    samples = [make_sample(labelled, m, options, s) for m, s in zip(methods, settings, strict=True)]
    samples += _baseline(samples[0], options) if BASELINE not in methods else []
    findings = []
    if test is None:
        fold = _folds(samples[0], folds)
        results = [cross_validate(sample, fold) for sample in samples]
        protocol = describe_folds(samples[0], fold.max() + 1)
    else:
        own = replace(options, label=test_label, chemical_labels=None) if test_label else options
        tested = load_labelled(test, own, like=labelled)
        results = [_test(sample, tested) for sample in samples]
        protocol = f"testing on {origin(tested.table)}"
        findings = _overlap(samples[0], results[0].sample)
    checks = audit(results[0].sample, results[0].held_out)
    checks = replace(checks, findings=[*findings, *checks.findings])
    return Evaluation({result.method: result for result in results}, protocol, checks, samples[0])


def of_training(training: Training, options: TrainingOptions) -> Evaluation:
    """The scores that training itself measured, beside the radius baseline where there is one."""
    sample, model = training.sample, training.model
    results = [Result(sample, _ranked(sample, training.held_out), None)]
    for baseline in _baseline(sample, options) if sample.method != BASELINE else []:
        fitted = fit_classifier(replace(baseline.rows, source=sample.rows.source), baseline.plan)
        results.append(Result(baseline, _ranked(baseline, fitted.held_out(model.target)), None))
    return Evaluation(
        {each.method: each for each in results}, model.protocol, training.audit, sample
    )


def _baseline(sample: Sample, options: TrainingOptions) -> list[Sample]:
    labelled = sample.labelled
    suits = sample.recipe.is_origin and len(labelled.classes) == 2 and labelled.target is not None
    if not suits or "r" not in diagnostics(labelled.table[:1000], sample.reading):
        return []
    return [make_sample(labelled, BASELINE, options, {})]


def _folds(sample: Sample, folds: int | None) -> Ints:
    labelled, groups = sample.labelled, len(sample.labelled.group_names)
    if folds is not None and folds < 2:
        raise SkysieveError(f"--folds must be 2 or more, not {folds}.")
    folds = folds or (groups if 1 < groups <= MOST_GROUPS_ONE_BY_ONE else FOLDS)
    if groups < 2:
        place = f"{origin(labelled.table)}, for {folds} folds"
        check_classes(labelled.y, labelled.classes, place, max(folds, FEWEST_ROWS))
    return sample.rows.folds(folds, sample.plan.seed)


def cross_validate(sample: Sample, fold: Ints) -> Result:
    """Scalers, resamplers, calibration and the threshold are all fitted inside each fold."""
    rows, count = sample.rows, len(fold)
    p = np.empty((count, len(rows.classes)))
    predicted, thresholds = np.empty(count, dtype=np.intp), np.empty(count)
    for each in track(range(fold.max() + 1), f"Evaluating {sample.method}"):
        held = fold == each
        p[held], predicted[held], thresholds[held] = _predict(
            sample, rows.take(~held), rows.X[held]
        )
    return _result(sample, p, predicted, fold, thresholds)


def _test(sample: Sample, tested: Labelled) -> Result:
    unseen = measure(sample.method, tested, sample.choice, sample.reading, sample.plan, [])
    p, predicted, threshold = _predict(sample, sample.rows, unseen.rows.X)
    # The spread is over the test's groups or, with none, over random fifths of it.
    fifths = np.random.default_rng(sample.plan.seed).permutation(len(p)) % FOLDS
    parts = tested.groups if tested.groups is not None and len(tested.group_names) > 1 else fifths
    return _result(unseen, p, predicted, parts, np.full(len(p), threshold))


def _predict(sample: Sample, training: Rows, X: Floats) -> tuple[Floats, Ints, float]:
    unobserved = GapHabits.of(training.X).unobserved(X)
    fitted = fit_classifier(training, sample.plan, gap_model=bool(unobserved.any()))
    p = fitted.classifier.probabilities(X, unobserved)
    threshold = fitted.threshold(sample.plan.target)
    return p, fitted.classifier.decide(p, X), np.nan if threshold is None else threshold


def _result(sample: Sample, p: Floats, predicted: Ints, fold: Ints, thresholds: Floats) -> Result:
    rows, target = sample.rows, sample.plan.target
    held_out = HeldOut(np.arange(len(p)), rows.y, p, predicted, rows.weight, fold, target)
    fixed = target is None or sample.method.startswith("cut-")
    return Result(sample, _ranked(sample, held_out), None if fixed else thresholds)


def _ranked(sample: Sample, held_out: HeldOut) -> HeldOut:
    """A cut ranks by its verdict and the baseline by the radius, whatever the fold."""
    if not sample.plan.method.rule:
        return held_out
    X = sample.rows.X[held_out.rows]
    if sample.method == BASELINE:
        radius = np.nan_to_num(X, nan=float(np.nanmedian(X)))
        return replace(held_out, ranking=np.where(np.arange(2) == held_out.target, radius, -radius))
    cut = sample.plan.learner(sample.rows, 1).fit(sample.rows.X, sample.rows.y)
    return replace(held_out, ranking=cut.predict_proba(X))


def _overlap(training: Sample, test: Sample) -> list[Finding]:
    findings, count = [], len(training.rows.y)
    if shared := set(training.labelled.group_names) & set(test.labelled.group_names):
        text = f"The test table shares groups with the training rows ({', '.join(sorted(shared))})"
        findings.append(Finding("duplicates", f"{text}, which flatters the scores."))
    skies = [each for each in (training.sky, test.sky) if each]
    sky = tuple(map(np.concatenate, zip(*skies, strict=True))) if len(skies) == 2 else None
    source = same_source(np.vstack([training.rows.X, test.rows.X]), sky)  # type: ignore[arg-type]
    if source is not None and (seen := int(np.isin(source[count:], source[:count]).sum())):
        text = f"{seen:,} test rows are duplicates of training rows, which flatters the scores."
        findings.append(Finding("duplicates", text))
    return findings
