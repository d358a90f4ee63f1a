"""Numba kernels, cached on disk even where the install and the home folder are read-only."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba


def _writable(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    return os.access(nearest, os.W_OK)


def _private_temporary_folder() -> str:
    """Numba unpickles its cache, so the folder must be one that no other user can write to."""
    if not hasattr(os, "getuid"):
        return tempfile.mkdtemp(prefix="skysieve-")
    folder = Path(tempfile.gettempdir()) / f"skysieve-cache-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    private = status.st_uid == os.getuid() and not status.st_mode & 0o077
    return str(folder) if private else tempfile.mkdtemp(prefix="skysieve-")


def _ensure_cache() -> None:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    if not (
        os.environ.get("NUMBA_CACHE_DIR")
        or _writable(Path(__file__).parent)
        or _writable(user_cache)
    ):
        os.environ["NUMBA_CACHE_DIR"] = _private_temporary_folder()
        numba.config.reload_config()  # type: ignore[attr-defined]


_ensure_cache()


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`numba.njit`, cached and free of the GIL, so that callers can spread it over threads."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", **options)
