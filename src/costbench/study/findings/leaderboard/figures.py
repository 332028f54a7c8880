"""Cost against training time."""

import math

import pandas as pd
from matplotlib.figure import Figure

from costbench.study.findings.plotting.panels import grid, legend_above, placeholder, plain_ticks
from costbench.study.findings.plotting.style import PALE, method_style
from costbench.study.results.folder import Results, main_model
from costbench.study.results.labels import model_label

SHORTEST = 0.001  # seconds. A shorter time is drawn as this.


def cost_against_time(results: Results) -> Figure:
    """Each method's relative cost, with its 95% interval, against the time that it takes to train once.

    The line joins the methods that no other beats on both counts.
    """
    table = results.table("leaderboard")
    if table.empty:
        return placeholder("No method can be ranked: the constant is already perfect on every data set.")
    cost_model = main_model(list(table["cost_model"].unique()))
    rows = results.table("leaderboard", cost_model=cost_model)
    # The constant's cost is 1 by definition, and would press all others into a corner.
    if len(others := rows[rows["relative_cost"] != 1]):
        rows = others
    rows = rows.assign(seconds=rows["fit_seconds"].clip(lower=SHORTEST))
    figure, ((ax,),) = grid(1, 1, height=2.9 + 0.05 * len(rows), width=5.6)
    for row in rows.itertuples():
        style = method_style(row.method, markersize=5, linestyle="", label=results.labels[row.method])
        ax.vlines(row.seconds, row.ci_low, row.ci_high, color=style["color"], lw=0.7, alpha=0.5)
        ax.plot(row.seconds, row.relative_cost, **style)
    front = best_for_their_time(rows)
    line = {"color": PALE, "zorder": 0, "label": "Best in that time"}
    ax.step(front["seconds"], front["relative_cost"], where="post", **line)
    ax.set(xscale="log", title=f"Cost model: {model_label(cost_model)}")
    clipped = f" (less than {SHORTEST} is drawn as that)" if (rows["fit_seconds"] < SHORTEST).any() else ""
    ax.set_xlabel(f"Training time in seconds{clipped}")
    ax.set_ylabel("Relative cost, with 95% interval\n(the constant's is 1)")
    low, high = ax.get_xlim()
    plain_ticks(ax.xaxis, _ticks(low, high))
    legend_above(figure, 3)
    return figure


def best_for_their_time(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that cost less than all faster ones, fastest first."""
    by_time = rows.sort_values(["seconds", "relative_cost"])
    return by_time[by_time["relative_cost"] < by_time["relative_cost"].cummin().shift(fill_value=math.inf)]


def _ticks(low: float, high: float) -> list[float]:
    """Powers of ten, and if those are too few, three times them too."""
    multiples = (1,) if high / low > 100 else (1, 3)
    ticks = (multiple * 10.0**power for power in range(-3, 7) for multiple in multiples)
    return [tick for tick in ticks if low <= tick <= high]
