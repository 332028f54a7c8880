"""How good the probabilities are on real data."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from costbench.figures.style import (
    GREY,
    ROW,
    grid,
    legend_above,
    method_style,
    name_rows,
    plain_ticks,
    wrapped,
)
from costbench.study.results import Results, select

MIN_BIN = 5  # A share of fewer rows than this is noise.
_SCORE_LABELS = {"brier": "Brier score", "log_loss": "Log loss"}
_SCORE_TICKS = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)


def probability_scores(results: Results) -> Figure:
    """A dot plot of each method's Brier score and log loss, by data set."""
    table = results.table("probability_scores")
    methods = [method for method in results.labels if method in set(table["method"])]
    figure, axes = grid(1, 2, 1.0 + ROW * (len(results.datasets) + len(methods) / 4))
    for ax, score in zip(axes[0], _SCORE_LABELS, strict=True):
        scores = table.pivot(index="dataset", columns="method", values=score).loc[results.datasets]
        for method in methods:
            style = method_style(method, linestyle="", alpha=0.85, label=results.labels[method])
            shown = scores[method].clip(lower=_SCORE_TICKS[0])  # A logarithmic axis has no place for 0.
            ax.plot(shown, range(len(scores)), **style)
        ax.set_xscale("log")
        low, high = ax.get_xlim()
        plain_ticks(ax.xaxis, [tick for tick in _SCORE_TICKS if low <= tick <= high])
        ax.set_xlabel(f"{_SCORE_LABELS[score]} (lower is better)")
        name_rows(ax, results.datasets)
    legend_above(figure)
    return figure


def draw_reliability(ax: Axes, bins: pd.DataFrame, labels: dict[str, str]) -> None:
    """Draw a reliability curve for each method in `labels`.

    `bins` has the columns method, count, predicted and observed.
    """
    ax.plot([0, 1], [0, 1], color=GREY, lw=0.7, linestyle=":")
    for method, label in labels.items():
        rows = select(bins, method=method)
        rows = rows[rows["count"] >= MIN_BIN]
        if len(rows):
            style = method_style(method, label=label, lw=0.8, markersize=2.5)
            ax.plot(rows["predicted"], rows["observed"], **style)
    ticks = np.array([0, 0.5, 1])
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])


def reliability(results: Results) -> Figure:
    """Reliability diagrams, of observed frequency against predicted probability, one per data set."""
    scored = set(results.table("reliability")["method"]) - {"constant"}
    labels = {method: label for method, label in results.labels.items() if method in scored}
    count = len(results.datasets)
    panel_height = 1.25 if count > 4 else 2.1
    figure, axes = wrapped(count, 6, panel_height, extra=0.6 + ROW * len(labels) / 4)
    for ax, dataset in zip(axes, results.datasets, strict=True):
        draw_reliability(ax, results.table("reliability", dataset=dataset), labels)
        ax.set_title(dataset, fontsize=7 if len(dataset) < 18 or count < 4 else 5)
        if not ax.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            ax.set_yticks([])
    figure.supxlabel("Predicted probability")
    figure.supylabel("Observed frequency")
    legend_above(figure, 4 if count > 1 else 3)
    return figure
