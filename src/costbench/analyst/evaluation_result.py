"""What `evaluate` returns, and the files that it writes."""

from pathlib import Path
from typing import Any

from costbench.analyst import outputs
from costbench.analyst.follow_up import FollowUp
from costbench.analyst.money import Money
from costbench.analyst.options import Units
from costbench.analyst.verdict import aligned, simple_practice
from costbench.files import write_text


class EvaluationResult:
    """The result of :func:`evaluate`. Printing it shows the verdict.

    Attributes
    ----------
    summary : DataFrame
        ``method, cost, ci_low, ci_high`` for the model, ``constant`` and any baseline, cheapest first.
    beats_baseline : bool
        Whether the new rows show that the model is cheaper than the baseline.
    saving : Interval
        What it saved a row over the baseline, and its range.
    as_promised : bool or None
        False if the model clearly cost more than `compare` had measured. None if no promise applies.
    verdict : dict
        As ``verdict.json``.
    warnings : list of str
    """

    def __init__(self, follow_up: FollowUp, units: Units, command: str) -> None:
        self._follow_up = follow_up
        self._command = command
        costs = (outcome.cost.estimate for outcome in follow_up.outcomes)
        self._money = Money.for_costs(costs, follow_up.baseline.cost.estimate, units)
        above = follow_up.above_promise
        self.summary = outputs.summary_of(follow_up.outcomes)
        self.beats_baseline = bool(follow_up.saving.is_shown)
        self.saving = follow_up.saving.interval
        self.as_promised = None if above is None else not above.low > 0
        self.warnings = list(follow_up.warnings)
        if self.as_promised is False:
            self.warnings.insert(0, self._headline)

    @property
    def verdict(self) -> dict[str, Any]:
        found, promise = self._follow_up, self._follow_up.promise
        return outputs.verdict_of(
            "evaluate", found.ledger, found.own, found.baseline, found.saving, self._money.units
        ) | {
            "promised_cost": promise and outputs.plain_interval(promise.cost),
            "as_promised": self.as_promised,
            "headline": self._headline,
            "warnings": self.warnings,
            "command": self._command,
        }

    def __str__(self) -> str:
        return "\n".join([self._headline, *self._sentences, "", *aligned(self._table)])

    def __repr__(self) -> str:
        return str(self)

    @property
    def _headline(self) -> str:
        money, promise = self._money, self._follow_up.promise
        paid = money.by_case(self._follow_up.own.cost.estimate)
        if promise is None:
            return f"The model cost {paid}."
        promised = money.priced(promise.cost.estimate)
        if self.as_promised:
            return f"The model cost {paid}, not clearly more than the {promised} that it promised."
        return f"The model cost {paid}, clearly more than the {promised} that it promised."

    @property
    def _sentences(self) -> list[str]:
        found, money = self._follow_up, self._money
        above, saving = found.above_promise, found.saving
        if above is None and found.model.promise:
            sentences = ["Its promise does not apply: here its limits allow another share of the rows."]
        elif above is None:
            sentences = ["It has no promise to keep: it is from an earlier release, or has new costs."]
        else:
            sentences = [
                f"Paid less promised is {money.quoted(above.estimate)} {money.period} "
                f"({money.quoted_span(above)}), on {len(found.ledger.rows):,} rows."
            ]
        if found.baseline is found.own:
            return sentences
        practice = f"{simple_practice(found.baseline, found.ledger.costs)} ({found.baseline.method})"
        amount = f"{money.quoted(saving.estimate)} {money.period} ({money.quoted_span(saving.interval)})"
        if saving.is_shown:
            return [*sentences, f"It saved {amount} over {practice}."]
        if saving.interval.high < 0:
            return [*sentences, f"It did clearly worse than {practice}: its saving was {amount}."]
        return [*sentences, f"These rows do not show a saving over {practice}: they measure {amount}."]

    @property
    def _table(self) -> list[list[str]]:
        money = self._money
        rows = [
            [outcome.method, money.number(outcome.cost.estimate), money.span(outcome.cost)]
            for outcome in self._follow_up.outcomes
        ]
        return [["Method", "Cost per row", "95% interval"], *rows]

    def _write(self, drafts: dict[str, Path]) -> None:
        from costbench.analyst.report.evaluation_page import render_report

        outputs.write_table(drafts["summary.csv"], self.summary)
        outputs.write_verdict(drafts["verdict.json"], self.verdict)
        page = render_report(self._follow_up, self._money, [self._headline, *self._sentences], self._command)
        write_text(drafts["report.html"], page)
