"""From a table's own columns to the numbers and levels that learners take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, cast

import numpy as np

from costbench.common.parts import part
from costbench.problems.problem import Column


class Feature(Protocol):
    """One or more numbers, or a level, that a row's date, text or code gives."""

    @property
    def reads(self) -> dict[str, int]:
        """Those of its fields that are the positions of columns."""

    def __call__(self, X: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
        """[row, value]. `columns` have the texts of these rows."""

    def describe(self, columns: Sequence[Column], classes: Sequence[str]) -> list[Column]:
        """A column for each value, named in words after the user's own."""

    def is_sound(self, n_values: int) -> bool:
        """Whether one that was read from a file fits together, and gives so many values."""


@part("features", "derived")
@dataclass(frozen=True)
class Features:
    """Keeps a table's numbers and levels, and puts the features of its other columns after them."""

    derived: Sequence[Feature]

    def __call__(self, X: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
        """Some rows as the learner takes them."""
        return joined(X, columns, [feature(X, columns) for feature in self.derived])

    def describe(self, columns: Sequence[Column], classes: Sequence[str]) -> tuple[Column, ...]:
        """The learner's columns."""
        derived = [column for feature in self.derived for column in feature.describe(columns, classes)]
        return (*(column for column in columns if column.kind is None), *derived)

    def on_needed_columns(self, columns: Sequence[Column]) -> tuple[tuple[Column, ...], "Features"]:
        """The columns that it keeps or reads, and the same features for a table that has only those."""
        read = {position for feature in self.derived for position in feature.reads.values()}
        needed = [at for at, column in enumerate(columns) if column.kind is None or at in read] or [0]
        moved = [
            replace(cast(Any, feature), **{name: needed.index(at) for name, at in feature.reads.items()})
            for feature in self.derived
        ]
        return tuple(columns[at] for at in needed), Features(moved)


NO_FEATURES = Features([])


def joined(X: np.ndarray, columns: Sequence[Column], derived: list[np.ndarray]) -> np.ndarray:
    """The rows' numbers and levels, and then their derived values."""
    is_kept = [column.kind is None for column in columns]
    return X if all(is_kept) else np.ascontiguousarray(np.hstack([X[:, is_kept], *derived]))
