"""A comparison in words. The terminal and the report both show these."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from costbench.analyst.compare.candidates import WITHOUT_A_MODEL
from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.explain.budget import BudgetCurve, budget_curves
from costbench.analyst.explain.constraint import ConstraintCost, constraint_cost
from costbench.analyst.explain.rule_text import RuleText, rule_texts
from costbench.analyst.explain.segments import Segment, segments_of
from costbench.analyst.explain.sensitivity import WhatIf, what_ifs
from costbench.analyst.explain.separation import auc
from costbench.analyst.report import assumptions, outputs
from costbench.analyst.report.money import Money, cases, percent
from costbench.analyst.report.policies import simple_policy
from costbench.common.errors import counted
from costbench.evaluation.claims import MOST_GROWTH, Saving
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT, MethodResult
from costbench.problems.problem import NO_OUTCOME


class Verdict:
    """What to do and why, with the evidence that takes more work. That is found when it is first needed."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.saved: str | None = None  # the method in the model file, once there is one
        self.allow_option: str | None = None  # what opening that file needs, if it holds the user's classes
        self.warnings = list(dict.fromkeys(comparison.setup.warnings + _method_warnings(comparison)))
        self.assumptions = assumptions.of_comparison(comparison.setup.inputs, comparison.setup.log)

    @cached_property
    def money(self) -> Money:
        comparison = self.comparison
        savings = [saving.interval for saving in (self.saving, *comparison.savings.values())]
        return Money.for_ranges([*savings, comparison.baseline.cost], comparison.setup.options.units)

    @property
    def reference(self) -> MethodResult:
        """What the headline's saving is measured against."""
        return self.comparison.baseline

    @property
    def saving(self) -> Saving:
        """The headline's saving."""
        return self.comparison.saving

    @cached_property
    def what_ifs(self) -> list[WhatIf]:
        return what_ifs(self.comparison)

    @cached_property
    def budgets(self) -> list[BudgetCurve]:
        return budget_curves(self.comparison, self.reference, self.saving)

    @cached_property
    def segments(self) -> list[Segment]:
        comparison = self.comparison
        segmentations = comparison.setup.inputs.segmentations
        return segments_of(segmentations, comparison.evaluator, comparison.chosen, comparison.baseline)

    @cached_property
    def aucs(self) -> dict[str, float | None]:
        """By method, for those with a model."""
        comparison = self.comparison
        models = (each for each in comparison.results.values() if each.method not in WITHOUT_A_MODEL)
        return {result.method: auc(comparison.evaluator, result) for result in models}

    @cached_property
    def rules(self) -> list[RuleText]:
        return rule_texts(self.comparison.setup)

    @property
    def headline(self) -> str:
        comparison, money = self.comparison, self.money
        if not comparison.saving.is_shown:
            order = simple_policy(comparison.baseline, comparison.evaluator).order
            if comparison.setup.save:
                return f"No saving is shown for {comparison.setup.save}, so it is safer to {order}."
            advice = "change nothing" if comparison.baseline.method == BASELINE else "use no model"
            return f"No saving is shown, so {advice}: {order}."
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
        constant = comparison.results["constant"].decisions
        return next((name for name in names if (comparison.results[name].decisions != constant).any()), None)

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
        if self.allow_option:
            sentences.append(f"To open it, give predict and evaluate the option {self.allow_option}")
        return sentences

    def ties(self, result: MethodResult) -> bool:
        """Whether a method cannot be told from the cheapest."""
        return self.comparison.above_cheapest(result).low <= 0

    def ranking(self) -> list[list[str]]:
        """The table of methods, with its header."""
        comparison, money = self.comparison, self.money
        header, *rows = outputs.cost_table(comparison.results.values(), money)
        header += [f"Saving over {comparison.baseline.method}", "AUC"]
        for row, (name, result) in zip(rows, comparison.results.items(), strict=True):
            has_saving = result is not comparison.baseline and name in comparison.savings
            row.append(money.with_span(comparison.savings[name].interval) if has_saving else "")
            row.append("" if self.aucs.get(name) is None else f"{self.aucs[name]:.2f}")
        return [header, *rows]

    @cached_property
    def constraint(self) -> ConstraintCost | None:
        return constraint_cost(self.comparison)

    def price_of_order(self) -> list[str]:
        """What the monotone columns promise, and what that costs."""
        if self.constraint is None:
            return []
        columns, constrained, free, extra = self.constraint
        sentences = [f"More {each.column} never makes {each.class_name!r} less likely." for each in columns]
        amount = self.money.per_period_with_span(extra if extra.estimate >= 0 else extra.negated())
        finding = f"That constraint {'costs' if extra.estimate >= 0 else 'saves'} {amount}"
        if not (extra.low > 0 or extra.high < 0):
            finding += ", which may be chance"
        compared = f"This sets the best method that keeps it, {constrained}, against {free} without it."
        return [*sentences, f"{finding}.", compared]

    def price_of_simplicity(self) -> str:
        """What the rules cost, against the cheapest model."""
        comparison, money = self.comparison, self.money
        rules = comparison.results["rules"]
        cost = f"Deciding by rules like these {money.costs_or_earns(rules.cost.estimate)}"
        if rules is comparison.cheapest:
            return f"{cost}, and no method did better."
        above = comparison.above_cheapest(rules)
        clearly = "" if above.low > 0 else ", which may be chance"
        return (
            f"{cost}. That is worse than {self.named(comparison.cheapest)} by "
            f"{money.per_period_with_span(above)}{clearly}."
        )

    def policy(self, result: MethodResult) -> str:
        """A way of deciding, as a reader would call it."""
        comparison = self.comparison
        if result is comparison.baseline or result.method in ("constant", BASELINE):
            return simple_policy(result, comparison.evaluator).name
        if result.method == "costs_only":
            return "deciding by each case's costs alone"
        method = comparison.setup.method(result.method)
        if method.reads_scores:
            return "deciding by your scores" + (", recalibrated" if result.method != "scores" else "")
        return "a short list of rules" if method.label == "Rules" else "the model"

    def named(self, result: MethodResult) -> str:
        """A way of deciding, followed by the method's name."""
        policy = self.policy(result)
        return policy if policy.endswith(f" {result.method}") else f"{policy} ({result.method})"

    def _saving_shown(self) -> list[str]:
        comparison, money = self.comparison, self.money
        chosen, baseline = comparison.chosen, comparison.baseline
        saving, n_rows = comparison.saving.interval, len(comparison.evaluator.rows)
        total = f", and came to {money.total(saving.estimate, n_rows)} on the {n_rows:,} tested rows"
        if comparison.evaluator.is_weighted:
            total = ""
        if per_year := money.units.per_year:
            total = f", if a year has {per_year:,.0f} cases like the {n_rows:,} that were tested"
        return [
            f"The saving is likely to lie between {money.quoted(saving.low)} and "
            f"{money.quoted(saving.high)} {money.period}{total}.",
            f"On cases that it had not seen, {self.named(chosen)} "
            f"{money.costs_or_earns(chosen.cost.estimate)}.",
            f"The alternative, {self.policy(baseline)}, {money.costs_or_earns(baseline.cost.estimate)}.",
        ]

    def _no_saving_shown(self) -> list[str]:
        comparison, money = self.comparison, self.money
        baseline = comparison.baseline
        against = self.policy(baseline)
        price = f"That way of deciding {money.costs_or_earns(baseline.cost.estimate)}."
        shown = [name for name in comparison.results if name in comparison.savings]
        shown = [name for name in shown if comparison.savings[name].is_shown]
        if shown:
            chosen = comparison.chosen.method
            return [f"The method {chosen} is not clearly better than {against}, though {shown[0]} is.", price]
        sentences = [f"No method is clearly better than {against}.", price]
        if promising := self.promising:
            saving = comparison.savings[promising]
            money = money.refined_by(saving.interval)
            if saving.has_run_out:
                return [
                    f"The method {promising} saved {money.per_case(saving.estimate)} "
                    "over all periods, but the latest does not bear that out. The saving may have run out."
                ]
            sentences.append(
                f"The method {promising} saved {money.per_case(saving.estimate)} on the rows that were "
                f"tested, but on new ones it could lose up to {money.with_currency(-saving.interval.low)}."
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
        if np.array_equal(costs_only.decisions, comparison.baseline.decisions):
            return []
        sentence = (
            f"With no model, {self.policy(costs_only)} {money.costs_or_earns(costs_only.cost.estimate)}."
        )
        if not comparison.saving.is_shown:
            return [sentence]
        added = comparison.over_costs_only
        clearly = "" if added.is_shown else ", so it is not shown that a model is needed"
        worth = money.per_period_with_span(added.interval)
        return [sentence, f"Beyond that, {self.policy(comparison.chosen)} would add {worth}{clearly}."]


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
