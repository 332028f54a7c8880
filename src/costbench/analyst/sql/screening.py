"""Which rows are unlike the training rows, and the action that they get, as in analyst/model/screening.py."""

import math

import numpy as np

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.profile import Bounds
from costbench.analyst.model.screening import action_without_a_model, is_zero_blank, most_blanks
from costbench.analyst.sql.expressions import any_of, case, total
from costbench.analyst.sql.query import NotExportableError, Query
from costbench.analyst.sql.rows import Row
from costbench.costs.limits import read_limits
from costbench.learners.derived.dates import days_to_the_decision
from costbench.problems.problem import SideColumns


def is_set_aside(query: Query, model: CostModel, row: Row) -> str:
    """A condition: the row has a number that is far out, or too many blanks."""
    summaries = model.profile.columns if model.profile else {}
    predictors = list(zip(model.columns, row.values, strict=True))
    others = {column.name for column in model.columns if not column.is_numeric}
    numbers = {name: value for name, value in row.cost_values.items() if name not in others}
    numbers |= {column.name: value for column, value in predictors if column.is_numeric}
    for column, feature in days_to_the_decision(model.features, model.columns).items():
        (numbers[column.name],) = row.feature(feature)
    reasons = [
        reason
        for name, value in numbers.items()
        if name in summaries
        for reason in _out_of_bounds(query, value, summaries[name].bounds)
    ]

    blanks = []
    for column, value in predictors:
        or_zero = (
            f" OR {value} = 0" if is_zero_blank(column, summaries.get(column.name), len(predictors)) else ""
        )
        blanks.append(case([(f"{value} IS NULL{or_zero}", 1)], 0))
    reasons.append(f"{total(blanks)} > {math.floor(most_blanks(model.profile, len(blanks)))}")
    return any_of(query, reasons, "set_aside")


def _out_of_bounds(query: Query, value: str, bounds: Bounds) -> list[str]:
    exact = query.dialect.exact
    reasons = [
        (bounds.low > -math.inf, f"{value} <", bounds.low),
        (bounds.high < math.inf, f"{value} >", bounds.high),
        (bounds.least_size > 0, f"{value} <> 0 AND abs({value}) <", bounds.least_size),
    ]
    return [f"{test} {exact(bound)}" for applies, test, bound in reasons if applies]


def fallback_action(model: CostModel) -> int:
    """The action of a row that is set aside."""
    actions = model.costs.sorted_actions
    typical = _typical_costs(model) if model.fallback.costs is None else model.fallback.costs
    return action_without_a_model(model, typical, map(actions.index, read_limits(model.limits, actions)))


def _typical_costs(model: CostModel) -> np.ndarray:
    """[action, class], for a model that has not recorded them."""
    summaries = model.profile.columns if model.profile else {}
    nominal = {column.name for column in model.columns if not column.is_numeric}
    for name in model.costs.columns:
        if name not in summaries or name in nominal:
            raise NotExportableError(
                f"it does not know a typical value of {name!r}, which its costs use",
                "Run compare again with these costs.",
            )
    medians = {name: np.array([summaries[name].median]) for name in model.costs.columns}
    return model.costs.for_rows(SideColumns(medians, "The model"), 1).only[0]
