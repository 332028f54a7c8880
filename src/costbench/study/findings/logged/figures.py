"""The estimates from logs against the truth, the methods' true costs, and the real experiments."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from pandas import DataFrame

from costbench.study.findings.logged.views import (
    BASELINES,
    ESTIMATORS,
    LOGGINGS,
    experiments,
    share_error,
    standings,
)
from costbench.study.findings.plotting.panels import (
    draw_series,
    grid,
    label_row,
    legend_above,
    name_rows,
    on_two_lines,
    placeholder,
)
from costbench.study.findings.plotting.style import BLUE, GREEN, GREY, INK, ORANGE, ROW
from costbench.study.results.folder import Results, select
from costbench.study.results.tables import AS_LOGGED, FIXED, RANDOM, UNEVEN

_STYLES: list[dict[str, Any]] = [
    {"color": BLUE, "marker": "o"},
    {"color": ORANGE, "marker": "s"},
    {"color": GREEN, "marker": "^"},
]
_OFFSETS = (-0.25, 0, 0.25)


def log_estimates(results: Results) -> Figure:
    """The bias and coverage of BagCost's saving over the logged actions. Bars are two standard errors."""
    table = results.table("log_coverage", policy=FIXED, baseline=AS_LOGGED)
    table = table.assign(coverage_error=share_error(table["coverage"], table["logs"]))
    height = 0.9 + len(LOGGINGS) * (0.2 + 1.7 * ROW * len(results.datasets))
    figure, axes = grid(len(LOGGINGS), 2, height, sharex="col", width_ratios=[1, 1])
    for row, (logging, title) in zip(axes, LOGGINGS.items(), strict=True):
        own = select(table, logging=logging)
        _draw_estimators(row[0], own, "bias", wanted=0)
        _draw_estimators(row[1], own, "coverage", wanted=0.95)
        label_row(row, on_two_lines(title))
    bias, coverage = axes[-1]
    bias.set_xlabel("Bias")
    coverage.set(xlabel="Coverage", xlim=(-0.04, 1.04))
    coverage.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_above(figure)
    return figure


def _draw_estimators(ax: Axes, table: DataFrame, column: str, wanted: float) -> None:
    ax.axvline(wanted, color=GREY, lw=0.7)
    for (estimator, label), style, offset in zip(ESTIMATORS.items(), _STYLES, _OFFSETS, strict=True):
        own = select(table, estimator=estimator)
        values, margins = own[column], 2 * own[f"{column}_error"]
        ends = [values - margins, values + margins]
        if column == "coverage":
            ends = [end.clip(0, 1) for end in ends]
        intervals = list(zip(values, *ends, strict=True))
        draw_series(ax, intervals, offset, label=label, **style)
    ax.locator_params(axis="x", nbins=3)
    name_rows(ax, list(table["dataset"].unique()))


def log_method_costs(results: Results) -> Figure:
    """Each method's true cost when it learns from a log, and from all labels of the same rows."""
    table = standings(results)
    figure, ((ax,),) = grid(1, 1, 0.9 + 1.2 * ROW * len(table), width=5)
    rows = np.arange(len(table))
    ax.plot(table["all_labels_cost"], rows, "|", color=INK, markersize=8, label="All labels", zorder=3)
    ax.plot(table[RANDOM], rows - 0.12, linestyle="", label="Random log", **_STYLES[0])
    ax.plot(table[UNEVEN], rows + 0.12, linestyle="", label="Uneven log", **_STYLES[1])
    name_rows(ax, list(table.index))
    ax.set_xlim(left=0)
    ax.set_xlabel("True cost")
    legend_above(figure)
    return figure


def saving_against_price(results: Results) -> Figure:
    """What the learnt policy saves for each row of a real experiment, with 95% intervals."""
    names = experiments(results)
    if not names:
        return placeholder("This study has no real experiment.")
    figure, axes = grid(len(names), len(BASELINES), 0.7 + 1.9 * len(names))
    for row, name in zip(axes, names, strict=True):
        for ax, (baseline, title) in zip(row, BASELINES.items(), strict=True):
            _draw_savings(ax, results.table("experiment_savings", experiment=name, baseline=baseline))
            ax.set_title(f"Over the\n{title.lower()}")
        label_row(row, f"Saving a row, {name}")
    figure.supxlabel("Price of an action")
    legend_above(figure)
    return figure


def _draw_savings(ax: Axes, table: DataFrame) -> None:
    prices = table["price"].to_numpy()
    ax.axhline(0, color=GREY, lw=0.7)
    ax.fill_between(
        prices, table["ci_low"], table["ci_high"], color=BLUE, alpha=0.2, lw=0, label="95% interval"
    )
    ax.plot(prices, table["saving"], **_STYLES[0])
    best = table["best_action"].to_numpy()
    for last in np.flatnonzero(best[:-1] != best[1:]):
        between = prices[last : last + 2].mean()
        ax.axvline(between, color=INK, lw=0.7, linestyle=":", label="The best single action changes")
