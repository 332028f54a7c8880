"""Charging held-out decisions: each method's cost, and what it saves over another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from costbench.costs.arrays import ActionCosts, Costs, regrets
from costbench.costs.policy import decide
from costbench.evaluation.claims import Saving, SelectionBias, UnseenError
from costbench.evaluation.held_out import Evaluation, HeldOut, evaluate
from costbench.evaluation.intervals import Interval
from costbench.evaluation.stakes import Stakes, error_stakes, unseen_errors
from costbench.evaluation.uncertainty import Uncertainty
from costbench.learners.sample_weights import SplitWeights, typical_costs
from costbench.problems.problem import NO_OUTCOME, Problem
from costbench.problems.splits import Split, rows_tested

BASELINE = "baseline"  # the name of the user's decisions among the methods
HINDSIGHT = "constant_in_hindsight"  # and of the one action that was cheapest on the tested rows
PROMISED = "constant_as_promised"  # and of the one that a saved model's promise was made over


@dataclass(frozen=True)
class MethodResult:
    """How one method did. Its arrays have the tested rows, in the table's order."""

    method: str
    cost: Interval
    paid: Evaluation
    records: Sequence[HeldOut]
    decisions: np.ndarray
    probabilities: np.ndarray | None


class Evaluator:
    """Charges decisions on the tested rows of some splits. The intervals count each group as one case.

    The keywords are those of `Uncertainty`.
    """

    def __init__(
        self,
        problem: Problem,
        splits: Sequence[Split],
        costs: Costs,
        *,
        is_fixed_model: bool,
        has_known_shares: bool,
    ) -> None:
        self._uncertainty = Uncertainty(
            problem, splits, is_fixed_model=is_fixed_model, has_known_shares=has_known_shares
        )
        self._problem = problem
        self._all_costs = costs
        self.action_costs = self.action_costs_under(costs)
        self._splits = splits
        self._order = rows_tested(splits).argsort()
        self.rows = rows_tested(splits)[self._order]
        folds = np.concatenate([np.full(split.test.sum(), split.number) for split in splits])
        self.folds = folds[self._order]
        self.y = problem.data.y[self.rows]
        self.logged_actions = None if problem.actions is None else problem.actions[self.rows]
        self.costs = costs.for_rows(self.rows)
        weights = problem.row_weights[self.rows]
        self.is_weighted = problem.weights is not None
        self.weights = weights / weights.mean()
        # Not what these rows would cost at best: other rows may hold larger gains.
        self._floor = float(self.costs.values.min())

    def action_costs_under(self, costs: Costs) -> ActionCosts:
        """What each action would have cost on each row. Both kinds of costs are for all of the rows."""
        return costs.realised(self._problem.data.y)

    def charge(self, records: Sequence[HeldOut], costs: Costs | None = None) -> Evaluation:
        """What one method's records cost, under the stated costs or under others for all of the rows."""
        action_costs = self.action_costs if costs is None else self.action_costs_under(costs)
        is_constant = records[0].method in ("constant", HINDSIGHT, PROMISED)
        is_lottery = is_constant and bool(self.costs.limits) and self.costs.choices is None
        return evaluate(records, action_costs, self._problem.weights, is_lottery)

    def result(self, records: Sequence[HeldOut], has_probabilities: bool = False) -> MethodResult:
        """One method's cost and decisions, from its record for each split."""
        paid = self.charge(records)
        decisions = np.concatenate([record.decisions[0] for record in records])[self._order]
        cost = self._uncertainty.of_cost(paid, self._stake_of(decisions), self._floor)
        probabilities = None
        if has_probabilities:
            probabilities = np.concatenate([np.asarray(record.probabilities) for record in records])
            probabilities = probabilities[self._order]
        return MethodResult(records[0].method, cost, paid, records, decisions, probabilities)

    def typical_costs(self, costs: Costs | None = None) -> np.ndarray:
        """[action, class]: one matrix, by which the class shares give what each action cost on these rows."""
        return typical_costs(self._or_stated(costs).for_rows(self.rows), self.y, self.weights).only[0]

    def best_constant(self, name: str, costs: Costs | None = None) -> MethodResult:
        """The one action that is cheapest on these very rows. It fills a limit at random.

        It decides by `costs` and their limits, if those are given. They are for all of the rows.
        """
        return self.constant_for(name, self.class_shares, self.typical_costs(costs), costs)

    def constant_for(
        self, name: str, class_shares: np.ndarray, matrix: np.ndarray, costs: Costs | None = None
    ) -> MethodResult:
        """As `best_constant`, for the action that is cheapest under these shares and typical costs."""
        typical = replace(self._or_stated(costs), values=matrix[None, None])
        records = []
        for split in self._splits:
            probabilities = np.tile(class_shares, (int(split.test.sum()), 1))
            decisions = decide(probabilities, typical.for_rows(split.test, split.tested_before))
            records.append(HeldOut(name, "", split, decisions))
        return self.result(records)

    def difference(self, first: Evaluation, second: Evaluation) -> Interval:
        """The first's cost less the second's, for two that were not picked for their results."""
        return self._uncertainty.of_difference(first - second, self._stakes)

    def savings(
        self, tried: Sequence[MethodResult], reference: MethodResult, n_stopped: int = 0
    ) -> Mapping[str, Saving]:
        """What each method saves over the reference, allowing for all the others having been tried.

        Those include `n_stopped` methods that have no result on these rows.
        """
        saved = {result.method: reference.paid - result.paid for result in tried}
        unlisted = [reference.paid - paid for paid in self._also_tried(reference)]
        deviations = [self._uncertainty.deviations(each)[0] for each in (*saved.values(), *unlisted)]
        selection_bias = SelectionBias.among(deviations, n_stopped)
        is_forward = self._problem.times is not None
        savings = {}
        for result in tried:
            error = self._unseen_error(result, reference, np.arange(len(self.rows)))
            savings[result.method] = Saving.of(
                saved[result.method], error, self._uncertainty, selection_bias, is_forward
            )
        return savings

    def saving(self, result: MethodResult, reference: MethodResult) -> Saving:
        """What a method saves over the reference, if it is the only one that was tried."""
        return self.savings([result], reference)[result.method]

    def saving_among(
        self, rows: np.ndarray, result: MethodResult, reference: MethodResult
    ) -> tuple[Interval, int]:
        """What a method saves on some of the tested rows, and how many cases those are.

        A loss there would be a finding too, so both ends of the range allow for an unseen error and for skew.
        """
        uncertainty, mean_weight = self._uncertainty.among(rows), self.weights[rows].mean()
        by_row = (reference.paid.by_row[:, rows] - result.paid.by_row[:, rows]) / mean_weight
        saved = Evaluation(by_row, by_row.mean(axis=1, keepdims=True))
        # Methods that always agreed here might yet differ on other such rows.
        close_calls = (
            0.0 if by_row.any() or result is reference else unseen_errors(saved, self._stakes).item()
        )

        def low_end(gain: Evaluation, own: MethodResult, other: MethodResult) -> float:
            error = self._unseen_error(own, other, rows)
            error = error._replace(loss=max(error.loss, close_calls) / mean_weight)
            return Saving.of(gain, error, uncertainty, SelectionBias()).interval.low

        low, high = low_end(saved, result, reference), -low_end(saved * -1, reference, result)
        return Interval(saved.means.item(), low, high + 0.0), uncertainty.n_units

    def action_shares(self, result: MethodResult) -> np.ndarray:
        """[action]: the share of the cases that get it."""
        return np.bincount(result.decisions, self.weights, len(self.costs.actions)) / len(self.rows)

    def confusion(self, result: MethodResult) -> np.ndarray:
        """[action, class]: the rows as they were counted, without weights. For a log, only its sums hold."""
        counts = np.zeros((len(self.costs.actions), len(self.costs.classes)), int)
        np.add.at(counts, (result.decisions, self.y), 1)
        return counts

    @property
    def class_shares(self) -> np.ndarray:
        """[class]: the share of the cases that have it, among those with an outcome."""
        is_known = self.y != NO_OUTCOME
        totals = np.bincount(self.y[is_known], self.weights[is_known], len(self.costs.classes))
        return totals / totals.sum()

    def _or_stated(self, costs: Costs | None) -> Costs:
        return self._all_costs if costs is None else costs

    def _also_tried(self, reference: MethodResult) -> list[Evaluation]:
        """What else was looked at for a saving over the reference, without being a method."""
        return []

    def _unseen_error(self, result: MethodResult, reference: MethodResult, rows: np.ndarray) -> UnseenError:
        """The error that some of the tested rows may have missed."""
        own, other = result.decisions[rows], reference.decisions[rows]
        return UnseenError.of(own, other, self.costs.for_rows(rows), self._case_sizes)

    @cached_property
    def _stakes(self) -> Stakes:
        weighted = SplitWeights.of(self.weights, self.y, len(self.costs.classes)).applied_to(self.costs)
        return error_stakes(weighted, self.y)

    def _stake_of(self, decisions: np.ndarray) -> float:
        """What an unseen error could cost. Whoever always declines cannot approve a bad loan."""
        highest = self._stakes.highest.item()
        if np.ptp(decisions):
            return highest
        if not self.costs.needs_outcome[decisions[0]]:
            return 0.0
        own = regrets(self.costs.only)[:, decisions[0]]  # [row or 1, class]
        return min(highest, float((np.sqrt((own**2).mean(axis=0)) * self._case_sizes).max()))

    @cached_property
    def _case_sizes(self) -> np.ndarray:
        """[class]: the weight of its rows in one unit, as a root mean square. 1 for a class without rows."""
        groups = self._problem.groups
        units = np.arange(len(self.rows)) if groups is None else groups[self.rows]
        sizes = np.ones(len(self.costs.classes))
        for label in np.unique(self.y[self.y != NO_OUTCOME]):
            totals = np.bincount(units[self.y == label], self.weights[self.y == label])
            sizes[label] = np.sqrt(np.mean(totals[totals > 0] ** 2))
        return sizes


def records_of(name: str, decisions: np.ndarray, splits: Sequence[Split]) -> list[HeldOut]:
    """Decisions that needed no training, one for each of the problem's rows, as a method's records."""
    return [HeldOut(name, "", split, decisions[None, split.test]) for split in splits]
