"""Ranking and calibration of `blend` and `lvq` against forests and XGBoost, on real catalogues.

Every method meets the same stratified 5-fold splits. Scores are pooled over the five folds, then
averaged over the repeats.
"""

import time

import numpy as np
import optuna
from catalogues import CATALOGUES, is_quick, show, splits, verdict
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import average_precision_score, log_loss
from sklearn.model_selection import StratifiedKFold
from xgboost import XGBClassifier

import skysieve
from skysieve.validation.metrics import calibration_error

RIVALS = ("forest with SMOTE", "XGBoost", "tuned XGBoost")


def forest(*steps):
    trees = RandomForestClassifier(100, random_state=0, n_jobs=-1)
    return make_pipeline(SimpleImputer(strategy="median"), *steps, trees)


def tuned_xgboost(X, y, target, trials):
    """Optuna's search for the best 3-fold average precision on the training rows."""
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))

    def objective(trial):
        model = XGBClassifier(
            n_estimators=trial.suggest_int("n_estimators", 50, 400, log=True),
            max_depth=trial.suggest_int("max_depth", 2, 8),
            learning_rate=trial.suggest_float("learning_rate", 0.01, 0.3, log=True),
            subsample=trial.suggest_float("subsample", 0.5, 1),
            colsample_bytree=trial.suggest_float("colsample_bytree", 0.5, 1),
            min_child_weight=trial.suggest_float("min_child_weight", 0.5, 10, log=True),
            n_jobs=1,
        )
        each = ((y[b], model.fit(X[a], y[a]).predict_proba(X[b])) for a, b in folds)
        return np.mean(
            [average_precision_score(truth == target, p[:, target]) for truth, p in each]
        )

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, trials)
    return XGBClassifier(**study.best_params, n_jobs=1)


def held_out(catalogue, repeats, trials):
    """The truth, the target, and each method's (repeats, rows, classes) and CPU seconds a fit."""
    table = catalogue.read()
    X, (classes, y) = catalogue.matrix(table), np.unique(table["label"], return_inverse=True)
    target = list(classes).index(catalogue.target)
    peers = {
        "forest": lambda a: forest(),
        "forest with SMOTE": lambda a: forest(SMOTE(random_state=0)),
        "calibrated forest": lambda a: CalibratedClassifierCV(forest(), cv=5),
        "XGBoost": lambda a: XGBClassifier(n_jobs=1),
        "tuned XGBoost": lambda a: tuned_xgboost(X[a], y[a], target, trials),
    }
    p = {name: np.zeros((repeats, len(y), len(classes))) for name in ("blend", "lvq", *peers)}
    seconds = {name: [] for name in p}
    for index, (a, b) in enumerate(splits(table, repeats)):
        for name in p:
            start = time.process_time()
            if name in peers:
                found = peers[name](a).fit(X[a], y[a]).predict_proba(X[b])
            else:
                scored = skysieve.train(table[a], method=name, jobs=1).predict(table[b])
                found = np.column_stack([scored[f"p_{each}"] for each in classes])
            seconds[name].append(time.process_time() - start)
            p[name][index // 5, b] = found / found.sum(axis=1, keepdims=True, dtype=float)
    return y, target, p, {name: np.median(each) for name, each in seconds.items()}


def calibration(y, target, p):
    """The 10-bin error, and what labels drawn from the probabilities themselves would give."""
    rng, weight = np.random.default_rng(0), np.ones(len(y))
    own = [calibration_error(y == target, each[:, target], weight) for each in p]
    drawn = [
        calibration_error(rng.random(len(y)) < each[:, target], each[:, target], weight)
        for each in p
        for _ in range(100)
    ]
    return np.mean(own), np.mean(drawn)


def main():
    repeats, trials = (1, 3) if is_quick(__doc__) else (2, 50)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    ranking, honesty, removed = [], [], []
    for name, catalogue in CATALOGUES.items():
        y, target, p, seconds = held_out(catalogue, repeats, trials)
        ap = {
            method: np.mean([average_precision_score(y == target, q[:, target]) for q in each])
            for method, each in p.items()
        }
        removed.append((ap["blend"] - ap["forest with SMOTE"]) / (1 - ap["forest with SMOTE"]))
        lead, faster = ap["blend"] - max(map(ap.get, RIVALS)), seconds[RIVALS[2]] / seconds["blend"]
        ranking.append(
            [
                name,
                *(f"{ap[m]:.3f}" for m in ("blend", "lvq", "forest", *RIVALS)),
                f"{lead:+.3f}, {verdict(lead >= -0.005)}",
                verdict(ap["lvq"] >= ap["forest"] - 0.02),
                f"{faster:.1f}×, {verdict(faster >= 2)}",
            ]
        )
        ours, theirs = (
            np.mean([log_loss(y, q) for q in p[m]]) for m in ("blend", "calibrated forest")
        )
        error, floor = calibration(y, target, p["blend"])
        honesty.append(
            [
                name,
                f"{ours:.3f}",
                f"{theirs:.3f}, {verdict(ours <= theirs)}",
                f"{error:.3f}",
                f"{floor:.3f}, {verdict(error <= floor + 0.015)}",
            ]
        )
    targets = ["blend's lead (≥ -0.005)", "lvq ≥ forest - 0.02", "CPU against tuning (≥ 2×)"]
    show(["Average precision", "blend", "lvq", "forest", *RIVALS, *targets], ranking)
    mean = np.mean(removed)
    print(f"blend removes {mean:.0%} of the SMOTE forest's shortfall from 1 (15%: ", end="")
    print(f"{verdict(mean >= 0.15)}; aim of 25%: {verdict(mean >= 0.25)}).\n")
    columns = ["Log loss", "Calibrated forest's", "Calibration error", "Of drawn labels (+0.015)"]
    show(["blend", *columns], honesty)


if __name__ == "__main__":
    main()
