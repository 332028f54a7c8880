"""Votes and decisions on the synthetic domains."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from costbench.figures.style import GREY, INK, grid, legend_above, method_style, plain_ticks, words
from costbench.study.domains import EXTENT
from costbench.study.results import LEARNER_LABELS, VOTE_LABELS, Results, select

_REGION_COLOURS = ["#f2f2f2", "#88ccee", "#ddcc77"]


def _panels(table: pd.DataFrame, axes: np.ndarray) -> Iterator[tuple[Axes, str, pd.DataFrame]]:
    """Each method's rows, in a panel per domain (down) and learner (across)."""
    for row, domain in zip(axes, table["domain"].unique(), strict=True):
        row[0].set_ylabel(words(domain))
        for ax, learner in zip(row, LEARNER_LABELS, strict=True):
            if ax in axes[0]:
                ax.set_title(LEARNER_LABELS[learner])
            for method in VOTE_LABELS:
                rows = select(table, domain=domain, learner=learner, method=method)
                if len(rows):
                    yield ax, method, rows


def votes_against_truth(results: Results) -> Figure:
    """A plot of estimated against true probability, with a panel per domain and base learner."""
    table = results.table("synthetic_votes")
    figure, axes = grid(table["domain"].nunique(), len(LEARNER_LABELS), 6.8, sharex=True, sharey=True)
    for ax, method, rows in _panels(table, axes):
        # Later lines are thinner, so that estimates which coincide can all be seen.
        thickness = list(reversed(VOTE_LABELS)).index(method) % 3
        style = method_style(method, lw=0.8 + 0.6 * thickness, markersize=2 + 1.2 * thickness)
        if len(rows) > 2:
            ax.plot(rows["truth"], rows["vote"], label=VOTE_LABELS[method], **style)
            if method == "bagcost_hard":
                ax.fill_between(
                    rows["truth"], rows["low"], rows["high"], color=style["color"], alpha=0.2, lw=0
                )
        else:  # The truth takes two values only, and a line would invent those between.
            style["markersize"] *= 1.7
            ax.plot(rows["truth"], rows["vote"], linestyle="", **style)
    for ax in axes.flat:
        ax.plot([0, 1], [0, 1], color=GREY, lw=0.7, linestyle=":", zorder=0)
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    figure.supxlabel("True probability of the class that is most expensive to miss")
    figure.supylabel(f"Mean estimate, from {table['rows'].max():,} training rows")
    legend_above(figure)
    return figure


def _line_style(method: str) -> str:
    if method.startswith("metacost"):
        return "--"
    return ":" if method == "bagging" else "-"


def excess_cost(results: Results) -> Figure:
    """Learning curves of the cost above the Bayes-optimal one, with a panel per domain and base learner."""
    table = results.table("synthetic")
    figure, axes = grid(table["domain"].nunique(), len(LEARNER_LABELS), 6.8, sharex=True, sharey="row")
    for ax, method, rows in _panels(table, axes):
        style = method_style(method, label=VOTE_LABELS[method], linestyle=_line_style(method))
        ax.plot(rows["rows"], rows["excess_cost"], **style)
    for ax in axes.flat:
        ax.set_xscale("log")
        ax.set_ylim(bottom=-0.03 * ax.get_ylim()[1])
        ax.locator_params(axis="y", nbins=4)
        plain_ticks(ax.xaxis, list(table["rows"].unique()))
    figure.supxlabel("Training rows")
    figure.supylabel("Cost per row above the Bayes-optimal decision")
    legend_above(figure)
    return figure


def decision_boundaries(results: Results) -> Figure:
    """Maps of each method's decisions over the two attributes, beside the optimal ones."""
    table = results.table("synthetic_regions")
    settings = list(table[["domain", "learner"]].drop_duplicates().itertuples(index=False))
    titles = {"optimal": "Optimal"}
    for method in ("bagging", "metacost_hard", "metacost", "bagcost_hard", "bagcost"):
        titles[method] = VOTE_LABELS[method].replace(", ", ",\n").replace(" (", "\n(")
    figure, axes = grid(len(settings), len(titles), 6.6)
    for row, (domain, learner) in zip(axes, settings, strict=True):
        regions = select(table, domain=domain, learner=learner).set_index("method")
        maps = regions["decisions"].map(_as_image)
        row[0].set_ylabel(f"{words(domain)},\n{LEARNER_LABELS[learner]}", fontsize=7)
        for ax, method in zip(row, titles, strict=True):
            _draw_regions(ax, maps[method], maps["optimal"])
            ax.set(xticks=[], yticks=[], title=titles[method] if ax in axes[0] else "")
            ax.spines[:].set(visible=True, color=GREY)
    key = [
        Patch(facecolor=colour, edgecolor=GREY, label=f"Predicts class {i}")
        for i, colour in enumerate(_REGION_COLOURS, 1)
    ]
    boundary = Line2D([], [], color=INK, lw=0.7, label="Optimal boundary")
    figure.legend(handles=[*key, boundary], loc="outside upper center", ncols=4)
    figure.supxlabel(
        f"First attribute, from {-EXTENT:g} to {EXTENT:g} ({table['rows'].max():,} training rows)"
    )
    figure.supylabel(f"Second attribute, from {-EXTENT:g} to {EXTENT:g}")
    return figure


def _draw_regions(ax: Axes, decisions: np.ndarray, optimal: np.ndarray) -> None:
    """Draw a map of decisions, with the optimal map's boundaries on top."""
    extent = (-EXTENT, EXTENT, -EXTENT, EXTENT)
    colours = ListedColormap(_REGION_COLOURS)
    ax.imshow(decisions, origin="lower", extent=extent, cmap=colours, vmin=0, vmax=2, interpolation="none")
    for label in np.unique(optimal)[1:]:  # The others' outlines already include the first region's.
        ax.contour(optimal == label, [0.5], colors=INK, linewidths=0.7, origin="lower", extent=extent)


def _as_image(decisions: str) -> np.ndarray:
    """A square array of class numbers, from the table's string of one letter per grid point."""
    labels = np.frombuffer(decisions.encode(), np.uint8) - ord("a")
    side = math.isqrt(len(decisions))
    return labels.reshape(side, -1)
