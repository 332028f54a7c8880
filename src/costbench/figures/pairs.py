"""Pairs of methods, data set by data set and matrix by matrix."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from costbench.figures.intervals import draw_differences
from costbench.figures.panels import legend_above, name_rows, notice, stacked, wrapped
from costbench.figures.style import BLUE, INK, PALE, ROW, page_width
from costbench.study.results.folder import Results
from costbench.study.results.labels import model_label, under

_NO_PAIRS = "This study has one method only, so there is no pair to compare."


def paired_differences(results: Results) -> Figure:
    """A plot of the difference in relative cost and its 95% interval by data set, with a panel per pair."""
    if not results.pairs:
        return notice(_NO_PAIRS)
    asked = [set(pair) for pair in results.record["config"].get("pairs", [])]
    pairs = [pair for pair in results.pairs if set(pair) <= set(results.main_methods) or set(pair) in asked]
    pairs = pairs or results.pairs
    names = list(results.relative_costs(results.main_model).index)
    most_columns = 5 if len(pairs) > 6 else 3
    figure, axes = wrapped(len(pairs), most_columns, 0.7 + 0.8 * ROW * len(names), extra=0.5)
    for ax, (first, second) in zip(axes, pairs, strict=True):
        draw_differences(ax, names, results.differences(first, second, results.main_model).loc[names])
        ax.set_title(f"{results.labels[first]}\nminus {results.labels[second]}", fontsize=7)
    figure.supxlabel(
        f"Difference in relative cost {under(results.main_model)}\n(below 0, the first is cheaper)"
    )
    legend_above(figure)
    return figure


def wins_ties_losses(results: Results) -> Figure:
    """A bar chart of each pair's wins, ties and losses, with a panel per cost model."""
    if not results.pairs:
        return notice(_NO_PAIRS)
    names = [results.pair_name(pair) for pair in results.pairs]
    firsts = {results.labels[first] for first, _ in results.pairs}
    winner = firsts.pop() if len(firsts) == 1 else "The first"
    figure, axes = wrapped(len(results.cost_models), 4, 0.6 + 1.2 * ROW * len(names), extra=0.5)
    # A narrow bar has no room for its number. The panels have about half of a page's width.
    columns = len({ax.get_position().x0 for ax in axes})
    least_share = max(0.12, 0.3 * columns / (page_width() or np.inf))
    for ax, cost_model in zip(axes, results.cost_models, strict=True):
        counts = np.array([results.outcomes(*pair, cost_model) for pair in results.pairs])
        _draw_outcomes(ax, counts, winner, least_share)
        name_rows(ax, names)
        ax.set_title(stacked(model_label(cost_model)))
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
