"""Fitting batches of C4.5 trees to presorted rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import Any

import numpy as np

from costbench.trees.c45.build import DONE, NODES, ROWS, SORTED_ROWS, WORDS, Rules, build, compact
from costbench.trees.c45.draft import (
    new_draft,
)
from costbench.trees.c45.grow import (
    new_growth,
)
from costbench.trees.c45.model import FineTree, Tree
from costbench.trees.c45.presort import Presorted, presort
from costbench.trees.compiled import TOLERANCE, large_kernel
from costbench.trees.memory import take, views
from costbench.trees.records import by_address

_CELLS_PER_CALL = 1_000_000  # Bounds a compiled call's memory, and how long Ctrl-C must wait for it.
_SPARE_NODES = 20_000  # in a call's results, beyond the room for one tree


def first_room(data: Presorted) -> np.ndarray:
    """Enough for nearly any tree of these rows. Room that is never used costs no memory."""
    n_rows = data.codes.shape[1]
    room = np.ones(4, np.int64)  # The first call finds out how many words it needs.
    room[NODES] = n_rows // 2 + 256
    room[ROWS] = (3 if data.complete else 16) * n_rows  # A row with an unknown value is in many nodes.
    room[SORTED_ROWS] = (1 if data.complete else 2) * n_rows
    return room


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
    # The last fit's working memory, which copies of this learner share. New pages take a tenth of a fit.
    _idle_memory: list[np.ndarray] = field(default_factory=list, compare=False, repr=False)

    @classmethod
    def on(cls, X: np.ndarray, levels: np.ndarray, n_classes: int, settings: TreeSettings) -> "TreeLearner":
        return cls(presort(X, levels), n_classes, settings)

    def with_labels(self, labels: Sequence[Any]) -> "TreeLearner":
        return replace(self, n_classes=len(labels))

    def fit(self, y: np.ndarray, weights: np.ndarray | None = None, seed: int | None = None) -> Tree:
        return self.fit_batch(y[None], None if weights is None else weights[None])[0]

    def fit_batch(self, labels: np.ndarray, weights: np.ndarray | None = None) -> list[Tree]:
        """Many trees, as a rule in one compiled call. Both arrays are [tree, row], or [1, row] if shared."""
        return self._fit_trees(labels, weights, keeps_unpruned=False)

    def fit_with_unpruned(self, labels: np.ndarray, weights: np.ndarray) -> list[tuple[Tree, Tree]]:
        """`fit_batch`'s trees, each with the one that `prune=False` would give. They are grown only once."""
        trees = self._fit_trees(labels, weights, keeps_unpruned=True)
        return list(zip(trees[::2], trees[1::2], strict=True))

    def _fit_trees(self, labels: np.ndarray, weights: np.ndarray | None, keeps_unpruned: bool) -> list[Tree]:
        weights = self._unit_weights if weights is None else weights.astype(np.float64, order="C")
        label_type = np.uint8 if self.n_classes <= 256 else np.uint32  # Bytes miss the cache less.
        labels = labels.astype(label_type, order="C")
        presorted, settings, room = self._arguments
        rules, per_fit, new_tree = (*settings, keeps_unpruned), 1 + keeps_unpruned, self._new_tree
        n_trees = per_fit * max(len(labels), len(weights))
        trees: list[Tree] = []
        while len(trees) < n_trees:
            most_nodes, _, _, n_words = room.tolist()
            size = min((n_trees - len(trees)) * most_nodes, per_fit * most_nodes + _SPARE_NODES)
            results = np.empty((size, 3), np.int32), np.empty(size), np.empty((size, self.n_classes))
            ends = np.empty(n_trees - len(trees), np.int64)
            memory = self._borrow_memory(n_words)
            arrays = labels, weights, room, memory, ends, *results
            n_fitted = _fit(arrays, presorted, rules, len(trees) // per_fit, most_nodes)
            self._idle_memory[:] = [memory]
            if n_fitted:
                stops = ends.tolist()[:n_fitted]
                # Copies, so that no tree keeps the unused room alive.
                tests, thresholds, counts = [array[: stops[-1]].copy() for array in results]
                start = 0
                for end in stops:
                    trees.append(new_tree(tests[start:end], thresholds[start:end], counts[start:end]))
                    start = end
        return trees

    def _borrow_memory(self, n_words: int) -> np.ndarray:
        try:
            memory = self._idle_memory.pop()
        except IndexError:  # Another thread may have it.
            return np.empty(n_words, np.int64)
        return memory if len(memory) >= n_words else np.empty(n_words, np.int64)

    @property
    def batch_size(self) -> int:
        """The most trees to ask for in one call."""
        return max(_CELLS_PER_CALL // (self.data.codes.size + self.data.codes.shape[1]), 1)

    @cached_property
    def _new_tree(self) -> Callable[[np.ndarray, np.ndarray, np.ndarray], Tree]:
        if (self.data.tolerances == TOLERANCE).all():
            return partial(Tree, laplace=self.settings.laplace)
        return partial(FineTree, laplace=self.settings.laplace, tolerances=self.data.tolerances)

    @cached_property
    def _unit_weights(self) -> np.ndarray:
        return np.ones((1, self.data.codes.shape[1]))

    @cached_property
    def _arguments(self) -> tuple[Any, ...]:
        """Of fixed types, for one compilation. A plain tuple is quicker to pass than a named one."""
        settings, n_rows = self.settings, self.data.codes.shape[1]
        rules = Rules(
            min_leaf=float(settings.min_leaf),
            max_depth=int(settings.max_depth or n_rows),
            prunes=bool(settings.prune),
            confidence=float(settings.confidence),
            z=NormalDist().inv_cdf(1 - settings.confidence),
            keeps_unpruned=False,
        )
        return tuple(self.data), rules[:-1], first_room(self.data)


@large_kernel
def _fit(
    arrays: tuple[Any, ...], presorted: tuple[Any, ...], settings: tuple[Any, ...], first: int, n_nodes: int
) -> int:
    """Fit a batch's trees from the `first` on, fill in their arrays end to end, and return their number.

    Nothing is enlarged on the way, so it may stop early: when its results fill their
    arrays, or when a tree lacks `room`, of which the next call then has more.
    """
    labels, weightings, room, memory, ends, tests, thresholds, counts = views(arrays)
    data, rules, n_classes = by_address(Presorted(*views(presorted))), Rules(*settings), counts.shape[1]
    memory[0] = 0
    n_grown = n_nodes if rules.keeps_unpruned else 0
    draft = by_address(new_draft(memory, data, n_classes, n_nodes, room[ROWS], n_grown))
    growth = by_address(new_growth(memory, data, labels, n_classes, n_nodes, room[SORTED_ROWS]))
    queue = take(memory, n_nodes, np.int64)
    if memory[0] >= len(memory):
        room[WORDS] = memory[0] + 1
        return 0
    per_fit, n_trees, end = 1 + rules.keeps_unpruned, 0, 0
    while n_trees < len(ends) and end + per_fit * n_nodes <= len(tests):
        fit = first + n_trees // per_fit
        y, weights = labels[fit % len(labels)], weightings[fit % len(weightings)]
        lacking = build(data, y, weights, rules, draft, growth)
        if lacking != DONE:
            room[lacking] *= 2
            break
        for is_unpruned in range(per_fit):
            nodes = draft.grown_nodes if is_unpruned else draft.nodes
            node_counts = draft.grown_counts if is_unpruned else draft.counts
            end += compact(data, nodes, node_counts, queue, tests[end:], thresholds[end:], counts[end:])
            ends[n_trees] = end
            n_trees += 1
    return n_trees


def tiny_tree() -> Tree:
    """A tree of four rows and one column."""
    X = np.arange(4.0).reshape(4, 1)
    return TreeLearner.on(X, np.zeros(1, int), 2, TreeSettings()).fit(np.array([0, 0, 1, 1]))


def warm_up() -> None:
    """Fit and use a tiny tree, which compiles its kernels or loads them from the cache."""
    tiny_tree().probabilities(np.zeros((1, 1)))
