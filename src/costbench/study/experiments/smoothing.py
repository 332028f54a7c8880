"""Variants of the leaf smoothing in `bagcost_laplace`, to find which part of it makes that method lose.

Laplace's rule adds one row of each class to every leaf. That fixes both how many rows are added, and that
they are shared equally among the classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Smoothing:
    """How many rows each leaf gets beyond its own, and how they are shared among the classes."""

    added: str  # none, two or one_per_class
    towards: str  # equal or class_shares

    @property
    def name(self) -> str:
        return f"bagcost_laplace@{self.added}@{self.towards}"

    def rows_by_class(self, frequencies: np.ndarray) -> np.ndarray:
        n_classes = len(frequencies)
        total = {"none": 0, "two": 2, "one_per_class": n_classes}[self.added]
        return np.full(n_classes, total / n_classes) if self.towards == "equal" else total * frequencies


LAPLACE = Smoothing("one_per_class", "equal")
SMOOTHINGS = [
    Smoothing("none", "equal"),
    LAPLACE,
    Smoothing("one_per_class", "class_shares"),
    Smoothing("two", "equal"),
    Smoothing("two", "class_shares"),
]


def smoothings_of(methods: Sequence[str]) -> list[Smoothing]:
    """The smoothings to try, which are none unless the study has both `bagcost` and `bagcost_laplace`."""
    return SMOOTHINGS if {"bagcost", "bagcost_laplace"} <= set(methods) else []
