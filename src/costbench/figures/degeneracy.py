"""Degenerate matrices: how common they are, what they look like, and what they do to conclusions."""

import math
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import PercentFormatter

from costbench.costs.policy import cheapest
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
from costbench.study.results import Results, select
from costbench.study.tally import SUBSETS

_PAIRS_PER_ROW = 3
_EXAMPLES = {
    "Sound": [[0, 4, 9], [2, 0, 5], [3, 6, 0]],
    "Degenerate: a always beats c": [[0, 4, 6], [5, 0, 3], [2, 5, 7]],
    "Degenerate: a mixture beats c": [[0, 9, 9], [9, 0, 9], [5, 5, 10]],
}


def degenerate_share(results: Results) -> Figure:
    """A bar chart of the share of degenerate matrices by data set, with a panel per cost model."""
    sizes = results.table("datasets").set_index("dataset")
    sizes = sizes.sort_values(["classes", "imbalance"], kind="stable")
    names = [f"{name} ({row.classes:.0f}, {row.imbalance:.1f})" for name, row in sizes.iterrows()]
    panel_height = 0.6 + ROW * len(names)
    figure, axes = wrapped(len(results.cost_models), 4, panel_height, extra=0.5, sharex=True)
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
    """A line chart of the share of degenerate matrices against the number of classes, by either test."""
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
    """Draw the decision for each probability vector over three classes, with the matrix below it."""
    height = np.sqrt(3) / 2
    x, y = np.meshgrid(np.linspace(0, 1, 500), np.linspace(0, height, 433))
    # Barycentric coordinates: each corner of the triangle is certainty of one class.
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
    corners = {"a": (0.05, -0.06), "b": (0.95, -0.06), "c": (0.5, height + 0.05)}
    for label, (name, corner) in enumerate(corners.items()):
        ax.text(*corner, f"P({name}) = 1", ha="center", va="center", fontsize=7)
        region = decisions == label
        if region.any():
            centre = (x[region].mean(), y[region].mean())
            ax.text(*centre, name, ha="center", va="center", weight="bold", fontsize=10)
    table = _matrix_as_text(costs)
    ax.text(0.5, -0.16, table, ha="center", va="top", family="DejaVu Sans Mono", fontsize=7)
    ax.set(xlim=(-0.12, 1.12), ylim=(-0.45, height + 0.12))
    ax.axis("off")


def _matrix_as_text(costs: np.ndarray) -> str:
    lines = ["    truth:   a   b   c"]
    for name, row in zip("abc", costs, strict=True):
        cells = "".join(f"{cost:4g}" for cost in row)
        lines.append(f"predict {name}:{cells}")
    return "\n".join(lines)


def simplex(results: Results) -> Figure:
    """The decision regions of three example matrices. They are the same in every study."""
    figure, axes = grid(1, len(_EXAMPLES), 3)
    for ax, (title, costs) in zip(axes[0], _EXAMPLES.items(), strict=True):
        draw_simplex(ax, np.array(costs, float))
        ax.set_title(title)
    return figure


def degeneracy_effect(results: Results) -> Figure:
    """A comparison of degenerate and non-degenerate matrices: savings above, and pairs' outcomes below."""
    models = results.degenerate_models
    if not models:
        return notice("No matrix in this study is degenerate.")
    # A row of every panel is a cost model and a subset of its matrices.
    settings = list(product(models, SUBSETS))
    methods = list(dict.fromkeys(["constant", *results.methods]))
    panel_height = 0.6 + 1.1 * ROW * len(settings)
    pair_rows = max(math.ceil(len(results.pairs) / _PAIRS_PER_ROW), 1)
    upper_height = panel_height + 0.4 + ROW * len(methods) / 4
    lower_height = panel_height * pair_rows + 0.5
    figure = Figure(figsize=(WIDTH, upper_height + lower_height), layout="constrained")
    upper, lower = figure.subfigures(2, 1, height_ratios=[upper_height, lower_height], squeeze=False).flat

    _draw_savings(upper, results, settings, methods)
    if results.pairs:
        _draw_pairs(lower, results, settings, pair_rows)
    return figure


def _setting_names(settings: list[tuple[str, str]]) -> list[str]:
    return [f"{model.replace('_', ' ')}: {subset}" for model, subset in settings]


def _draw_savings(
    figure: SubFigure, results: Results, settings: list[tuple[str, str]], methods: list[str]
) -> None:
    ax = figure.subplots()
    savings = pd.DataFrame([results.savings(*setting) for setting in settings])
    for method in methods:
        if method in savings:
            style = method_style(method, linestyle="", markersize=5, alpha=0.85)
            ax.plot(savings[method], range(len(settings)), label=results.labels[method], **style)
    ax.axvline(0, color=GREY, lw=0.7)
    ax.set_xlabel("Apparent saving over the cost-blind tree, mean over data sets")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    name_rows(ax, _setting_names(settings))
    legend_above(figure)


def _draw_pairs(figure: SubFigure, results: Results, settings: list[tuple[str, str]], n_rows: int) -> None:
    n_columns = min(len(results.pairs), _PAIRS_PER_ROW)
    for position, (first, second) in enumerate(results.pairs, start=1):
        ax = figure.add_subplot(n_rows, n_columns, position)
        counts = [
            results.outcomes(first, second, cost_model=model, subset=subset) for model, subset in settings
        ]
        draw_outcomes(ax, pd.DataFrame(counts, index=_setting_names(settings)))
        ax.set_title(f"{results.labels[first]}\nagainst {results.labels[second]}")
    figure.supxlabel("Share of data sets and matrices")
    legend_above(figure)
