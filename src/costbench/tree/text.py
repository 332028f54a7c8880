"""A tree as readable text."""

from collections.abc import Sequence

import numpy as np

from costbench.data.dataset import Column
from costbench.tree.model import Tree


def tree_as_text(tree: Tree, columns: Sequence[Column], classes: Sequence[object]) -> str:
    """One line per branch. A leaf shows its class, and its training weight / errors."""

    def leaf(node: int, parent: int) -> str:
        counts = tree.counts[node]
        label = classes[int((counts if counts.any() else tree.counts[parent]).argmax())]
        errors = round(counts.sum() - counts.max(), 2)
        return f"{label} ({round(counts.sum(), 2):.10g}" + (f"/{errors:.10g})" if errors else ")")

    def branches(node: int, depth: int) -> list[tuple[int, int, int]]:
        return [(node, branch, depth) for branch in reversed(range(tree.tests[node, 2]))]

    tolerances = np.broadcast_to(tree.tolerance, len(tree.tests))
    lines, stack = [], branches(0, 0)
    while stack:
        node, branch, depth = stack.pop()
        column, child = columns[tree.tests[node, 0]], tree.tests[node, 1] + branch
        if column.levels is None:
            threshold = _as_text(tree.thresholds[node], tolerances[node])
            test = f"{column.name} {'>' if branch else '<='} {threshold}"
        else:
            test = f"{column.name} = {column.levels[branch]}"
        lines.append("|   " * depth + test + ("" if tree.tests[child, 2] else f": {leaf(child, node)}"))
        stack += branches(child, depth + 1)
    return "\n".join(lines) or leaf(0, 0)


def _as_text(threshold: float, tolerance: float) -> str:
    """Without the last digits, which are rounding noise unless the column's values differ only there."""
    rounded = f"{threshold:.15g}"
    return rounded if abs(float(rounded) - threshold) <= tolerance else repr(float(threshold))
