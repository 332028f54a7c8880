"""Outcomes that are missing for a reason, as a declined applicant's is.

The rows that have an outcome are then no fair sample. They cannot show what a model would cost on the rest.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.special import xlogy

from costbench.analyst.checks.table import Values, sample_of
from costbench.analyst.inputs import Inputs
from costbench.analyst.report.money import percent
from costbench.common.errors import listing
from costbench.costs.arrays import Costs
from costbench.evaluation.logs.overlap import hides_outcome
from costbench.learners.training import Training
from costbench.problems.problem import Column, Dataset, Problem

LARGE_GAP = 0.15  # between the shares of blank outcomes in some rows and in the others
CHANCE = 1e-3  # that outcomes which are missing at random get a question
UNFAIR_LOG = (
    "An action such as a decline may have no outcomes at all. Otherwise the rows that have one must be a "
    "fair sample, and about as common after each action. Fill the outcomes in, or blank all of such an "
    "action's."
)
_TAILS = np.array([0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5])
_MOST_LEVELS = 50
_FEWEST_FOR_A_FOREST = 20  # blank outcomes


def selected_outcomes(inputs: Inputs) -> Iterator[str]:
    """A question if the other columns can tell which outcomes are blank."""
    table, labelled = inputs.table, inputs.labelled
    problem, sample = labelled.problem, sample_of(len(table.sheet.lines))
    if table.log:
        is_blank = np.isin(sample, labelled.kept[~problem.has_outcome])
        is_needed = needs_an_outcome(problem.logged_actions, problem.has_outcome, inputs.costs)
        is_due = np.isin(sample, labelled.kept[is_needed])
    else:
        is_blank = np.isin(sample, labelled.unlabelled)
        is_due = table.is_due(inputs.roles.time)[sample]
    if not is_blank[is_due].any():
        return
    predictors = (column.name for column in labelled.dataset.columns)
    known_before = {*predictors, table.baseline, *table.score_and_cost_columns}
    passed_over = {table.target, inputs.roles.time, *inputs.roles.dates, *inputs.roles.left_out}
    columns = {
        name: column._replace(values=column.values[is_due])
        for name, column in table.sample.items()
        if name not in passed_over
    }
    known = {name: column for name, column in columns.items() if name in known_before}
    dropped = {name: column for name, column in columns.items() if name not in known_before}
    evidence = selection_evidence(is_blank[is_due], known, dropped)
    if evidence and table.log:
        yield f"The outcome {table.target!r} is {evidence}. {UNFAIR_LOG}"
    elif evidence:
        yield (
            f"The outcome {table.target!r} is {evidence}. So the rows that have one are no fair sample, as "
            "when declined applicants have none, and they cannot show what a model would cost on the others. "
            "If a column has the decision that each row got, give it as --action, with --propensity "
            "estimate. If the model will only decide cases like those that have an outcome, remove the other "
            "rows from the table. If you know their outcomes, fill them in. --drop and --trust do not help."
        )


def needs_an_outcome(actions: np.ndarray, has_outcome: np.ndarray, costs: Costs) -> np.ndarray:
    """[row]: whether a log's row should have an outcome, because its action shows one that is needed."""
    hides = hides_outcome(actions, has_outcome, len(costs.actions))
    return (~hides & (costs.needs_outcome | (hides & costs.needs_outcome).any()))[actions]


def selection_evidence(
    is_blank: np.ndarray, known: Mapping[str, Values], dropped: Mapping[str, Values]
) -> str | None:
    """Which rows lack an outcome far more often than chance allows, in words. None if no column can tell.

    A dropped column may be filled in along with the outcome, so its own blanks are no evidence.
    """
    is_case = np.any([~np.isnan(column.values) for column in known.values()], axis=0)
    n_columns = len(known) + len(dropped)
    findings = {}
    for name, column in (dict(known) | dict(dropped)).items():
        rows = is_case if name in known else is_case & ~np.isnan(column.values)
        slices = _slices(column._replace(values=column.values[rows]))
        n_tried = n_columns * len(slices)
        ratios = {each: _log_ratio(is_blank[rows], slices[each], n_tried) for each in slices}
        condition = max(ratios, key=ratios.__getitem__)
        if ratios[condition]:
            is_inside = slices[condition]
            inside, outside = (percent(is_blank[rows][each].mean()) for each in (is_inside, ~is_inside))
            where = f"{name!r} is {condition}"
            # Of equally telling columns, one of words is the likeliest to be the decision itself.
            rank = ratios[condition], column.levels is not None
            findings[rank] = f"blank in {inside} of the rows where {where}, and in {outside} of the rest"
    if findings:
        return findings[max(findings)]
    n_fewest = min(is_blank[is_case].sum(), (~is_blank[is_case]).sum())
    return _selection_by_several(is_blank, known, is_case) if n_fewest >= _FEWEST_FOR_A_FOREST else None


def _slices(column: Values) -> dict[str, np.ndarray]:
    """Sets of rows, by their condition in words: the blanks, and each common level or each tail."""
    values, known = column.values, column.known
    slices = {"blank": np.isnan(values), "filled in": ~np.isnan(values)}
    if column.levels is not None:
        commonest = np.argsort(-np.bincount(known.astype(int)), kind="stable")[:_MOST_LEVELS]
        slices |= {repr(column.levels[code]): values == code for code in commonest}
    elif len(known):
        lows, highs = (np.quantile(known, shares, method="nearest") for shares in (_TAILS, 1 - _TAILS))
        slices |= {f"at most {low:g}": values <= low for low in lows}
        slices |= {f"at least {high:g}": values >= high for high in highs}
    return slices


def _log_ratio(is_blank: np.ndarray, is_inside: np.ndarray, n_tried: int) -> float:
    """The log likelihood ratio for more blanks inside than outside, if that is large and beyond chance."""
    sizes = np.bincount(is_inside, minlength=2)
    blanks = np.bincount(is_inside[is_blank], minlength=2)
    if not sizes.all() or np.diff(blanks / sizes).item() < LARGE_GAP:
        return 0.0

    def likelihood(n_blank: np.ndarray, n_rows: np.ndarray) -> float:
        return np.sum(xlogy(n_blank, n_blank / n_rows) + xlogy(n_rows - n_blank, 1 - n_blank / n_rows))

    ratio = likelihood(blanks, sizes) - likelihood(blanks.sum(), sizes.sum())
    return ratio if ratio > np.log(n_tried / CHANCE) else 0.0


def _selection_by_several(is_blank: np.ndarray, known: Mapping[str, Values], rows: np.ndarray) -> str | None:
    """Evidence from a small forest, since a rule over several columns may leave no trace in any one."""
    from costbench.learners.pool.forest import fit_forest

    X = np.column_stack([column.values[rows] for column in known.values()])
    columns = tuple(
        Column(name, None if each.levels is None else tuple(each.levels)) for name, each in known.items()
    )
    training = Training(Problem(Dataset(X, is_blank[rows].astype(int), columns, ("known", "blank"))), 0)
    n_tried = round(np.sqrt(len(columns)))
    forest = fit_forest(training, np.ones(len(X), bool), 30, n_tried, random_cuts=False)
    slices = _slices(Values(forest.out_of_bag[:, 1]))
    if not any(_log_ratio(is_blank[rows], is_inside, len(slices)) for is_inside in slices.values()):
        return None
    names = listing(columns[position].name for position in np.argsort(-forest.gains)[:3])
    return f"blank in {percent(is_blank.mean())} of the rows, and {names} together can tell in which"
