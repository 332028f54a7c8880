"""`compare --action` with its defaults: how much of the best saving it finds, and how long it takes."""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import KFold

from benchmarks.common import Findings, measure, seconds
from benchmarks.logged_sources import Logged, offers, options_for
from costbench import compare
from costbench.trees.warm_up import warm_up

N_TABLES = 5
N_COLUMNS = 20


def run() -> Findings:
    warm_up()
    for chances, propensity in [("even", "random"), ("uneven", "chance")]:
        shares = [_share_of_the_best(seed, chances, propensity) for seed in range(N_TABLES)]
        yield (
            f"Share of the best saving over a single action, on 20,000 rows with {chances} chances",
            f"{np.mean(shares):.0%}; at worst {min(shares):.0%}, of {N_TABLES} tables",
        )
    log = offers(100_000, 0, n_columns=N_COLUMNS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log.table.drop(columns="chance").to_csv(folder / "log.csv", index=False)
        (folder / "costs.csv").write_text(
            "action,actual,cost\nnone,left,100\nnone,stayed,0\noffer,left,106\noffer,stayed,6\n"
        )
        options = [
            "--target",
            "outcome",
            "--costs",
            "costs.csv",
            "--action",
            "action",
            "--propensity",
            "random",
        ]
        usage = measure(
            [sys.executable, "-m", "costbench", "compare", "log.csv", *options, "--out", "out"], folder
        )
        chosen = json.loads((folder / "out/verdict.json").read_text())["chosen"]
    ratio = usage.cpu / seconds(lambda: _boosting_per_action(log))
    yield (
        f"`compare --action` on 100,000 rows by {N_COLUMNS}, which chose {chosen}",
        f"{usage.wall:.0f} s, with {usage}; {ratio:.1f} times the CPU time of the peer",
    )


def _share_of_the_best(seed: int, chances: str, propensity: str) -> float:
    log, fresh = (offers(20_000, each, chances=chances, n_columns=10) for each in (seed, 1_000 + seed))
    with warnings.catch_warnings(action="ignore"):
        model = compare(log.table, "outcome", log.costs, **options_for(propensity)).model
        cost = fresh.cost_of(model.predict(fresh.table))
    return (fresh.single_action_cost - cost) / (fresh.single_action_cost - fresh.least_cost)


def _boosting_per_action(log: Logged) -> None:
    """The peer: scikit-learn's boosting for each action, in ten folds. It chooses and evaluates nothing."""
    X = log.table.filter(like="x")
    for train, test in KFold(10).split(X):
        for _, rows in log.table.iloc[train].groupby("action"):
            HistGradientBoostingClassifier().fit(rows[X.columns], rows["outcome"]).predict_proba(X.iloc[test])
