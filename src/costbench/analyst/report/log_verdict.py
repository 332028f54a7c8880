"""A comparison on a log, in words. It has two baselines, and may be silent about some rows."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.logs.dropped_columns import dropped_confounders
from costbench.analyst.logs.experiment import PRECISION, Experiment, experiments
from costbench.analyst.logs.reading import ESTIMATE
from costbench.analyst.report.assumptions import hidden_outcomes
from costbench.analyst.report.money import percent
from costbench.analyst.report.outputs import plain_interval
from costbench.analyst.report.policies import simple_policy
from costbench.analyst.report.verdict import Verdict
from costbench.common.errors import counted, listing
from costbench.evaluation.claims import Saving
from costbench.evaluation.evaluator import BASELINE, MethodResult
from costbench.evaluation.intervals import Interval
from costbench.evaluation.logs.evaluator import LogEvaluator


class Effects(NamedTuple):
    """How often the rarest outcome comes after each action, among the cases that get one decision."""

    decision: str  # empty for any
    share_of_cases: float
    chances: list[float | None]  # for each action that shows the outcome. None if the log cannot tell.


class LogVerdict(Verdict):
    """The verdict of `compare --action`."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        assert isinstance(comparison.evaluator, LogEvaluator)
        self._evaluator = comparison.evaluator
        self._log = comparison.evaluator.scores.log
        self._actions = [str(action) for action in self._evaluator.costs.actions]
        self.rarest_outcome = self._evaluator.rarest_class
        self.showing_actions = [self._actions[action] for action in np.flatnonzero(self._log.shows)]

    @property
    def over_today(self) -> Saving:
        """What the chosen method saves over today's actions."""
        return self.comparison.over_today[self.comparison.chosen.method]

    @property
    def is_single_action(self) -> bool:
        """Whether the advice is to use no model, and not to keep today's actions either."""
        return self.comparison.advice() == "constant"

    @property
    def reference(self) -> MethodResult:
        return self.comparison.results[BASELINE] if self.is_single_action else super().reference

    @property
    def saving(self) -> Saving:
        return self.over_today if self.is_single_action else super().saving

    @cached_property
    def experiments(self) -> list[Experiment]:
        return experiments(self._evaluator)

    @property
    def headline(self) -> str:
        if not self.is_single_action or self.comparison.setup.save:
            return super().headline
        order = simple_policy(self.comparison.chosen, self._evaluator).order
        if self.over_today.is_shown:
            amount = self.money.per_period(self.over_today.estimate)
            return f"{order[0].upper()}{order[1:]}: it saves about {amount} over today's actions."
        return f"No model is shown to be worth having, so {order}."

    def summary(self) -> list[str]:
        if not self.is_single_action:
            return [*super().summary(), *self._caveats, *self._unknown_costs(), *self._overlay()]
        sentences = self._single_action()
        if self.comparison.baseline.method != BASELINE:
            sentences += [*self._no_saving_shown(), *self._saved_without_a_saving()]
        return [*sentences, *self._caveats, *self._unknown_costs()]

    def rules_caveat(self) -> list[str]:
        choices = self._evaluator.costs.choices
        if choices is None:
            return []
        if not self._log.propensities.is_fixed_rule:
            return [
                "A case keeps today's action if similar cases have never had the one that its rule names."
            ]
        changeable = np.unique(choices.usual[choices.has_choice])
        names = listing(self._actions[action] for action in changeable) or "no action"
        return [f"These rules are only for the cases that get {names} today. All others keep their action."]

    def unknowns(self) -> list[str]:
        """What the log cannot show, and how to find it out."""
        log, money, sentences = self._log, self.money, []
        n_rows, outcome = len(log.has_known_cost), self._evaluator.costs.classes[self.rarest_outcome]
        for each in self.experiments:
            sentences += [
                f"Nothing is claimed about {each.action!r} for {each.rows_unknown:,} of the {n_rows:,} rows, "
                "since rows like them had no real chance of it. The model never gives it to them.",
                f"A small experiment would settle that: give {each.action!r} to about {each.rows_needed:,} "
                "such cases, drawn at random, and record each case's chance of the action that it got.",
                f"That would measure how often the outcome is {outcome!r} with an error of about "
                f"{percent(PRECISION)} of that rate, and what {each.action!r} costs there to within about "
                f"{money.per_case(each.margin)}.",
            ]
        return sentences

    def effects(self) -> list[Effects]:
        """What the actions do, for all cases that have a choice, and for those that get each decision."""
        evaluator, chosen = self._evaluator, self.comparison.chosen
        choices = evaluator.costs.choices
        has_choice = np.ones(len(evaluator.rows), bool) if choices is None else choices.has_choice
        groups = [("", has_choice)]
        if len(taken := np.unique(chosen.decisions[has_choice])) > 1:
            groups += [(self._actions[own], has_choice & (chosen.decisions == own)) for own in taken]
        found = []
        for decision, among in groups:
            by_action = (
                evaluator.outcome_chances(own, among) for own in np.flatnonzero(self._log.shows).tolist()
            )
            chances = [None if own is None else float(own[self.rarest_outcome]) for own in by_action]
            found.append(Effects(decision, float(np.average(among, weights=evaluator.weights)), chances))
        return found

    def as_plain(self) -> dict[str, Any]:
        """What verdict.json says of the log."""
        comparison, choices, logged = self.comparison, self._log.choices, self.comparison.setup.inputs.logged
        assert logged
        constant = self._evaluator.action_shares(comparison.results["constant"])
        return vars(logged.columns) | {
            "best_single_action": self._actions[constant.argmax()],
            "saving_over_today": plain_interval(self.over_today.interval),
            "saving_over_single_action": plain_interval(
                comparison.over_constant[comparison.chosen.method].interval
            ),
            "rows_without_overlap": 0 if choices is None else int(choices.lacks_overlap.sum()),
            "rows_without_cost": self._log.n_without_cost,
            "experiments": [vars(each) for each in self.experiments],
        }

    def _single_action(self) -> list[str]:
        """What the best single action saves over today's, and over leaving a limited action unused."""
        money, saving = self.money, self.over_today.interval
        sentences = [f"Over today's actions, that measured a saving of {money.per_period_with_span(saving)}."]
        if self.over_today.is_shown:
            low, high = money.quoted(saving.low), money.quoted(saving.high)
            sentences = [f"The saving is likely to lie between {low} and {high} {money.period}."]
        for curve in self.budgets:
            at = curve.budgets.index(curve.limit)
            if curve.used[at]:
                amount = money.per_period_with_span(
                    Interval(curve.savings["constant"][at], *curve.ranges[at])
                )
                sentences.append(f"Over giving nobody {curve.action!r}, it measured {amount}.")
        return sentences

    def _saved_instead(self) -> list[str]:
        over_today = self.comparison.over_today["constant"]
        if self.saved != "constant" or self.comparison.chosen.method == "constant" or not over_today.is_shown:
            return super()._saved_instead()
        amount = self.money.per_period_with_span(over_today.interval)
        return [
            f"The saved model is constant, the best that can be saved. It saves {amount} over today's "
            "actions."
        ]

    def _other_comparisons(self) -> list[str]:
        """The other baseline, and the costs alone if they are worth anything."""
        costs_only = self.comparison.over_constant.get("costs_only")
        is_telling = costs_only is not None and costs_only.is_shown
        return self._other_baseline() + (super()._other_comparisons() if is_telling else [])

    def _other_baseline(self) -> list[str]:
        """The chosen method against whichever of the two baselines the headline does not name."""
        comparison, chosen = self.comparison, self.comparison.chosen.method
        constant, today = comparison.results["constant"], comparison.results[BASELINE]
        if chosen == "constant" or np.array_equal(constant.decisions, today.decisions):
            return []
        other, saving = today, self.over_today
        if comparison.baseline is today:
            other, saving = constant, comparison.over_constant[chosen]
        amount = self.money.per_period_with_span(saving.interval)
        sentences = [f"Over {self.policy(other)}, {chosen} saves {amount}."]
        if not saving.is_shown:
            sentences = [f"Over {self.policy(other)}, no saving is shown: {chosen} measured {amount}."]
        inputs = comparison.setup.inputs
        if (
            other is today
            and inputs.current
            and inputs.current.exceeded_limits(inputs.costs, self._evaluator.rows)
        ):
            sentences.append("But today's actions do not keep the limit.")
        return sentences

    @cached_property
    def _caveats(self) -> list[str]:
        """What the saving rests on, and the rows give reason to doubt. For a fixed rule there is nothing."""
        inputs = self.comparison.setup.inputs
        if self._log.propensities.is_fixed_rule:
            return []
        caveats = hidden_outcomes(self._log, self._evaluator.costs)
        is_estimated = inputs.logged and inputs.logged.columns.propensity == ESTIMATE
        if is_estimated and (names := dropped_confounders(inputs, self._log)):
            caveats.append(
                f"Take care: the dropped column(s) {listing(names)} can predict the past actions. If one was "
                "known when they were decided, this verdict is wrong. Name it with --trust too, and it is "
                "allowed for without being used to decide."
            )
        return caveats

    def _unknown_costs(self) -> list[str]:
        if not self._log.n_without_cost:
            return []
        return [
            f"The costs count {counted(self._log.n_without_cost, 'row')} without an outcome as 0, since "
            "their cost is unknown. Those keep their action, so the saving is known all the same."
        ]

    def _overlay(self) -> list[str]:
        """For a log of a fixed rule: which of today's decisions the model changes."""
        comparison, evaluator, logged = self.comparison, self._evaluator, self.comparison.setup.inputs.logged
        if not (logged and self._log.propensities.is_fixed_rule and comparison.advice() != BASELINE):
            return []
        today, decisions = logged.actions[evaluator.rows], comparison.chosen.decisions
        changes = []
        for before, after in np.unique([today, decisions], axis=1).T:
            if before != after:
                share = np.average(
                    decisions[today == before] == after, weights=evaluator.weights[today == before]
                )
                changes.append(f"{percent(share)} of {self._actions[before]!r} to {self._actions[after]!r}")
        return [
            f"The model reads today's decision from the column {logged.columns.action!r}. It changes "
            f"{' and '.join(changes) or 'none'}, and keeps the rest."
        ]
