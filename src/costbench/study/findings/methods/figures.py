"""The methods' costs: side by side, in pairs, as ranks and as curves."""

import math
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from costbench.study.experiments.scenarios import BAG_COUNT_MODEL
from costbench.study.findings.plotting.fitting import room_for_names
from costbench.study.findings.plotting.panels import (
    draw_differences,
    grid,
    legend_above,
    name_rows,
    on_two_lines,
    placeholder,
    plain_ticks,
    ratio_axis,
    wrapped_grid,
)
from costbench.study.findings.plotting.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    ROW,
    WIDTH,
    method_style,
    page_width,
)
from costbench.study.results.contrasts import geometric_mean
from costbench.study.results.folder import ALPHA, Results, select
from costbench.study.results.labels import model_label, under

_NO_PAIRS = "This study has one method only, so there is no pair to compare."


def metacost_vs_bagcost(results: Results) -> Figure:
    """MetaCost against BagCost, and any focus method, for each data set and cost model.

    Relative cost is 0 for perfect decisions and 1 for the best constant one.
    """
    wanted = dict.fromkeys(["metacost", "bagcost", results.focus_method])
    shown = [method for method in wanted if method and method in results.methods]
    if results.focus_method and len(shown) == 1:
        shown.insert(0, next(method for method in results.cheapest_first if method not in shown))
    if len(shown) < 2:
        return placeholder("This figure needs both metacost and bagcost among the methods.")
    last = results.relative_costs(results.main_model)[shown[-1]].reindex(results.datasets)
    order = last.sort_values(kind="stable").index
    names = [*order, "Geometric mean"]
    panel_height = 0.6 + ROW * len(names)
    figure, axes = wrapped_grid(len(results.cost_models), 4, panel_height, extra=0.5, sharex=True)
    for ax, cost_model in zip(axes, results.cost_models, strict=True):
        costs = results.relative_costs(cost_model)[shown].reindex(order)
        values = results.with_geometric_mean(costs).to_numpy()
        ax.axvline(1, color=GREY, lw=0.7, linestyle=":")
        ax.axhline(len(order) - 0.5, color=GREY, lw=0.5)
        ax.hlines(range(len(names)), values.min(axis=1), values.max(axis=1), color=GREY, lw=1)
        for method, column in zip(shown, values.T, strict=True):
            style = method_style(method, linestyle="", label=results.labels[method])
            if method == "metacost":  # Larger and open, so that it shows around BagCost's marker.
                style |= {"markersize": 5, "mfc": "white", "mew": 0.9}
            ax.plot(column, range(len(names)), **style)
        ax.set_title(on_two_lines(model_label(cost_model)))
        ax.locator_params(axis="x", nbins=4, steps=[1, 2, 5])
        name_rows(ax, names)
    axes[0].set_xlim(left=-0.05)
    figure.supxlabel("Relative cost (0 is perfect; 1 is no better than ignoring the data)")
    legend_above(figure)
    return figure


def ensemble_effect(results: Results) -> Figure:
    """What BagCost gains over MetaCost on each data set, against what bagging gains over one tree.

    Both the bag and the tree ignore the costs.
    """
    gains = {}
    for cost_model in results.cost_models:
        blind = results.contrast("bagging", "c45", cost_model)
        with_costs = results.contrast("bagcost", "metacost", cost_model)
        if datasets := with_costs.over(blind).datasets:
            gains[cost_model] = blind.on(datasets).ratios, with_costs.on(datasets).ratios
    if not gains:
        return placeholder("This figure needs bagging, metacost and bagcost among the methods.")
    figure, axes = wrapped_grid(len(gains), 4, 1.7 if len(gains) > 2 else 3, 1.1, sharex=True, sharey=True)
    ratios = np.concatenate([*chain(*gains.values()), [1]])
    ends = [ratios.min() / 1.1, ratios.max() * 1.1]
    for ax, (cost_model, (x, y)) in zip(axes, gains.items(), strict=True):
        ax.plot(ends, ends, color=GREY, lw=0.7, label="The ensemble explains all")
        ax.plot(x, y, "o", color=BLUE, mfc="none", mew=0.7, label="A data set")
        ax.set(xlim=ends, ylim=ends, title=on_two_lines(model_label(cost_model)))
    ratio_axis(axes[0], "x")
    ratio_axis(axes[0], "y")
    figure.supxlabel("Bagging over one model, both ignoring the costs (ratios of relative cost)")
    figure.supylabel("BagCost over MetaCost")
    legend_above(figure)
    return figure


def relative_costs(results: Results) -> Figure:
    """Every method's relative cost on every data set, under one cost model."""
    costs = results.with_geometric_mean(results.relative_costs(results.main_model)[results.cheapest_first])
    costs = costs.rename(columns=results.labels)
    title = f"Cost model: {model_label(results.main_model)}"
    if width := page_width():
        return _heat_map_in_blocks(costs, title, width)
    least_width = WIDTH if len(results.methods) > 3 else 5
    width = max(least_width, 2.4 + 0.36 * len(results.methods))
    figure, ((ax,),) = grid(1, 1, height=1.9 + ROW * len(costs), width=width)
    _draw_heat_map(ax, costs, cbar_kws={"label": "Relative cost", "extend": "max", "aspect": 30})
    ax.axhline(len(costs) - 1, color="white", lw=2)
    ax.set_title(title)
    return figure


def _heat_map_in_blocks(costs: pd.DataFrame, title: str, width: float) -> Figure:
    """Columns that do not fit continue below. The methods run down if that takes fewer blocks of columns.

    The cells hold their numbers, so no room is spent on a colour bar.
    """
    # Where it takes as many, the longer side runs down.
    turned = (_blocks(costs.T, width), len(costs)) < (_blocks(costs, width), costs.shape[1])
    cells = costs.T if turned else costs
    columns = cells.shape[1]
    blocks = _blocks(cells, width)
    across = math.ceil(columns / blocks)
    figure, axes = grid(blocks, 1, 0.7 + blocks * (0.3 + ROW * len(cells)))
    for ax, start in zip(axes.flat, range(0, columns, across), strict=True):
        _draw_heat_map(ax, cells.iloc[:, start : start + across], cbar=False)
        ax.set_xlim(0, across)
        if turned:
            ax.axvline(columns - 1 - start, color="white", lw=2)
        else:
            ax.axhline(len(cells) - 1, color="white", lw=2)
    figure.suptitle(f"Relative cost. {title}", fontsize="medium")
    return figure


def _blocks(cells: pd.DataFrame, width: float) -> int:
    """How many blocks a heat map's columns need, beside the names of its rows."""
    names = min(room_for_names(width, 1), 0.062 * max(map(len, cells.index)))
    cell = 0.056 * max(len(f"{cost:.2f}") for cost in cells.to_numpy().flat)
    return math.ceil(cells.shape[1] / max(1, (width - names - 0.15) // cell))


def _draw_heat_map(ax: Axes, cells: pd.DataFrame, **colour_bar: Any) -> None:
    import seaborn as sns  # It is slow to import, and no other figure needs it.

    sns.heatmap(
        cells,
        ax=ax,
        cmap="Blues",
        vmin=0,
        vmax=1.2,
        annot=True,
        fmt=".2f",
        annot_kws={"size": 6.5, "in_layout": False},
        xticklabels=True,
        yticklabels=True,
        **colour_bar,
    )
    ax.tick_params(length=0, labelrotation=0)
    ax.set_xticklabels(ax.get_xticklabels(), rotation=35, ha="right", rotation_mode="anchor")
    ax.set(xlabel="", ylabel="")


def paired_differences(results: Results) -> Figure:
    """Differences in relative cost, summed over the matrices.

    The 95% intervals allow for other training and test rows.
    """
    if not results.pairs:
        return placeholder(_NO_PAIRS)
    asked = [set(pair) for pair in results.record["config"].get("pairs", [])]
    pairs = [pair for pair in results.pairs if set(pair) <= set(results.main_methods) or set(pair) in asked]
    pairs = pairs or results.pairs
    names = list(results.relative_costs(results.main_model).index)
    most_columns = 5 if len(pairs) > 6 else 3
    figure, axes = wrapped_grid(len(pairs), most_columns, 0.7 + 0.8 * ROW * len(names), extra=0.5)
    for ax, (first, second) in zip(axes, pairs, strict=True):
        draw_differences(ax, names, results.differences(first, second, results.main_model).loc[names])
        ax.set_title(f"{results.labels[first]}\nminus {results.labels[second]}", fontsize=7)
    figure.supxlabel(
        f"Difference in relative cost {under(results.main_model)}\n(below 0, the first is cheaper)"
    )
    legend_above(figure)
    return figure


def wins_ties_losses(results: Results) -> Figure:
    """Wins, ties and losses over all data sets and matrices.

    A tie is a difference whose 95% interval holds 0.
    """
    if not results.pairs:
        return placeholder(_NO_PAIRS)
    names = [results.pair_name(pair) for pair in results.pairs]
    firsts = {results.labels[first] for first, _ in results.pairs}
    winner = firsts.pop() if len(firsts) == 1 else "The first"
    figure, axes = wrapped_grid(len(results.cost_models), 4, 0.6 + 1.2 * ROW * len(names), extra=0.5)
    # A narrow bar has no room for its number. The panels have about half of a page's width.
    columns = len({ax.get_position().x0 for ax in axes})
    least_share = max(0.12, 0.3 * columns / (page_width() or np.inf))
    for ax, cost_model in zip(axes, results.cost_models, strict=True):
        counts = np.array([results.outcomes(*pair, cost_model) for pair in results.pairs])
        _draw_outcomes(ax, counts, winner, least_share)
        name_rows(ax, names)
        ax.set_title(on_two_lines(model_label(cost_model)))
    figure.supxlabel("Share of data sets and matrices; a tie is a 95% interval that holds 0")
    legend_above(figure)
    return figure


def _draw_outcomes(ax: Axes, counts: np.ndarray, winner: str, least_share: float) -> None:
    """Draw a stacked bar for each row of [pair, (wins, ties, losses)]."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    starts = shares.cumsum(axis=1) - shares
    parts = ((BLUE, f"{winner} is cheaper"), (PALE, "Tie"), ("#bb5566", "The other is cheaper"))
    for widths, left, (colour, label) in zip(shares.T, starts.T, parts, strict=True):
        bars = ax.barh(range(len(counts)), widths, 0.8, left=left, color=colour, lw=0, label=label)
        texts = [f"{100 * share:.0f}" if share >= least_share else "" for share in widths]
        ax.bar_label(bars, texts, label_type="center", fontsize=6, color=INK if colour == PALE else "white")
    ax.set(xlim=(0, 1), xticks=[0, 0.5, 1])
    ax.xaxis.set_major_formatter(PercentFormatter(1))


def cliques(ordered: list[str], tests: pd.DataFrame) -> list[tuple[int, int]]:
    """The longest runs of neighbouring methods among which no pair differs, as first and last position."""
    significant = tests[tests["p_holm"] < ALPHA]
    differing = {frozenset(pair) for pair in significant[["first", "second"]].to_numpy()}

    def can_join(method: str, members: list[str]) -> bool:
        return not any({method, member} in differing for member in members)

    runs: list[tuple[int, int]] = []
    for first in range(len(ordered)):
        last = first
        while last + 1 < len(ordered) and can_join(ordered[last + 1], ordered[first : last + 1]):
            last += 1
        previous_last = runs[-1][1] if runs else 0
        if last > first and last > previous_last:  # Neither a lone method, nor part of the previous run.
            runs.append((first, last))
    return runs


def draw_ranks(ax: Axes, ranks: pd.Series, runs: list[tuple[int, int]], labels: dict[str, str]) -> None:
    """Draw a row for each method, best first, with its mean rank, and beside them a bar for each run.

    A bar spans rows and not ranks, so it cannot reach a method of nearly the same rank that it leaves out.
    """
    n = len(ranks)
    for row, (method, rank) in enumerate(ranks.items()):
        ax.hlines(row, 1, rank, color=PALE, lw=0.8, zorder=0)
        ax.plot(rank, row, **method_style(method, markersize=4.5, clip_on=False))
    spacing = 0.045 * n
    for level, (first, last) in enumerate(runs, start=1):
        rows = range(first, last + 1)
        ax.plot([n + spacing * level] * len(rows), rows, color=INK, lw=1.6, marker="o", markersize=2.6)
    ax.set_yticks(range(n), [f"{labels[method]} ({rank:.2f})" for method, rank in ranks.items()])
    ax.set(xlim=(1, n + spacing * (len(runs) + 1)), ylim=(n - 0.4, -0.6), xticks=range(1, n + 1, 1 + n // 11))
    ax.tick_params(axis="y", length=0)
    ax.spines["bottom"].set_bounds(1, n)


def critical_difference(results: Results) -> Figure:
    """Mean ranks over the data sets.

    A bar joins neighbouring methods that Wilcoxon tests with Holm's correction do not separate.
    """
    models = [
        model for model in results.cost_models if results.table("ranks", cost_model=model)["datasets"].any()
    ]
    if len(results.methods) < 2 or not models:
        return placeholder(
            "There is nothing to rank: that takes two methods and one data set with a relative cost."
        )
    figure, axes = wrapped_grid(len(models), 2, 0.7 + ROW * len(results.methods), extra=0.4, narrowest=2.8)
    for ax, cost_model in zip(axes, models, strict=True):
        table = results.table("ranks", cost_model=cost_model)
        tests = results.table("wilcoxon", cost_model=cost_model)
        ranks = table.set_index("method")["mean_rank"].sort_values(kind="stable")
        tested = tests["p_holm"].notna().all()
        runs = cliques(list(ranks.index), tests) if tested else []
        draw_ranks(ax, ranks, runs, results.labels)
        remark = "" if tested else ", too few to test"
        ax.set_title(f"{model_label(cost_model)}\n(data sets: {table['datasets'].iloc[0]}{remark})")
    figure.supxlabel(
        f"Mean rank (1 is cheapest).\nA bar joins neighbours that no Wilcoxon-Holm test parts at {ALPHA}"
    )
    return figure


def cost_against_bags(results: Results) -> Figure:
    """Relative cost against the size of the ensemble, over at most ten matrices per data set."""
    table = results.table("bag_counts")
    if table.empty:
        return placeholder("This figure needs metacost or bagcost among the methods.")
    figure, axes = grid(1, 1, height=2.9, width=4.2)
    ax = axes[0, 0]
    for method, rows in table.groupby("method"):
        style = method_style(method, label=results.labels[method], markersize=5)
        means = rows.groupby("bags")["relative_cost"].agg(lambda costs: geometric_mean(costs).estimate)
        ax.plot(means.index, means, **style)
    if page_width():
        legend_above(figure)
    else:
        ax.legend()
    ax.set(xscale="log", xlabel="Models in the bag", title=f"Cost model: {model_label(BAG_COUNT_MODEL)}")
    ax.set_ylabel("Relative cost,\ngeometric mean over data sets")
    plain_ticks(ax.xaxis, sorted(table["bags"].unique()))
    return figure


def cost_curves(results: Results) -> Figure:
    """Cost curves of the two-class sets.

    Each point is cross-validated under the matrix of that operating point.
    """
    table = results.table("cost_curves")
    if table.empty:
        return placeholder("Cost curves need a data set with two classes, and this study has none.")
    datasets = list(table["dataset"].unique())
    extra = 0.7 + ROW * len(results.main_methods) / 3
    panel_height = 1.6 if len(datasets) > 2 else 2.6
    figure, axes = wrapped_grid(len(datasets), 4, panel_height, extra, sharex=True, sharey=True)
    top = 1.05 * max(0.5, table["normalised_cost"].max())
    for ax, dataset in zip(axes, datasets, strict=True):
        for i, method in enumerate(results.main_methods):
            rows = select(table, dataset=dataset, method=method)
            # Markers are staggered, so that curves which coincide can be told apart.
            style = method_style(method, lw=0.8, markersize=2.5, markevery=(i % 4, 4))
            ax.plot(rows["probability_cost"], rows["normalised_cost"], label=results.labels[method], **style)
        ax.set(title=dataset, xlim=(0, 1), ylim=(0, top))
        ax.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    figure.supxlabel("Probability cost: the rarer class's share of all that errors could cost")
    figure.supylabel("Normalised expected cost")
    legend_above(figure, 4 if len(datasets) > 1 else 3)
    return figure
