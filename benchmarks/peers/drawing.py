"""The peers' table as a summary and as a figure."""

from pathlib import Path

import numpy as np
import pandas as pd

from costbench.methods.built_in import METHODS
from costbench.study.findings.plotting.panels import grid, plain_ticks
from costbench.study.findings.plotting.saving import save
from costbench.study.findings.plotting.style import INK, PALE, house_style, method_style
from costbench.study.results.contrasts import geometric_mean

PEER_LABELS = {"catboost": "CatBoost", "autogluon": "AutoGluon"}


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    """By method: geometric means over the data sets, and its cost as a multiple of `recommended`'s."""
    costs, seconds = (
        table.pivot(index="dataset", columns="method", values=name)
        for name in ("relative_cost", "cpu_seconds")
    )
    lines = {}
    for method in table["method"].unique():
        ratios = costs[method] / costs["recommended"]
        ratio = geometric_mean(ratios)
        lines[method] = {
            "relative_cost": geometric_mean(costs[method]).estimate,
            "ratio": ratio.estimate,
            "low": ratio.low,
            "high": ratio.high,
            "median_ratio": ratios.median(),
            "sets_costlier": (ratios > 1).sum(),
            "cpu_seconds": np.exp(np.log(seconds[method]).mean()),
            "total_cpu_seconds": seconds[method].sum(),
        }
    return pd.DataFrame.from_dict(lines, orient="index")


def draw(summary: pd.DataFrame, stem: Path) -> None:
    """Cost against time, with each method's name beside its point."""
    with house_style():
        figure, ((ax,),) = grid(1, 1, height=3.2, width=5.6)
        ax.axhline(1, color=PALE, zorder=0)
        for method, line in summary.iterrows():
            style = method_style(method) if method in METHODS else {"color": INK, "marker": "o"}
            ax.vlines(line.cpu_seconds, line.low, line.high, color=style["color"], lw=0.7, alpha=0.5)
            ax.plot(line.cpu_seconds, line.ratio, markersize=6, **style)
            label = PEER_LABELS.get(method) or METHODS[method].label
            ax.annotate(label, (line.cpu_seconds, line.ratio), (5, 3), textcoords="offset points")
        ax.set(
            xscale="log",
            yscale="log",
            xlabel="CPU seconds to train and predict (geometric mean over the data sets)",
        )
        ax.set_ylabel("Cost as a multiple of Recommended's,\nwith 95% interval")
        ax.margins(x=0.17)
        for axis, ticks in (
            (ax.xaxis, [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]),
            (ax.yaxis, [0.8, 1, 1.25, 1.5, 2, 3, 4]),
        ):
            low, high = axis.get_view_interval()
            plain_ticks(axis, [tick for tick in ticks if low <= tick <= high])
        save(figure, stem)
