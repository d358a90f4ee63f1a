"""Progress bars: on standard error, only for a person who is watching, and only on long work."""

import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def bar(description: str, total: int | None, **options: Any) -> tqdm:
    """A bar to advance with `update`; use it in a `with` block."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(desc=description, total=total, disable=not watched, delay=1, leave=False, **options)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """`items`, with a bar that advances as they are taken."""
    return bar(description, total, iterable=items)
