"""Growing trees whose values never fall, or never rise, as some of the columns rise.

Each node has a range for its value. A cut of a constrained column is allowed only if its two sides' values
are in the right order. The middle of those two then divides the range, so that no leaf on the lower side can
pass any leaf on the higher side. A missing value has no place in a column's order, and may go either way.
"""

from typing import Any, NamedTuple

import numpy as np

from costbench.trees.compiled import filling_kernel, inlined_helper
from costbench.trees.histogram.bins import MAX_BINS, MISSING
from costbench.trees.histogram.growing import WEIGHT, Growth, draw, fill_histogram, partition
from costbench.trees.histogram.model import COLUMN, HIGH, LAST_BIN, LOW, STEP, Trees

TOTAL = 1  # A sum holds the rows' weight, and then their weighted target.
START, END, DEPTH = range(3)
_LEAST_GAIN = 1e-9
_NOT_ALLOWED = -np.inf


class _Node(NamedTuple):
    """A node that is to be split: its rows' sums, and the range of its value."""

    weight: float
    total: float
    least: float
    most: float


class _Split(NamedTuple):
    """A way to split a node."""

    explained: float  # of the squares, or _NOT_ALLOWED
    low: int  # The bins from `low` to `high` go left.
    high: int
    sign: int  # 1 if the right side must be the higher, -1 if the left, and otherwise 0
    middle: float  # of the two sides' values


class _Work(NamedTuple):
    """Working arrays."""

    rows: np.ndarray  # Each node has a stretch.
    spare: np.ndarray
    first: np.ndarray  # [row]: all 0, since a tree has one output
    columns: np.ndarray  # shuffled as they are drawn
    places: np.ndarray  # [node, (START, END, DEPTH)]
    ranges: np.ndarray  # [node, (least, most)]
    histogram: np.ndarray  # [bin, (WEIGHT, TOTAL)]; all 0 between columns
    random: np.ndarray  # [1]: the generator's state


def grow_monotone(
    bins: np.ndarray,
    is_nominal: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    signs: np.ndarray,
    growth: Growth,
    rng: np.random.Generator,
) -> tuple[Trees, np.ndarray]:
    """Trees that are fitted by weighted least squares, and each node's value, which is 0 except in a leaf.

    `targets` and `weights` are [tree, row]. `signs` is [tree, column]: 1 where the tree must not fall as
    the column rises, -1 where it must not rise, and 0 where it is free.
    """
    n_columns, n_rows = bins.shape
    most_nodes = len(weights) * 2 * min(n_rows, 2**growth.max_depth)
    work = _Work(
        np.empty(n_rows, np.uint32),
        np.empty(n_rows, np.uint32),
        np.zeros(n_rows, np.uint32),
        np.arange(n_columns, dtype=np.uint32),
        np.empty((most_nodes, 3), np.int64),
        np.empty((most_nodes, 2)),
        np.zeros((MAX_BINS, 2)),
        rng.bit_generator.random_raw(1),
    )
    trees = Trees(np.empty(len(weights), np.int64), np.empty((most_nodes, 4), np.int32))
    values = np.zeros(most_nodes)
    problem = (
        np.ascontiguousarray(targets[..., None], float),
        np.ascontiguousarray(weights, float),
        np.ascontiguousarray(signs, np.int64),
    )
    n_nodes = _grow(bins, is_nominal, *problem, growth.typed(), tuple(work), trees.roots, trees.nodes, values)
    return Trees(trees.roots, trees.nodes[:n_nodes].copy()), values[:n_nodes]


@inlined_helper
def _leaf(weight: float, total: float, node: _Node, growth: Growth) -> tuple[float, float]:
    """The best value within a node's range for rows with these sums, and the squares that it explains."""
    value = min(max(total / (weight + growth.ridge), node.least), node.most)
    return value, value * (2 * total - value * (weight + growth.ridge))


@inlined_helper
def _split(
    weight: float, total: float, low: int, high: int, sign: int, node: _Node, growth: Growth
) -> _Split:
    """The split whose left side has these sums and these bins."""
    left, left_squares = _leaf(weight, total, node, growth)
    right, right_squares = _leaf(node.weight - weight, node.total - total, node, growth)
    is_allowed = min(weight, node.weight - weight) >= growth.min_weight and sign * (right - left) >= 0
    return _Split(
        left_squares + right_squares if is_allowed else _NOT_ALLOWED, low, high, sign, (left + right) / 2
    )


@inlined_helper
def _best_single_bin(lowest: int, highest: int, node: _Node, growth: Growth, work: _Work) -> _Split:
    """The bin that is best set against the rest. With random cuts, one that is drawn."""
    best, n_seen = _Split(_NOT_ALLOWED, 0, 0, 0, 0.0), 0
    for own in range(lowest, highest + 1):
        weight, total = work.histogram[own, WEIGHT], work.histogram[own, TOTAL]
        if weight > 0:
            n_seen += 1
            split = _split(weight, total, own, own, 0, node, growth)
            if growth.random_cuts:
                best = split if draw(work.random, n_seen) == 0 else best
            elif split.explained > best.explained:
                best = split
    return best


@inlined_helper
def _best_cut(lowest: int, highest: int, sign: int, node: _Node, growth: Growth, work: _Work) -> _Split:
    """The best split of a numeric column that keeps its order."""
    histogram = work.histogram
    missing_weight, missing_total = histogram[MISSING, WEIGHT], histogram[MISSING, TOTAL]
    best = _split(missing_weight, missing_total, MISSING, MISSING, 0, node, growth)
    drawn = lowest + draw(work.random, highest - lowest)
    weight, total, below = 0.0, 0.0, -1  # `below` is the last bin that had any rows.
    for above in range(max(lowest, MISSING + 1), highest + 1):
        if histogram[above, WEIGHT] == 0:
            continue
        if below >= 0 and (below <= drawn < above or not growth.random_cuts):
            high = drawn if growth.random_cuts else (below + above - 1) // 2
            # Where training had no missing value, a later one goes with most rows.
            low = MISSING + (lowest == MISSING or 2 * weight < node.weight)
            split = _split(weight, total, low, high, sign, node, growth)
            best = split if split.explained > best.explained else best
            if lowest == MISSING:
                split = _split(
                    weight + missing_weight, total + missing_total, MISSING, high, sign, node, growth
                )
                best = split if split.explained > best.explained else best
        weight, total, below = weight + histogram[above, WEIGHT], total + histogram[above, TOTAL], above
    return best


@inlined_helper
def _best_split(
    bins: np.ndarray,
    is_nominal: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    signs: np.ndarray,
    node: _Node,
    growth: Growth,
    work: _Work,
) -> tuple[int, _Split]:
    """The best of some drawn columns, and its split. A column that allows none does not count as tried."""
    columns, histogram = work.columns, work.histogram
    best_column, best, n_tried = 0, _Split(_NOT_ALLOWED, 0, 0, 0, 0.0), 0
    for turn in range(len(columns)):
        other = turn + draw(work.random, len(columns) - turn)
        column = columns[other]
        columns[turn], columns[other] = column, columns[turn]
        lowest, highest = fill_histogram(bins[column], rows, targets, work.first, weights, histogram)
        if lowest < highest:
            if is_nominal[column]:
                split = _best_single_bin(lowest, highest, node, growth, work)
            else:
                split = _best_cut(lowest, highest, signs[column], node, growth, work)
            n_tried += split.explained > _NOT_ALLOWED
            if split.explained > best.explained:
                best_column, best = column, split
        for own in range(lowest, highest + 1):
            histogram[own, WEIGHT] = histogram[own, TOTAL] = 0.0
        if n_tried == growth.n_tried:
            break
    return best_column, best


@inlined_helper
def _add_node(at: int, start: int, end: int, depth: int, least: float, most: float, work: _Work) -> None:
    work.places[at, START], work.places[at, END], work.places[at, DEPTH] = start, end, depth
    work.ranges[at, 0], work.ranges[at, 1] = least, most


@filling_kernel
def _grow(
    bins: np.ndarray,
    is_nominal: np.ndarray,
    all_targets: np.ndarray,
    all_weights: np.ndarray,
    all_signs: np.ndarray,
    settings: tuple[Any, ...],
    arrays: tuple[Any, ...],
    roots: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
) -> int:
    """Fill `roots`, `nodes` and `values`, level by level. Returns the number of nodes."""
    work, growth = _Work(*arrays), Growth(*settings)
    n_nodes = 0
    for tree in range(len(roots)):
        targets, weights, signs = all_targets[tree], all_weights[tree], all_signs[tree]
        n_rows = 0
        for row in range(len(weights)):
            work.rows[n_rows] = row
            n_rows += weights[row] > 0
        roots[tree] = n_nodes
        _add_node(n_nodes, 0, n_rows, 0, -np.inf, np.inf, work)
        n_nodes += 1
        for at in range(roots[tree], len(nodes)):
            if at == n_nodes:
                break
            start, end, depth = work.places[at, START], work.places[at, END], work.places[at, DEPTH]
            rows, weight, total = work.rows[start:end], 0.0, 0.0
            for row in rows:
                weight += weights[row]
                total += weights[row] * targets[row, 0]
            node = _Node(weight, total, work.ranges[at, 0], work.ranges[at, 1])
            values[at], unsplit = _leaf(weight, total, node, growth)
            nodes[at, COLUMN], nodes[at, LOW], nodes[at, HIGH], nodes[at, STEP] = 0, 0, LAST_BIN, 0
            if depth == growth.max_depth or weight < 2 * growth.min_weight:
                continue
            column, split = _best_split(bins, is_nominal, rows, targets, weights, signs, node, growth, work)
            if split.explained < unsplit + _LEAST_GAIN:
                continue
            values[at] = 0.0
            nodes[at, COLUMN], nodes[at, STEP] = column, n_nodes - at
            nodes[at, LOW], nodes[at, HIGH] = split.low, split.high
            parting = start + partition(bins[column], split.low, split.high, rows, work.spare)
            for first, last, side in ((start, parting, -split.sign), (parting, end, split.sign)):
                least = split.middle if side > 0 else node.least
                most = split.middle if side < 0 else node.most
                _add_node(n_nodes, first, last, depth + 1, least, most, work)
                n_nodes += 1
    return n_nodes
