"""The whole protocol of Mohammadi et al. (2022) on the mock survey, as the command runs it.

Wall-clock seconds on two threads, from start-up to the last figure.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import skysieve
from skysieve.simulations.fornax import mock_fornax

TARGET_SECONDS = 120


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="2 folds of 1000 rows")
    quick = parser.parse_args().quick
    rows, folds = (1000, 2) if quick else (7737, 10)
    with tempfile.TemporaryDirectory() as scratch:
        table, folder = Path(scratch, "mock.fits"), Path(scratch, "out")
        skysieve.write(mock_fornax(rows), table)
        command = [sys.executable, "-m", "skysieve", "reproduce", "mohammadi2022", table]
        command += ["-o", folder, f"--folds={folds}", "--jobs=2"]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        figures = len(list(folder.glob("*.pdf")))
    verdict = "not judged" if quick else "met" if seconds <= TARGET_SECONDS else "missed"
    print(f"| Mock data | Figures | Seconds | Target (≤ {TARGET_SECONDS}) |\n|---|---|---|---|")
    print(f"| {rows}×21, {folds} folds, 2 threads | {figures} | {seconds:.1f} | {verdict} |")


if __name__ == "__main__":
    main()
