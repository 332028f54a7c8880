"""The leaderboard: every method's cost, rank and training time over a study's data sets."""

from collections.abc import Iterator, Sequence

import pandas as pd

from costbench.evaluation.intervals import Interval
from costbench.evaluation.significance import mean_ranks
from costbench.study.contrasts import geometric_mean
from costbench.study.results import select
from costbench.study.tables import Row


def leaderboard_rows(standings: pd.DataFrame, cost_models: Sequence[str]) -> Iterator[Row]:
    """The rows of leaderboard.csv, cheapest first, from standings.csv."""
    for cost_model in cost_models:
        # Where the constant is perfect, no method has a relative cost.
        rows = select(standings, cost_model=cost_model).dropna(subset="relative_cost")
        if rows.empty:
            continue
        by_method = dict(list(rows.groupby("method", sort=False)))
        costs = {method: _mean_cost(own) for method, own in by_method.items()}
        ranks = (
            pd.Series({method: cost.estimate for method, cost in costs.items()}).round(10).rank(method="min")
        )
        on_each = mean_ranks(rows.pivot(index="dataset", columns="method", values="relative_cost"))
        for method, rank in ranks.sort_values(kind="stable").items():
            yield {
                "cost_model": cost_model,
                "rank": int(rank),
                "method": method,
                "datasets": len(by_method[method]),
                **dict(zip(("relative_cost", "ci_low", "ci_high"), costs[method], strict=True)),
                "mean_rank": on_each[method],
                "fit_seconds": by_method[method]["fit_seconds"].mean(),
            }


def _mean_cost(rows: pd.DataFrame) -> Interval:
    """Of several data sets, the interval is over data sets. Of one, it is over samples of its rows."""
    if len(rows) > 1:
        return geometric_mean(rows["relative_cost"])
    return Interval(*rows[["relative_cost", "ci_low", "ci_high"]].iloc[0])
