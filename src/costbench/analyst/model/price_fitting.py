"""Finding the price at which a saved model keeps its limits on new rows.

Neither set of scores at hand will do. The model's scores of its own training rows are too extreme, since it
remembers them. The folds' models scored unseen rows, but each on a scale of its own. So *probes* carry the
price from one model to the other: made-up rows, whose cells come from different training rows, and which
are therefore equally new to every model.

1. A fold's model has a price, at which its held-out rows just keep the limit.
2. At that price, some share of the probes gets the action.
3. The saved model's price is the one at which the same share of the probes does.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from costbench.analyst.checks.table import sample_of
from costbench.analyst.compare.setup import Fitted, Setup
from costbench.analyst.model.prices import Prices, surcharges, tie_width
from costbench.common.names import positions
from costbench.costs.arrays import Costs
from costbench.costs.assignment import shadow_prices
from costbench.costs.policy import deterrents, expected_costs
from costbench.methods.contracts import ByExpectedCost, Decider, Method
from costbench.problems.problem import Dataset
from costbench.problems.splits import Split

_N_PROBES = 10_000
_MOST_SOURCE_ROWS = 20_000
_FEW_PATTERNS = 100


def find_prices(setup: Setup, method: Method, saved: Fitted) -> Prices:
    """The prices at which a method's saved model keeps the comparison's limits."""
    X, costs = setup.problem_of(method).data.X, setup.inputs.costs
    width = tie_width(costs)
    sample = X[sample_of(len(X))]
    rows_repeat = len(np.unique(np.nan_to_num(sample), axis=0)) < min(_FEW_PATTERNS, len(sample) / 2)
    if rows_repeat:  # New rows will be the same few kinds again.
        prices = _prices_on(setup, method, saved, setup.split_plan.typical_rows, width)
    else:
        splits = setup.split_plan.few_splits
        by_split = [_shares_of_probes(setup, method, split, width) for split in splits]
        shares = np.average(by_split, axis=0, weights=[split.test.sum() for split in splits])
        capacities = {action: round(shares[action] * _N_PROBES) for action in costs.limits}
        probes, probe_costs = _probes(setup, saved.learnt_from, setup.final_rows)
        prices = shadow_prices(_expected(saved.decider, probes, probe_costs, width), capacities)
    by_action = {str(costs.actions[action]): float(prices[action]) for action in costs.limits}
    return Prices(setup.inputs.n_limited_rows, by_action, width, rows_repeat)


def _prices_on(setup: Setup, method: Method, fitted: Fitted, rows: np.ndarray, width: float) -> np.ndarray:
    """[action]: the prices at which some of the table's rows just keep the limits."""
    # A few rows count several times each, with other tie-breakers, so that the limit is not rounded down.
    rows = rows[sample_of(len(rows))]
    n_times = math.ceil(_N_PROBES / len(rows))
    rows = np.tile(rows, n_times)
    X, costs = setup.problem_of(method).data.X[rows], setup.inputs.costs.for_rows(rows)
    X = fitted.features(X, fitted.columns)
    # The price is that of the best row turned away, which new rows would pass a little too often.
    capacities = {action: max(n - n_times // 2, n // 2) for action, n in costs.capacities(len(rows)).items()}
    return shadow_prices(_expected(fitted.decider, X, costs, width), capacities)


def _shares_of_probes(setup: Setup, method: Method, split: Split, width: float) -> np.ndarray:
    """[action]: the share of the probes that get it from one split's model. It is 1 if no limit binds."""
    fitted = setup.fit_on(method, split)
    prices = _prices_on(setup, method, fitted, np.flatnonzero(split.test), width)
    probes, probe_costs = _probes(setup, fitted.learnt_from, np.flatnonzero(split.train))
    decisions = (_expected(fitted.decider, probes, probe_costs, width) + prices).argmin(axis=1)
    shares = np.bincount(decisions, minlength=len(prices)) / _N_PROBES
    return shares if prices.any() else np.ones(len(prices))


def _probes(setup: Setup, data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, Costs]:
    """Made-up rows and their costs, from `data`, which has these `rows` of the table.

    A Gaussian copula keeps the correlations between the columns.
    """
    rng = np.random.default_rng(0)
    chosen = rng.permutation(len(rows))[:_MOST_SOURCE_ROWS]
    X, rows = data.X[chosen], rows[chosen]
    scores = ndtri(pd.DataFrame(X).rank(na_option="bottom").to_numpy() / (len(X) + 1))
    scores -= scores.mean(axis=0)
    scores /= np.maximum(np.linalg.norm(scores, axis=0), 1e-9)
    root = np.linalg.qr(scores, mode="r")  # of the correlations
    quantiles = ndtr(rng.normal(size=(_N_PROBES, len(root))) @ root)
    ranks = np.minimum(quantiles * len(X), len(X) - 1).astype(int)
    source_rows = np.take_along_axis(X.argsort(axis=0, kind="stable"), ranks, axis=0)

    # The columns that the cost formulas use must come from the same row as the costs.
    names = [column.name for column in data.columns]
    in_formulas = [at for at in positions(setup.inputs.stated.columns, names) if at >= 0]
    cost_rows = source_rows[:, in_formulas[0]] if in_formulas else rng.integers(len(X), size=_N_PROBES)
    source_rows[:, in_formulas] = cost_rows[:, None]
    return np.take_along_axis(X, source_rows, axis=0), setup.inputs.costs.for_rows(rows[cost_rows])


def _expected(decider: Decider, X: Any, costs: Costs, width: float) -> np.ndarray:
    """[row, action]: the expected costs, with ties broken at random."""
    assert isinstance(decider, ByExpectedCost)  # No other can honour a limit.
    costs = decider.as_seen(costs)
    tie_breakers = np.random.default_rng(0).permutation(len(X)) / len(X)
    expected = expected_costs(decider.model.probabilities(X), costs)
    return expected + surcharges(costs, tie_breakers, width, {}) + deterrents(expected, costs)
