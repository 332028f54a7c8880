"""The critical-difference diagram."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from costbench.experiment.results import ALPHA, Results
from costbench.figures.style import INK, grid, method_style, notice


def cliques(ordered: list[str], tests: pd.DataFrame) -> list[tuple[int, int]]:
    """The longest runs of neighbouring methods among which no pair differs, as first and last position."""
    differing = {frozenset(pair) for pair in tests[tests["p_holm"] < ALPHA][["first", "second"]].to_numpy()}
    runs: list[tuple[int, int]] = []
    for first in range(len(ordered)):
        last = first
        while last + 1 < len(ordered) and not any(
            {ordered[last + 1], member} in differing for member in ordered[first : last + 1]
        ):
            last += 1
        if last > max(first, runs[-1][1] if runs else 0):
            runs.append((first, last))
    return runs


def draw_ranks(ax: Axes, ranks: pd.Series, runs: list[tuple[int, int]], labels: dict[str, str]) -> None:
    """`ranks` is sorted, best first."""
    n, half = len(ranks), math.ceil(len(ranks) / 2)
    below_bars = 0.9 + 0.45 * len(runs)
    for level, (first, last) in enumerate(runs):
        ends = [ranks.iloc[first] - 0.01 * n, ranks.iloc[last] + 0.01 * n]
        ax.plot(ends, [0.6 + 0.45 * level] * 2, color=INK, lw=2.2, solid_capstyle="butt", zorder=3)
    for i, (method, rank) in enumerate(ranks.items()):
        on_left = i < half
        edge, depth = (1 - 0.03 * n, below_bars + i) if on_left else (1.03 * n, below_bars + n - 1 - i)
        ax.plot(
            [rank, rank, edge],
            [0, depth, depth],
            markevery=[0],
            clip_on=False,
            lw=0.9,
            **method_style(method),
        )
        text = f"{labels[method]} ({rank:.2f})"
        align, offset = ("right", -3) if on_left else ("left", 3)
        ax.annotate(
            text, (edge, depth), (offset, 0), textcoords="offset points", ha=align, va="center", size=7
        )
    ax.set(
        xlim=(1 - 0.03 * n, 1.03 * n), ylim=(below_bars + half - 0.4, 0), xticks=range(1, n + 1), yticks=[]
    )
    ax.xaxis.tick_top()
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, bounds=(1, n))


def critical_difference(results: Results) -> Figure:
    models = [
        model for model in results.cost_models if results.table("ranks", cost_model=model)["datasets"].any()
    ]
    if len(results.methods) < 2 or not models:
        return notice(
            "There is nothing to rank: that takes two methods and one data set with a relative cost."
        )
    figure, axes = grid(len(models), 1, 0.3 + len(models) * (0.9 + 0.13 * len(results.methods)))
    for ax, cost_model in zip(axes.flat, models, strict=True):
        table, tests = (
            results.table("ranks", cost_model=cost_model),
            results.table("wilcoxon", cost_model=cost_model),
        )
        ranks = table.set_index("method")["mean_rank"].sort_values(kind="stable")
        tested = tests["p_holm"].notna().all()
        draw_ranks(ax, ranks, cliques(list(ranks.index), tests) if tested else [], results.labels)
        remark = "" if tested else ", too few to test"
        ax.set_title(f"{cost_model}: mean rank over {table['datasets'].iloc[0]} data sets{remark}")
    figure.supxlabel(
        f"1 is cheapest. A bar joins methods that Wilcoxon-Holm tests do not separate at {ALPHA}"
    )
    return figure
