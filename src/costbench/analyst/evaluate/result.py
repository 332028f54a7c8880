"""What `evaluate` returns, and the files that it writes."""

from pathlib import Path
from typing import Any

from costbench.analyst.evaluate.monitoring import ModelEvaluation
from costbench.analyst.explain.separation import gini
from costbench.analyst.options import Options
from costbench.analyst.report import assumptions, outputs, segment_words
from costbench.analyst.report.money import Money
from costbench.analyst.report.out_folder import SEGMENTS
from costbench.analyst.report.policies import simple_policy
from costbench.common.errors import counted
from costbench.common.files import write_text
from costbench.evaluation.evaluator import MethodResult
from costbench.evaluation.logs.evaluator import LogEvaluator

_MOST_COLUMNS = 10  # in a terminal. The report has all.


class EvaluationResult:
    """The result of :func:`evaluate`. Printing it shows the verdict.

    Attributes
    ----------
    summary : DataFrame
        ``method, cost, ci_low, ci_high`` for the model, ``constant`` and any baseline, cheapest first.
    beats_baseline : bool
        Whether the new rows show it to be cheaper than the baseline, and no single action did better.
    saving : Interval
        What it saved a row over the baseline, and its range.
    as_promised : bool or None
        True if the promised saving came, and False if it clearly did not. None if the rows are too few to
        tell, or no promise applies.
    segments : DataFrame
        As ``segments.csv``. It has no rows without `segment`.
    verdict : dict
        As ``verdict.json``.
    warnings : list of str
    """

    def __init__(self, evaluation: ModelEvaluation, options: Options) -> None:
        self._evaluation = evaluation
        self._command = options.command
        self._assumptions = assumptions.of_evaluation(
            evaluation.group, evaluation.logged, evaluation.evaluator, options.per_year
        )
        check = evaluation.promise_check
        saving = check.realised if check else evaluation.saving
        self._money = Money.for_ranges([saving, evaluation.own.cost], options.units)
        self._status = check.status if check else None
        self.segments = outputs.segment_table(evaluation.segments, evaluation.evaluator.costs.actions)
        self.summary = outputs.summary_of(evaluation.results)
        is_outdone = bool(check and check.over is evaluation.baseline and check.is_outdone)
        self.beats_baseline = bool(evaluation.saving.low > 0) and not is_outdone
        self.saving = evaluation.saving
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
            "beats_baseline": self.beats_baseline,
            "promised_cost": promise and outputs.plain_interval(promise.cost),
            "as_promised": self.as_promised,
            "headline": self._headline,
            "warnings": self.warnings,
            "command": self._command,
            "promised_saving": check and outputs.plain_interval(check.promised),
            "promise": self._status,
            "assumptions": self._assumptions,
            **outputs.review_fields(evaluation.auc, evaluation.segments),
            "psi": {each.column: each.psi for each in evaluation.stabilities},
        }

    def __str__(self) -> str:
        evaluation, money = self._evaluation, self._money
        lines = [self._headline, *self._sentences]
        if evaluation.auc is not None:
            lines.append(f"Its AUC is {evaluation.auc:.2f}, and its Gini {gini(evaluation.auc):.2f}.")
        lines += ["", *outputs.aligned(outputs.cost_table(evaluation.results, money))]
        if indices := [[each.column, f"{each.psi:.2f}", each.reading] for each in evaluation.stabilities]:
            header = ["Column", "Stability index (PSI)", ""]
            lines += ["", *outputs.aligned([header, *indices[:_MOST_COLUMNS]])]
        lines += segment_words.as_lines(evaluation.segments, evaluation.evaluator.costs.actions, money)
        return "\n".join(lines + assumptions.as_lines(self._assumptions))

    def __repr__(self) -> str:
        return str(self)

    @property
    def _headline(self) -> str:
        money, check = self._money, self._evaluation.promise_check
        if check is None:
            amount = money.costs_or_earns(self._evaluation.own.cost.estimate)
            return f"With no promise to check, the model {amount}."
        opening = {
            "kept": "The promise was kept",
            "broken": "The promise was broken",
            "too_few": "Too few rows to tell",
        }
        realised = check.realised.estimate
        promised = money.fitted_to(check.promised).quoted(check.promised.estimate)
        amounts = (
            f"{'lost' if realised < 0 else 'saved'} {money.per_period(abs(realised))}, "
            f"and had promised {'to save ' if realised < 0 else ''}{promised}."
        )
        if check.status == "broken" and not check.falls_short:
            return f"{opening['broken']}: {self._hindsight} now beats the model. The model {amounts}"
        return f"{opening[check.status]}: the model {amounts}"

    @property
    def _sentences(self) -> list[str]:
        evaluation, money = self._evaluation, self._money
        check, saving = evaluation.promise_check, evaluation.saving
        if check is None:
            sentences = [self._why_no_promise]
        else:
            sentences = [
                f"Both amounts are set against {self._policy(check.over)}. "
                f"On these {len(evaluation.evaluator.rows):,} rows the range is "
                f"{money.quoted_span(check.realised)}, and the promise's was "
                f"{money.quoted_span(check.promised)}."
            ]
            if check.over_hindsight:
                best = check.over_hindsight
                sentences.append(
                    f"On these rows, {self._hindsight} would have been the better single action. Over that, "
                    f"the model {'lost' if best.estimate < 0 else 'saved'} "
                    f"{money.per_period_with_span(best.negated() if best.estimate < 0 else best)}."
                )
        if evaluation.promise and check:
            paid, tested = evaluation.own.cost.estimate, evaluation.promise.cost.estimate
            sentences.append(
                f"The model {money.costs_or_earns(paid)}. When it was tested, it "
                f"{'earned' if tested < 0 else 'cost'} "
                f"{money.fitted_to(check.promised).with_currency(abs(tested))}."
            )
        evaluator = evaluation.evaluator
        if isinstance(evaluator, LogEvaluator) and (n_unknown := evaluator.scores.log.n_without_cost):
            sentences.append(f"The costs count {counted(n_unknown, 'row')} without an outcome as 0.")
        baseline = evaluation.baseline
        if baseline is evaluation.own or (check and check.over is baseline):
            return sentences
        policy = self._policy(baseline)
        amount = money.per_period_with_span(saving)
        if saving.low > 0:
            return [*sentences, f"It saved {amount} over {policy}."]
        if saving.high < 0:
            return [*sentences, f"It did clearly worse than {policy}: its saving was {amount}."]
        return [*sentences, f"These rows do not show a saving over {policy}: they measure {amount}."]

    def _policy(self, result: MethodResult) -> str:
        return simple_policy(result, self._evaluation.evaluator).name

    @property
    def _hindsight(self) -> str:
        """The single action that has become better than the promise's."""
        return self._policy(next(each for each in self._evaluation.results if each.method == "constant"))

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
        if SEGMENTS in drafts:
            outputs.write_table(drafts[SEGMENTS], self.segments)
        outputs.write_verdict(drafts["verdict.json"], self.verdict)
        sentences = [self._headline, *self._sentences]
        page = evaluation_page(self._evaluation, self._money, sentences, self._assumptions, self._command)
        write_text(drafts["report.html"], page)
