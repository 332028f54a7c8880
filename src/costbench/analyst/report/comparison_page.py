"""The report of `compare`: the decision and the money first, and the methods after."""

from collections.abc import Sequence
from typing import NamedTuple

from costbench.analyst.budget import BudgetCurve
from costbench.analyst.comparison import Comparison
from costbench.analyst.contenders import WITHOUT_A_MODEL
from costbench.analyst.importance import MAX_COLUMNS, Worth, column_worths
from costbench.analyst.money import Money
from costbench.analyst.outcomes import Outcome
from costbench.analyst.reliability import reliabilities
from costbench.analyst.report.charts import Bar, BarChart, budget_plot, reliability_plot
from costbench.analyst.report.descriptions import describe
from costbench.analyst.report.page import render
from costbench.analyst.rule_text import RuleText
from costbench.analyst.sensitivity import WhatIf
from costbench.analyst.verdict import Verdict
from costbench.costs.words import threshold_sentence

MAX_BARS = 12


class Findings(NamedTuple):
    """What the result has worked out already."""

    words: Verdict
    what_ifs: Sequence[WhatIf]
    budgets: Sequence[BudgetCurve]
    rules: Sequence[RuleText]
    assumptions: Sequence[str]
    warnings: Sequence[str]


def render_report(comparison: Comparison, findings: Findings) -> str:
    """The page."""
    setup, ledger, money = comparison.setup, comparison.ledger, findings.words.money
    worths = column_worths(comparison)
    scored = _with_probabilities(comparison)
    diagrams = reliabilities(ledger, scored) if scored else []
    return render(
        "compare",
        **findings._asdict(),
        comparison=comparison,
        setup=setup,
        inputs=setup.inputs,
        ledger=ledger,
        money=money,
        cost_chart=_cost_chart(comparison, findings.words),
        saving_chart=_saving_chart(comparison, findings.words),
        budget_plots=[budget_plot(curve, len(ledger.rows), money) for curve in findings.budgets],
        worths=worths,
        worth_chart=_worth_chart(worths, money),
        has_too_many_columns=len(setup.inputs.labelled.dataset.columns) > MAX_COLUMNS,
        most_columns=MAX_COLUMNS,
        periods=_periods(comparison),
        scored=scored,
        diagrams=[(each, reliability_plot(each, scored.method)) for each in diagrams if scored],
        threshold=None if setup.inputs.limits else threshold_sentence(setup.inputs.stated),
        descriptions={name: describe(name, setup) for name in comparison.outcomes},
    )


def _cost_chart(comparison: Comparison, words: Verdict) -> BarChart:
    """The baseline, what needs no model, and the method that the verdict is about."""
    featured = words.hopeful or comparison.chosen.method
    names = dict.fromkeys([comparison.baseline.method, *WITHOUT_A_MODEL, featured])
    bars = [
        Bar(words.named(outcome), words.money.quoted(outcome.cost.estimate), outcome.cost, name == featured)
        for name in names
        if (outcome := comparison.outcomes.get(name))
    ]
    return BarChart.of(f"Cost for {words.money.period}", bars)


def _saving_chart(comparison: Comparison, words: Verdict) -> BarChart | None:
    money, featured = words.money, words.hopeful or comparison.chosen.method
    if featured == comparison.baseline.method:
        return None
    saving = comparison.savings[featured]
    text = f"{money.quoted(saving.estimate)} ({money.quoted_span(saving.interval)})"
    bar = Bar(f"{featured} over {comparison.baseline.method}", text, saving.interval, saving.is_shown)
    return BarChart.of(f"{'Saving' if saving.is_shown else 'Unproven saving'} for {money.period}", [bar])


def _worth_chart(worths: Sequence[Worth], money: Money) -> BarChart | None:
    """Without the columns that never changed a cost."""
    bars = [
        Bar(worth.column, money.quoted(worth.saving.estimate), worth.saving, worth.saving.low > 0)
        for worth in worths
        if worth.saving.margin
    ]
    return BarChart.of(f"What each column is worth for {money.period}", bars[:MAX_BARS]) if bars else None


def _periods(comparison: Comparison) -> list[tuple[str, int, float, float]]:
    """With times, for each tested period: its first and last time, its rows, and both costs."""
    setup = comparison.setup
    times, column = setup.folding.problem.times, setup.inputs.roles.time
    if times is None or column is None or len(setup.splits) < 2:
        return []
    sheet = setup.inputs.labelled.sheet
    cells = sheet.cells[column]
    periods = []
    for split in setup.splits:
        (rows,) = split.test.nonzero()
        ends = dict.fromkeys(cells[int(rows[at])] for at in (times[rows].argmin(), times[rows].argmax()))
        before, after = (
            each.paid.by_split[0, split.number] for each in (comparison.baseline, comparison.chosen)
        )
        periods.append((" to ".join(ends), len(rows), before, after))
    return periods


def _with_probabilities(comparison: Comparison) -> Outcome | None:
    """The chosen method if it is a model with probabilities, or else the cheapest that is."""
    for outcome in (comparison.chosen, *comparison.outcomes.values()):
        if outcome.probabilities is not None and outcome.method not in WITHOUT_A_MODEL:
            return outcome
    return None
