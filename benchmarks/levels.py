"""The estimators on nominal columns that are half blank, against the same table without those columns."""

import tracemalloc
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import costbench
from benchmarks.common import Findings, seconds, synthetic_set

TREES = ("C45Classifier", "MinimumExpectedCost", "BagCost", "MetaCost")
OTHERS = ("C45RulesClassifier", "RecommendedClassifier")  # slow on the longest table, whatever its columns
CASES = (  # rows, nominal columns, levels in each, estimators
    (10_000, 1, 2_000, TREES + OTHERS),
    (40_000, 1, 20_000, TREES + OTHERS),
    (200_000, 1, 100_000, TREES[:3]),
    (10_000, 1, 20, TREES[:1]),  # the most that stay levels
    (10_000, 3, 20, TREES[:1]),
    (10_000, 3, 100, TREES[:1]),
)
N_BAGS = 10  # Fewer than the default, so the work on the codes is a larger share.


def nominal_columns(y: np.ndarray, n_columns: int, n_levels: int, seed: int) -> pd.DataFrame:
    """Half of each column is blank. Levels lean to a class, and another seed gives half of them new names."""
    rng = np.random.default_rng(seed)
    columns = {}
    for j in range(n_columns):
        order = np.argsort(y + rng.normal(size=len(y)))
        filled = order[::2]
        levels = np.arange(len(filled)) * n_levels // len(filled)
        names = np.random.default_rng(j).permutation(n_levels)[levels] + seed * n_levels // 2
        cells = np.full(len(y), None)
        cells[filled] = [f"P{name:06}" for name in names]
        columns[f"code{j}"] = cells
    return pd.DataFrame(columns)


def usage(model: Any, X: pd.DataFrame, y: np.ndarray, new_rows: pd.DataFrame) -> np.ndarray:
    """The CPU time of `fit` and of `predict`, and the most memory that they have allocated at once."""
    fit, predict = partial(model.fit, X, y), partial(model.predict, new_rows)
    tracemalloc.start()
    fit()
    predict()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds(fit), seconds(predict), peak])


def run() -> Findings:
    for n_rows, n_columns, n_levels, names in CASES:
        data = synthetic_set(n_rows)
        plain = pd.DataFrame(data.X).add_prefix("x")
        X, new_rows = (plain.join(nominal_columns(data.y, n_columns, n_levels, seed)) for seed in (0, 1))
        for name in names:
            model = getattr(costbench, name)()
            if "n_estimators" in model.get_params():
                model.set_params(n_estimators=N_BAGS)
            model.fit(X[:500], data.y[:500]).predict(new_rows[:500])  # imports and compilation
            ratios = usage(model, X, data.y, new_rows) / usage(model, plain, data.y, plain)
            yield (
                f"`{name}`, {n_rows:,} rows, {n_columns} by {n_levels:,} levels: fit; predict; memory",
                "; ".join(f"{ratio:.1f}" for ratio in ratios) + " times",
            )
