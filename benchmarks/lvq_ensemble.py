"""The 100-member rank-2 ensemble against scikit-learn's 100-tree forest, on the mock survey.

Wall-clock seconds on the same cores, and held-out macro F1. The converged members each start
afresh on their bootstrap and run until the cost stops falling.
"""

import argparse
import time

import numpy as np
from lvq_fit import EQUAL_F1, fornax, measure, verdict
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from skysieve.core.threads import cores, thread_map
from skysieve.learners.bootstraps import bootstrap_counts
from skysieve.learners.lvq.ensembles import LGMLVQEnsemble
from skysieve.learners.lvq.estimators import LGMLVQ


def converged_f1(data, members, activation):
    X, y, X_test, y_test = data

    def votes(counts):
        model = LGMLVQ(rank=2, activation=activation, tol=0, max_iter=10_000)
        return model.fit(X, y, counts).predict(X_test)[:, None] == np.unique(y)

    tally = sum(thread_map(votes, bootstrap_counts(len(X), members, 0.75, 0), None))
    return f1_score(y_test, tally.argmax(axis=1), average="macro")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10 members on 2000 rows")
    rows, members, repeats = (2000, 10, 1) if parser.parse_args().quick else (7737, 100, 3)
    data = fornax(rows)
    ensembles = {
        activation: LGMLVQEnsemble(members=members, activation=activation)
        for activation in ("sigmoid", "identity")
    }
    converged = {activation: converged_f1(data, members, activation) for activation in ensembles}

    print(
        f"| Mock {rows}×21, {members} members | Threads | Seconds | Of the forest's (≤ 2) ", end=""
    )
    print(f"| F1 | Converged F1 (within {EQUAL_F1}) |\n|---|---|---|---|---|---|")
    for jobs in sorted({1, cores(None)}):
        forest = RandomForestClassifier(members, max_samples=0.75, random_state=0, n_jobs=jobs)
        limit, f1 = measure(forest, data, repeats, time.perf_counter)
        print(f"| scikit-learn's forest | {jobs} | {limit:.2f} | | {f1:.3f} | |")
        for activation, model in ensembles.items():
            seconds, f1 = measure(model.set_params(n_jobs=jobs), data, repeats, time.perf_counter)
            best = converged[activation]
            print(
                f"| LGMLVQ ensemble, {activation} Φ | {jobs} | {seconds:.2f} "
                f"| {seconds / limit:.2f}, {verdict(seconds <= 2 * limit)} "
                f"| {f1:.3f} | {best:.3f}, {verdict(f1 >= best - EQUAL_F1)} |"
            )


if __name__ == "__main__":
    main()
