"""Find the snapshots among the paths that a user gives, and check that each is whole."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from skysieve.core.errors import SkysieveError
from skysieve.simulations.parts import Parts, all_parts, header, stem

STARS = "PartType4"

_CATALOGUES = re.compile(r"\.|fof_subhalo|groups_|offsets_|stars_\d|galaxies_\d|.*starID_")
_SNAPSHOT_FOLDER = re.compile(r"(snapdir|snapshot)_\d")


class Snapshot(Parts):
    """One output of a simulation, or a cutout of one."""

    def __init__(self, paths: list[Path]) -> None:
        super().__init__(paths)
        self.header = header(self.path)
        # Every run has a snapshot_127, so the run's folder is part of the name.
        folder = self.path.resolve().parent
        runs = [each.name for each in folder.parents if each.name != "output"]
        in_run = _SNAPSHOT_FOLDER.match(folder.name)
        self.name = f"{runs[0]}/{stem(self.path)}" if in_run else stem(self.path)
        digits = re.search(r"snap(?:shot)?_(\d+)", self.path.name)
        self.number = self.header.get("SnapshotNumber", int(digits[1]) if digits else None)
        if len(paths) > 1:
            self._check_whole()

    def _check_whole(self) -> None:
        for path in self.paths[1:]:
            if header(path).get("Time") != self.header.get("Time"):
                raise SkysieveError(f"{path} has another Time than {self.path}; replace it.")
        if len(totals := np.ravel(self.header.get("NumPart_Total", ()))) > 4:
            high = self.header.get("NumPart_Total_HighWord", [0] * 5)[4]
            total = int(totals[4]) % 2**32 + (int(high) << 32) if high else int(totals[4])
            if total and total != self.count(STARS):
                raise SkysieveError(
                    f"{self.path}: the {len(self.paths)} parts hold {self.count(STARS):,} stars, "
                    f"but the header counts {total:,}; a part is missing or incomplete."
                )


def find_snapshots(paths: Iterable[Path]) -> list[Snapshot]:
    """Each snapshot once, whether it is given by one part, by all of them or by their folder."""
    snapshots: list[Snapshot] = []
    seen: set[Path] = set()
    for file in (file for path in paths for file in _files(path)):
        if file.resolve() not in seen:
            snapshots.append(Snapshot(all_parts(file, "NumFilesPerSnapshot")))
            seen.update(part.resolve() for part in snapshots[-1].paths)
    if not snapshots:
        raise SkysieveError("No snapshot was given; name a file or its folder.")
    uses = Counter(snapshot.name for snapshot in snapshots)
    namesakes = [snapshot for snapshot in snapshots if uses[snapshot.name] > 1]
    for snapshot in namesakes:
        shared = os.path.commonpath([each.path.resolve() for each in namesakes])
        snapshot.name = snapshot.path.resolve().relative_to(shared).as_posix()
    return snapshots


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    entries = sorted(path.iterdir())
    files = [f for f in entries if f.suffix in (".hdf5", ".h5") and not _CATALOGUES.match(f.name)]
    folders = [f for f in entries if _SNAPSHOT_FOLDER.match(f.name) or f.name == "output"]
    folders = [folder for folder in folders if folder.is_dir()]
    if len(folders) > 1:
        raise SkysieveError(f"{path} holds several snapshots; name one, such as {folders[-1]}.")
    if not folders and not files:
        raise SkysieveError(f"{path} holds no HDF5 snapshot; name a file or its own folder.")
    return _files(folders[0]) if folders else files
