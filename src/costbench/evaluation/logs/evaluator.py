"""Charging held-out decisions on a log. Only the table of costs differs from that of labelled rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from costbench.costs.arrays import ActionCosts, Costs
from costbench.evaluation.claims import UnseenError
from costbench.evaluation.evaluator import BASELINE, Evaluator, MethodResult, records_of
from costbench.evaluation.held_out import Evaluation, HeldOut, evaluate
from costbench.evaluation.logs.doubly_robust import DoublyRobust
from costbench.evaluation.stakes import Stakes
from costbench.problems.problem import Problem
from costbench.problems.splits import Split

# The task of records that stand for the way that the actions were given, and not for the decisions in them.
_AS_LOGGED = "as logged"
_STRAY_ROWS = 10


class LogEvaluator(Evaluator):
    """An `Evaluator` that charges doubly robust scores. `costs` has the log's choices."""

    def __init__(
        self,
        problem: Problem,
        splits: Sequence[Split],
        costs: Costs,
        scores: DoublyRobust,
        *,
        is_fixed_model: bool,
    ) -> None:
        self.scores = scores
        super().__init__(problem, splits, costs, is_fixed_model=is_fixed_model, has_known_shares=False)
        if scores.log.n_without_cost:
            self._floor = min(self._floor, 0)

    def action_costs_under(self, costs: Costs) -> ActionCosts:
        return ActionCosts.of_table(self.scores.table(costs))

    def charge(self, records: Sequence[HeldOut], costs: Costs | None = None) -> Evaluation:
        if records[0].task != _AS_LOGGED:
            return super().charge(records, costs)
        # The table would not do: at a row's own action, it counts that row's luck several times.
        return self._charge_rows(self.scores.todays_costs(self._or_stated(costs)))

    def todays_result(self) -> MethodResult:
        """The actions as they were logged."""
        records = records_of(BASELINE, self._problem.logged_actions, self._splits)
        return self.result([replace(record, task=_AS_LOGGED) for record in records])

    def lottery_result(self, shares: np.ndarray) -> MethodResult:
        """Actions that are dealt at random in these shares, as today's were in another log."""
        dealt = np.random.default_rng(0).choice(len(shares), len(self._problem.data.y), p=shares)
        result = self.result(records_of(BASELINE, dealt, self._splits))
        paid = self._charge_rows(self.action_costs.table @ shares)
        cost = self._uncertainty.of_cost(paid, self._stake_of(result.decisions), self._floor)
        return replace(result, paid=paid, cost=cost)

    def typical_costs(self, costs: Costs | None = None) -> np.ndarray:
        table = self.scores.table(self._or_stated(costs))[self.rows]
        means = np.average(table, axis=0, weights=self.weights)
        return np.tile(means[:, None], len(self.costs.classes))

    @cached_property
    def rarest_class(self) -> int:
        """The outcome that is hardest to measure, and mostly the one that matters. It is no stray one."""
        shares = self.class_shares
        is_stray = (shares * len(self.rows) < _STRAY_ROWS) & (len(shares) > 2)
        return int(np.argmin(shares + is_stray))

    def outcome_chances(self, action: int, among: np.ndarray) -> np.ndarray | None:
        """[class]: its chance after an action, for a mask of the tested rows. None if the log cannot tell."""
        is_known = among & self.scores.log.may_show[self.rows, action]
        if not is_known.any():
            return None
        scores = self.scores.outcomes[self.rows[is_known], action]
        chances = np.maximum(np.average(scores, axis=0, weights=self.weights[is_known]), 0)
        return chances / chances.sum()

    def _charge_rows(self, paid: np.ndarray) -> Evaluation:
        """The evaluation of a cost that is given for each of the problem's rows."""
        records = records_of("", np.zeros(len(paid), int), self._splits)
        return evaluate(records, ActionCosts.of_table(paid[:, None]), self._problem.weights)

    def _also_tried(self, reference: MethodResult) -> list[Evaluation]:
        """Each single action, since the constant is the one that did best on these very rows."""
        if reference.method != BASELINE:
            return []
        return [self._charge_rows(paid) for paid in self.action_costs.table.T]

    def _unseen_error(self, result: MethodResult, reference: MethodResult, rows: np.ndarray) -> UnseenError:
        costs = self.costs.for_rows(rows)
        own, other = costs.allowed(result.decisions[rows]), costs.allowed(reference.decisions[rows])
        differ = own != other
        low, high = self._reach
        losses = high[rows[differ], own[differ]] - low[rows[differ], other[differ]]
        return UnseenError(self._typical(losses[losses > 0]), self.rarest_class)

    @cached_property
    def _stakes(self) -> Stakes:
        low, high = self._reach
        stake = np.array([self._typical((high - low).max(axis=1))])
        return Stakes(stake, stake)

    def _stake_of(self, decisions: np.ndarray) -> float:
        low, high = self._reach
        return self._typical((high - low)[np.arange(len(decisions)), decisions])

    @cached_property
    def _reach(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = self.scores.reach(self._all_costs)
        return low[self.rows], high[self.rows]

    def _typical(self, losses: np.ndarray) -> float:
        """The root mean square of some rows' losses, for as many rows as one case counts for."""
        return float(np.sqrt(np.mean(losses**2)) * self._case_sizes.max()) if len(losses) else 0.0
