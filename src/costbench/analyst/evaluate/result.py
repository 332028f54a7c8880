"""What `evaluate` returns, and the files that it writes."""

from pathlib import Path
from typing import Any

from costbench.analyst.checks import assumptions
from costbench.analyst.current_policy import BASELINE
from costbench.analyst.evaluate.monitoring import FollowUp
from costbench.analyst.options import Units
from costbench.analyst.report import outputs
from costbench.analyst.report.money import Money
from costbench.analyst.report.verdict import aligned, simple_practice
from costbench.common.files import write_text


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
        True if the promised saving came, and False if it clearly did not. None if the rows are too few to
        tell, or no promise applies.
    verdict : dict
        As ``verdict.json``.
    warnings : list of str
    """

    def __init__(self, follow_up: FollowUp, units: Units, command: str) -> None:
        self._follow_up = follow_up
        self._command = command
        costs = (outcome.cost.estimate for outcome in follow_up.outcomes)
        self._money = Money.for_costs(costs, follow_up.baseline.cost.estimate, units)
        self._status = follow_up.pledge.status if follow_up.pledge else None
        self.summary = outputs.summary_of(follow_up.outcomes)
        self.beats_baseline = bool(follow_up.saving.is_shown)
        self.saving = follow_up.saving.interval
        self.as_promised = {"kept": True, "broken": False}.get(str(self._status))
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
            "promised_saving": found.pledge and outputs.plain_interval(found.pledge.promised),
            "promise": self._status,
            "assumptions": self._assumptions,
        }

    def __str__(self) -> str:
        return "\n".join(
            [
                self._headline,
                *self._sentences,
                "",
                *aligned(self._table),
                *assumptions.as_lines(self._assumptions),
            ]
        )

    def __repr__(self) -> str:
        return str(self)

    @property
    def _assumptions(self) -> list[str]:
        return assumptions.of_evaluation(self._follow_up.group)

    @property
    def _headline(self) -> str:
        money, pledge = self._money, self._follow_up.pledge
        if pledge is None:
            return f"The model cost {money.by_case(self._follow_up.own.cost.estimate)}."
        opening = {
            "kept": "The promise was kept",
            "broken": "The promise was broken",
            "too_few": "Too few rows to tell",
        }
        return (
            f"{opening[pledge.status]}: the model saved {money.quoted(pledge.came.estimate)} {money.period}, "
            f"and had promised {money.quoted(pledge.promised.estimate)}."
        )

    @property
    def _sentences(self) -> list[str]:
        found, money = self._follow_up, self._money
        pledge, saving = found.pledge, found.saving
        if pledge is None:
            sentences = [self._why_no_promise]
        else:
            over = simple_practice(pledge.over, found.ledger.costs)
            if pledge.over.method != BASELINE:  # The promise's may have been another.
                over = f"the best way to decide with no data, which here is {over}"
            sentences = [
                f"Both savings are over {over} ({pledge.over.method}). "
                f"On these {len(found.ledger.rows):,} rows the range is "
                f"{money.quoted_span(pledge.came.interval)}, and the promise's was "
                f"{money.quoted_span(pledge.promised)}."
            ]
        if found.promise:
            paid, tested = found.own.cost.estimate, found.promise.cost.estimate
            sentences.append(
                f"It cost {money.by_case(paid)}, against {money.priced(tested)} when it was tested."
            )
        if pledge and pledge.over is found.baseline:
            return sentences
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
    def _why_no_promise(self) -> str:
        promise = self._follow_up.model.promise
        if promise is None:
            return "It has no promise to keep: it is from an earlier release, or has new costs."
        if promise.over_constant is None and promise.over_baseline is None:
            return "It has no promise to keep: the model file records no saving."
        if self._follow_up.promise is None:
            return "Its promise does not apply: here its limits allow another share of the rows."
        return f"Its promise is over the decisions in {promise.baseline!r}. Name that column with --baseline."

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
        page = render_report(
            self._follow_up, self._money, [self._headline, *self._sentences], self._assumptions, self._command
        )
        write_text(drafts["report.html"], page)
