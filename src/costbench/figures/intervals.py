"""Rows of intervals, as several figures draw them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from costbench.figures.panels import name_rows, plain_ticks
from costbench.figures.style import GREY, INK

_RATIO_TICKS = (
    [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.6, 2],
    [0.25, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 5],
    [0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100],
)


def draw_differences(ax: Axes, names: list[str], intervals: ArrayLike, neutral: float = 0) -> None:
    """Draw a row for each name. `intervals` is [name, (estimate, low end, high end)]."""
    estimate, low, high = np.asarray(intervals, float).T
    rows = np.arange(len(names))
    clear = (low > neutral) | (high < neutral)
    ax.axvline(neutral, color=GREY, lw=0.7)
    ax.hlines(rows, low, high, color=INK, lw=0.8)
    for shown, fill, label in ((clear, INK, f"95% interval excludes {neutral:g}"), (~clear, "white", "Tie")):
        ax.plot(estimate[shown], rows[shown], "o", color=INK, mfc=fill, mew=0.7, ms=3, label=label)
    ax.locator_params(axis="x", nbins=3)
    name_rows(ax, names)


def draw_series(ax: Axes, intervals: Sequence[Sequence[float]], offset: float, **style: Any) -> None:
    """Draw one of several intervals in each row, `offset` below its middle so that none hides another."""
    estimate, low, high = np.asarray(intervals, float).T
    rows = np.arange(len(intervals)) + offset
    ax.hlines(rows, low, high, color=style["color"], lw=1)
    ax.plot(estimate, rows, linestyle="", **style)


def ratio_axis(ax: Axes, axis: str = "x") -> None:
    """Make an axis logarithmic, so that half and double are equally far from 1, with a few round ticks."""
    ax.set(**{f"{axis}scale": "log"})
    low, high = ax.get_xlim() if axis == "x" else ax.get_ylim()
    choices = [[tick for tick in ticks if low <= tick <= high] for ticks in _RATIO_TICKS]
    spanning = (
        shown
        for shown, ticks in zip(choices, _RATIO_TICKS, strict=True)
        if ticks[0] <= low and high <= ticks[-1] and len(shown) <= 6
    )
    plain_ticks(ax.xaxis if axis == "x" else ax.yaxis, next(spanning, choices[-1]))
