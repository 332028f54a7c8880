"""The methods' costs, side by side."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from costbench.figures.style import (
    GREY,
    INK,
    PALE,
    ROW,
    WIDTH,
    grid,
    legend_above,
    method_style,
    name_rows,
    notice,
    words,
    wrapped,
)
from costbench.study.results import Results, geometric_mean

_NO_PAIRS = "This study has one method only, so there is no pair to compare."


def metacost_vs_bagcost(results: Results) -> Figure:
    """A dot plot of MetaCost's and BagCost's relative cost by data set, with a panel per cost model."""
    pair = ["metacost", "bagcost"]
    if not set(pair) <= set(results.methods):
        return notice("This figure needs both metacost and bagcost among the methods.")
    bagcost = results.relative_costs(results.focus)["bagcost"].reindex(results.datasets)
    order = bagcost.sort_values(kind="stable").index
    names = [*order, "geometric mean"]
    panel_height = 0.6 + ROW * len(names)
    figure, axes = wrapped(len(results.cost_models), 4, panel_height, extra=0.5, sharex=True)
    for ax, cost_model in zip(axes, results.cost_models, strict=True):
        costs = results.relative_costs(cost_model)[pair].reindex(order)
        values = np.vstack([costs, costs.apply(geometric_mean)])
        ax.axvline(1, color=GREY, lw=0.7, linestyle=":")
        ax.axhline(len(order) - 0.5, color=GREY, lw=0.5)
        ax.hlines(range(len(names)), *values.T, color=GREY, lw=1)
        for method, column in zip(pair, values.T, strict=True):
            style = method_style(method, linestyle="", label=results.labels[method])
            ax.plot(column, range(len(names)), **style)
        ax.set_title(words(cost_model))
        ax.locator_params(axis="x", nbins=4, steps=[1, 2, 5])
        name_rows(ax, names)
    axes[0].set_xlim(left=-0.05)
    figure.supxlabel("Relative cost (0 is perfect; 1 is no better than ignoring the data)")
    legend_above(figure)
    return figure


def relative_costs(results: Results) -> Figure:
    """A heat map of relative cost by data set and method, under the cost model in focus."""
    costs = results.relative_costs(results.focus)
    costs.loc["geometric mean"] = costs.apply(geometric_mean)
    least_width = WIDTH if len(results.methods) > 3 else 5
    width = max(least_width, 2.4 + 0.36 * len(results.methods))
    figure, axes = grid(1, 1, height=1.9 + ROW * len(costs), width=width)
    ax = axes[0, 0]
    sns.heatmap(
        costs.rename(columns=results.labels),
        ax=ax,
        cmap="Blues",
        vmin=0,
        vmax=1.2,
        annot=True,
        fmt=".2f",
        annot_kws={"size": 6.5, "in_layout": False},
        xticklabels=True,
        yticklabels=True,
        cbar_kws={"label": "Relative cost", "extend": "max", "aspect": 30},
    )
    ax.axhline(len(costs) - 1, color="white", lw=2)
    ax.tick_params(length=0, labelrotation=0)
    ax.set_xticklabels(ax.get_xticklabels(), rotation=35, ha="right", rotation_mode="anchor")
    ax.set(xlabel="Method", ylabel="Data set", title=f"Cost model: {results.focus}")
    return figure


def draw_differences(ax: Axes, names: list[str], intervals: ArrayLike) -> None:
    """Draw a row for each name. `intervals` is [name, (difference, low end, high end)]."""
    difference, low, high = np.asarray(intervals, float).T
    rows = np.arange(len(names))
    clear = (low > 0) | (high < 0)
    ax.axvline(0, color=GREY, lw=0.7)
    ax.hlines(rows, low, high, color=INK, lw=0.8)
    for shown, fill, label in ((clear, INK, "95% interval excludes 0"), (~clear, "white", "Tie")):
        ax.plot(difference[shown], rows[shown], "o", color=INK, mfc=fill, mew=0.7, ms=3, label=label)
    ax.locator_params(axis="x", nbins=3)
    name_rows(ax, names)


def paired_differences(results: Results) -> Figure:
    """A plot of the difference in relative cost and its 95% interval by data set, with a panel per pair."""
    if not results.pairs:
        return notice(_NO_PAIRS)
    names = list(results.relative_costs(results.focus).index)
    most_columns = 5 if len(results.pairs) > 6 else 3
    panel_height = 0.7 + 0.8 * ROW * len(names)
    figure, axes = wrapped(len(results.pairs), most_columns, panel_height, extra=0.5)
    for ax, (first, second) in zip(axes, results.pairs, strict=True):
        rows = results.table("differences", cost_model=results.focus, first=first, second=second)
        rows = rows.set_index("dataset").loc[names]
        draw_differences(ax, names, rows[["difference", "ci_low", "ci_high"]])
        ax.set_title(f"{results.labels[first]}\nminus {results.labels[second]}", fontsize=7)
    figure.supxlabel(f"Difference in relative cost under {results.focus} (below 0, the first is cheaper)")
    legend_above(figure)
    return figure


def draw_outcomes(ax: Axes, counts: pd.DataFrame) -> None:
    """Draw a stacked bar for each row of `counts`, which has the columns wins, ties and losses."""
    shares = counts.div(counts.sum(axis=1), axis=0).fillna(0)
    left = np.zeros(len(counts))
    parts = (
        ("wins", "#004488", "First is cheaper"),
        ("ties", PALE, "Tie"),
        ("losses", "#bb5566", "Second is cheaper"),
    )
    for outcome, colour, label in parts:
        bars = ax.barh(range(len(counts)), shares[outcome], 0.8, left=left, color=colour, lw=0, label=label)
        # A narrow bar has no room for its number.
        texts = [f"{100 * share:.0f}" if share >= 0.12 else "" for share in shares[outcome]]
        ax.bar_label(bars, texts, label_type="center", fontsize=6, color=INK if colour == PALE else "white")
        left += shares[outcome].to_numpy()
    ax.set(xlim=(0, 1), xticks=[0, 0.5, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    name_rows(ax, list(counts.index))


def wins_ties_losses(results: Results) -> Figure:
    """A bar chart of each pair's wins, ties and losses, with a panel per cost model."""
    if not results.pairs:
        return notice(_NO_PAIRS)
    names = [results.pair_name(pair) for pair in results.pairs]
    panel_height = 0.6 + 1.2 * ROW * len(names)
    figure, axes = wrapped(len(results.cost_models), 4, panel_height, extra=0.5)
    for ax, cost_model in zip(axes, results.cost_models, strict=True):
        counts = [results.outcomes(*pair, cost_model=cost_model, subset="all") for pair in results.pairs]
        draw_outcomes(ax, pd.DataFrame(counts, index=names))
        ax.set_title(words(cost_model))
    figure.supxlabel("Share of data sets and matrices; a tie is a 95% interval that holds 0")
    legend_above(figure)
    return figure
