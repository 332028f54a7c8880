"""Running totals for one data set and one cost model: over its scenarios, and split by split."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from costbench.evaluation.held_out import Evaluation, HeldOut
from costbench.evaluation.scores import relative_cost
from costbench.evaluation.stakes import Stakes, risk_of_constant, unseen_errors_by_end
from costbench.evaluation.uncertainty import Uncertainty
from costbench.problems.splits import Split
from costbench.study.results.tables import Row

SUBSETS = ("all", "sound", "degenerate")  # As the stored tables have them. "sound" is non-degenerate.
_ALL = SUBSETS.index("all")


class Tally:
    """Each method's cost, and each pair's wins, ties and losses, for each subset of the scenarios."""

    def __init__(
        self, methods: Sequence[str], pairs: Sequence[Sequence[str]], uncertainty: Uncertainty
    ) -> None:
        self._methods = methods
        self._pairs = [(first, second) for first, second in pairs]
        self._uncertainty = uncertainty
        self._highest_stakes = 0.0
        self._n_scenarios = np.zeros(len(SUBSETS), int)
        self._floors = np.zeros(len(SUBSETS))
        self._costs: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(SUBSETS)))
        self._outcomes = {pair: np.zeros((len(SUBSETS), 3), int) for pair in self._pairs}
        self._totals: dict[str, Evaluation] = {}  # by method: its cost above the floor, over all scenarios
        self._unseen = {pair: np.zeros(2) for pair in self._pairs}  # for each end

    def add(
        self, degenerate: Sequence[bool], stakes: Stakes, floor: Evaluation, paid: Mapping[str, Evaluation]
    ) -> list[Row]:
        """Count a batch, and return its rows of costs.csv. `floor` is what perfect decisions cost."""
        first_number = self._n_scenarios[_ALL]
        flags = np.array(degenerate)
        membership = np.array([np.ones_like(flags), ~flags, flags], int)  # [subset, scenario]
        self._highest_stakes += stakes.highest.sum()
        self._n_scenarios += membership.sum(axis=1)
        self._floors += (membership * floor.means).sum(axis=1)
        means = {method: evaluation.means for method, evaluation in paid.items()}
        for method, mean in means.items():
            self._costs[method] += (membership * mean).sum(axis=1)
            total = (paid[method] - floor).summed()
            self._totals[method] = self._totals[method] + total if method in self._totals else total
        risks = {"constant": risk_of_constant(paid["constant"] - floor)}
        for first, second in self._pairs:
            difference = paid[first] - paid[second]
            unseen = unseen_errors_by_end(difference, stakes, risks.get(second, np.inf))
            self._unseen[first, second] += unseen.sum(axis=1)
            low, high = self._uncertainty.ends(difference, unseen)
            wins = high < 0
            losses = low > 0
            self._outcomes[first, second] += membership @ np.column_stack([wins, ~(wins | losses), losses])
        return [
            {
                "matrix": first_number + i,
                "method": method,
                "cost": means[method][i],
                "degenerate": bool(degenerate[i]),
            }
            for i in range(len(degenerate))
            for method in self._methods
        ]

    def tables(self) -> dict[str, list[Row]]:
        """The rows of the tables that sum over scenarios, without the data set and the cost model."""
        filled = np.flatnonzero(self._n_scenarios).tolist()
        return {
            "summary": [self._cost_row(method, _ALL) for method in self._methods],
            "subsets": [self._cost_row(method, subset) for subset in filled for method in self._costs],
            "pairs": [self._outcome_row(pair, subset) for subset in filled for pair in self._pairs],
            "differences": [self._difference_row(*pair) for pair in self._pairs],
        }

    def standing(self, method: str) -> Row:
        """A method's relative cost over all scenarios, with its interval. That of the constant is just 1."""
        low = high = estimate = self._relative_cost(method, _ALL)
        if method != "constant" and not np.isnan(estimate):
            total, constant = self._totals[method], self._totals["constant"]
            # An error that was not seen can only raise the cost.
            low = max(self._uncertainty.of_ratio(total, constant, 0).low, 0)
            high = self._uncertainty.of_ratio(total, constant, self._highest_stakes).high
        return {"method": method, "relative_cost": estimate, "ci_low": low, "ci_high": high}

    def _cost_row(self, method: str, subset: int) -> Row:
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

    def _difference_row(self, first: str, second: str) -> Row:
        """The first method's relative cost less the second's. It is NaN where the constant is perfect."""
        estimate = low = high = np.nan
        if not np.isnan(self._relative_cost("constant", _ALL)):
            difference, constant = self._totals[first] - self._totals[second], self._totals["constant"]
            estimate, low, high = self._uncertainty.of_relative_difference(
                difference, constant, self._unseen[first, second]
            )
        return {"first": first, "second": second, "difference": estimate, "ci_low": low, "ci_high": high}

    def _outcome_row(self, pair: tuple[str, str], subset: int) -> Row:
        wins, ties, losses = self._outcomes[pair][subset]
        names = {"subset": SUBSETS[subset], "first": pair[0], "second": pair[1]}
        return {**names, "wins": wins, "ties": ties, "losses": losses}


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
            place = {"method": record.method, **names, "matrix": matrix}
            for parameter, value in settings.items():
                yield {**place, "parameter": parameter, "value": value}
