"""How good the probabilities are on real data."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from costbench.figures.intervals import draw_differences, ratio_axis
from costbench.figures.panels import grid, legend_above, notice, wrapped
from costbench.figures.style import GREY, INK, PALE, ROW
from costbench.study.results.contrasts import Contrast
from costbench.study.results.folder import Results, select

MIN_BIN = 5  # A share of fewer rows than this is noise.
_SCORE_LABELS = {"brier": "Brier score", "log_loss": "Log loss"}


def probability_scores(results: Results) -> Figure:
    """Each method's Brier score and log loss over the reference's, as means over the data sets."""
    table = results.table("probability_scores")
    scored = [method for method in results.labels if method in set(table["method"])]
    reference = results.reference if results.reference in scored else "constant"
    others = [method for method in scored if method != reference]
    if not others:
        return notice("This figure needs two methods with probabilities.")
    figure, axes = grid(1, 2, 1.2 + 1.3 * ROW * len(others))
    for ax, (score, label) in zip(axes[0], _SCORE_LABELS.items(), strict=True):
        scores = table.pivot(index="dataset", columns="method", values=score)
        ratios = [Contrast.of(scores[method], scores[reference]).ratio for method in others]
        draw_differences(ax, [results.labels[method] for method in others], ratios, neutral=1)
        ratio_axis(ax)
        ax.set_title(label)
    figure.supxlabel(
        f"Ratio to {results.labels[reference]}, geometric mean over data sets (above 1 is worse)"
    )
    legend_above(figure)
    return figure


def _unit_square(ax: Axes) -> None:
    ticks = np.array([0, 0.5, 1])
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set_yticks(ticks, [f"{tick:g}" for tick in ticks])


def reliability(results: Results) -> Figure:
    """Observed frequency against predicted probability, with a panel per method and a line per data set."""
    table = results.table("reliability")
    table = table[table["count"] >= MIN_BIN]
    methods = [method for method in results.labels if method in set(table["method"]) - {"constant"}]
    if not methods:
        return notice("This figure needs a method with probabilities, and more test rows.")
    figure, axes = wrapped(len(methods), 5, 1.35 if len(methods) > 3 else 2.2, sharex=True, sharey=True)
    for ax, method in zip(axes, methods, strict=True):
        bins = select(table, method=method)
        for _, rows in bins.groupby("dataset"):
            ax.plot(rows["predicted"], rows["observed"], color=PALE, lw=0.6, label="One data set")
        ax.plot([0, 1], [0, 1], color=GREY, lw=0.9, linestyle=":", label="Reliable")
        tenth = np.minimum((10 * bins["predicted"] + 1e-9).astype(int), 9)
        means = bins.groupby(tenth)[["predicted", "observed"]].mean()
        ax.plot(means["predicted"], means["observed"], "o-", color=INK, markersize=2.5, label="Their mean")
        ax.set_title(results.labels[method], fontsize=7)
        _unit_square(ax)
    figure.supxlabel("Predicted probability")
    figure.supylabel("Observed frequency")
    legend_above(figure)
    return figure
