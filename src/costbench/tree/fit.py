"""Fitting C4.5 to presorted rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from costbench.tree.compiled import allocating_helper, kernel
from costbench.tree.grow import grow
from costbench.tree.model import Tree
from costbench.tree.presort import Presorted, presort
from costbench.tree.prune import collapse, prune
from costbench.tree.routing import ATTRIBUTE, BRANCHES, CUT, FIRST_CHILD, new_routes

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class TreeSettings:
    """The parameters of `C45Classifier`."""

    confidence: float = 0.25
    min_leaf: float = 2
    prune: bool = True
    laplace: bool = False
    max_depth: int | None = None


@dataclass(frozen=True)
class TreeLearner:
    """Fits any number of trees to the same rows, under other labels or weights."""

    data: Presorted
    n_classes: int
    settings: TreeSettings

    @classmethod
    def on(cls, X: np.ndarray, levels: np.ndarray, n_classes: int, settings: TreeSettings) -> "TreeLearner":
        return cls(presort(X, levels), n_classes, settings)

    def with_labels(self, labels: Sequence[Any]) -> "TreeLearner":
        return replace(self, n_classes=len(labels))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Tree:
        weights = self._unit_weights if weights is None else weights.astype(np.float64)
        labels = y.astype(np.uint8 if self.n_classes <= 256 else np.uint32)  # Bytes miss the cache less.
        return Tree(*_fit(labels, weights, *self._arguments), self.settings.laplace)

    @cached_property
    def _unit_weights(self) -> np.ndarray:
        return np.ones(self.data.codes.shape[1])

    @cached_property
    def _arguments(self) -> tuple[Any, ...]:
        """Of fixed types, for one compilation. A plain tuple is quicker to pass than a named one."""
        settings = self.settings
        growing = (
            self.n_classes,
            float(settings.min_leaf),
            int(settings.max_depth or self.data.codes.shape[1]),
        )
        pruning = (
            bool(settings.prune),
            float(settings.confidence),
            NormalDist().inv_cdf(1 - settings.confidence),
        )
        return tuple(self.data), *growing, *pruning


@allocating_helper
def _compact(data: Presorted, nodes: np.ndarray, counts: np.ndarray) -> Arrays:
    """The arrays of a `Tree`: the nodes that can still be reached, breadth first."""
    kept = np.empty(len(nodes), np.int64)
    kept[0], n_kept, i = 0, 1, 0
    while i < n_kept:
        for b in range(nodes[kept[i], BRANCHES]):
            kept[n_kept] = nodes[kept[i], FIRST_CHILD] + b
            n_kept += 1
        i += 1
    tests, thresholds = np.empty((n_kept, 3), np.int32), np.empty(n_kept, np.float64)
    kept_counts, next_child = np.empty((n_kept, counts.shape[1]), np.float64), 1
    for i in range(n_kept):
        node = nodes[kept[i]]
        attribute = node[ATTRIBUTE] if node[BRANCHES] else 0
        tests[i, 0], tests[i, 1], tests[i, 2] = attribute, next_child, node[BRANCHES]
        next_child += node[BRANCHES]
        thresholds[i] = np.nan
        if node[BRANCHES] and data.levels[attribute] == 0:
            thresholds[i] = data.values[data.first_value[data.position[attribute]] + node[CUT]]
        for c in range(counts.shape[1]):
            kept_counts[i, c] = counts[kept[i], c]
    return tests, thresholds, kept_counts


@kernel
def _fit(
    y: np.ndarray,
    weights: np.ndarray,
    presorted: tuple[Any, ...],
    n_classes: int,
    min_leaf: float,
    max_depth: int,
    pruned: bool,
    confidence: float,
    z: float,
) -> Arrays:
    data = Presorted(*presorted)
    routes = new_routes(data)
    nodes, counts = grow(data, y, weights, n_classes, min_leaf, max_depth, routes)
    collapse(nodes, counts)
    if pruned:
        prune(data, y, weights, nodes, counts, confidence, z, routes)
    return _compact(data, nodes, counts)
