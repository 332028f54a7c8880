"""The report of `evaluate`: the saving that came, against the saving that was promised."""

from collections.abc import Sequence

from costbench.analyst.evaluate.monitoring import FollowUp, Pledge
from costbench.analyst.explain.reliability import reliabilities
from costbench.analyst.report.charts import Bar, BarChart, reliability_plot
from costbench.analyst.report.money import Money
from costbench.analyst.report.page import render
from costbench.analyst.report.verdict import simple_practice
from costbench.costs.words import cost_sentences


def render_report(
    found: FollowUp, money: Money, sentences: Sequence[str], assumptions: Sequence[str], command_line: str
) -> str:
    """The page. The first of the `sentences` is its headline."""
    model, ledger = found.model, found.ledger
    costs = {"when it was tested": found.promise.cost} if found.promise else {}
    costs["on these rows"] = found.own.cost
    for outcome in found.outcomes:
        if outcome is not found.own:
            costs[f"{simple_practice(outcome, ledger.costs)} ({outcome.method})"] = outcome.cost
    bars = [
        Bar(label, money.quoted(cost.estimate), cost, cost is found.own.cost) for label, cost in costs.items()
    ]
    diagrams = [] if found.own.probabilities is None else reliabilities(ledger, found.own)
    return render(
        "evaluate",
        found=found,
        ledger=ledger,
        money=money,
        sentences=sentences,
        assumptions=assumptions,
        command_line=command_line,
        saving_chart=_saving_chart(found.pledge, money) if found.pledge else None,
        cost_chart=BarChart.of(f"Cost for {money.period}", bars),
        diagrams=[(each, reliability_plot(each, model.method)) for each in diagrams],
        cost_sentences=cost_sentences(model.costs),
    )


def _saving_chart(pledge: Pledge, money: Money) -> BarChart:
    savings = {"promised": pledge.promised, "on these rows": pledge.came.interval}
    bars = [
        Bar(label, money.quoted(own.estimate), own, label != "promised") for label, own in savings.items()
    ]
    return BarChart.of(f"Saving for {money.period}", bars)
