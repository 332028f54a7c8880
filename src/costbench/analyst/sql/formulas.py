"""A cost formula in SQL. It is NULL where numpy's answer is not a number."""

import math
from collections.abc import Mapping

from costbench.analyst.sql.expressions import case
from costbench.analyst.sql.query import Query
from costbench.costs.formula import Formula, Negation, Node, Operation


def formula_value(query: Query, node: Node, columns: Mapping[str, str]) -> str:
    """A name or a literal for a part of a formula. All values are doubles, so no division is of integers."""
    if isinstance(node, str):
        return columns[node]
    if not Formula(node).columns:
        value = float(Formula(node).evaluate({}))
        return query.let(
            f"CAST(NULL AS {query.dialect.double})" if math.isnan(value) else query.dialect.exact(value)
        )
    if isinstance(node, Negation):
        return query.let(f"-{formula_value(query, node.operand, columns)}", "cost")
    assert isinstance(node, Operation)
    result, *others = (formula_value(query, operand, columns) for operand in node.operands)
    for operator, other in zip(node.operators, others, strict=True):
        result = query.let(_applied(query, operator, result, other), "cost")
    return result


def _applied(query: Query, operator: str, left: str, right: str) -> str:
    # An infinite part may still give a finite cost, as in min(amount / n, 500).
    infinity = query.dialect.number(math.inf)
    if operator == "/":
        by_zero = [(f"{right} = 0 AND {left} > 0", infinity), (f"{right} = 0 AND {left} < 0", f"-{infinity}")]
        return case([(f"{right} <> 0", f"{left} / {right}"), *by_zero])
    if operator == "**":
        is_real = f"{left} >= 0 OR {right} = floor({right})"
        return case([(f"{left} = 0 AND {right} < 0", infinity), (is_real, f"power({left}, {right})")])
    if operator in ("min", "max"):  # Some databases' own functions pass over NULL.
        lower, higher = (left, right) if operator == "min" else (right, left)
        return case([(f"{left} <= {right}", lower), (f"{left} > {right}", higher)])
    return f"{left} {operator} {right}"
