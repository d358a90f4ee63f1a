"""Counts and class names as they stand in a sentence."""

import re
from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"


def called(label: str) -> str:
    """A label that is a number would be misread beside other numbers, so it becomes "class 4"."""
    return f"class {label}" if re.fullmatch(r"[-+]?[\d.]+", label) else label


def class_counts(labels: Iterable[str], counts: Iterable[int]) -> list[str]:
    return [
        f"{count:,} {label}" if called(label) == label else f"{count:,} in {called(label)}"
        for label, count in zip(labels, counts, strict=True)
    ]
