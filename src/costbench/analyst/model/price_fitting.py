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
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from costbench.analyst.checks.table import sample_of
from costbench.analyst.compare.setup import Setup
from costbench.analyst.model.prices import Prices, surcharges, tie_width
from costbench.common.names import positions
from costbench.costs.arrays import Costs
from costbench.costs.assignment import shadow_prices
from costbench.costs.policy import expected_costs
from costbench.methods.contracts import ByExpectedCost, Decider, Method
from costbench.problems.splits import Split

_N_PROBES = 10_000
_MOST_DONORS = 20_000  # rows
_FEW_PATTERNS = 100


class _Rows(NamedTuple):
    """Rows to be decided."""

    X: np.ndarray
    costs: Costs


def find_prices(setup: Setup, method: Method, saved: Decider) -> Prices:
    """For a method's saved model, under the comparison's limits."""
    X, costs = setup.problem_of(method).data.X, setup.inputs.costs
    width = tie_width(costs)
    sample = X[sample_of(len(X))]
    rows_repeat = len(np.unique(np.nan_to_num(sample), axis=0)) < min(_FEW_PATTERNS, len(sample) / 2)
    if rows_repeat:  # New rows will be the same few kinds again.
        prices = _prices_on(setup, method, saved, setup.final_rows, width)
    else:
        splits = setup.split_plan.few_splits
        by_split = [_shares_of_probes(setup, method, split, width) for split in splits]
        shares = np.average(by_split, axis=0, weights=[split.test.sum() for split in splits])
        capacities = {action: round(shares[action] * _N_PROBES) for action in costs.limits}
        prices = shadow_prices(_expected(saved, _probes(setup, method, setup.final_rows), width), capacities)
    by_action = {str(costs.actions[action]): float(prices[action]) for action in costs.limits}
    return Prices(setup.inputs.n_limited_rows, by_action, width, rows_repeat)


def _prices_on(setup: Setup, method: Method, decider: Decider, rows: np.ndarray, width: float) -> np.ndarray:
    """[action]: the prices at which some of the table's rows just keep the limits."""
    # A few rows count several times each, with other lots, so that the limit is not rounded down.
    rows = rows[sample_of(len(rows))]
    n_times = math.ceil(_N_PROBES / len(rows))
    rows = np.tile(rows, n_times)
    own = _Rows(setup.problem_of(method).data.X[rows], setup.inputs.costs.for_rows(rows))
    # The price is that of the best row turned away, which new rows would pass a little too often.
    places = own.costs.capacities(len(rows))
    capacities = {action: max(n - n_times // 2, n // 2) for action, n in places.items()}
    return shadow_prices(_expected(decider, own, width), capacities)


def _shares_of_probes(setup: Setup, method: Method, split: Split, width: float) -> np.ndarray:
    """[action]: the share that gets it, at the prices of one split's model. It is 1 if no limit binds."""
    decider = setup.fit_on(method, split)
    prices = _prices_on(setup, method, decider, np.flatnonzero(split.test), width)
    probes = _probes(setup, method, np.flatnonzero(split.train))
    decisions = (_expected(decider, probes, width) + prices).argmin(axis=1)
    shares = np.bincount(decisions, minlength=len(prices)) / _N_PROBES
    return shares if prices.any() else np.ones(len(prices))


def _probes(setup: Setup, method: Method, rows: np.ndarray) -> _Rows:
    """Drawn from a Gaussian copula, so that columns which go together in the table do so here too."""
    data, rng = setup.problem_of(method).data, np.random.default_rng(0)
    rows = rng.permutation(rows)[:_MOST_DONORS]
    X = data.X[rows]
    scores = ndtri(pd.DataFrame(X).rank(na_option="bottom").to_numpy() / (len(X) + 1))
    scores -= scores.mean(axis=0)
    scores /= np.maximum(np.linalg.norm(scores, axis=0), 1e-9)
    root = np.linalg.qr(scores, mode="r")  # of the correlations
    quantiles = ndtr(rng.normal(size=(_N_PROBES, len(root))) @ root)
    places = np.minimum(quantiles * len(X), len(X) - 1).astype(int)
    donors = np.take_along_axis(X.argsort(axis=0, kind="stable"), places, axis=0)

    # The columns that the cost formulas use must come from the same row as the costs.
    names = [column.name for column in data.columns]
    in_formulas = [at for at in positions(setup.inputs.stated.columns, names) if at >= 0]
    owners = donors[:, in_formulas[0]] if in_formulas else rng.integers(len(X), size=_N_PROBES)
    donors[:, in_formulas] = owners[:, None]
    return _Rows(np.take_along_axis(X, donors, axis=0), setup.inputs.costs.for_rows(rows[owners]))


def _expected(decider: Decider, rows: _Rows, width: float) -> np.ndarray:
    """[row, action], with ties settled by lot."""
    assert isinstance(decider, ByExpectedCost)  # No other can honour a limit.
    costs = decider.as_seen(rows.costs)
    lots = np.random.default_rng(0).permutation(len(rows.X)) / len(rows.X)
    return expected_costs(decider.model.probabilities(rows.X), costs) + surcharges(costs, lots, width, {})
