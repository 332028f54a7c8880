"""Results split by split: what each method cost, how long it trained, and what its tuning chose."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from costbench.evaluation.held_out import Evaluation, HeldOut
from costbench.problems.splits import Split
from costbench.study.results.tables import Row


def split_names(splits: Sequence[Split]) -> list[dict[str, int]]:
    """Each split's `repeat`, and its `fold` within that. Both count from 0."""
    per_repeat = sum(split.repeat == 0 for split in splits)
    return [{"repeat": split.repeat, "fold": split.number % per_repeat} for split in splits]


class SplitTotals:
    """Each method's cost and training time on each split, as means over one cost model's scenarios."""

    def __init__(self, splits: Sequence[Split]) -> None:
        self._splits = splits
        self._n_scenarios: dict[str, int] = defaultdict(int)  # by method
        self._costs: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(splits)))
        self._seconds: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(splits)))

    def add(self, method: str, records: Sequence[HeldOut], paid: Evaluation) -> None:
        """Count a batch of scenarios."""
        n_scenarios = len(paid.by_split)
        self._n_scenarios[method] += n_scenarios
        self._costs[method] += paid.by_split.sum(axis=0)
        self._seconds[method] += n_scenarios * np.array([record.seconds for record in records])

    def rows(self, method: str) -> Iterator[Row]:
        """A method's rows of folds.csv."""
        costs = self._costs[method] / self._n_scenarios[method]
        seconds = self._seconds[method] / self._n_scenarios[method]
        for names, cost, time in zip(split_names(self._splits), costs, seconds, strict=True):
            yield {"method": method, **names, "cost": cost, "fit_seconds": round(time, 6)}

    def typical_seconds(self, method: str) -> float:
        """The median over the splits, which one disturbed fit does not move."""
        return round(float(np.median(self._seconds[method])) / self._n_scenarios[method], 6)


def tuning_rows(records: Sequence[HeldOut], first_matrix: int | None = None) -> Iterator[Row]:
    """The rows of tuning.csv for one method's records. Without `first_matrix`, they hold for all costs."""
    for names, record in zip(split_names([record.split for record in records]), records, strict=True):
        for scenario, settings in enumerate(record.chosen):
            matrix = "" if first_matrix is None else first_matrix + scenario
            for parameter, value in settings.items():
                yield {
                    "method": record.method,
                    **names,
                    "matrix": matrix,
                    "parameter": parameter,
                    "value": value,
                }
