"""What `evaluate` returns, and the files that it writes."""

from pathlib import Path
from typing import Any

from costbench.analyst.evaluate.monitoring import ModelEvaluation
from costbench.analyst.options import Units
from costbench.analyst.report import assumptions, outputs
from costbench.analyst.report.money import Money
from costbench.analyst.report.verdict import describe_simple_policy
from costbench.common.errors import counted
from costbench.common.files import write_text
from costbench.evaluation.evaluator import BASELINE
from costbench.evaluation.logs.evaluator import LogEvaluator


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

    def __init__(self, evaluation: ModelEvaluation, units: Units, command: str) -> None:
        self._evaluation = evaluation
        self._command = command
        self._assumptions = assumptions.of_evaluation(
            evaluation.group, evaluation.logged, evaluation.evaluator
        )
        costs = (result.cost.estimate for result in evaluation.results)
        self._money = Money.for_costs(costs, evaluation.baseline.cost.estimate, units)
        self._status = evaluation.promise_check.status if evaluation.promise_check else None
        self.summary = outputs.summary_of(evaluation.results)
        self.beats_baseline = bool(evaluation.saving.is_shown)
        self.saving = evaluation.saving.interval
        self.as_promised = {"kept": True, "broken": False}.get(str(self._status))
        self.warnings = list(evaluation.warnings)
        if self.as_promised is False:
            self.warnings.insert(0, self._headline)

    @property
    def verdict(self) -> dict[str, Any]:
        evaluation = self._evaluation
        promise, check = evaluation.promise, evaluation.promise_check
        own, baseline, saving = evaluation.own, evaluation.baseline, evaluation.saving
        shared = outputs.verdict_of(
            "evaluate", evaluation.evaluator, own, baseline, saving, self._money.units
        )
        return shared | {
            "promised_cost": promise and outputs.plain_interval(promise.cost),
            "as_promised": self.as_promised,
            "headline": self._headline,
            "warnings": self.warnings,
            "command": self._command,
            "promised_saving": check and outputs.plain_interval(check.promised),
            "promise": self._status,
            "assumptions": self._assumptions,
        }

    def __str__(self) -> str:
        money = self._money
        table = [["Method", "Cost per row", "95% interval"]]
        for result in self._evaluation.results:
            table.append([result.method, money.number(result.cost.estimate), money.span(result.cost)])
        lines = [self._headline, *self._sentences, "", *outputs.aligned(table)]
        return "\n".join(lines + assumptions.as_lines(self._assumptions))

    def __repr__(self) -> str:
        return str(self)

    @property
    def _headline(self) -> str:
        money, check = self._money, self._evaluation.promise_check
        if check is None:
            return f"The model cost {money.per_case(self._evaluation.own.cost.estimate)}."
        opening = {
            "kept": "The promise was kept",
            "broken": "The promise was broken",
            "too_few": "Too few rows to tell",
        }
        return (
            f"{opening[check.status]}: the model saved {money.per_period(check.realised.estimate)}, "
            f"and had promised {money.quoted(check.promised.estimate)}."
        )

    @property
    def _sentences(self) -> list[str]:
        evaluation, money = self._evaluation, self._money
        check, saving = evaluation.promise_check, evaluation.saving
        if check is None:
            sentences = [self._why_no_promise]
        else:
            over = describe_simple_policy(check.over, evaluation.evaluator)
            if check.over.method != BASELINE:  # The promise's may have been another.
                over = f"the best way to decide with no data, which here is {over}"
            sentences = [
                f"Both savings are over {over} ({check.over.method}). "
                f"On these {len(evaluation.evaluator.rows):,} rows the range is "
                f"{money.quoted_span(check.realised.interval)}, and the promise's was "
                f"{money.quoted_span(check.promised)}."
            ]
        if evaluation.promise:
            paid, tested = evaluation.own.cost.estimate, evaluation.promise.cost.estimate
            sentences.append(
                f"It cost {money.per_case(paid)}, against {money.with_currency(tested)} when it was tested."
            )
        evaluator = evaluation.evaluator
        if isinstance(evaluator, LogEvaluator) and (n_unknown := evaluator.scores.log.n_without_cost):
            sentences.append(f"The costs count {counted(n_unknown, 'row')} without an outcome as 0.")
        baseline = evaluation.baseline
        if baseline is evaluation.own or (check and check.over is baseline):
            return sentences
        policy = f"{describe_simple_policy(baseline, evaluation.evaluator)} ({baseline.method})"
        amount = money.per_period_with_span(saving.interval)
        if saving.is_shown:
            return [*sentences, f"It saved {amount} over {policy}."]
        if saving.interval.high < 0:
            return [*sentences, f"It did clearly worse than {policy}: its saving was {amount}."]
        return [*sentences, f"These rows do not show a saving over {policy}: they measure {amount}."]

    @property
    def _why_no_promise(self) -> str:
        promise = self._evaluation.model.promise
        if promise is None:
            return "It has no promise to keep: it is from an earlier release, or has new costs."
        if promise.over_constant is None and promise.over_baseline is None:
            return "It has no promise to keep: the model file records no saving."
        if self._evaluation.promise is None:
            return "Its promise does not apply: here its limits allow another share of the rows."
        if self._evaluation.logged:
            return (
                "Its promise is over the old way of deciding, which this log no longer follows. To check it, "
                "add a column with the old way's decisions, and name that with --baseline."
            )
        return f"Its promise is over the decisions in {promise.baseline!r}. Name that column with --baseline."

    def _write(self, drafts: dict[str, Path]) -> None:
        from costbench.analyst.report.pages import evaluation_page

        outputs.write_table(drafts["summary.csv"], self.summary)
        outputs.write_verdict(drafts["verdict.json"], self.verdict)
        sentences = [self._headline, *self._sentences]
        page = evaluation_page(self._evaluation, self._money, sentences, self._command)
        write_text(drafts["report.html"], page)
