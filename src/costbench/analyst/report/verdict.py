"""A comparison in words. The terminal and the report both show these."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.explain.budget import BudgetCurve, budget_curves
from costbench.analyst.explain.rule_text import RuleText, rule_texts
from costbench.analyst.explain.sensitivity import WhatIf, changes_outcomes, what_ifs
from costbench.analyst.report import assumptions
from costbench.analyst.report.money import Money, cases, percent
from costbench.common.errors import counted
from costbench.costs.cells import action_phrase
from costbench.evaluation.claims import MOST_GROWTH
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT, Evaluator, MethodResult
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.problems.problem import NO_OUTCOME


class Verdict:
    """What to do and why, with the evidence that takes more work. That is found when it is first needed."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.saved: str | None = None  # the method in the model file, once there is one
        self.warnings = list(dict.fromkeys(comparison.setup.warnings + _method_warnings(comparison)))
        self.assumptions = assumptions.of_comparison(comparison.setup.inputs, comparison.setup.log)
        costs = (result.cost.estimate for result in comparison.results.values())
        self.money = Money.for_costs(costs, comparison.baseline.cost.estimate, comparison.setup.options.units)

    @cached_property
    def what_ifs(self) -> list[WhatIf]:
        return what_ifs(self.comparison)

    @property
    def varies_outcomes(self) -> bool:
        """Whether the `what_ifs` vary what an outcome costs, and not what mistakes on it do."""
        return changes_outcomes(self.comparison)

    @cached_property
    def budgets(self) -> list[BudgetCurve]:
        return budget_curves(self.comparison)

    @cached_property
    def rules(self) -> list[RuleText]:
        return rule_texts(self.comparison.setup)

    @property
    def headline(self) -> str:
        comparison, money = self.comparison, self.money
        if not comparison.saving.is_shown:
            advice = "Change nothing." if comparison.baseline.method == BASELINE else "Use no model."
            advice = "" if comparison.setup.save else f" {advice}"
            return f"No saving is shown over {self.policy(comparison.baseline)}.{advice}"
        new, old = self.policy(comparison.chosen), self.policy(comparison.baseline)
        return f"Switch to {new}: it saves about {money.per_period(comparison.saving.estimate)} over {old}."

    def summary(self) -> list[str]:
        """The sentences under the headline."""
        is_shown = self.comparison.saving.is_shown
        sentences = [
            *(self._saving_shown() if is_shown else self._no_saving_shown()),
            *self._other_comparisons(),
        ]
        return sentences + (self._saved_instead() if is_shown else self._saved_without_a_saving())

    def _saved_instead(self) -> list[str]:
        """If the chosen method cannot be saved, what the file holds in its place."""
        comparison, money = self.comparison, self.money
        if self.saved in (None, comparison.chosen.method):
            return []
        opening = f"The saved model is {self.saved}, the best that can be saved."
        saving = comparison.savings.get(str(self.saved))
        if not (saving and saving.is_shown):
            return [f"{opening} It saves nothing."]
        return [f"{opening} Its own saving is {money.per_period_with_span(saving.interval)}."]

    def _saved_without_a_saving(self) -> list[str]:
        """Where no saving is shown: what the model does, and how to take a chance on another."""
        setup = self.comparison.setup
        if setup.save:
            return [f"The model is {setup.save}, as you asked, but it promises no saving."]
        if (current := setup.inputs.current) and self.comparison.baseline.method == BASELINE:
            kept = f"The model only repeats the decisions in the column {current.column!r}."
        else:
            kept = "The model is therefore constant, which ignores the data."
        if not (bet := self.best_bet):
            return [kept]
        opening = "The best bet is" if self.comparison.savings[bet].estimate > 0 else "The nearest was"
        return [kept, f"{opening} {bet}. To keep it all the same, run again with --save {bet}."]

    @property
    def best_bet(self) -> str | None:
        """Where no saving is shown, the method that `--save` would best be given."""
        comparison = self.comparison
        if comparison.saving.is_shown or comparison.setup.save:
            return None
        saveable = {method.name for method in comparison.setup.methods if method.can_be_saved}
        names = [name for name in (comparison.chosen.method, *comparison.results) if name in saveable]
        return next((name for name in names if name != "constant"), None)

    def unknowns(self) -> list[str]:
        """What the table cannot show. Only a log has any such thing to say."""
        return []

    def rules_caveat(self) -> list[str]:
        """To which cases the rules do not apply, if any."""
        return []

    def actions(self) -> str:
        """How many cases get each action."""
        comparison, per_year = self.comparison, self.money.units.per_year
        shares = comparison.evaluator.action_shares(comparison.chosen)
        parts = [
            f"{action} for {percent(share)}" + (f" ({cases(share * per_year)} a year)" if per_year else "")
            for action, share in zip(comparison.evaluator.costs.actions, shares, strict=True)
            if share
        ]
        return f"The decisions of {comparison.chosen.method}: {', '.join(parts)}."

    def choice(self) -> list[str]:
        """Why the chosen method was chosen, and which one was saved."""
        comparison = self.comparison
        chosen, cheapest = comparison.chosen.method, comparison.cheapest.method
        lowest = next(name for name in comparison.results if name in comparison.savings)
        if comparison.setup.save:
            aside = "" if cheapest == chosen else f" The cheapest was {cheapest}."
            sentences = [f"You chose {chosen}.{aside}"]
        elif lowest == chosen:
            sentences = [f"{chosen} had the lowest cost{'' if cheapest == chosen else ' of the methods'}."]
        else:
            sentences = [
                f"{lowest} had the lowest cost, but that may be luck or an expensive mistake that happened "
                f"not to occur. Allowing for both, {chosen} is the safer choice."
            ]
        tied = [name for name, each in comparison.results.items() if name != cheapest and self.ties(each)]
        if tied:
            *others, last = cheapest, *tied
            sentences.append(f"It is too close to call between {', '.join(others)} and {last}.")
        if self.saved == chosen:
            sentences.append(f"The saved model is {chosen}.")
        return sentences

    def ties(self, result: MethodResult) -> bool:
        """Whether a method cannot be told from the cheapest."""
        return self.comparison.above_cheapest(result).low <= 0

    def ranking(self) -> list[list[str]]:
        """The table of methods, with its header."""
        comparison, money = self.comparison, self.money
        rows = [["Method", "Cost per row", "95% interval", "Above the cheapest"]]
        rows[0].append(f"Saving over {comparison.baseline.method}")
        for name, result in comparison.results.items():
            above = saving = ""
            if result is not comparison.cheapest:
                above = money.with_span(comparison.above_cheapest(result), "+")
            if result is not comparison.baseline and name in comparison.savings:
                saving = money.with_span(comparison.savings[name].interval)
            rows.append([name, money.number(result.cost.estimate), money.span(result.cost), above, saving])
        return rows

    def sensitivity(self) -> str:
        """The most that wrong costs could lose, and whether a saving would remain."""
        money = self.money
        worst = max(self.what_ifs, key=lambda what_if: what_if.loss)
        varied, case = "the cost of one class's mistakes", f"mistakes on {worst.actual} cost"
        if self.varies_outcomes:
            varied, case = "what an outcome costs or earns", f"the outcome {worst.actual} counts"
        opening = f"If {varied} is off by a factor of two or four,"
        if money.quoted(max(worst.loss, 0)) == money.quoted(0):
            sentence = f"{opening} giving {self.comparison.chosen.method} the true costs would gain nothing."
        else:
            sentence = (
                f"{opening} deciding with the stated costs loses at most {money.per_period(worst.loss)}, "
                f"when {case} {worst.factor:g} times as much."
            )
        if not self.comparison.saving.is_shown:
            return sentence
        n_kept = sum(what_if.saving > 0 for what_if in self.what_ifs)
        return f"{sentence} A saving remains in {n_kept} of the {len(self.what_ifs)} variations."

    def price_of_simplicity(self) -> str:
        """What the rules cost, against the cheapest model."""
        comparison, money = self.comparison, self.money
        rules = comparison.results["rules"]
        cost = f"On held-out rows, rules like these cost {money.per_case(rules.cost.estimate)}"
        if rules is comparison.cheapest:
            return f"{cost}, and no method cost less."
        above = comparison.above_cheapest(rules)
        clearly = "" if above.low > 0 else ", which may be chance"
        return (
            f"{cost}. The price of simplicity is {money.per_period(above.estimate)} more than "
            f"{comparison.cheapest.method} ({money.quoted_span(above)}){clearly}."
        )

    def policy(self, result: MethodResult) -> str:
        """A way of deciding, as a reader would call it."""
        comparison = self.comparison
        if result is comparison.baseline or result.method in ("constant", BASELINE):
            return describe_simple_policy(result, comparison.evaluator)
        if result.method == "costs_only":
            return "deciding by each case's costs alone"
        method = comparison.setup.method(result.method)
        if method.reads_scores:
            return "deciding by your scores" + (", recalibrated" if result.method != "scores" else "")
        return "a few rules" if method.label == "Rules" else "the model"

    def named(self, result: MethodResult) -> str:
        """A way of deciding, followed by the method's name."""
        return f"{self.policy(result)} ({result.method})"

    def _saving_shown(self) -> list[str]:
        comparison, money = self.comparison, self.money
        chosen, baseline = comparison.chosen, comparison.baseline
        saving, n_rows = comparison.saving.interval, len(comparison.evaluator.rows)
        total = f", and came to {money.total(saving.estimate, n_rows)} on the {n_rows:,} tested rows"
        if money.units.per_year or comparison.evaluator.is_weighted:
            total = ""
        return [
            f"The saving is likely to lie between {money.quoted(saving.low)} and "
            f"{money.quoted(saving.high)} {money.period}{total}.",
            f"On rows that it had not seen, {chosen.method} cost {money.per_case(chosen.cost.estimate)}, "
            f"against {money.with_currency(baseline.cost.estimate)} for {self.named(baseline)}.",
        ]

    def _no_saving_shown(self) -> list[str]:
        comparison, money = self.comparison, self.money
        baseline = comparison.baseline
        against = f"{self.named(baseline)}, at {money.per_case(baseline.cost.estimate)}"
        shown = [name for name in comparison.results if name in comparison.savings]
        shown = [name for name in shown if comparison.savings[name].is_shown]
        if shown:
            return [f"{comparison.chosen.method} is not clearly better than {against}, though {shown[0]} is."]
        sentences = [f"No method is clearly better than {against}."]
        if promising := self.promising:
            saving = comparison.savings[promising]
            if saving.has_run_out:
                return [
                    f"{promising} cost {money.per_case(saving.estimate)} less than {self.named(baseline)} "
                    "over all periods, but the latest does not bear that out. The saving may have run out."
                ]
            sentences.append(
                f"{promising} cost {money.per_case(saving.estimate)} less on the rows that were tested, "
                f"but on new ones it could cost up to {money.with_currency(-saving.interval.low)} more."
            )
            sentences.append(self._what_it_would_take())
        return sentences

    @property
    def promising(self) -> str | None:
        """Where no saving is shown, the method that measured one and is worth more data."""
        comparison = self.comparison
        names = (comparison.chosen.method, *comparison.results)
        measured = (
            name for name in names if name in comparison.savings and comparison.savings[name].estimate > 0
        )
        return None if comparison.saving.is_shown else next(measured, None)

    @property
    def more_cases_needed(self) -> dict[str, Any] | None:
        """How many more cases of a rare class it would take to show the promising method's saving.

        It is the class of the costliest error, unless that is the commonest.
        """
        if not self.promising:
            return None
        evaluator, saving = self.comparison.evaluator, self.comparison.savings[self.promising]
        growth = saving.growth_needed()
        if growth is None or saving.has_run_out:
            return None
        counts = np.bincount(evaluator.y[evaluator.y != NO_OUTCOME], minlength=len(evaluator.costs.classes))
        label = saving.unseen_label if counts[saving.unseen_label] < counts.max() else int(counts.argmin())
        n_tested = int(counts[label])
        n_more = float(f"{(growth - 1) * max(n_tested, 1):.2g}")
        return {"class": evaluator.costs.classes[label], "tested": n_tested, "more": math.ceil(n_more)}

    def _what_it_would_take(self) -> str:
        needed = self.more_cases_needed
        if needed is None:
            return f"Even {MOST_GROWTH:,} times as many rows would not show so small a saving."
        return (
            f"To know would take about {counted(needed['more'], 'more case')} of {needed['class']} than the "
            f"{needed['tested']:,} tested, with the other rows in proportion and the same results."
        )

    def _other_comparisons(self) -> list[str]:
        """What the costs alone achieve, where they differ by row."""
        comparison, money = self.comparison, self.money
        costs_only = comparison.results.get("costs_only")
        if costs_only is None or costs_only is comparison.chosen:
            return []
        sentence = f"With no model, {self.named(costs_only)} cost {money.per_case(costs_only.cost.estimate)}."
        if not comparison.saving.is_shown:
            return [sentence]
        added = comparison.over_costs_only
        clearly = "" if added.is_shown else ", so it is not shown that a model is needed"
        worth = money.per_period_with_span(added.interval)
        return [sentence, f"Beyond that, {comparison.chosen.method} is worth {worth}{clearly}."]


def describe_simple_policy(result: MethodResult, evaluator: Evaluator, as_order: bool = False) -> str:
    """The user's own decisions or the constant's, as a reader would call them.

    With `as_order`, a log's constant is put as what to do.
    """
    costs, is_log = evaluator.costs, isinstance(evaluator, LogEvaluator)
    if result.method == BASELINE:
        return "today's actions" if is_log else "the current decisions"
    used = np.bincount(result.decisions, minlength=len(costs.actions))
    if is_log:
        return f"{'Give' if as_order else 'giving'} {_who_gets_what(evaluator, used)}"
    if used[list(costs.limits)].any():
        return "filling the limits at random"
    if np.count_nonzero(used) > 1:
        return "one action for all, as each fold's training rows suggested"
    return f"always {action_phrase(costs.actions[used.argmax()], costs.classes)}"


def _who_gets_what(evaluator: Evaluator, used: np.ndarray) -> str:
    """The best single action on a log. `used` counts the constant's decisions."""
    costs = evaluator.costs
    best = int(evaluator.typical_costs()[:, 0].argmin())
    action = str(costs.actions[best])
    if best in costs.limits and used[best] < used.sum():
        return f"{action!r} to cases drawn at random, up to the limit"
    if costs.choices is not None and not costs.choices.is_open[:, best].all():
        return f"{action!r} wherever similar cases have had it"
    return f"everyone the action {action!r}"


def _method_warnings(comparison: Comparison) -> list[str]:
    """Warnings about methods that always say the same, or lose to the constant."""
    constant = comparison.results["constant"]
    warnings = []
    for name, result in comparison.results.items():
        if name in ("constant", HINDSIGHT) or (comparison.setup.log and name != comparison.chosen.method):
            continue  # On a log, both are to be expected of most methods.
        if len(np.unique(result.decisions)) == 1:
            action = comparison.evaluator.costs.actions[result.decisions[0]]
            warnings.append(f"{name} always says the same: {action}.")
        above = comparison.evaluator.difference(result.paid, constant.paid)
        if above.estimate > 0:
            how = "is worse than" if above.low > 0 else "is worse, though not clearly, than"
            warnings.append(f"{name} {how} constant, which ignores the data.")
    return warnings
