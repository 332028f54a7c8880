"""Rows as numbers, with the names that give them meaning."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from costbench.files import atomic


@dataclass(frozen=True)
class Column:
    name: str
    levels: tuple[Any, ...] | None = None  # None when numeric


def level_counts(columns: Sequence[Column]) -> np.ndarray:
    """0 for a numeric column. A nominal one without any known value counts as one level."""
    return np.array([0 if column.levels is None else max(len(column.levels), 1) for column in columns])


@dataclass(frozen=True)
class Dataset:
    X: np.ndarray  # float; a nominal cell is its level's position, and NaN is missing
    y: np.ndarray  # positions in `classes`
    columns: tuple[Column, ...]
    classes: tuple[str, ...]  # sorted

    @property
    def frequencies(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes)) / len(self.y)

    def counts(self) -> dict[str, int]:
        """What the catalogue records of a data set."""
        return {
            "rows": len(self.y),
            "attributes": len(self.columns),
            "nominal": sum(column.levels is not None for column in self.columns),
            "classes": len(self.classes),
            "missing_cells": int(np.isnan(self.X).sum()),
        }

    def save(self, path: Path | str, **extras: Any) -> None:
        names = {
            "columns": [(column.name, column.levels) for column in self.columns],
            "classes": self.classes,
        }
        with atomic(path) as draft:
            np.savez(draft, X=self.X, y=self.y, names=json.dumps(names), **extras)

    @classmethod
    def load(cls, path: Path | str) -> "Dataset":
        with np.load(path) as stored:
            names = json.loads(stored["names"].item())
            columns = (
                Column(name, None if levels is None else tuple(levels)) for name, levels in names["columns"]
            )
            return cls(stored["X"], stored["y"], tuple(columns), tuple(names["classes"]))
