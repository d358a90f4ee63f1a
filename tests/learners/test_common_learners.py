"""What holds for the trees, the networks and the map alike."""

import dataclasses
import json
import pickle
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from skysieve.core.stored import decode, encode
from skysieve.learners.boosting import XGBoost
from skysieve.learners.embedding import UMAP
from skysieve.learners.forest import ExtraTrees, Forest
from skysieve.learners.networks.perceptrons import GANN, MLP, TML


class TwoGroupTML(TML):
    """scikit-learn's checks give no groups."""

    def _learn(self, X, y, weight, groups):
        return super()._learn(X, y, weight, np.arange(len(y)) % 2 if groups is None else groups)


LEARNERS = [
    Forest(trees=5),
    ExtraTrees(trees=5),
    XGBoost(n_estimators=10),
    MLP(hidden=8, max_epochs=15, learning_rate=0.03),
    GANN(hidden=(8,), max_epochs=15, learning_rate=0.03),
    TwoGroupTML(hidden=8, max_epochs=15, learning_rate=0.03),
    UMAP(epochs=11),
]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda one: type(one).__name__)


def table():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3 + 1
    return rng.normal(size=(300, 3)) + 3 * np.eye(3)[y - 1], y


@cache
def fitted(learner):
    return clone(learner).fit(*table())


def expected_failures(learner):
    if isinstance(learner, ExtraTrees):
        return {}
    reason = "rows are drawn at random, so a weight of 2 is not quite a repeated row"
    if isinstance(learner, XGBoost):
        reason = "float32 sums differ by more than the check's 1e-7"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(LEARNERS, expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_learner
def test_a_row_scores_the_same_alone_and_in_any_batch(learner):
    X = np.random.default_rng(1).normal(1, 2, (2100, 3))
    score = fitted(learner).scorer_.probabilities
    whole = score(X)
    assert (score(X[::-1])[::-1] == whole).all()
    assert (np.vstack([score(part) for part in np.split(X, [0, 1, 2, 9, 140])]) == whole).all()


@each_learner
def test_scores_survive_storage(learner):
    scorer, arrays = fitted(learner).scorer_, {}
    stored = json.dumps(encode(scorer, arrays), allow_nan=False)
    X, _ = table()
    assert (decode(json.loads(stored), arrays).probabilities(X) == scorer.probabilities(X)).all()


@each_learner
def test_a_shortened_or_retyped_array_is_refused(learner):
    arrays = {}
    stored = encode(fitted(learner).scorer_, arrays)
    for name, array in arrays.items():
        for altered in (array[:0], array.astype(np.int8), array[None]):
            with pytest.raises(ValueError, match="inconsistent"):
                decode(stored, arrays | {name: altered})


@each_learner
def test_any_names_and_labels_and_no_noise(learner, capfd, recwarn):
    X, y = table()
    frame = pd.DataFrame(X, columns=["[Fe/H]", "g<r", "α"])
    model = clone(learner).fit(frame, y)
    assert np.mean(model.predict(frame) == y) > 0.9
    assert capfd.readouterr() == ("", "")
    assert not recwarn
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[frame.columns[::-1]])


@pytest.mark.parametrize("learner", [one for one in LEARNERS if hasattr(one, "n_jobs")], ids=str)
def test_the_number_of_jobs_changes_nothing(learner):
    X, y = table()
    one, two = (clone(learner).set_params(n_jobs=jobs).fit(X, y) for jobs in (1, 2))
    assert (one.predict_proba(X) == two.predict_proba(X)).all()


@pytest.mark.parametrize(
    "learner",
    [Forest(20, min_leaf=60), ExtraTrees(20, max_leaves=20), XGBoost(20, 2), MLP()],
    ids=str,
)
def test_finds_the_exact_posterior_of_weighted_gaussians(learner):
    y = np.arange(6000) % 2
    X = np.random.default_rng(0).normal(y - 0.5)[:, None]
    grid = np.linspace(-2, 1, 50)
    found = learner.fit(X, y, sample_weight=1 + 2 * y).predict_proba(grid[:, None])[:, 1]
    assert np.abs(found - expit(grid + np.log(3))).mean() < 0.05


def test_scoring_imports_no_training_library():
    program = (
        "import pickle, sys, numpy\n"
        "for scorer in pickle.load(sys.stdin.buffer): scorer.probabilities(numpy.ones((1, 3)))\n"
        "print(sorted({'sklearn', 'xgboost', 'jax', 'umap', 'pandas'} & set(sys.modules)))"
    )
    scorers = pickle.dumps([dataclasses.replace(fitted(one).scorer_) for one in LEARNERS])
    run = subprocess.run([sys.executable, "-c", program], input=scorers, capture_output=True)
    assert run.stdout.strip() == b"[]", run.stderr
