"""Growing a batch of trees by weighted least squares, in one compiled call.

With classes as the targets that is the Gini index, and with Newton steps it is gradient boosting.
"""

from typing import Any, NamedTuple

import numpy as np

from costbench.trees.compiled import as_arguments, filling_kernel, helper, inlined_helper, never_inline
from costbench.trees.histogram.bins import MAX_BINS, MISSING
from costbench.trees.histogram.model import COLUMN, HIGH, LAST_BIN, LOW, STEP, Trees
from costbench.trees.memory import clear, views

MAX_VALUES = 3  # targets of one row
WEIGHT = 0  # A sum holds the rows' weight, and then their weighted targets.
_NO_GAIN = 1e-9


class Growth(NamedTuple):
    """How trees grow."""

    n_tried: int  # columns at each node, drawn from those that vary there
    max_depth: int
    min_weight: float  # of a leaf; above 0
    ridge: float = 0.0  # added to a leaf's weight, which discounts small leaves
    random_cuts: bool = False  # one drawn cut for each column, in place of its best

    def typed(self) -> tuple[int, int, float, float, bool]:
        """Of fixed types, for one compilation. A plain tuple is quicker to pass than a named one."""
        n_tried, max_depth, min_weight, ridge, random_cuts = self
        return int(n_tried), int(max_depth), float(min_weight), float(ridge), bool(random_cuts)


class Targets(NamedTuple):
    """What trees are fitted to. A row's values go to the outputs from its `first` on, and the rest are 0."""

    values: np.ndarray  # [tree or 1, row, value]: at most MAX_VALUES
    first: np.ndarray  # [row]
    n_outputs: int

    @classmethod
    def of_classes(cls, y: np.ndarray, n_classes: int) -> "Targets":
        if n_classes == 2:  # The one class's share settles the other's.
            return cls.of_values(y[None, :, None])
        return cls(np.ones((1, len(y), 1)), y.astype(np.uint32), n_classes)

    @classmethod
    def of_values(cls, values: np.ndarray) -> "Targets":
        _, n_rows, n_outputs = values.shape
        return cls(np.ascontiguousarray(values, float), np.zeros(n_rows, np.uint32), n_outputs)


class _Work(NamedTuple):
    """Working arrays."""

    rows: np.ndarray  # Each node has a stretch.
    spare: np.ndarray
    columns: np.ndarray  # shuffled as they are drawn
    stack: np.ndarray  # [waiting node, (node, start, end, depth)]
    histogram: np.ndarray  # [bin, sum]; all 0 between columns
    total: np.ndarray  # [sum]
    left: np.ndarray  # [sum]
    random: np.ndarray  # [1]: the generator's state
    gains: np.ndarray  # [column]


def grow(
    bins: np.ndarray,
    is_nominal: np.ndarray,
    targets: Targets,
    weights: np.ndarray,
    growth: Growth,
    rng: np.random.Generator,
) -> tuple[Trees, np.ndarray]:
    """One tree for each line of `weights`, which is [tree, row], and what each column's splits gained.

    A weight of 0 leaves a row out.
    """
    n_columns, n_rows = bins.shape
    n_trees, n_sums = len(weights), 1 + targets.n_outputs
    work = _Work(
        np.empty(n_rows, np.uint32),
        np.empty(n_rows, np.uint32),
        np.arange(n_columns, dtype=np.uint32),
        np.empty((growth.max_depth + 2, 4), np.int64),
        np.zeros((MAX_BINS, n_sums)),
        np.empty(n_sums),
        np.empty(n_sums),
        rng.bit_generator.random_raw(1),
        np.zeros(n_columns),
    )
    roots = np.empty(n_trees, np.int64)
    nodes = np.empty((n_trees * 2 * min(n_rows, 2**growth.max_depth), 4), np.int32)
    weights = np.ascontiguousarray(weights, float)
    problem = as_arguments(bins, is_nominal, targets.values, targets.first, weights)
    n_nodes = _grow((*problem, roots, nodes), growth.typed(), tuple(work))
    return Trees(roots, nodes[:n_nodes].copy()), work.gains


@inlined_helper
def draw(state: np.ndarray, n: int) -> int:
    """A whole number below `n`, from a linear congruential generator's upper bits."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(state[0] >> np.uint64(33)) * n >> 31)


@helper
def fill_histogram(
    bins: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    first: np.ndarray,
    weights: np.ndarray,
    histogram: np.ndarray,
) -> tuple[int, int]:
    """Add the rows to their bins' sums. Returns the lowest bin and the highest."""
    never_inline()
    lowest, highest = LAST_BIN, 0
    n_values = values.shape[1]
    for position in range(len(rows)):
        row = rows[position]
        own, weight, at = bins[row], weights[row], first[row] + 1
        lowest, highest = min(lowest, own), max(highest, own)
        histogram[own, WEIGHT] += weight
        for i in range(MAX_VALUES):  # A loop of fixed length is unrolled, which makes it twice as fast.
            if i < n_values:
                histogram[own, at + i] += weight * values[row, i]
    return lowest, highest


@inlined_helper
def _explained(left: np.ndarray, total: np.ndarray, growth: Growth) -> float:
    """The squares that two leaves explain, if one has the sums `left`. It is -1 if either is too light."""
    left_weight, right_weight = left[WEIGHT], total[WEIGHT] - left[WEIGHT]
    if min(left_weight, right_weight) < growth.min_weight:
        return -1.0
    left_squares, right_squares = 0.0, 0.0
    for i in range(1, len(total)):
        left_squares += left[i] * left[i]
        right_squares += (total[i] - left[i]) * (total[i] - left[i])
    return left_squares / (left_weight + growth.ridge) + right_squares / (right_weight + growth.ridge)


@inlined_helper
def _best_level(lowest: int, highest: int, growth: Growth, work: _Work) -> tuple[float, int, int]:
    """The level that is best set against the rest: what it explains, and its bin as a range."""
    if growth.random_cuts:
        n_seen, drawn = 0, lowest
        for level in range(lowest, highest + 1):
            if work.histogram[level, WEIGHT] > 0:
                n_seen += 1
                drawn = level if draw(work.random, n_seen) == 0 else drawn
        lowest = highest = drawn
    best, best_level = -1.0, 0
    for level in range(lowest, highest + 1):
        explained = _explained(work.histogram[level], work.total, growth)
        if explained > best:
            best, best_level = explained, level
    return best, best_level, best_level


@inlined_helper
def _best_cut(lowest: int, highest: int, growth: Growth, work: _Work) -> tuple[float, int, int]:
    """The best cut of a numeric column: what it explains, and the range of bins that goes left."""
    histogram, left, total = work.histogram, work.left, work.total
    has_missing = lowest == MISSING
    drawn = lowest + draw(work.random, highest - lowest)
    best, best_low, best_high = -1.0, 0, 0
    for low in range(MISSING, MISSING + 1 + has_missing):  # Missing values go left, then right.
        for i in range(len(left)):
            left[i] = 0.0
        below = -1  # the last bin that had any rows
        for above in range(max(low, lowest), highest + 1):
            sums = histogram[above]
            if sums[WEIGHT] == 0:
                continue
            if below >= 0 and (below <= drawn < above or not growth.random_cuts):
                explained = _explained(left, total, growth)
                if explained > best:
                    best, best_high = explained, drawn if growth.random_cuts else (below + above - 1) // 2
                    # Where training had no missing value, a later one goes with most rows.
                    best_low = low if has_missing else MISSING + (2 * left[WEIGHT] < total[WEIGHT])
            if growth.random_cuts and above > drawn:
                break
            for i in range(len(left)):
                left[i] += sums[i]
            below = above
    return best, best_low, best_high


@inlined_helper
def _sum_up(
    rows: np.ndarray, values: np.ndarray, first: np.ndarray, weights: np.ndarray, total: np.ndarray
) -> tuple[float, float]:
    """Fill `total` with the rows' sums. Returns the targets' weighted squares, and the sums' squares."""
    for i in range(len(total)):
        total[i] = 0.0
    weight, own_squares = 0.0, 0.0
    for position in range(len(rows)):
        row = rows[position]
        weight += weights[row]
        for i in range(MAX_VALUES):
            if i < values.shape[1]:
                total[first[row] + 1 + i] += weights[row] * values[row, i]
                own_squares += weights[row] * values[row, i] * values[row, i]
    squares = 0.0
    for i in range(1, len(total)):
        squares += total[i] * total[i]
    total[WEIGHT] = weight
    return own_squares, squares


@inlined_helper
def partition(bins: np.ndarray, low: int, high: int, rows: np.ndarray, spare: np.ndarray) -> int:
    """Move the rows that go left to the front, keeping each side's order. Returns their number."""
    n_left = n_right = 0
    for position in range(len(rows)):
        row = rows[position]
        goes_left = (bins[row] >= low) & (bins[row] <= high)
        rows[n_left] = spare[n_right] = row
        n_left, n_right = n_left + goes_left, n_right + 1 - goes_left
    for i in range(n_right):
        rows[n_left + i] = spare[i]
    return n_left


@filling_kernel
def _grow(arrays: tuple[Any, ...], settings: tuple[Any, ...], working: tuple[Any, ...]) -> int:
    """Fill `roots` and `nodes`, depth first. Returns the number of nodes."""
    bins, is_nominal, all_values, first, all_weights, roots, nodes = views(arrays)
    growth, work = Growth(*settings), _Work(*views(working))
    stack, columns, histogram = work.stack, work.columns, work.histogram
    n_nodes = 0
    for tree in range(len(roots)):
        values, weights = all_values[tree % len(all_values)], all_weights[tree]
        size = 0
        for row in range(len(weights)):
            work.rows[size] = row
            size += weights[row] > 0
        roots[tree] = n_nodes
        stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = n_nodes, 0, size, 0
        n_nodes, height = n_nodes + 1, 1
        while height:
            height -= 1
            at, start, end, depth = stack[height, 0], stack[height, 1], stack[height, 2], stack[height, 3]
            node, rows = nodes[at], work.rows[start:end]
            node[COLUMN], node[LOW], node[HIGH], node[STEP] = 0, 0, LAST_BIN, 0
            if depth == growth.max_depth or len(rows) < 2:
                continue
            own_squares, squares = _sum_up(rows, values, first, weights, work.total)
            weight = work.total[WEIGHT]
            if weight < 2 * growth.min_weight or own_squares - squares / weight < _NO_GAIN * weight:
                continue
            unsplit = squares / (weight + growth.ridge)
            best, n_tried = unsplit - _NO_GAIN, 0  # A split that gains nothing may still open the way to one.
            for i in range(len(columns)):
                j = i + draw(work.random, len(columns) - i)
                columns[i], columns[j] = columns[j], columns[i]
                lowest, highest = fill_histogram(bins[columns[i]], rows, values, first, weights, histogram)
                if lowest < highest:
                    n_tried += 1
                    if is_nominal[columns[i]]:
                        explained, low, high = _best_level(lowest, highest, growth, work)
                    else:
                        explained, low, high = _best_cut(lowest, highest, growth, work)
                    if explained > best:
                        best = explained
                        node[COLUMN], node[LOW], node[HIGH], node[STEP] = columns[i], low, high, n_nodes - at
                clear(histogram[lowest : highest + 1])
                if n_tried == growth.n_tried:
                    break
            if node[STEP]:
                work.gains[node[COLUMN]] += max(best - unsplit, 0.0)
                middle = start + partition(bins[node[COLUMN]], node[LOW], node[HIGH], rows, work.spare)
                for child, low, high in ((n_nodes, start, middle), (n_nodes + 1, middle, end)):
                    stack[height, 0], stack[height, 1] = child, low
                    stack[height, 2], stack[height, 3] = high, depth + 1
                    height += 1
                n_nodes += 2
    return n_nodes
