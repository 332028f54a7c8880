"""The reports of `compare` and `evaluate`, as HTML. Everything that comes from a user is escaped.

That of `compare` has the decision and the money first, and the methods after.
"""

from collections.abc import Container, Mapping, Sequence
from datetime import date
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from costbench import __version__
from costbench.analyst.compare.candidates import WITHOUT_A_MODEL
from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.evaluate.monitoring import ModelEvaluation
from costbench.analyst.explain.importance import MAX_COLUMNS, ColumnImportance, column_importances
from costbench.analyst.explain.reliability import reliabilities
from costbench.analyst.explain.segments import FEWEST_CASES
from costbench.analyst.explain.separation import gini
from costbench.analyst.explain.worked_cases import WorkedCase
from costbench.analyst.report import segment_words, trial_words, wrong_costs
from costbench.analyst.report.charts import Bar, BarChart, budget_plot, reliability_plot
from costbench.analyst.report.method_words import DESCRIPTIONS, describe
from costbench.analyst.report.money import Money, cases, percent
from costbench.analyst.report.policies import simple_policy
from costbench.analyst.report.verdict import Verdict
from costbench.costs.words import cost_sentences, threshold_sentence
from costbench.evaluation.evaluator import BASELINE, MethodResult
from costbench.evaluation.intervals import Interval

MAX_BARS = 12


def _render(command: str, **values: Any) -> str:
    """Fill in the template of `compare` or of `evaluate`."""
    environment = Environment(
        loader=PackageLoader("costbench.analyst.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cases": cases,
        "count": "{:,}".format,
        "percent": percent,
        "gini": gini,
        "as_sentence": _as_sentence,
    }
    environment.globals |= {
        "zip": zip,
        "segment_words": segment_words,
        "trial_words": trial_words,
        "wrong_costs": wrong_costs,
        "fewest_cases": FEWEST_CASES,
    }
    template = environment.get_template(f"{command}.html.jinja")
    return template.render(command=command, version=__version__, today=date.today(), **values)


def _as_sentence(text: str) -> str:
    """With a capital at its start. Jinja's `capitalize` would change the user's names in it."""
    return text[:1].upper() + text[1:]


def comparison_page(verdict: Verdict, worked_cases: Sequence[WorkedCase]) -> str:
    """The report of `compare`."""
    comparison, money = verdict.comparison, verdict.money
    setup, evaluator = comparison.setup, comparison.evaluator
    featured = verdict.promising or comparison.chosen.method
    importances = column_importances(comparison)
    scored = None if setup.log else _with_probabilities(comparison)
    diagrams = reliabilities(evaluator, scored) if scored else []
    return _render(
        "compare",
        verdict=verdict,
        worked_cases=worked_cases,
        comparison=comparison,
        setup=setup,
        inputs=setup.inputs,
        evaluator=evaluator,
        money=money,
        cost_chart=_cost_chart(verdict, comparison.chosen.method if setup.log else featured),
        saving_chart=_saving_chart(verdict, featured),
        budget_plots=[budget_plot(curve, money) for curve in verdict.budgets],
        importances=importances,
        importance_chart=_importance_chart(importances, money),
        most_columns=MAX_COLUMNS,
        periods=_periods(comparison),
        scored=scored,
        threshold=None if setup.inputs.limits else threshold_sentence(setup.inputs.stated),
        diagrams=[(each, reliability_plot(each, scored.method)) for each in diagrams if scored],
        descriptions={name: describe(name, setup) for name in comparison.results},
        stopped={each.method: DESCRIPTIONS[each.method] for each in setup.trial.stopped}
        if setup.trial
        else {},
    )


def _money_chart(title: str, amounts: Mapping[str, Interval], main: Container[str], money: Money) -> BarChart:
    """A bar for each labelled amount. Those whose labels are in `main` stand out."""
    bars = [Bar(label, money.quoted_with_span(each), each, label in main) for label, each in amounts.items()]
    return BarChart.of(f"{title} for {money.period}", bars)


def _cost_bars(costs: Mapping[str, Interval], main: str, money: Money, is_partial: bool = False) -> BarChart:
    """A bar for each cost. If the main one is a gain, they are drawn as earnings."""
    are_gains = costs[main].estimate < 0
    bars = []
    for label, cost in costs.items():
        text = f"{'Earns' if cost.estimate < 0 else 'Costs'} {money.per_period(abs(cost.estimate))}"
        bars.append(Bar(label, text, cost.negated() if are_gains else cost, label == main))
    title = f"What each way of deciding {'earns' if are_gains else 'costs'}"
    return BarChart.of(title + (", as far as is known" if is_partial else ""), bars)


def _cost_chart(verdict: Verdict, featured: str) -> BarChart:
    """The costs of the baseline, what needs no model, and the featured method. The advice stands out."""
    results = verdict.comparison.results
    names = [BASELINE, verdict.comparison.baseline.method, *WITHOUT_A_MODEL, featured]
    shown, log = [results[name] for name in names if name in results], verdict.comparison.setup.log
    if log:  # Where a fixed rule leaves little choice, what needs no model only repeats it.
        today = results[BASELINE]
        shown = [each for each in shown if each is today or each.cost.estimate != today.cost.estimate]
    costs = {verdict.named(each): each.cost for each in shown}
    main = verdict.named(results[verdict.comparison.advice()])
    costs.setdefault(main, results[verdict.comparison.advice()].cost)
    return _cost_bars(costs, main, verdict.money, is_partial=bool(log and log.n_without_cost))


def _saving_chart(verdict: Verdict, featured: str) -> BarChart | None:
    """The featured method's saving over the baseline. A log has the saving over both of its baselines."""
    comparison, money = verdict.comparison, verdict.money
    own, savings = verdict.policy(comparison.results[featured]), {}
    if comparison.setup.log:
        chosen = comparison.chosen
        savings[f"{verdict.policy(chosen)}, over today's actions"] = comparison.over_today[chosen.method]
        if featured != "constant" and comparison.over_today["constant"].variance:
            savings[f"{own}, over {verdict.policy(comparison.results['constant'])}"] = (
                comparison.over_constant[featured]
            )
    elif featured != comparison.baseline.method:
        savings[f"{own}, over {verdict.policy(comparison.baseline)}"] = comparison.savings[featured]
    bars = [
        Bar(
            label,
            money.quoted_with_span(each.interval),
            each.interval,
            each.is_shown,
        )
        for label, each in savings.items()
    ]
    title = "Saving" if any(bar.is_main for bar in bars) else "Unproven saving"
    return BarChart.of(f"{title} for {money.period}", bars) if bars else None


def _importance_chart(importances: Sequence[ColumnImportance], money: Money) -> BarChart | None:
    """The most valuable columns, without those that never changed a cost."""
    savings = dict([each for each in importances if each.saving.margin][:MAX_BARS])
    clear = [column for column, saving in savings.items() if saving.low > 0]
    return _money_chart("What each column is worth", savings, clear, money) if savings else None


def _periods(comparison: Comparison) -> list[tuple[str, int, float, float]]:
    """With times, for each tested period: its first and last time, its rows, and both costs."""
    setup = comparison.setup
    times, column = setup.split_plan.problem.times, setup.inputs.roles.time
    if times is None or column is None or len(setup.splits) < 2:
        return []
    cells = setup.inputs.labelled.sheet.cells[column]
    periods = []
    for split in setup.splits:
        (rows,) = split.test.nonzero()
        ends = dict.fromkeys(cells[int(rows[at])] for at in (times[rows].argmin(), times[rows].argmax()))
        before, after = (
            each.paid.by_split[0, split.number] for each in (comparison.baseline, comparison.chosen)
        )
        periods.append((" to ".join(ends), len(rows), before, after))
    return periods


def _with_probabilities(comparison: Comparison) -> MethodResult | None:
    """The chosen method if it is a model with probabilities, or else the cheapest that is."""
    for result in (comparison.chosen, *comparison.results.values()):
        if result.probabilities is not None and result.method not in WITHOUT_A_MODEL:
            return result
    return None


def evaluation_page(
    evaluation: ModelEvaluation,
    money: Money,
    sentences: Sequence[str],
    assumptions: Sequence[str],
    command_line: str,
) -> str:
    """The report of `evaluate`. The first of the `sentences` is its headline."""
    model, evaluator = evaluation.model, evaluation.evaluator
    costs = {"the model, when it was tested": evaluation.promise.cost} if evaluation.promise else {}
    costs["the model, on these rows"] = evaluation.own.cost
    for result in evaluation.results:
        if result is not evaluation.own:
            costs[f"{simple_policy(result, evaluator).name} ({result.method})"] = result.cost
    saving_chart = None
    if check := evaluation.promise_check:
        savings = {"promised": check.promised, "on these rows": check.realised}
        saving_chart = _money_chart("Saving", savings, ["on these rows"], money)
    has_diagrams = evaluation.own.probabilities is not None and not evaluation.logged
    diagrams = reliabilities(evaluator, evaluation.own) if has_diagrams else []
    return _render(
        "evaluate",
        evaluation=evaluation,
        evaluator=evaluator,
        money=money,
        sentences=sentences,
        assumptions=assumptions,
        command_line=command_line,
        baseline=simple_policy(evaluation.baseline, evaluator).name,
        saving_chart=saving_chart,
        cost_chart=_cost_bars(costs, "the model, on these rows", money),
        diagrams=[(each, reliability_plot(each, model.method)) for each in diagrams],
        cost_sentences=cost_sentences(model.costs),
    )
