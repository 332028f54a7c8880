"""Reading `--monotone`, and finding the columns whose data run against it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.split_plan import SplitPlan
from costbench.analyst.inputs import Inputs
from costbench.common.errors import InputError, unknown
from costbench.common.names import named_values, positions
from costbench.learners.constraints import Constraint
from costbench.learners.pool.features import WithRanks, scaled
from costbench.learners.training import Training
from costbench.problems.problem import Column, Dataset, Kind, Problem

MAX_CLASSES = 20  # Monotone boosting grows a tree for each class.
_EXAMPLE = "write COLUMN:CLASS, as in debt:bad if more 'debt' must never make the class 'bad' less likely"
_CLEARLY = 3.0  # standard errors
_MOST_CELLS = 1_000_000  # that are searched for a contrary trend
_NOT_NUMBERS = {
    None: "is read as levels, which have no order. Write them as numbers, such as 0 and 1. If they are "
    "numbers already, take the column out of --nominal, or name it in --trust",
    Kind.DATE: "holds dates, which a model reads as weekdays, months and spans of time. Add a column of "
    "numbers, such as an age in days, and name that",
    Kind.TEXT: "holds text, which has no order",
    Kind.CODE: "is read as codes, which have no order. If they are amounts, name the column in --trust",
}


class MonotoneColumn(NamedTuple):
    """A column whose rise never makes a class less likely. Both are spelt as in the table."""

    column: str
    class_name: str
    label: int  # the class's position

    @property
    def constraint(self) -> Constraint:
        return Constraint(self.column, self.label)


def read_monotone(inputs: Inputs) -> list[MonotoneColumn]:
    """The monotone columns that the options name. Any that no model could keep raises an InputError."""
    classes = inputs.labelled.dataset.classes
    found: dict[str, MonotoneColumn] = {}
    for name, class_name in named_values(inputs.options.monotone, ":", f"monotone: {_EXAMPLE}"):
        column = inputs.labelled.sheet.find(str(name), "monotone column")
        _check_column(column, inputs)
        (label,) = positions([class_name], classes)
        if label < 0:
            raise unknown("class", class_name, classes, "monotone")
        earlier = found.setdefault(column, MonotoneColumn(column, classes[label], label))
        if earlier.label != label:
            raise InputError(
                f"monotone: column {column!r} is given for both {earlier.class_name!r} and "
                f"{classes[label]!r}. Give it one class."
            )
    if found and len(classes) > MAX_CLASSES:
        raise InputError(f"monotone: it takes at most {MAX_CLASSES} classes, and there are {len(classes)}.")
    if found and inputs.scores:
        raise InputError(
            "--scores cannot be used with --monotone, since nothing shows that your scores keep it. Leave "
            "the column in as a predictor, or give the decisions that it leads to as --baseline."
        )
    return list(found.values())


def _check_column(name: str, inputs: Inputs) -> None:
    """Raise an InputError unless a column is a number that the models read, and that varies."""
    data, subject = inputs.labelled.dataset, f"monotone: column {name!r}"
    if name == inputs.labelled.target:
        raise InputError(f"{subject} is the target. Name a predictor, and then a class, as in debt:bad.")
    names = [column.name for column in data.columns]
    if name not in names:
        raise InputError(f"{subject} is no predictor, so no model would read it. {_why_unused(name, inputs)}")
    column, values = data.columns[names.index(name)], data.X[:, names.index(name)]
    if not column.is_numeric:
        raise InputError(f"{subject} {_NOT_NUMBERS[column.kind]}.")
    if len(np.unique(values[~np.isnan(values)])) < 2:
        raise InputError(f"{subject} has only one value, so it never rises.")


def _why_unused(name: str, inputs: Inputs) -> str:
    if name in inputs.table.dropped:
        return "Take it out of --drop, or out of --monotone."
    reasons = (warning for warning in inputs.warnings if warning.startswith(f"Left out column {name!r}"))
    return next(reasons, "It has another role, such as the time, the group, the weight or the baseline.")


def contrary_warnings(monotone: Sequence[MonotoneColumn], split_plan: SplitPlan) -> list[str]:
    """A warning for each column whose rise clearly makes its class less likely, other things being equal."""
    n_rows = _MOST_CELLS // len(split_plan.problem.data.columns)
    rows = np.random.default_rng(0).permutation(split_plan.final_rows)[:n_rows]
    problem = split_plan.problem.for_training(rows)
    data = problem.data
    if problem.actions is not None:  # The column may have decided the action, and the action the outcome.
        data = data.with_column(Column("action", tuple(range(problem.actions.max() + 1))), problem.actions)
    units = np.arange(len(rows)) if split_plan.units is None else split_plan.units[rows]
    return [
        f"The data run against --monotone {each.column}:{each.class_name}. Among cases that are otherwise "
        f"alike, {each.class_name!r} becomes less likely as {each.column!r} rises. The models may not follow "
        "that, so they will take little or nothing from the column. Check that you named the right class."
        for each in monotone
        if _trend(each, data, problem.row_weights, units) < -_CLEARLY
    ]


def _trend(monotone: MonotoneColumn, data: Dataset, weights: np.ndarray, units: np.ndarray) -> float:
    """The slope of the class on the column's rank, in standard errors, in a regression on all columns.

    A plain correlation would not do: debt may go with income, and so with less risk, and yet add to the risk.
    """
    from scipy.stats import rankdata

    position = data.columns.index(Column(monotone.column))
    is_known = ~np.isnan(data.X[:, position])
    X, y, units = data.X[is_known], data.y[is_known], units[is_known]
    if len(np.unique(X[:, position])) < 2:
        return 0.0
    others = [at for at, column in enumerate(data.columns) if at != position and column.kind is None]
    controls = _encoded(Dataset(X[:, others], y, tuple(data.columns[at] for at in others), data.classes))
    roots = np.sqrt(weights[is_known] / weights[is_known].mean())[:, None]
    controls = controls * roots
    both = np.column_stack([rankdata(X[:, position]) / len(y), y == monotone.label]) * roots
    # The ridge only settles columns that repeat each other.
    system = controls.T @ controls + 1e-3 * np.eye(controls.shape[1])
    rank, outcome = (both - controls @ np.linalg.solve(system, controls.T @ both)).T
    by_unit = np.bincount(units, rank * outcome)
    # With nearly as many columns as rows, what is left of each row is no longer independent of the rest.
    freedom = max(1 - controls.shape[1] / len(y), 0)
    return float(by_unit.sum() * np.sqrt(freedom) / (np.linalg.norm(by_unit) or 1))


def _encoded(data: Dataset) -> np.ndarray:
    """The rows as logistic regression reads them, with a constant column."""
    scaler, rows = scaled(Training(Problem(data), seed=0))
    return np.column_stack([WithRanks.fit(scaler, rows).added_to(rows), np.ones(len(rows))])
