"""Running totals for one data set and one cost model, fed a batch of scenarios at a time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.degeneracy import has_dominated_row, is_degenerate
from costbench.evaluation.intervals import Bootstrap
from costbench.evaluation.scores import relative_cost
from costbench.study.tables import Row

SUBSETS = ("all", "sound", "degenerate")
_ALL, _SOUND, _DEGENERATE = range(len(SUBSETS))


class Tally:
    """Each method's cost, and each pair's wins, ties and losses, for each subset of the scenarios."""

    def __init__(self, methods: Sequence[str], pairs: Sequence[Sequence[str]], bootstrap: Bootstrap) -> None:
        self._methods = methods
        self._pairs = [(first, second) for first, second in pairs]
        self._bootstrap = bootstrap
        self._n_dominated = 0
        self._n_scenarios = np.zeros(len(SUBSETS), int)
        self._floors = np.zeros(len(SUBSETS))
        self._costs: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(SUBSETS)))
        self._outcomes = {pair: np.zeros((len(SUBSETS), 3), int) for pair in self._pairs}
        self._row_differences: dict[tuple[str, str], Any] = dict.fromkeys(self._pairs, 0.0)

    def add(self, costs: Costs, floors: np.ndarray, paid: Mapping[str, np.ndarray]) -> list[Row]:
        """Count a batch, and return its rows of costs.csv. `paid` is [scenario, row] by method."""
        first_number = self._n_scenarios[_ALL]
        degenerate = np.array([is_degenerate(values) for values in costs.values])
        membership = np.array([np.ones_like(degenerate), ~degenerate, degenerate], int)  # [subset, scenario]
        self._n_dominated += sum(map(has_dominated_row, costs.values))
        self._n_scenarios += membership.sum(axis=1)
        self._floors += (membership * floors).sum(axis=1)
        means = {method: by_row.mean(axis=1) for method, by_row in paid.items()}
        for method, mean in means.items():
            self._costs[method] += (membership * mean).sum(axis=1)
        for first, second in self._pairs:
            differences = paid[first] - paid[second]
            low, high = self._bootstrap.ends(differences)
            wins_ties_losses = np.column_stack([high < 0, (low <= 0) & (high >= 0), low > 0])
            self._outcomes[first, second] += membership @ wins_ties_losses
            self._row_differences[first, second] += differences.sum(axis=0)
        return [
            {
                "matrix": first_number + i,
                "method": method,
                "cost": means[method][i],
                "degenerate": bool(degenerate[i]),
            }
            for i in range(len(costs))
            for method in self._methods
        ]

    def tables(self) -> dict[str, list[Row]]:
        """The rows of the tables that sum over scenarios, without the data set and the cost model."""
        filled = np.flatnonzero(self._n_scenarios).tolist()
        total = self._n_scenarios[_ALL]
        shares = {
            "dominated": self._n_dominated / total,
            "degenerate": self._n_scenarios[_DEGENERATE] / total,
        }
        return {
            "summary": [self._mean_costs(method, _ALL) for method in self._methods],
            "degeneracy": [{"matrices": total, **shares}],
            "subsets": [self._mean_costs(method, subset) for subset in filled for method in self._costs],
            "pairs": [self._record(pair, subset) for subset in filled for pair in self._pairs],
            "differences": [self._relative_difference(pair) for pair in self._pairs],
        }

    def _mean_costs(self, method: str, subset: int) -> Row:
        return {
            "subset": SUBSETS[subset],
            "method": method,
            "matrices": self._n_scenarios[subset],
            "cost": self._costs[method][subset] / self._n_scenarios[subset],
            "relative_cost": self._relative_cost(method, subset),
        }

    def _relative_cost(self, method: str, subset: int) -> float:
        """It divides sums over the scenarios, since one scenario's denominator can be 0."""
        return relative_cost(
            self._costs[method][subset], self._costs["constant"][subset], self._floors[subset]
        )

    def _record(self, pair: tuple[str, str], subset: int) -> Row:
        wins, ties, losses = self._outcomes[pair][subset]
        names = {"subset": SUBSETS[subset], "first": pair[0], "second": pair[1]}
        return {**names, "wins": wins, "ties": ties, "losses": losses}

    def _relative_difference(self, pair: tuple[str, str]) -> Row:
        undefined = np.isnan(self._relative_cost("constant", _ALL))
        scale = np.nan if undefined else self._costs["constant"][_ALL] - self._floors[_ALL]
        estimate, low, high = np.array(self._bootstrap.of_mean(self._row_differences[pair])) / scale
        return {"first": pair[0], "second": pair[1], "difference": estimate, "ci_low": low, "ci_high": high}
