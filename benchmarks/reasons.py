"""`predict --reasons` on simulated loans whose true reasons are known.

Its peers are sampled Shapley values, a list of reasons that ignores the row, and a search of every column.
"""

import re
from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.common import Findings, seconds
from costbench import CostMatrix, CostModel, compare

METHODS = ("rules", "logistic", "forest", "recommended")
N_TRAINING, N_TIMED, N_CHECKED = 5_000, 10_000, 200
N_ORDERS, N_TRUE_ORDERS = 32, 512  # of the columns, for each row's sampled Shapley values
CAUSES = ("x0", "x1", "x2", "x3", "income", "late", "region0")
COSTS = CostMatrix([[3, 0], [0, 1]], ["bad", "good"], ["approve", "decline"])


def run() -> Findings:
    training, new = _loans(N_TRAINING, 0), _loans(N_TIMED, 1).drop(columns="outcome")
    checked = new[:N_CHECKED]
    true_values = _sampled_shapley(_true_risk, checked, training, N_TRUE_ORDERS)
    for method in METHODS:
        model = compare(training, "outcome", COSTS, methods=[method], save=method, folds=2).model
        plain = seconds(partial(model.score, new), clock=process_time)
        ours = seconds(partial(model.score, new, reasons=4), clock=process_time)
        start = process_time()
        own_values = _sampled_shapley(partial(_risk, model), checked, training, N_ORDERS)
        sampling = (process_time() - start) * N_TIMED / N_CHECKED
        yield (
            f"`{method}`: CPU s for {N_TIMED:,} rows by 20, against none and sampled Shapley values",
            f"{ours:.1f}, against {plain:.2f} and {sampling:.0f}",
        )

        table = model.score(checked, reasons=4)[0]
        names = table.filter(like="reason_").map(lambda cell: cell.partition(" is ")[0])
        towards = np.where(table["decision"] == "decline", 1, -1)
        truth, sampled = (each.mul(towards, axis=0).idxmax(axis=1) for each in (true_values, own_values))
        fixed = truth.groupby(table["decision"]).transform(lambda own: own.mode()[0])
        yield (
            f"`{method}`: first reason is the true one, against sampled Shapley values and a fixed list",
            f"{(names['reason_1'] == truth).mean():.0%}, against {(sampled == truth).mean():.0%} and "
            f"{(fixed == truth).mean():.0%}",
        )
        listed = names.to_numpy()[names != ""]
        yield f"`{method}`: reasons that name a useless column", f"{1 - np.isin(listed, CAUSES).mean():.1%}"
        yield f"`{method}`: changes", _judge_changes(model, checked, table, training)


def _loans(n_rows: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({f"x{j}": rng.normal(size=n_rows).round(3) for j in range(14)})
    table["income"], table["late"] = rng.lognormal(10.5, 0.5, n_rows).round(), rng.poisson(0.6, n_rows)
    for j in range(4):
        table[f"region{j}"] = rng.choice(list("pqrst"), n_rows)
    return table.assign(outcome=np.where(rng.random(n_rows) < _true_risk(table), "bad", "good"))


def _true_risk(x: pd.DataFrame) -> np.ndarray:
    numbers = x["x0"] + 0.7 * x["x1"] * (x["x2"] > 0) + 0.3 * x["x3"] + 0.8 * x["late"]
    return expit(numbers - np.log(x["income"] / 36_000) + (x["region0"] == "p") - 2).to_numpy()


def _risk(model: CostModel, rows: pd.DataFrame) -> np.ndarray:
    """Without the reading of a table, which would count against the peer."""
    codes = {
        own.name: pd.Categorical(rows[own.name], own.levels).codes for own in model.columns if own.levels
    }
    X = rows.assign(**codes)[[column.name for column in model.columns]].to_numpy(float)
    return model.decider.model.probabilities(X)[:, 0 if model.has_probabilities else 1]


def _sampled_shapley(
    risk: Callable[[pd.DataFrame], np.ndarray], rows: pd.DataFrame, training: pd.DataFrame, n_orders: int
) -> pd.DataFrame:
    """Each column's effect on the risk, over random orders of the columns and random training rows."""
    rng, names = np.random.default_rng(n_orders), list(rows)
    own = rows.loc[rows.index.repeat(n_orders)].reset_index(drop=True)
    others = training[names].sample(len(own), replace=True, random_state=rng).reset_index(drop=True)
    turns = rng.random(own.shape).argsort(axis=1)
    risks = np.column_stack([risk(own.where(turns < n_own, others)) for n_own in range(len(names) + 1)])
    added = np.take_along_axis(np.diff(risks), turns, axis=1)
    return pd.DataFrame(added.reshape(len(rows), n_orders, -1).mean(axis=1), rows.index, names)


def _judge_changes(model: CostModel, rows: pd.DataFrame, table: pd.DataFrame, training: pd.DataFrame) -> str:
    """How many are true, and how many are about as short as the shortest of 41 values of each column."""
    deviations = training.std(numeric_only=True)

    def distances(changed: pd.DataFrame) -> pd.Series:
        numbers = ((changed[deviations.index] - rows[deviations.index]).abs() / deviations).sum(axis=1)
        return numbers + 2 * (changed != rows).drop(columns=deviations.index).sum(axis=1)

    changed = rows.copy()
    for row, sentence in table["would_change"].items():
        for name, cell in re.findall(r"(\w+) = (\S+)", sentence):
            changed.loc[row, name] = float(cell) if name in deviations else cell
    is_turned = model.score(changed)[0]["decision"] != table["decision"]

    shortest = pd.Series(np.inf, rows.index)
    for name in rows:
        values = training[name].sort_values().iloc[np.linspace(0, N_TRAINING - 1, 41).astype(int)]
        for value in values.unique():
            tried = rows.assign(**{name: value})
            turns = (_risk(model, tried) > 0.25) != (table["decision"] == "decline")
            shortest = np.minimum(shortest, distances(tried).where(turns, np.inf))
    is_short = is_turned & (distances(changed) <= 1.1 * shortest + 0.05)
    is_found = table["would_change"].str.contains("=")
    return (
        f"{is_found.mean():.0%} found, {is_turned[is_found].mean():.0%} of those true, and "
        f"{is_short.mean():.0%} within a tenth of the shortest"
    )
