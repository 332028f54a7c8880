"""The methods' costs, side by side."""

from itertools import chain

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from costbench.figures.intervals import ratio_axis
from costbench.figures.style import (
    BLUE,
    GREY,
    ROW,
    WIDTH,
    grid,
    legend_above,
    method_style,
    name_rows,
    notice,
    stacked,
    wrapped,
)
from costbench.study.labels import model_label
from costbench.study.results import Results


def metacost_vs_bagcost(results: Results) -> Figure:
    """A dot plot of MetaCost's and BagCost's relative cost by data set, with a panel per cost model."""
    pair = ["metacost", "bagcost"]
    if not set(pair) <= set(results.methods):
        return notice("This figure needs both metacost and bagcost among the methods.")
    bagcost = results.relative_costs(results.focus)["bagcost"].reindex(results.datasets)
    order = bagcost.sort_values(kind="stable").index
    names = [*order, "Geometric mean"]
    panel_height = 0.6 + ROW * len(names)
    figure, axes = wrapped(len(results.cost_models), 4, panel_height, extra=0.5, sharex=True)
    for ax, cost_model in zip(axes, results.cost_models, strict=True):
        costs = results.relative_costs(cost_model)[pair].reindex(order)
        values = results.with_geometric_mean(costs).to_numpy()
        ax.axvline(1, color=GREY, lw=0.7, linestyle=":")
        ax.axhline(len(order) - 0.5, color=GREY, lw=0.5)
        ax.hlines(range(len(names)), *values.T, color=GREY, lw=1)
        for method, column in zip(pair, values.T, strict=True):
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
    """A heat map of relative cost by data set and method, under the cost model in focus."""
    costs = results.with_geometric_mean(results.relative_costs(results.focus)[results.cheapest_first])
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
    ax.set(xlabel="", ylabel="", title=f"Cost model: {model_label(results.focus)}")
    return figure
