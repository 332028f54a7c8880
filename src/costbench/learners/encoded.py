"""Models that see the rows as bins, or as numbers on one scale."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costbench.binned.bins import Binner
from costbench.binned.leaves import LeafSums
from costbench.data.dataset import level_counts
from costbench.learning.softmax import softmax
from costbench.learning.training import Training
from costbench.parts import part

Step = Callable[[np.ndarray], np.ndarray]
MAX_TRIED = 100


@part("scored", "encoder", "scorer")
@dataclass(frozen=True)
class Scored:
    """A model that encodes its rows, and hands them to a scorer of all classes."""

    encoder: Step
    scorer: Step

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.scorer(self.encoder(X))


@part("tree_model", "binner", "sums", "baseline")
@dataclass(frozen=True)
class TreeModel:
    """Trees whose leaves add up to probabilities, or with a `baseline` to logits."""

    binner: Binner
    sums: LeafSums
    baseline: np.ndarray | None = None  # [logit]

    def __post_init__(self) -> None:
        if not self.sums.is_well_formed(len(self.binner.edges)):  # It may come from a file.
            raise ValueError("a tree's nodes do not fit together")

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        total = self.sums.for_rows(self.binner(X))
        return total if self.baseline is None else from_logits(total + self.baseline)


class Binned(NamedTuple):
    """The training rows as trees see them."""

    binner: Binner
    bins: np.ndarray  # [column, row]


def binned(training: Training) -> Binned:
    """For `Training.once`, since all trees share the bins."""
    binner = Binner.fit(training.data.X, level_counts(training.data.columns) > 0)
    return Binned(binner, binner(training.data.X))


def half_of_the_columns(training: Training) -> int:
    """How many columns a tree tries at each node, if that is half of them."""
    return min((len(training.data.columns) + 1) // 2, MAX_TRIED)


def from_logits(logits: np.ndarray) -> np.ndarray:
    """Probabilities from [row, logit]. A single column is the second class's log odds."""
    by_class = np.ascontiguousarray(logits.T)  # In this order, numpy's sums are many times faster.
    if len(by_class) == 1:
        by_class = np.vstack([np.zeros_like(by_class), by_class])
    return softmax(by_class).T
