"""The tables that compare methods across data sets."""

from collections.abc import Sequence

import pandas as pd

from costbench.evaluation import significance
from costbench.study.results.contrasts import geometric_mean
from costbench.study.results.folder import select
from costbench.study.results.tables import Row


def ranking_tables(
    summary: pd.DataFrame, cost_models: Sequence[str], methods: list[str]
) -> dict[str, list[Row]]:
    """The rows of ranks.csv, friedman.csv and wilcoxon.csv, from summary.csv."""
    tables: dict[str, list[Row]] = {"ranks": [], "friedman": [], "wilcoxon": []}
    for cost_model in cost_models:
        rows = select(summary, cost_model=cost_model)
        if rows.empty:
            continue
        costs = rows.pivot(index="dataset", columns="method", values="relative_cost")[methods].dropna()
        shared = {"cost_model": cost_model, "datasets": len(costs)}
        for method, rank in significance.mean_ranks(costs).items():
            mean, low, high = geometric_mean(costs[method])
            cost = {"relative_cost": mean, "ci_low": low, "ci_high": high}
            tables["ranks"].append({**shared, "method": method, "mean_rank": rank, **cost})
        statistic, p = significance.friedman(costs)
        tables["friedman"].append({**shared, "methods": len(methods), "statistic": statistic, "p": p})
        for first, second, first_cheaper, second_cheaper, p, p_holm in significance.wilcoxon_holm(costs):
            counts = {"first_cheaper": first_cheaper, "second_cheaper": second_cheaper}
            tables["wilcoxon"].append(
                {**shared, "first": first, "second": second, **counts, "p": p, "p_holm": p_holm}
            )
    return tables
