"""The critical-difference diagram."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from costbench.figures.style import INK, grid, method_style, notice
from costbench.study.results import ALPHA, Results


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
    """Draw the methods along an axis of mean rank, with a bar for each run. `ranks` is sorted, best first."""
    n = len(ranks)
    half = math.ceil(n / 2)
    left_edge = 1 - 0.03 * n
    right_edge = 1.03 * n
    below_bars = 0.9 + 0.45 * len(runs)
    for level, (first, last) in enumerate(runs):
        ends = [ranks.iloc[first] - 0.01 * n, ranks.iloc[last] + 0.01 * n]
        ax.plot(ends, [0.6 + 0.45 * level] * 2, color=INK, lw=2.2, solid_capstyle="butt", zorder=3)
    for i, (method, rank) in enumerate(ranks.items()):
        # On each side the outermost rank is labelled highest, so that no two lines cross.
        on_left = i < half
        edge = left_edge if on_left else right_edge
        depth = below_bars + i if on_left else below_bars + n - 1 - i
        style = method_style(method, markevery=[0], clip_on=False, lw=0.9)
        ax.plot([rank, rank, edge], [0, depth, depth], **style)
        text = f"{labels[method]} ({rank:.2f})"
        align = "right" if on_left else "left"
        offset = -3 if on_left else 3
        ax.annotate(
            text, (edge, depth), (offset, 0), textcoords="offset points", ha=align, va="center", size=7
        )
    ax.set(xlim=(left_edge, right_edge), ylim=(below_bars + half - 0.4, 0), xticks=range(1, n + 1), yticks=[])
    ax.xaxis.tick_top()
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, bounds=(1, n))


def critical_difference(results: Results) -> Figure:
    """A critical-difference diagram for each cost model: mean ranks, joined where no test separates them."""
    models = [
        model for model in results.cost_models if results.table("ranks", cost_model=model)["datasets"].any()
    ]
    if len(results.methods) < 2 or not models:
        return notice(
            "There is nothing to rank: that takes two methods and one data set with a relative cost."
        )
    panel_height = 0.9 + 0.13 * len(results.methods)
    figure, axes = grid(len(models), 1, 0.3 + len(models) * panel_height)
    for ax, cost_model in zip(axes.flat, models, strict=True):
        table = results.table("ranks", cost_model=cost_model)
        tests = results.table("wilcoxon", cost_model=cost_model)
        ranks = table.set_index("method")["mean_rank"].sort_values(kind="stable")
        tested = tests["p_holm"].notna().all()
        runs = cliques(list(ranks.index), tests) if tested else []
        draw_ranks(ax, ranks, runs, results.labels)
        remark = "" if tested else ", too few to test"
        ax.set_title(f"{cost_model}: mean rank over {table['datasets'].iloc[0]} data sets{remark}")
    figure.supxlabel(
        f"1 is cheapest. A bar joins methods that Wilcoxon-Holm tests do not separate at {ALPHA}"
    )
    return figure
