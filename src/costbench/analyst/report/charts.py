"""The geometry of the report's charts, in percent of their size, so that they fit any screen or page.

They are drawn as SVG by parts.html.jinja. Unlike a picture, their text keeps its size on a phone.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from costbench.analyst.explain.budget import BudgetCurve
from costbench.analyst.explain.reliability import Reliability
from costbench.analyst.report.money import Money, percent, three_digits
from costbench.evaluation.intervals import Interval

_PROBABILITY_TICKS = [1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999]
_BUDGET_LINES = {"constant": "at random", "costs_only": "by costs alone"}
_LEAST_GAP = 17  # percent, between the labels of ticks


@dataclass(frozen=True)
class Axis:
    """A range of values, and the labelled ticks on it."""

    low: float
    high: float
    ticks: dict[float, str]
    transform: Callable[[float], float] = float

    @classmethod
    def over(cls, values: Iterable[float], label: Callable[[float], str] = str) -> "Axis":
        """An axis that covers 0 and all finite values, with a few round ticks."""
        finite = [0.0, *filter(math.isfinite, values)]
        low, high = min(finite), max(finite)
        high += low == high
        power = 10 ** math.floor(math.log10((high - low) / 4))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= high - low)
        ticks = step * np.arange(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)
        return cls(low, high, {tick: label(tick) for tick in ticks.tolist()})

    @classmethod
    def of_probabilities(cls, values: Sequence[float]) -> "Axis":
        """An axis in log odds. It spreads out the small probabilities at which large costs are decided."""
        inside = [value for value in values if 1e-9 < value < 1 - 1e-9] or [0.5]
        low = max(tick for tick in _PROBABILITY_TICKS if tick <= max(min(inside) / 1.2, 1e-6))
        high = min(
            tick for tick in _PROBABILITY_TICKS if tick >= min(max(inside) * 1.02, 0.999) and tick > low
        )
        axis = cls(low, high, {}, logit)
        for tick in _PROBABILITY_TICKS:
            is_apart = all(axis.at(tick) - axis.at(other) >= _LEAST_GAP for other in axis.ticks)
            if low <= tick <= high and is_apart:
                axis.ticks[tick] = f"{100 * tick:g}%"
        return axis

    def at(self, value: float) -> float:
        """The percent of the way along. A value off the axis is put at its end."""
        low, place, high = map(self.transform, (self.low, min(max(value, self.low), self.high), self.high))
        return round(100 * (place - low) / (high - low), 2)


class Bar(NamedTuple):
    """An amount with its range."""

    label: str
    text: str
    value: Interval
    is_main: bool


class BarChart(NamedTuple):
    """Bars on one axis."""

    title: str
    bars: Sequence[Bar]
    axis: Axis

    @classmethod
    def of(cls, title: str, bars: Sequence[Bar]) -> "BarChart":
        """A chart with an axis to fit. A very wide range runs off it, so as not to shrink the bars."""
        longest = max(abs(bar.value.estimate) for bar in bars) or math.inf
        ends = (float(np.clip(end, -3 * longest, 3 * longest)) for bar in bars for end in bar.value)
        return cls(title, bars, Axis.over(ends))


class Line(NamedTuple):
    """Points that are joined. A y with a range gets an error bar."""

    label: str
    points: Sequence[tuple[float, Interval]]


@dataclass(frozen=True)
class Plot:
    """Lines, of which the first matters most, and places on the x axis that are marked."""

    x_label: str
    y_label: str
    x: Axis
    y: Axis
    lines: Sequence[Line]
    marks: Sequence[tuple[str, Interval]]
    has_diagonal: bool = False


def reliability_plot(diagram: Reliability, method: str) -> Plot:
    """Predicted probabilities against observed shares, with the thresholds marked."""
    marks = [(threshold.action, threshold.probability) for threshold in diagram.thresholds]
    values = [value for each in diagram.bins for value in (each.predicted, each.observed.estimate)]
    axis = Axis.of_probabilities([*values, *(end for _, probability in marks for end in probability)])
    line = Line(method, [(each.predicted, each.observed) for each in diagram.bins])
    x_label = f"Predicted probability of {diagram.name}"
    return Plot(x_label, f"How often it was {diagram.name}", axis, axis, [line], marks, has_diagonal=True)


def budget_plot(curve: BudgetCurve, money: Money) -> Plot:
    """The saving against the budget, for a year, or else for a case."""
    n_cases = money.units.per_year or 1
    chosen, *others = curve.savings
    totals = [Interval(*n_cases * np.array(saving)) for saving in curve.over_baseline]
    lines = [Line(_BUDGET_LINES.get(chosen, chosen), list(zip(curve.budgets, totals, strict=True)))]
    for method in others:
        behind = n_cases * np.subtract(curve.savings[chosen], curve.savings[method])
        own = [Interval.around(total.estimate - gap, 0) for total, gap in zip(totals, behind, strict=True)]
        lines.append(Line(_BUDGET_LINES[method], list(zip(curve.budgets, own, strict=True))))
    x = Axis.over(curve.budgets, lambda share: f"{100 * share:.6g}%")
    y = Axis.over((value for line in lines for _, saving in line.points for value in saving), _abbreviated)
    currency = f", in {money.units.currency}" if money.units.currency else ""
    marks = [(f"limit, {percent(curve.limit)}", Interval.around(curve.limit, 0))]
    x_label = f"Budget: the cases that may get {curve.action}"
    return Plot(x_label, f"Saving for {money.period}{currency}", x, y, lines, marks)


def _abbreviated(value: float) -> str:
    """A tick's label, such as 2.5M."""
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e4, "k")):
        if abs(value) >= size:
            return f"{value / (1e3 if letter == 'k' else size):g}{letter}"
    return three_digits(value)
