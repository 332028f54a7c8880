"""Fitting C4.5 to presorted rows. Each tree is made depth first, without recursion.

A node gets its test on the way down, and is collapsed and pruned on the way back up, while its rows are
still in place. That gives the same tree as growing it whole, collapsing it and then pruning it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from costbench.trees.c45.draft import (
    ATTRIBUTE,
    BRANCHES,
    CUT,
    FIRST_CHILD,
    GROWN,
    NO_ROOM,
    NODE,
    REVISITED,
    STAGE,
    WAITING,
    Draft,
    new_draft,
    push,
    push_children,
)
from costbench.trees.c45.grow import (
    UNDECIDED,
    Growth,
    choose_test,
    many_levels_limit,
    new_growth,
    start_children,
    start_node,
)
from costbench.trees.c45.model import FineTree, Tree
from costbench.trees.c45.presort import Presorted, presort
from costbench.trees.c45.prune import RAISED, SETTLED, collapse, prune
from costbench.trees.c45.routing import gather_keys, gather_rows
from costbench.trees.compiled import TOLERANCE, allocating_helper, helper, kernel, zero

NODES, ROWS, SORTED_ROWS, DONE = range(4)  # What a tree may lack room for.

_CELLS_PER_CALL = 1_000_000  # Bounds a compiled call's memory, and how long Ctrl-C must wait for it.
_SPARE_NODES = 20_000  # in a call's results, beyond the room for one tree


class Rules(NamedTuple):
    """The settings, as compiled code takes them."""

    min_leaf: float
    max_depth: int
    prunes: bool
    confidence: float
    z: float  # the normal quantile at 1 - confidence


def first_room(data: Presorted) -> np.ndarray:
    """Enough for nearly any tree of these rows. Room that is never used costs no memory."""
    n_rows = data.codes.shape[1]
    room = np.empty(3, np.int64)
    room[NODES] = n_rows // 2 + 256
    room[ROWS] = (3 if data.complete else 16) * n_rows  # A row with an unknown value is in many nodes.
    room[SORTED_ROWS] = (1 if data.complete else 2) * n_rows
    return room


@helper
def build(
    data: Presorted, y: np.ndarray, row_weights: np.ndarray, rules: Rules, draft: Draft, growth: Growth
) -> int:
    """Leave a finished tree in `draft`. Returns DONE, or what it had no room for."""
    nodes, stack, root = draft.nodes, draft.stack, zero()
    size = gather_rows(y, row_weights, draft.rows, draft.weights, draft.counts[root])
    gather_keys(data, draft.rows[:size], draft.routes.place, growth.keys[0])
    height = push(stack, root, root, zero(), size, size)
    start_node(draft, root, rules.min_leaf)
    growth.first_key[root], growth.depth[root] = 0, 0
    for attribute in range(len(data.levels)):
        growth.usable[root, attribute] = True
    many_levels = many_levels_limit(data, draft.counts[root])
    n_nodes = 1

    while height:
        entry = height - 1
        node = stack[entry, NODE]
        is_new = nodes[node, BRANCHES] == UNDECIDED
        if is_new:
            choose_test(data, y, row_weights, rules.min_leaf, many_levels, draft, growth, entry)
            nodes[node, FIRST_CHILD] = n_nodes
            n_nodes += nodes[node, BRANCHES]
            if n_nodes > len(nodes):
                return NODES

        if stack[entry, STAGE] == WAITING and nodes[node, BRANCHES]:
            stack[entry, STAGE] = GROWN if is_new else REVISITED
            height = push_children(draft, data.codes, y, draft.counts, entry, height)
            if height == NO_ROOM:
                return ROWS
            if is_new and not start_children(data, rules.min_leaf, rules.max_depth, draft, growth, entry):
                return SORTED_ROWS
            continue

        if stack[entry, STAGE] == GROWN:
            collapse(draft, node)
        outcome = prune(data, y, rules.confidence, rules.z, draft, entry) if rules.prunes else SETTLED
        if outcome == NO_ROOM:
            return ROWS
        if outcome == RAISED:  # Its rows go through the branch's tests, which are then pruned again.
            stack[entry, STAGE] = WAITING
        else:
            height -= 1
    return DONE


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
        return self.fit_batch(y[None], None if weights is None else weights[None])[0]

    def fit_batch(self, labels: np.ndarray, weights: np.ndarray | None = None) -> list[Tree]:
        """Many trees, as a rule in one compiled call. Both arrays are [tree, row], or [1, row] if shared."""
        weights = self._unit_weights if weights is None else weights.astype(np.float64, order="C")
        label_type = np.uint8 if self.n_classes <= 256 else np.uint32  # Bytes miss the cache less.
        labels = labels.astype(label_type, order="C")
        n_trees, new_tree = max(len(labels), len(weights)), self._new_tree
        trees: list[Tree] = []
        while len(trees) < n_trees:
            tests, thresholds, counts, ends = _fit(labels, weights, len(trees), *self._arguments)
            start = 0
            for end in ends.tolist():
                trees.append(new_tree(tests[start:end], thresholds[start:end], counts[start:end]))
                start = end
        return trees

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
        )
        return tuple(self.data), tuple(rules), self.n_classes, first_room(self.data)


@helper
def _compact(
    data: Presorted, draft: Draft, tests: np.ndarray, thresholds: np.ndarray, counts: np.ndarray
) -> int:
    """Fill the arrays of a `Tree` with the nodes that can still be reached. Returns their number."""
    queue = draft.stack[:, 0]  # The stack is no longer needed.
    queue[0], n_kept, i = 0, 1, 0
    while i < n_kept:
        test = draft.nodes[queue[i]]
        attribute = test[ATTRIBUTE] if test[BRANCHES] else 0
        tests[i, 0], tests[i, 1], tests[i, 2] = attribute, n_kept, test[BRANCHES]
        thresholds[i] = np.nan
        if test[BRANCHES] and data.levels[attribute] == 0:
            thresholds[i] = data.values[data.first_value[data.position[attribute]] + test[CUT]]
        for c in range(counts.shape[1]):
            counts[i, c] = draft.counts[queue[i], c]
        for b in range(test[BRANCHES]):
            queue[n_kept] = test[FIRST_CHILD] + b
            n_kept += 1
        i += 1
    return n_kept


@allocating_helper
def _trimmed(array: np.ndarray, length: int) -> np.ndarray:
    """A copy of the first entries, so that no tree keeps the unused room alive."""
    return array[:length].copy()


@kernel
def _fit(
    labels: np.ndarray,
    weightings: np.ndarray,
    first: int,
    presorted: tuple[Any, ...],
    rules: tuple[Any, ...],
    n_classes: int,
    room: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Fit a batch's trees from the `first` on. Returns their arrays end to end, and where each ends.

    Nothing is enlarged on the way, so it may stop early: when its results fill their arrays, or when a
    tree lacks `room`, of which the next call then has more.
    """
    data, n_nodes = Presorted(*presorted), room[NODES]
    draft = new_draft(data, n_classes, n_nodes, room[ROWS])
    growth = new_growth(data, labels, n_classes, n_nodes, room[SORTED_ROWS])
    ends = np.empty(max(len(labels), len(weightings)), np.int64)
    spare = min((len(ends) - first - 1) * n_nodes, _SPARE_NODES)
    tests = np.empty((n_nodes + spare, 3), np.int32)
    thresholds = np.empty(n_nodes + spare, np.float64)
    counts = np.empty((n_nodes + spare, n_classes), np.float64)
    tree, end = first, 0
    while tree < len(ends) and end <= spare:
        y, weights = labels[tree % len(labels)], weightings[tree % len(weightings)]
        lacking = build(data, y, weights, Rules(*rules), draft, growth)
        if lacking != DONE:
            room[lacking] *= 2
            break
        end += _compact(data, draft, tests[end:], thresholds[end:], counts[end:])
        ends[tree] = end
        tree += 1
    return _trimmed(tests, end), _trimmed(thresholds, end), _trimmed(counts, end), ends[first:tree]


def warm_up() -> None:
    """Fit and use a tiny tree, which compiles its kernels or loads them from the cache."""
    X = np.arange(4.0).reshape(4, 1)
    TreeLearner.on(X, np.zeros(1, int), 2, TreeSettings()).fit(np.array([0, 0, 1, 1])).probabilities(X)
