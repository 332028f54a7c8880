"""The critical-difference diagram."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from costbench.figures.panels import notice, wrapped
from costbench.figures.style import INK, PALE, ROW, method_style
from costbench.study.results.folder import ALPHA, Results
from costbench.study.results.labels import model_label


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
    """A critical-difference diagram for each cost model: mean ranks, joined where no test separates them."""
    models = [
        model for model in results.cost_models if results.table("ranks", cost_model=model)["datasets"].any()
    ]
    if len(results.methods) < 2 or not models:
        return notice(
            "There is nothing to rank: that takes two methods and one data set with a relative cost."
        )
    figure, axes = wrapped(len(models), 2, 0.7 + ROW * len(results.methods), extra=0.4, narrowest=2.8)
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
