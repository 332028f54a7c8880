"""The report of `evaluate`: the saving that came, against the saving that was promised."""

from collections.abc import Sequence

from costbench.analyst.evaluate.monitoring import ModelEvaluation, PromiseCheck
from costbench.analyst.explain.reliability import reliabilities
from costbench.analyst.report.charts import Bar, BarChart, reliability_plot
from costbench.analyst.report.money import Money
from costbench.analyst.report.page import render
from costbench.analyst.report.verdict import describe_simple_policy
from costbench.costs.words import cost_sentences


def render_report(
    found: ModelEvaluation,
    money: Money,
    sentences: Sequence[str],
    assumptions: Sequence[str],
    command_line: str,
) -> str:
    """The page. The first of the `sentences` is its headline."""
    model, evaluator = found.model, found.evaluator
    costs = {"when it was tested": found.promise.cost} if found.promise else {}
    costs["on these rows"] = found.own.cost
    for result in found.results:
        if result is not found.own:
            costs[f"{describe_simple_policy(result, evaluator.costs)} ({result.method})"] = result.cost
    bars = [
        Bar(label, money.quoted(cost.estimate), cost, cost is found.own.cost) for label, cost in costs.items()
    ]
    diagrams = [] if found.own.probabilities is None else reliabilities(evaluator, found.own)
    return render(
        "evaluate",
        found=found,
        evaluator=evaluator,
        money=money,
        sentences=sentences,
        assumptions=assumptions,
        command_line=command_line,
        saving_chart=_saving_chart(found.promise_check, money) if found.promise_check else None,
        cost_chart=BarChart.of(f"Cost for {money.period}", bars),
        diagrams=[(each, reliability_plot(each, model.method)) for each in diagrams],
        cost_sentences=cost_sentences(model.costs),
    )


def _saving_chart(promise_check: PromiseCheck, money: Money) -> BarChart:
    savings = {"promised": promise_check.promised, "on these rows": promise_check.realised.interval}
    bars = [
        Bar(label, money.quoted(own.estimate), own, label != "promised") for label, own in savings.items()
    ]
    return BarChart.of(f"Saving for {money.period}", bars)
