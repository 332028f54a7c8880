"""An action's fee: the part of its cost that it has whatever the outcome."""

import operator
from collections import Counter
from functools import reduce

import numpy as np

from costbench.costs.cells import Cell
from costbench.costs.formula import Formula, Negation, Node, Operation, precedence
from costbench.costs.matrix import CostMatrix
from costbench.problems.problem import SideColumns

Term = tuple[float, Node]  # a factor, and what it multiplies


def outcome_costs(stated: CostMatrix, values: np.ndarray, side: SideColumns) -> np.ndarray:
    """The costs without the fees. `values` is `stated` by [row or 1, action, class], for the rows of `side`.

    The fee is the terms that all of an action's formulas share, such as the 4 of ``4 - 0.05 * balance`` and
    ``4``. If they share none, it is the least of its costs, or of its gains. It is 0 if it has both.
    """
    cells = dict(zip(stated.actions, stated.cells, strict=True))
    without_fees = values.copy()
    for position, action in enumerate(stated.sorted_actions):
        own = values[:, position]
        shared = reduce(operator.and_, map(_terms, cells[action]))
        fee = np.clip(0, own.min(axis=1), own.max(axis=1))
        if shared:
            fee = sum(factor * Formula(node).evaluate(side.values) for factor, node in shared.elements())
        fee = np.reshape(fee, (-1, 1))[: len(own)]  # Formulas may come to the same on every row.
        without_fees[:, position] = np.where(np.isclose(own, fee, rtol=1e-12, atol=0), 0, own - fee)
    return without_fees


def _terms(cell: Cell) -> Counter[Term]:
    """What a cell adds up, without any 0."""
    terms = _signed_terms(cell.root if isinstance(cell, Formula) else float(cell), 1.0)
    return Counter(term for term in terms if term[0])


def _signed_terms(node: Node, sign: float) -> list[Term]:
    if isinstance(node, Negation):
        return _signed_terms(node.operand, -sign)
    if isinstance(node, Operation) and precedence(node) == 0:
        signs = [sign if written == "+" else -sign for written in ("+", *node.operators)]
        return [term for pair in zip(node.operands, signs, strict=True) for term in _signed_terms(*pair)]
    return [(sign * node, 1.0) if isinstance(node, float) else (sign, node)]
