"""One timed fit by another LVQ package. lvq_fit.py runs this in those packages' environment."""

import argparse
import json
import signal
import time
import warnings

import numpy as np
from sklearn.metrics import f1_score


def build(package, rank, steepness):
    """With `steepness`, Φ is that sigmoid; without, the package's default. No regulariser."""
    if package == "sklearn-lvq":
        from sklearn_lvq import LgmlvqModel

        phi = {"beta": steepness} if steepness else {}
        return LgmlvqModel(initialdim=[rank] if rank else None, random_state=0, **phi)

    from sklvq import LGMLVQ

    phi = {"activation_type": "sigmoid", "activation_params": {"beta": steepness}}
    return LGMLVQ(
        solver_type="lbfgs",  # its default solver steps through the rows one by one, in Python
        relevance_n_components=rank or "all",
        random_state=0,
        **(phi if steepness else {}),
    )


def give_up(*_):
    raise TimeoutError


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("package")
    for name in ("rank", "steepness", "cap"):
        parser.add_argument(name, type=int)
    options = parser.parse_args()
    X, y, X_test, y_test = np.load(options.data).values()
    model = build(options.package, options.rank, options.steepness)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, options.cap)
    started = time.process_time()
    try:
        model.fit(X, y)
    except TimeoutError:
        return options.cap, None
    seconds = time.process_time() - started
    signal.setitimer(signal.ITIMER_PROF, 0)
    return seconds, f1_score(y_test, model.predict(X_test), average="macro")


if __name__ == "__main__":
    print(json.dumps(main()))
