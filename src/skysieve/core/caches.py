"""Somewhere for Numba and Matplotlib to keep their caches when the home folder is read-only."""

import os
import sys
import tempfile
from pathlib import Path


def _writable(folder: Path) -> bool:
    # Unlike Path.exists, this does not raise inside a folder that may not be read.
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    return folder.is_absolute() and os.access(nearest, os.W_OK)


def _private_temporary_folder() -> Path:
    """Numba unpickles its cache, so the folder must be one that no other user can write to."""
    if hasattr(os, "getuid"):
        folder = Path(tempfile.gettempdir()) / f"skysieve-cache-{os.getuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            return folder
    return Path(tempfile.mkdtemp(prefix="skysieve-"))


def ensure_caches() -> None:
    """Point each library whose own folders are read-only to one that lasts between runs."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises for a user with none)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    usable = {
        "NUMBA_CACHE_DIR": _writable(Path(__file__).parent) or _writable(cache),
        "MPLCONFIGDIR": _writable(cache / "matplotlib") and _writable(config / "matplotlib"),
    }
    lacking = [name for name, fine in usable.items() if not (fine or os.environ.get(name))]
    if lacking:
        os.environ.update(dict.fromkeys(lacking, str(_private_temporary_folder())))
        if numba := sys.modules.get("numba"):
            numba.config.reload_config()
