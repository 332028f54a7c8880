"""Rows as numbers, with the names that give them meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Column:
    """A predictor: numeric, or nominal with these levels."""

    name: str
    levels: tuple[Any, ...] | None = None  # None when numeric


def level_counts(columns: Sequence[Column]) -> np.ndarray:
    """0 for a numeric column. A nominal one without any known value counts as one level."""
    return np.array([0 if column.levels is None else max(len(column.levels), 1) for column in columns])


@dataclass(frozen=True)
class Dataset:
    """Predictors and labels."""

    X: np.ndarray  # float; a nominal cell is its level's position, and NaN is missing
    y: np.ndarray  # positions in `classes`
    columns: tuple[Column, ...]
    classes: tuple[str, ...]  # sorted

    @property
    def frequencies(self) -> np.ndarray:
        """Each class's share of the rows."""
        return np.bincount(self.y, minlength=len(self.classes)) / len(self.y)

    def with_missing_as_level(self) -> "Dataset":
        """The same rows, in which a nominal column's missing cells are a level of their own."""
        X = self.X.copy()
        columns = list(self.columns)
        for position, column in enumerate(self.columns):
            missing = np.isnan(X[:, position])
            if column.levels is not None and missing.any():
                X[missing, position] = len(column.levels)
                columns[position] = Column(column.name, (*column.levels, "?"))
        return replace(self, X=X, columns=tuple(columns))

    def counts(self) -> dict[str, int]:
        """What the catalogue records of a data set."""
        return {
            "rows": len(self.y),
            "attributes": len(self.columns),
            "nominal": sum(column.levels is not None for column in self.columns),
            "classes": len(self.classes),
            "missing_cells": int(np.isnan(self.X).sum()),
        }
