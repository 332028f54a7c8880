"""A method's decisions on held-out rows: the record of them, their cost, and their replay under new costs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from costbench.costs.arrays import ActionCosts, Costs
from costbench.learners.models import FixedAnswers
from costbench.methods.contracts import CostFreeMethod
from costbench.problems.splits import Split

ESTIMATES = "estimates"  # the task in which all errors cost the same, so that a decision is a label


@dataclass(frozen=True)
class HeldOut:
    """One method's answers for the test rows of one split."""

    method: str
    task: str
    split: Split
    decisions: np.ndarray  # [scenario, test row]: positions among the actions
    probabilities: np.ndarray | None = None  # [test row, class]
    seconds: float = 0.0  # of training: what the method alone would take, for one scenario
    chosen: Sequence[Mapping[str, Any]] = ()  # by tuning: for each scenario, or one for all


@dataclass(frozen=True)
class Evaluation:
    """What one method's decisions cost. Evaluations on the same splits can be added and subtracted."""

    # [scenario, row that was tested]: summed over the repeats, and scaled so that the mean over rows is
    # the mean cost of a decision. Where all rows are tested equally often, it is each row's own mean,
    # times its weight over the mean weight.
    by_row: np.ndarray
    by_split: np.ndarray  # [scenario, split]: the mean per test row

    @property
    def means(self) -> np.ndarray:
        """[scenario]: the mean cost of a decision."""
        return self.by_row.mean(axis=1)

    def summed(self) -> "Evaluation":
        """One scenario, which is the sum of all."""
        return Evaluation(self.by_row.sum(axis=0, keepdims=True), self.by_split.sum(axis=0, keepdims=True))

    def __add__(self, other: "Evaluation") -> "Evaluation":
        return Evaluation(self.by_row + other.by_row, self.by_split + other.by_split)

    def __sub__(self, other: "Evaluation") -> "Evaluation":
        return Evaluation(self.by_row - other.by_row, self.by_split - other.by_split)

    def __mul__(self, factor: float) -> "Evaluation":
        return Evaluation(self.by_row * factor, self.by_split * factor)


def evaluate(
    records: Iterable[HeldOut],
    costs: ActionCosts,
    weights: np.ndarray | None = None,
    is_lottery: bool = False,
) -> Evaluation:
    """What one method's records, of any number of splits, cost. `costs` and `weights` are for all rows.

    With `is_lottery` the decisions were dealt to the rows at random, so each row pays its expected cost.
    """
    n_rows = len(costs.lines)
    n_scenarios, _, n_actions = costs.values.shape
    totals = np.zeros((n_rows, n_scenarios))  # Whole lines are the quickest to add to.
    times_tested = np.zeros(n_rows, int)
    by_split = []
    for record in records:
        rows = np.flatnonzero(record.split.test)
        if is_lottery:
            shares = np.bincount(record.decisions[0], minlength=n_actions) / len(rows)
            paid = (costs.for_rows(rows).table @ shares)[None]
        else:
            paid = costs.for_rows(rows).paid(record.decisions)
        totals[rows] += paid.T
        times_tested[rows] += 1
        by_split.append(paid.mean(axis=1) if weights is None else np.average(paid, 1, weights[rows]))
    tested = times_tested > 0
    by_row = np.divide(totals[tested].T, times_tested[tested].mean(), order="C")
    if weights is not None:
        by_row *= weights[tested] / weights[tested].mean()
    return Evaluation(by_row, np.transpose(by_split))


def evaluate_fixed(decisions: np.ndarray, splits: Sequence[Split], costs: ActionCosts) -> Evaluation:
    """What decisions that need no training, [scenario, row], cost on the splits' test rows."""
    return evaluate((HeldOut("", "", split, decisions[:, split.test]) for split in splits), costs)


def replay(estimates: HeldOut, method: CostFreeMethod, costs: Costs, y: np.ndarray) -> HeldOut:
    """What `cross_predict` would record under `costs`. These, and `y`, are for all of the problem's rows."""
    split = estimates.split
    recorded = FixedAnswers(estimates.probabilities, estimates.decisions[0])
    decider = method.decider(recorded, y[split.train], costs.for_rows(split.train))
    decisions = decider.decide(None, costs.for_rows(split.test, split.tested_before))
    return replace(estimates, method=method.name, decisions=decisions)
