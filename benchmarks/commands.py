"""Every command and its Python call, for every method: cold and warm, small and large.

A command's time is that of a whole process, with its peak memory. "Cold" is with no compiled code
in the cache. A Python call is timed in a process that has already made it once. All data are mock,
but for the Andromeda job. Scoring is set beside its peers in scoring.py, and fitting in the others.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir

from catalogues import DATA, is_quick, show, verdict

import skysieve
from skysieve.learners.registry import METHODS
from skysieve.simulations.fornax import mock_fornax
from skysieve.simulations.suite import mock_suite

M31 = DATA / "clusters" / "m31_peacock2010"
SNAPSHOT = DATA / "origin" / "simspin" / "SimSpin_example_EAGLE_2020.hdf5"
# A child's peak memory starts from its parent's, so a small process stands between them.
LAUNCH = (
    "import resource, subprocess, sys, time; start = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def command(line, cold=False):
    """Seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as empty:
        said = subprocess.check_output(
            [sys.executable, "-c", LAUNCH, sys.executable, "-m", "skysieve", *line.split()],
            env=os.environ | ({"NUMBA_CACHE_DIR": empty} if cold else {}),
        )
    seconds, kilobytes = map(float, said.split())
    return seconds, kilobytes / 1024


def called(call):
    start = time.perf_counter()
    call()
    return f"{time.perf_counter() - start:.2f}"


def warm(line):
    return "{:.1f} s, {:.0f} MB".format(*command(line))


def stated_targets():
    job = [
        f"train {M31}/labelled.csv --label label --target old_gc -o m31.sieve --report m31.html",
        f"predict m31.sieve {M31}/candidates.csv -o scored.fits",
    ]
    cases = [
        ("--help", ["--help"], None, 0.3),
        ("M31: train with a report, predict", job, None, 10),
    ]
    cases += [(f"demo {name}", [f"demo {name}"], 30, 15) for name in ("clusters", "origin")]
    rows = []
    for name, lines, *limits in cases:
        row = [name]
        for cold, limit in zip((True, False), limits, strict=True):
            runs = [sum(command(line, cold)[0] for line in lines) for _ in range(1 if cold else 2)]
            judged = f" (≤ {limit}: {verdict(min(runs) <= limit)})" if limit else ""
            row.append(f"{min(runs):.2f} s{judged}")
        rows.append(row)
    show(["Command", "Cold", "Warm"], rows)


def other_commands(sizes):
    model, rows = skysieve.train(mock_fornax(1000, 11)), []
    model.save("m.sieve")
    skysieve.write(mock_fornax(1000, 12), "labels.csv")
    for size in sizes:
        skysieve.write(mock_fornax(size, 12, survey=True), "t.fits")
        cases = {
            "inspect t.fits": lambda: skysieve.inspect("t.fits"),
            "match t.fits labels.csv -o o.fits": lambda: skysieve.match("t.fits", "labels.csv"),
            "explain m.sieve t.fits --row 7": lambda: model.explain("t.fits", row=7),
            "predict m.sieve t.fits -o o.fits --purity 0.9 --report r.html": lambda: model.predict(
                "t.fits", purity=0.9, report="r.html"
            ),
        }
        for line, call in cases.items():
            call()
            rows.append([line.split()[0], f"{size:,}", warm(line), called(call)])
    for name, size, line, call in (
        ("evaluate", 1000, "evaluate labels.csv", lambda: skysieve.evaluate("labels.csv")),
        ("extract", 7524, f"extract {SNAPSHOT} -o o.fits", lambda: skysieve.extract(SNAPSHOT)),
    ):
        rows.append([name, f"{size:,}", warm(line), called(call)])
    show(["Command", "Rows", "Warm", "In Python, s"], rows)


def methods(names, small, large, scored):
    for file, size in (("small.fits", small), ("large.fits", large), ("many.parquet", scored)):
        skysieve.write(mock_suite(size, 5, 13), file)
    rows = []
    for name in names:
        train = f"train {{}}.fits --method {name} -o m.sieve"
        model = skysieve.train("small.fits", method=name)
        model.predict("small.fits")
        row = [name, f"{command(train.format('small'), cold=True)[0]:.1f} s"]
        row += [
            warm(train.format("small")),
            called(lambda n=name: skysieve.train("small.fits", method=n)),
        ]
        row += [warm(train.format("large")), warm("predict m.sieve many.parquet -o o.parquet")]
        rows.append([*row, called(lambda m=model: m.predict("many.parquet"))])
    training = [f"Train {small:,}: cold", "warm", "in Python, s", f"Train {large:,}"]
    show(["Method", *training, f"Score {scored:,}", "in Python, s"], rows)


if __name__ == "__main__":
    quick = is_quick(__doc__)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        stated_targets()
        other_commands([1000] if quick else [1000, 1_000_000])
        methods(["lvq"] if quick else METHODS, 2000, 50_000, 10_000 if quick else 1_000_000)
