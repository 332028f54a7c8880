"""The names along a cost table's two axes: its actions and its classes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from costbench.common.errors import InputError, listing
from costbench.common.names import canonical, positions


def as_labels(names: Sequence[Any]) -> np.ndarray:
    """An array of names in which numbers stay numbers, even beside text."""
    mixed = len({isinstance(name, str) for name in names}) > 1
    return np.array(names, dtype=object if mixed else None)


def checked_names(given: Iterable[Any], role: str) -> list[Any]:
    """The names as plain values, if they are two or more and all different."""
    names = [name.item() if isinstance(name, np.generic) else name for name in given]
    if len(names) < 2 or len(set(map(canonical, names))) < len(names) or isinstance(given, str | set):
        raise InputError(f"Costs need a list of two or more different {role}, not {listing(names)}.")
    return names


def spelt_as(actions: list[Any], classes: Sequence[Any]) -> list[Any]:
    """The actions, with each that names a class spelt as that class is."""
    found = positions(actions, classes)
    return [
        classes[j] if j >= 0 and found.count(j) == 1 else name for name, j in zip(actions, found, strict=True)
    ]


def is_named(axis: Sequence[Any]) -> bool:
    """Whether a table's axis has names, and not just the numbers that pandas gives it by default."""
    return type(axis).__name__ not in ("range", "RangeIndex")


def order_by_name(axis: Sequence[Any], names: Sequence[Any]) -> list[int] | None:
    """Where each name is on a DataFrame's axis, or None if the axis does not carry the names."""
    found = positions(names, list(axis))
    return found if is_named(axis) and -1 not in found else None
