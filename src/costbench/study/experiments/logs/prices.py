"""A real experiment, whose actions were given at random: what a learnt policy saves at each price."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from costbench.common.errors import InputError, check_choice, unknown
from costbench.common.names import positions
from costbench.costs.arrays import Costs
from costbench.evaluation.logs.balance import Balance
from costbench.evaluation.logs.overlap import Log
from costbench.evaluation.logs.propensities import Propensities, of_lottery
from costbench.problems.problem import Problem
from costbench.problems.splits import Split
from costbench.study.experiments.logs.contenders import Contenders, method_and_form
from costbench.study.results.tables import AS_LOGGED, BEST_SINGLE, Row


@dataclass(frozen=True)
class Experiment:
    """A log of random actions, and what its outcomes are taken to be worth."""

    problem: Problem
    actions: tuple[str, ...]
    control: str  # the one action that is free
    gains: Mapping[str, float]  # by outcome. Any other is worth nothing.

    @classmethod
    def of(cls, table: Problem, action: str, control: str, gains: Mapping[str, float]) -> "Experiment":
        """From a data set that has the action among its predictors."""
        data = table.data
        names = [column.name for column in data.columns]
        (position,) = positions([action], names)
        if position < 0:
            raise unknown("column", action, names, "action")
        levels, cells = data.columns[position].levels, data.X[:, position]
        if levels is None or np.isnan(cells).any():
            raise InputError(f"{action!r} must name an action in every row. List codes under `nominal`.")
        actions = tuple(map(str, levels))
        check_choice(control, "control action", actions)
        for outcome in gains:
            check_choice(outcome, "outcome", data.classes)
        others = data.columns[:position] + data.columns[position + 1 :]
        predictors = replace(data, X=np.delete(data.X, position, axis=1), columns=others)
        return cls(replace(table, data=predictors, actions=cells.astype(int)), actions, control, gains)

    def costs(self, price: float) -> Costs:
        """An action's price, less the gain from the outcome."""
        classes = self.problem.data.classes
        prices = price * (np.array(self.actions) != self.control)
        gains = np.array([self.gains.get(outcome, 0) for outcome in classes])
        return Costs((prices[:, None] - gains)[None, None], self.actions, classes)

    def outcome_rows(self) -> Iterator[Row]:
        """The rows of experiment_outcomes.csv."""
        data = self.problem.data
        for position, action in enumerate(self.actions):
            own = data.y[self.problem.logged_actions == position]
            for outcome, gain in self.gains.items():
                share = (own == data.classes.index(outcome)).mean()
                yield {"action": action, "rows": len(own), "outcome": outcome, "gain": gain, "share": share}

    def saving_rows(
        self, contenders: Contenders, splits: Sequence[Split], prices: Sequence[float], seed: int
    ) -> Iterator[Row]:
        """The rows of experiment_savings.csv, for the method that looks cheapest at each price."""
        log = Log(self.problem, self._propensities(), self.costs(0).needs_outcome)
        tasks = {str(price): replace(self.costs(price), choices=log.choices) for price in prices}
        decisions = contenders.on_log(self.problem, splits, tasks, seed)
        scores = decisions.scores(log)
        for price in prices:
            evaluator = decisions.evaluator(scores, tasks[str(price)])
            tried = [evaluator.result(records) for records in decisions.by_task[str(price)].values()]
            picked = min(tried, key=lambda result: result.cost.estimate)
            constant = evaluator.best_constant("constant")
            method, form = method_and_form(picked.method)
            about = {
                "price": price,
                "best_action": self.actions[evaluator.action_shares(constant).argmax()],
                "method": method,
                "form": form,
                "treated": 1 - evaluator.action_shares(picked)[self.actions.index(self.control)],
            }
            for baseline, reference in {BEST_SINGLE: constant, AS_LOGGED: evaluator.todays_result()}.items():
                saving, low, high = evaluator.savings(tried, reference)[picked.method].interval
                yield {**about, "baseline": baseline, "saving": saving, "ci_low": low, "ci_high": high}

    def _propensities(self) -> Propensities:
        """Those of a lottery, unless a column shows that there was none."""
        data = self.problem.data
        propensities = of_lottery(self.problem, len(self.actions))
        balance = Balance(self.problem, propensities)
        for column, values in zip(data.columns, data.X.T, strict=True):
            if found := balance.within(values, column.levels, len(data.columns)):
                raise InputError(
                    f"the actions do not look random: the share that got {self.actions[found.action]!r} "
                    f"differs where {column.name!r} is {found.condition}. "
                    "If that column was measured after the action, drop it."
                )
        return propensities
