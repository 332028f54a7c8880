"""Reliability diagrams: whether a method's probabilities come true, above all near the thresholds."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from costbench.analyst.model.score_table import expected_savings
from costbench.costs.arrays import regrets
from costbench.evaluation.evaluator import Evaluator, MethodResult
from costbench.evaluation.intervals import Interval

MAX_CLASSES = 3
_FEWEST_ROWS = 10
_SAMPLE = 400  # rows whose thresholds are found
_GRID = expit(np.linspace(-14, 14, 113))
_Z = 1.96


class Threshold(NamedTuple):
    """A probability above which an action takes over. It is a range if rows have costs of their own."""

    action: str
    probability: Interval  # the median row's, and the range of the middle 80% of the rows
    share_of_rows: float  # that have such a threshold


class Bin(NamedTuple):
    """Rows of similar probability."""

    predicted: float
    observed: Interval
    n_rows: int


@dataclass(frozen=True)
class Reliability:
    """The diagram of one class."""

    name: str
    bins: list[Bin]
    thresholds: list[Threshold]
    other_class: str | None  # of several other classes, the one that the thresholds set against it


def reliabilities(evaluator: Evaluator, result: MethodResult) -> list[Reliability]:
    """A diagram for each of the few classes with most at stake, leaving out the commonest class."""
    assert result.probabilities is not None
    shares = evaluator.class_shares
    at_stake = shares * regrets(evaluator.costs.class_means(evaluator.y).only[0]).max(axis=0)
    labels = [label for label in np.argsort(-at_stake, kind="stable") if label != shares.argmax()]
    counts = np.bincount(evaluator.y, minlength=len(shares))
    labels = [label for label in labels if counts[label] >= _FEWEST_ROWS] or labels[:1]
    other_class = evaluator.costs.classes[shares.argmax()] if len(shares) > 2 else None
    found = []
    for label in labels[:MAX_CLASSES]:
        thresholds = _thresholds(evaluator, result, label)
        cuts = [threshold.probability.estimate for threshold in thresholds]
        bins = _bins(result.probabilities[:, label], evaluator.y == label, evaluator.weights, cuts)
        found.append(Reliability(evaluator.costs.classes[label], bins, thresholds, other_class))
    return found


def _thresholds(evaluator: Evaluator, result: MethodResult, label: int) -> list[Threshold]:
    """Where the decision changes as a class's probability rises. The commonest class has the rest."""
    costs = evaluator.costs
    values = costs.only[:: max(len(costs.only) // _SAMPLE, 1)]
    prices = _prices(evaluator, result)
    if_it_is = values[:, :, label] + prices  # [row, action]
    if_not = values[:, :, evaluator.class_shares.argmax()] + prices
    cheapest = np.array([(p * if_it_is + (1 - p) * if_not).argmin(axis=1) for p in _GRID]).T

    by_action = defaultdict(list)
    for row, step in zip(*np.nonzero(np.diff(cheapest, axis=1)), strict=True):
        before, after = cheapest[row, step : step + 2]
        lost = if_not[row, after] - if_not[row, before]
        gained = if_it_is[row, before] - if_it_is[row, after]
        by_action[after].append(lost / (lost + gained))
    return [
        Threshold(
            str(costs.actions[action]),
            Interval(*np.quantile(probabilities, [0.5, 0.1, 0.9]).tolist()),
            len(probabilities) / len(values),
        )
        for action, probabilities in sorted(by_action.items(), key=lambda item: np.median(item[1]))
        if len(probabilities) >= len(values) / 20
    ]


def _prices(evaluator: Evaluator, result: MethodResult) -> np.ndarray:
    """[action]: a limit acts as a surcharge, the size of the best saving that it turns away."""
    assert result.probabilities is not None
    prices = np.zeros(len(evaluator.costs.actions))
    for action, share in evaluator.costs.limits.items():
        savings = expected_savings(result.probabilities, evaluator.costs, action)
        prices[action] = max(np.quantile(savings, max(1 - float(share), 0)), 0)
    return prices


def _bins(predicted: np.ndarray, came_true: np.ndarray, weights: np.ndarray, cuts: list[float]) -> list[Bin]:
    """Bins with about as many expected cases of the class each. None reaches across a threshold."""
    order = predicted.argsort(kind="stable")
    mass = np.sqrt(predicted[order] * (1 - predicted[order]) + 1e-12).cumsum()
    n_bins = int(np.clip(came_true.sum() // 25, 3, 10))
    edges = predicted[order][np.searchsorted(mass, mass[-1] * np.arange(1, n_bins) / n_bins)].tolist()
    for cut in cuts:  # It replaces the nearest edge, which would otherwise leave a sliver.
        movable = [edge for edge in edges if edge not in cuts]
        if movable:
            n_below = (predicted <= cut).sum()
            edges.remove(min(movable, key=lambda edge: abs((predicted <= edge).sum() - n_below)))
        edges.append(cut)

    numbers = np.searchsorted(np.unique(edges), predicted)
    usual_ratio = weights[came_true].mean() / weights[~came_true].mean() if came_true.any() else 1.0
    bins = []
    for rows in (numbers == number for number in np.unique(numbers)):
        observed = _observed(came_true[rows], weights[rows], usual_ratio)
        bins.append(Bin(float(np.average(predicted[rows], weights=weights[rows])), observed, int(rows.sum())))
    return bins


def _observed(came_true: np.ndarray, weights: np.ndarray, usual_ratio: float) -> Interval:
    """Wilson's interval on the share of the rows, with its odds multiplied by the ratio of the weights."""
    n_rows, share = len(came_true), came_true.mean()
    centre = (n_rows * share + _Z**2 / 2) / (n_rows + _Z**2)
    margin = _Z * np.sqrt(n_rows * share * (1 - share) + _Z**2 / 4) / (n_rows + _Z**2)
    ratio = weights[came_true].mean() / weights[~came_true].mean() if 0 < share < 1 else usual_ratio
    shares = np.clip([share, centre - margin, centre + margin], 0, 1)
    return Interval(*(ratio * shares / (ratio * shares + 1 - shares)).tolist())
