"""From a model's answers to a row's action, as `Predictions` and the policy go about it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.overlap import SURE
from costbench.analyst.sql import expressions as sql
from costbench.analyst.sql import models
from costbench.analyst.sql.formulas import formula_value
from costbench.analyst.sql.query import NotExportableError, Query
from costbench.analyst.sql.rows import Row
from costbench.analyst.sql.scorers import unknown_part
from costbench.analyst.sql.screening import fallback_action, is_set_aside
from costbench.costs.cells import LARGEST_COST
from costbench.costs.formula import Formula
from costbench.costs.limits import read_limits
from costbench.costs.policy import TIE
from costbench.learners.derived.features import Features
from costbench.methods.contracts import ByExpectedCost, ByLabel

# Prices above any cost: of an action whose limit is 0, and of one that a log cannot judge.
_NO_ROOM, _CLOSED = 1e200, 1e250
Table = list[list[str]]  # [action][class]


class _Choices(NamedTuple):
    """The actions that a row may get, if the model learnt from a log."""

    is_open: list[str]  # [action]: a condition
    usual: str

    def allowed(self, action: str) -> str:
        branches = [(f"{action} = {at} AND {own}", at) for at, own in enumerate(self.is_open)]
        return sql.case(branches, self.usual)


def decision(query: Query, model: CostModel) -> str:
    """The name of a row's action. It is NULL for a row that `predict` would refuse."""
    decider, features = model.decider, model.features
    if not isinstance(features, Features) or type(decider) not in (ByExpectedCost, ByLabel):
        raise unknown_part()
    row = Row(query, model)
    costs, cost_faults = _costs(query, model, row)
    unknown_decision = [f"{row.values[-1]} IS NULL"] if model.is_overlay else []
    # These come before the model, so that a wide table's cells need not be carried past it.
    is_unreadable = sql.any_of(query, [*row.faults, *unknown_decision], "unreadable")
    is_unusual = is_set_aside(query, model, row)
    lacks_costs = sql.any_of(query, cost_faults, "lacks_costs")

    inputs = row.with_features(features.derived)
    choices = _choices(query, model, row)
    if isinstance(decider, ByLabel):
        action = sql.by_position(models.label(query, decider.model, inputs), decider.actions[0].tolist())
    else:
        expected = _expected_regrets(query, decider, inputs, costs)
        action = _cheapest(query, expected, _prices(model), choices)
    action, fallback = query.let(action, "action"), str(fallback_action(model))
    if choices:
        action = choices.allowed(action)
        fallback = choices.usual if model.is_overlay else choices.allowed(fallback)

    branches = [(is_unreadable, "NULL"), (is_unusual, fallback), (lacks_costs, "NULL")]
    position = query.let(sql.case(branches, action), "action")
    names = [query.dialect.text(str(name)) for name in model.costs.sorted_actions]
    return query.let(sql.by_position(position, names), "action")


def _costs(query: Query, model: CostModel, row: Row) -> tuple[Table, list[str]]:
    """The row's costs, and the conditions under which one is missing or infinite."""
    matrix, dialect = model.costs, query.dialect
    by_action = dict(zip(matrix.actions, matrix.cells, strict=True))
    table: Table = []
    faults = []
    for action in matrix.sorted_actions:
        table.append([])
        for cell in by_action[action]:
            if isinstance(cell, Formula):
                cost = formula_value(query, cell.root, row.cost_values)
                faults.append(f"{cost} IS NULL OR abs({cost}) > {dialect.number(LARGEST_COST)}")
            else:
                cost = dialect.exact(cell)
            table[-1].append(cost)
    return table, faults


def _expected_regrets(
    query: Query, decider: ByExpectedCost, inputs: Sequence[str], costs: Table
) -> list[str]:
    """[action]: the expected costs, shifted as the policy shifts them, since a tie is relative."""
    if decider.averaged is not None:
        costs = [list(map(query.dialect.exact, own)) for own in decider.averaged[0, 0]]
    floors = [query.let(sql.least(query, own), "cost") for own in zip(*costs, strict=True)]
    by_action = models.probabilities_by_action(query, decider.model, inputs)
    if by_action is None:
        by_action = [models.probabilities(query, decider.model, inputs)] * len(costs)
    else:
        floors = [query.let(sql.least(query, floors), "cost")] * len(floors)
    return [
        sql.total([f"({cost} - {floor}) * {p}" for cost, floor, p in zip(own, floors, chances, strict=True)])
        for own, chances in zip(costs, by_action, strict=True)
    ]


def _cheapest(
    query: Query, expected: Sequence[str], prices: Sequence[float], choices: _Choices | None
) -> str:
    """The position of the cheapest open action, the first on a tie."""
    number = query.dialect.number
    charged = [
        f"{own} + {number(price)}" if price else own for own, price in zip(expected, prices, strict=True)
    ]
    if choices:
        charged = [sql.case([own], number(_CLOSED)) for own in zip(choices.is_open, charged, strict=True)]
    names = [query.let(own, "expected") for own in charged]
    bar = query.let(f"{sql.least(query, names)} * {number(1 + TIE)}")
    return sql.case((f"{name} <= {bar}", at) for at, name in enumerate(names))


def _prices(model: CostModel) -> list[float]:
    """[action]: what its limit adds to its cost.

    `predict` lets some of the rows that tie at a price pass, by a hash that SQL lacks. Here none passes.
    """
    actions, saved = model.costs.sorted_actions, model.prices
    prices = [0.0] * len(actions)
    for action, limit in read_limits(model.limits, actions).items():
        if not limit.share(1):
            prices[actions.index(action)] = _NO_ROOM
            continue
        if saved is None or str(action) not in saved.by_action:
            raise NotExportableError(
                f"it has no price for its limit on {action!r}", "Run compare again, with these costs."
            )
        if saved.by_action[str(action)] > 0 and _do_rows_tie(model):
            raise NotExportableError(
                f"its rows are so alike that the limit on {action!r} is kept by drawing lots among them",
                "Use predict. Or run compare without --limit, or with more columns and --save logistic.",
            )
        prices[actions.index(action)] = saved.by_action[str(action)] + saved.tie_width
    return prices


def _do_rows_tie(model: CostModel) -> bool:
    """Whether all rows have one of a few expected costs, so that many of them lie at a limit's price."""
    assert model.prices and isinstance(model.decider, ByExpectedCost)
    if model.decider.averaged is not None:
        return True
    predictors = {column.name for column in model.columns}
    return model.prices.rows_repeat and predictors.issuperset(model.costs.columns)


def _choices(query: Query, model: CostModel, row: Row) -> _Choices | None:
    overlap = model.overlap
    if overlap is None:
        return None
    kinds = models.probabilities(query, overlap.model, row.values[-1:] if model.is_overlay else row.plain)
    highest = query.let(sql.greatest(query, kinds))
    kind = query.let(sql.case((f"{own} = {highest}", at) for at, own in enumerate(kinds)), "kind")
    usual = query.let(sql.by_position(kind, overlap.usual.tolist()), "action")
    is_open = []
    for action, by_kind in enumerate(overlap.is_open.T):
        is_listed = query.dialect.is_in(kind, list(map(str, np.flatnonzero(by_kind))))
        is_sure = f"{sql.weighted_sum(query, kinds, by_kind)} >= {query.dialect.exact(SURE)}"
        is_open.append(sql.any_of(query, [f"{usual} = {action}", f"{is_listed} AND {is_sure}"], "is_open"))
    return _Choices(is_open, usual)
