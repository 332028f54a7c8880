"""The leaderboard as tables."""

from costbench.evaluation.intervals import Interval
from costbench.study.findings.writing.tables import Table, number, with_interval
from costbench.study.results.folder import Results, main_model


def cost_models(results: Results) -> list[str]:
    """Those that have a leaderboard, the main one first."""
    names = list(results.table("leaderboard")["cost_model"].unique())
    return sorted(names, key=lambda name: name != main_model(names))


def n_datasets(results: Results, cost_model: str) -> int:
    """How many data sets a cost model's leaderboard rests on."""
    return int(results.table("leaderboard", cost_model=cost_model)["datasets"].iloc[0])


def seconds(value: float) -> str:
    """A time as a cell, to two significant digits. A millisecond is about as fine as it can be measured."""
    if value < 0.001:
        return "< 0.001"
    return number(value, "#.2g" if value < 9.95 else ",.0f")


def of_cost_model(results: Results, cost_model: str, with_mean_rank: bool = True) -> Table:
    """The methods under one cost model, cheapest first."""
    header = ["Rank", "Method", "Relative cost", "Training (s)"]
    rows: list[list[str]] = []
    best = set()
    for row in results.table("leaderboard", cost_model=cost_model).itertuples():
        if row.rank == 1:
            best.add((len(rows), 2))
        interval = Interval(row.relative_cost, row.ci_low, row.ci_high)
        cost = number(row.relative_cost) if row.ci_low == row.ci_high else with_interval(interval, ".3f")
        rows.append([str(row.rank), results.labels[row.method], cost, seconds(row.fit_seconds)])
        if with_mean_rank:
            rows[-1].append(number(row.mean_rank, ".1f"))
    return Table([*header, "Mean rank"] if with_mean_rank else header, rows, 2, best)


def leaderboard(results: Results) -> Table:
    """The main cost model's, narrow enough for one column of a paper."""
    names = cost_models(results)
    return of_cost_model(results, names[0], with_mean_rank=False) if names else Table(["Rank", "Method"], [])
