"""Running totals for one data set and one cost model, fed a batch of matrices at a time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from costbench.costs.degeneracy import has_dominated_row, is_degenerate
from costbench.experiment.intervals import mean_interval, mean_intervals
from costbench.experiment.scores import floor_costs, relative_cost

Rows = list[tuple[object, ...]]
SUBSETS = ("all", "sound", "degenerate")


class Tally:
    def __init__(self, methods: list[str], pairs: Sequence[Sequence[str]], draws: int, seed: int) -> None:
        self._methods, self._pairs = methods, [(first, second) for first, second in pairs]
        self._bootstrap: dict[str, Any] = {"draws": draws, "seed": seed}
        self._dominated = 0
        self._matrices, self._floors = np.zeros(len(SUBSETS), int), np.zeros(len(SUBSETS))
        self._costs: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(SUBSETS)))
        self._outcomes = {pair: np.zeros((len(SUBSETS), 3), int) for pair in self._pairs}
        self._row_differences: dict[tuple[str, str], Any] = dict.fromkeys(self._pairs, 0.0)

    def add(self, matrices: np.ndarray, first: int, row_costs: dict[str, np.ndarray], y: np.ndarray) -> Rows:
        """`row_costs` is [matrix, row] by method. Returns the batch's lines of costs.csv."""
        degenerate = np.array([is_degenerate(costs) for costs in matrices])
        membership = np.array([np.ones_like(degenerate), ~degenerate, degenerate], int)
        self._dominated += sum(map(has_dominated_row, matrices))
        self._matrices += membership.sum(axis=1)
        self._floors += (membership * floor_costs(matrices, y)).sum(axis=1)
        means = {method: costs.mean(axis=1) for method, costs in row_costs.items()}
        for method, costs in means.items():
            self._costs[method] += (membership * costs).sum(axis=1)
        for pair in self._pairs:
            differences = row_costs[pair[0]] - row_costs[pair[1]]
            low, high = mean_intervals(differences, **self._bootstrap)
            self._outcomes[pair] += membership @ np.column_stack(
                [high < 0, (low <= 0) & (high >= 0), low > 0]
            )
            self._row_differences[pair] += differences.sum(axis=0)
        return [
            (first + i, method, means[method][i], bool(degenerate[i]))
            for i in range(len(matrices))
            for method in self._methods
        ]

    def tables(self) -> dict[str, Rows]:
        filled = [(s, subset) for s, subset in enumerate(SUBSETS) if self._matrices[s]]
        total = self._matrices[0]
        return {
            "summary": [(method, *self._means(method, 0)) for method in self._methods],
            "degeneracy": [(total, self._dominated / total, self._matrices[2] / total)],
            "subsets": [
                (subset, m, self._matrices[s], *self._means(m, s))
                for s, subset in filled
                for m in self._costs
            ],
            "pairs": [
                (subset, *pair, *self._outcomes[pair][s]) for s, subset in filled for pair in self._pairs
            ],
            "differences": [(*pair, *self._relative_difference(pair)) for pair in self._pairs],
        }

    def _means(self, method: str, subset: int) -> tuple[float, float]:
        """Relative cost divides sums over the matrices, since one matrix's denominator can be 0."""
        cost, constant = self._costs[method][subset], self._costs["constant"][subset]
        return cost / self._matrices[subset], relative_cost(cost, constant, self._floors[subset])

    def _relative_difference(self, pair: tuple[str, str]) -> list[float]:
        undefined = np.isnan(self._means("constant", 0)[1])
        scale = np.nan if undefined else self._costs["constant"][0] - self._floors[0]
        return [value / scale for value in mean_interval(self._row_differences[pair], **self._bootstrap)]
