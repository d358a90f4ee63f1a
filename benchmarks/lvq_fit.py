"""LGMLVQ against sklvq and sklearn-lvq: CPU time of one fit on one thread, and held-out macro F1.

Each peer runs twice: with its own default Φ, and with skysieve's. Nobody uses the regulariser.
The peers need Python 3.11, and are installed under benchmarks/.peers on the first run.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from itertools import combinations, product
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from skysieve.learners.lvq.estimators import LGMLVQ
from skysieve.simulations.fornax import BANDS, mock_fornax

HERE = Path(__file__).parent
PINS = "sklvq==0.1.2 sklearn-lvq==1.1.1 scikit-learn==1.5.2 numpy==1.23.5 scipy==1.10.1"
EQUAL_F1 = 0.005
FAILED_F1 = 0.1  # a peer this far below skysieve has not solved the problem, however soon it stops


def z_scored(X, y, X_test, y_test):
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), y, scaler.transform(X_test), y_test


def fornax(rows=7737):
    """The mock's 15 colours and 6 sizes, and 20,000 further rows to test on."""

    def features(table):
        colours = [table[a] - table[b] for a, b in combinations(BANDS, 2)]
        sizes = [table[f"FWHM_{band}"] for band in BANDS]
        return np.array(colours + sizes).T, np.unique(table["label"], return_inverse=True)[1]

    return z_scored(*features(mock_fornax(rows, seed=0)), *features(mock_fornax(20_000, seed=1)))


def digits():
    X, y = load_digits(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.25, random_state=0)
    return z_scored(X, y, X_test, y_test)


def measure(model, data, repeats, clock=time.process_time):
    """The median seconds of a fit, and the held-out macro F1."""
    X, y, X_test, y_test = data
    seconds = []
    for _ in range(repeats):
        started = clock()
        model.fit(X, y)
        seconds.append(clock() - started)
    return np.median(seconds), f1_score(y_test, model.predict(X_test), average="macro")


def verdict(met):
    return "met" if met else "missed"


def peers_python():
    folder = HERE / ".peers" / "lvq"
    python, ready = folder / "bin" / "python", folder / "installed"
    if not ready.exists():
        subprocess.run(["python3.11", "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PINS.split()], check=True)
        ready.touch()
    return python


def run_peer(data, package, rank, steepness, cap):
    """Seconds and F1; `cap` seconds and None for a fit that had not ended by then."""
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "data.npz", *data)
        words = [peers_python(), HERE / "lvq_peers.py", path, package, rank or 0, steepness, cap]
        return json.loads(subprocess.check_output(list(map(str, words)), env=one_thread))


def compare(name, data, rank, cap):
    """Print a line for each fit, and return the summary line for the fastest sound peer."""
    case = f"{name}, {f'rank {rank}' if rank else 'full rank'}"
    model = LGMLVQ(rank=rank, regularization=0)
    ours, our_f1 = measure(model, data, repeats=7)
    print(f"| {case} | skysieve | {ours:.3f} | {our_f1:.3f} |")
    sound = []
    for package, steepness in product(("sklvq", "sklearn-lvq"), (0, int(model.steepness))):
        seconds, f1 = run_peer(data, package, rank, steepness, cap)
        peer = f"{package}, {'same' if steepness else 'own'} Φ"
        failed = f1 is not None and f1 < our_f1 - FAILED_F1
        result = f"> {cap} | stopped" if f1 is None else f"{seconds:.2f} | {f1:.3f}"
        print(f"| {case} | {peer} | {result}{' (failed)' * failed} |", flush=True)
        if not failed:
            sound.append((seconds, f1, peer))
    if not sound:
        return f"| {case} | every peer failed | | | no comparison |"
    seconds, f1, peer = min(sound, key=lambda run: run[0])
    if f1 is None:
        return f"| {case} | none ended in {cap} s | > {seconds / ours:.0f}× | | a bound only |"
    met = verdict(seconds >= 50 * ours and our_f1 >= f1 - EQUAL_F1)
    return f"| {case} | {peer} | {seconds / ours:.0f}× | {our_f1 - f1:+.3f} | {met} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small mock, at rank 2 only")
    quick = parser.parse_args().quick
    rows = 1000 if quick else 7737
    sets = {f"mock {rows}×21": fornax(rows)} | ({} if quick else {"digits": digits()})
    ranks, cap = ([2], 2) if quick else ([2, None], 12)

    print("| Case | Fit | CPU seconds | F1 |\n|---|---|---|---|")
    summary = [compare(name, sets[name], rank, cap) for name, rank in product(sets, ranks)]
    print(f"\n| Case | Fastest peer | Speed-up | F1 gain | ≥ 50×, losing ≤ {EQUAL_F1} of F1 |")
    print("|---|---|---|---|---|", *summary, sep="\n")

    print(f"\n| Mock | Seconds, {rows} rows | Seconds, {10 * rows} rows | Ratio | ≤ 12 |")
    print("|---|---|---|---|---|")
    for rank in ranks:
        small, large = (measure(LGMLVQ(rank=rank), fornax(n), 5)[0] for n in (rows, 10 * rows))
        ratio = f"{large / small:.1f} | {verdict(large <= 12 * small)}"
        print(f"| rank {rank or 'full'} | {small:.3f} | {large:.3f} | {ratio} |")


if __name__ == "__main__":
    main()
