"""Degenerate matrices: how common they are, what they look like, and what they do to conclusions."""

import math

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from costbench.costs.decision import cheapest
from costbench.experiment.results import Results, select
from costbench.experiment.tally import SUBSETS
from costbench.figures.comparison import draw_outcomes
from costbench.figures.style import (
    GREY,
    INK,
    ROW,
    WIDTH,
    grid,
    legend_above,
    method_style,
    name_rows,
    notice,
    plain_ticks,
    words,
    wrapped,
)

_EXAMPLES = {
    "Sound": [[0, 4, 9], [2, 0, 5], [3, 6, 0]],
    "Degenerate: a always beats c": [[0, 4, 6], [5, 0, 3], [2, 5, 7]],
    "Degenerate: a mixture beats c": [[0, 9, 9], [9, 0, 9], [5, 5, 10]],
}


def degenerate_share(results: Results) -> Figure:
    sizes = (
        results.table("datasets").sort_values(["classes", "imbalance"], kind="stable").set_index("dataset")
    )
    names = [f"{name} ({row.classes:.0f}, {row.imbalance:.1f})" for name, row in sizes.iterrows()]
    figure, axes = wrapped(len(results.cost_models), 4, 0.6 + ROW * len(names), 0.5, sharex=True)
    for ax, cost_model in zip(axes, results.cost_models, strict=True):
        shares = results.table("degeneracy", cost_model=cost_model).set_index("dataset").reindex(sizes.index)
        ax.barh(range(len(names)), shares["degenerate"], 0.7, color="#88ccee", label="Exact test")
        ax.plot(
            shares["dominated"], range(len(names)), "|", color=INK, markersize=7, label="Row dominance alone"
        )
        ax.set(title=words(cost_model), xlim=(-0.03, 1.06), xticks=[0, 0.5, 1])
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        name_rows(ax, names)
    figure.supxlabel(
        "Degenerate matrices. After each name: its classes, and its largest class over its smallest"
    )
    legend_above(figure)
    return figure


def degeneracy_by_classes(results: Results) -> Figure:
    table = results.table("degeneracy_sweep")
    figure, axes = grid(1, 2, 3, sharex=True, sharey=True)
    settings = list(table[["cost_model", "imbalance"]].drop_duplicates().itertuples(index=False))
    colours = [INK, *sns.color_palette("viridis", len(settings) - 1)]
    for ax, test in zip(axes[0], ("dominated", "degenerate"), strict=True):
        for (cost_model, imbalance), colour, marker in zip(settings, colours, "xosD^", strict=True):
            rows = select(table, cost_model=cost_model, imbalance=imbalance)
            label = (
                "uniform, any imbalance" if cost_model == "uniform" else f"prior ratio, imbalance {imbalance}"
            )
            ax.plot(rows["classes"], rows[test], color=colour, marker=marker, label=label)
        ax.set(title="By row dominance" if test == "dominated" else "By the exact test", xlabel="Classes")
        ax.set_ylim(-0.03, 1.03)
        plain_ticks(ax.xaxis, list(table["classes"].unique()))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    axes[0, 0].set_ylabel("Degenerate matrices")
    legend_above(figure, 3)
    return figure


def draw_simplex(ax: Axes, costs: np.ndarray) -> None:
    """The decision for each probability vector over three classes."""
    height = np.sqrt(3) / 2
    x, y = np.meshgrid(np.linspace(0, 1, 500), np.linspace(0, height, 433))
    third = y / height
    probabilities = np.stack([1 - x - third / 2, x - third / 2, third], axis=-1)
    inside = (probabilities >= 0).all(axis=-1)
    decisions = np.full(x.shape, np.nan)
    decisions[inside] = cheapest(probabilities[inside], costs)
    colours = ListedColormap(["#cccccc", "#88ccee", "#ddcc77"])
    ax.imshow(
        decisions,
        origin="lower",
        extent=(0, 1, 0, height),
        cmap=colours,
        vmin=0,
        vmax=2,
        interpolation="none",
    )
    ax.plot([0, 1, 0.5, 0], [0, 0, height, 0], color=INK, lw=0.8)
    for label, (name, corner) in enumerate(
        zip("abc", [(0.05, -0.06), (0.95, -0.06), (0.5, height + 0.05)], strict=True)
    ):
        ax.text(*corner, f"P({name}) = 1", ha="center", va="center", fontsize=7)
        if (region := decisions == label).any():
            ax.text(
                x[region].mean(), y[region].mean(), name, ha="center", va="center", weight="bold", fontsize=10
            )
    rows = (
        f"predict {name}:" + "".join(f"{cost:4g}" for cost in row)
        for name, row in zip("abc", costs, strict=True)
    )
    table = "\n".join(["    truth:   a   b   c", *rows])
    ax.text(0.5, -0.16, table, ha="center", va="top", family="DejaVu Sans Mono", fontsize=7)
    ax.set(xlim=(-0.12, 1.12), ylim=(-0.45, height + 0.12))
    ax.axis("off")


def simplex(results: Results) -> Figure:
    figure, axes = grid(1, len(_EXAMPLES), 3)
    for ax, (title, costs) in zip(axes[0], _EXAMPLES.items(), strict=True):
        draw_simplex(ax, np.array(costs, float))
        ax.set_title(title)
    return figure


def degeneracy_effect(results: Results) -> Figure:
    models = results.degenerate_models
    if not models:
        return notice("No matrix in this study is degenerate.")
    settings = [(model, subset) for model in models for subset in SUBSETS]
    names = [f"{model.replace('_', ' ')}: {subset}" for model, subset in settings]
    methods, pairs = list(dict.fromkeys(["constant", *results.methods])), results.pairs
    panel, pair_rows = 0.6 + 1.1 * ROW * len(names), max(math.ceil(len(pairs) / 3), 1)
    heights = [panel + 0.4 + ROW * len(methods) / 4, panel * pair_rows + 0.5]
    figure = Figure(figsize=(WIDTH, sum(heights)), layout="constrained")
    (upper,), (lower,) = figure.subfigures(2, 1, height_ratios=heights, squeeze=False)

    ax, savings = upper.subplots(), pd.DataFrame([results.savings(*setting) for setting in settings])
    for method in (method for method in methods if method in savings):
        style = method_style(method, linestyle="", markersize=5, alpha=0.85)
        ax.plot(savings[method], range(len(names)), label=results.labels[method], **style)
    ax.axvline(0, color=GREY, lw=0.7)
    ax.set_xlabel("Apparent saving over the cost-blind tree, mean over data sets")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    name_rows(ax, names)
    legend_above(upper)
    if pairs:
        for position, pair in enumerate(pairs, start=1):
            ax = lower.add_subplot(pair_rows, min(len(pairs), 3), position)
            counts = [results.outcomes(*pair, cost_model=model, subset=subset) for model, subset in settings]
            draw_outcomes(ax, pd.DataFrame(counts, index=names))
            ax.set_title(f"{results.labels[pair[0]]}\nagainst {results.labels[pair[1]]}")
        lower.supxlabel("Share of data sets and matrices")
        legend_above(lower)
    return figure
