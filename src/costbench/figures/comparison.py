"""The methods' costs, side by side."""

import math
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from costbench.figures.fitting import room_for_names
from costbench.figures.intervals import ratio_axis
from costbench.figures.panels import grid, legend_above, name_rows, notice, stacked, wrapped
from costbench.figures.style import BLUE, GREY, ROW, WIDTH, method_style, page_width
from costbench.study.results.folder import Results
from costbench.study.results.labels import model_label


def metacost_vs_bagcost(results: Results) -> Figure:
    """A dot plot by data set of MetaCost, BagCost and any focus method, with a panel per cost model."""
    wanted = dict.fromkeys(["metacost", "bagcost", results.focus_method])
    shown = [method for method in wanted if method and method in results.methods]
    if results.focus_method and len(shown) == 1:
        shown.insert(0, next(method for method in results.cheapest_first if method not in shown))
    if len(shown) < 2:
        return notice("This figure needs both metacost and bagcost among the methods.")
    last = results.relative_costs(results.main_model)[shown[-1]].reindex(results.datasets)
    order = last.sort_values(kind="stable").index
    names = [*order, "Geometric mean"]
    panel_height = 0.6 + ROW * len(names)
    figure, axes = wrapped(len(results.cost_models), 4, panel_height, extra=0.5, sharex=True)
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
        ax.set_title(stacked(model_label(cost_model)))
        ax.locator_params(axis="x", nbins=4, steps=[1, 2, 5])
        name_rows(ax, names)
    axes[0].set_xlim(left=-0.05)
    figure.supxlabel("Relative cost (0 is perfect; 1 is no better than ignoring the data)")
    legend_above(figure)
    return figure


def ensemble_effect(results: Results) -> Figure:
    """Scatter plots of the data sets: what BagCost gains over MetaCost, against a bag over one model."""
    gains = {}
    for cost_model in results.cost_models:
        blind = results.contrast("bagging", "c45", cost_model)
        with_costs = results.contrast("bagcost", "metacost", cost_model)
        if datasets := with_costs.over(blind).datasets:
            gains[cost_model] = blind.on(datasets).ratios, with_costs.on(datasets).ratios
    if not gains:
        return notice("This figure needs bagging, metacost and bagcost among the methods.")
    figure, axes = wrapped(len(gains), 4, 1.7 if len(gains) > 2 else 3, 1.1, sharex=True, sharey=True)
    ratios = np.concatenate([*chain(*gains.values()), [1]])
    ends = [ratios.min() / 1.1, ratios.max() * 1.1]
    for ax, (cost_model, (x, y)) in zip(axes, gains.items(), strict=True):
        ax.plot(ends, ends, color=GREY, lw=0.7, label="The ensemble explains all")
        ax.plot(x, y, "o", color=BLUE, mfc="none", mew=0.7, label="A data set")
        ax.set(xlim=ends, ylim=ends, title=stacked(model_label(cost_model)))
    ratio_axis(axes[0], "x")
    ratio_axis(axes[0], "y")
    figure.supxlabel("Bagging over one model, both ignoring the costs (ratios of relative cost)")
    figure.supylabel("BagCost over MetaCost")
    legend_above(figure)
    return figure


def relative_costs(results: Results) -> Figure:
    """A heat map of relative cost by data set and method, under the main cost model."""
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
