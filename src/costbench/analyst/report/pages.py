"""The reports of `compare` and `evaluate`, as HTML. Everything that comes from a user is escaped.

That of `compare` has the decision and the money first, and the methods after.
"""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from costbench import __version__
from costbench.analyst.compare.candidates import WITHOUT_A_MODEL
from costbench.analyst.compare.comparison import Comparison
from costbench.analyst.compare.setup import Setup
from costbench.analyst.evaluate.monitoring import ModelEvaluation
from costbench.analyst.explain.importance import MAX_COLUMNS, ColumnImportance, column_importances
from costbench.analyst.explain.reliability import reliabilities
from costbench.analyst.report import assumptions
from costbench.analyst.report.charts import Bar, BarChart, budget_plot, reliability_plot
from costbench.analyst.report.money import Money, cases, percent, three_digits
from costbench.analyst.report.verdict import Verdict, describe_simple_policy
from costbench.costs.words import cost_sentences, threshold_sentence
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT, MethodResult
from costbench.evaluation.intervals import Interval
from costbench.methods.for_logs import SHARED

_METACOST = "One decision tree, trained to copy the cheapest decisions of many"
_BAGCOST = "Many decision trees vote, and the action of least expected cost is taken"
_THEN_COSTS = "gives probabilities, and the action of least expected cost is taken."
DESCRIPTIONS = {
    "constant": "The same action for every case, or a limit filled at random. It ignores the data.",
    "costs_only": "No model: each case's own costs, and how common each outcome is overall.",
    "scores": "Your scores, taken for probabilities as they are.",
    "scores_recalibrated": "Your scores, first corrected to match how often each outcome occurred.",
    "rules": "At most eight rules that a person can apply, chosen for cost.",
    "c45": "One decision tree that aims at accuracy, and ignores the costs.",
    "bagging": "Many decision trees vote for the likeliest outcome, and ignore the costs.",
    "metacost": f"{_METACOST}.",
    "metacost_hard": f"{_METACOST}, each of which has one vote.",
    "metacost_oob": f"{_METACOST} that had not seen the row.",
    "metacost_hard_oob": f"{_METACOST} that had not seen the row, each with one vote.",
    "bagcost": f"{_BAGCOST}.",
    "bagcost_hard": f"{_BAGCOST}. Each tree has one vote.",
    "bagcost_laplace": f"{_BAGCOST}. The trees are large, with smoothed leaves.",
    "bagcost_calibrated": f"{_BAGCOST}. The votes are first corrected on held-out rows.",
    "tuned_threshold": "Many decision trees vote, with the threshold that cost least on held-out rows.",
    "laplace_tree": f"One large tree with smoothed leaves {_THEN_COSTS}",
    "weighting": "One decision tree, trained with more weight on the cases whose mistakes cost most.",
    "undersampling": "One decision tree, trained on fewer of the cases whose mistakes are cheap.",
    "oversampling": "One decision tree, trained on repeats of the cases whose mistakes cost most.",
    "adamec": "A sequence of trees (AdaBoost) votes, and the action of least expected cost is taken.",
    "adac2": "A sequence of trees (AdaBoost), with more weight on the cases whose mistakes cost most.",
    "logistic": f"A weighted sum of the columns (logistic regression) {_THEN_COSTS}",
    "cost_logistic": "A weighted sum of the columns, trained directly to lower the cost of its decisions.",
    "forest": f"A random forest of many trees {_THEN_COSTS}",
    "boosting": f"A sequence of small trees (boosting) {_THEN_COSTS}",
    "cost_boosting": "A sequence of small trees, trained directly to lower the cost of its decisions.",
    "recommended": f"A blend of up to seven models {_THEN_COSTS}",
}

_ON_A_LOG = {
    "constant": "The one action that was cheapest for all the tested cases. It fills a limit at random.",
    "costs_only": "No model: each case's own costs, and how common each outcome is after each action.",
    "rules": "At most eight rules that a person can apply, which copy a model's cheapest decisions.",
    "c45": f"One decision tree for each action {_THEN_COSTS}",
    "metacost": DESCRIPTIONS["metacost"],
}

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
        "three_digits": three_digits,
    }
    environment.globals["zip"] = zip
    template = environment.get_template(f"{command}.html.jinja")
    return template.render(command=command, version=__version__, **values)


def _describe(name: str, setup: Setup) -> str:
    """One sentence on what a method is."""
    if name == BASELINE and setup.inputs.current:
        return f"Your current decisions, in the column {setup.inputs.current.column!r}."
    if name == HINDSIGHT:
        return "The one action that turned out cheapest on the tested rows. Training pointed to another."
    if not setup.method(name).is_built_in:
        return "Your own estimator."
    if not setup.log:
        return DESCRIPTIONS[name]
    if name.endswith(SHARED):
        return f"{DESCRIPTIONS[name.removesuffix(SHARED)]} One model serves all actions."
    form = " Each action has a model of its own." if setup.log.shows.sum() > 1 else ""
    return _ON_A_LOG.get(name) or DESCRIPTIONS[name] + form


def comparison_page(verdict: Verdict) -> str:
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
        comparison=comparison,
        setup=setup,
        inputs=setup.inputs,
        evaluator=evaluator,
        money=money,
        cost_chart=_cost_chart(verdict, comparison.chosen.method if setup.log else featured),
        saving_chart=_saving_chart(comparison, featured, money),
        budget_plots=[budget_plot(curve, len(evaluator.rows), money) for curve in verdict.budgets],
        importances=importances,
        importance_chart=_importance_chart(importances, money),
        most_columns=MAX_COLUMNS,
        periods=_periods(comparison),
        scored=scored,
        diagrams=[(each, reliability_plot(each, scored.method)) for each in diagrams if scored],
        threshold=None if setup.inputs.limits else threshold_sentence(setup.inputs.stated),
        descriptions={name: _describe(name, setup) for name in comparison.results},
    )


def _money_chart(title: str, amounts: Mapping[str, Interval], main: Container[str], money: Money) -> BarChart:
    """A bar for each labelled amount. Those whose labels are in `main` stand out."""
    bars = [Bar(label, money.quoted(each.estimate), each, label in main) for label, each in amounts.items()]
    return BarChart.of(f"{title} for {money.period}", bars)


def _cost_chart(verdict: Verdict, featured: str) -> BarChart:
    """The costs of the baseline, of what needs no model, and of the featured method."""
    results = verdict.comparison.results
    names = [BASELINE, verdict.comparison.baseline.method, *WITHOUT_A_MODEL, featured]
    shown, log = [results[name] for name in names if name in results], verdict.comparison.setup.log
    if log:  # Where a fixed rule leaves little choice, what needs no model only repeats it.
        today = results[BASELINE]
        shown = [each for each in shown if each is today or each.cost.estimate != today.cost.estimate]
    costs = {verdict.named(each): each.cost for each in shown}
    title = "Known cost" if log and log.n_without_cost else "Cost"
    return _money_chart(title, costs, [verdict.named(results[featured])], verdict.money)


def _saving_chart(comparison: Comparison, featured: str, money: Money) -> BarChart | None:
    """The featured method's saving over the baseline. A log has the saving over both of its baselines."""
    savings = {}
    if comparison.setup.log:
        chosen = comparison.chosen.method
        savings[f"{chosen} over today's actions"] = comparison.over_today[chosen]
        if featured != "constant" and comparison.over_today["constant"].variance:
            savings[f"{featured} over the best single action"] = comparison.over_constant[featured]
    elif featured != comparison.baseline.method:
        savings[f"{featured} over {comparison.baseline.method}"] = comparison.savings[featured]
    bars = [
        Bar(
            label,
            f"{money.quoted(each.estimate)} ({money.quoted_span(each.interval)})",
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
    evaluation: ModelEvaluation, money: Money, sentences: Sequence[str], command_line: str
) -> str:
    """The report of `evaluate`. The first of the `sentences` is its headline."""
    model, evaluator = evaluation.model, evaluation.evaluator
    costs = {"when it was tested": evaluation.promise.cost} if evaluation.promise else {}
    costs["on these rows"] = evaluation.own.cost
    for result in evaluation.results:
        if result is not evaluation.own:
            costs[f"{describe_simple_policy(result, evaluator)} ({result.method})"] = result.cost
    saving_chart = None
    if check := evaluation.promise_check:
        savings = {"promised": check.promised, "on these rows": check.realised.interval}
        saving_chart = _money_chart("Saving", savings, ["on these rows"], money)
    has_diagrams = evaluation.own.probabilities is not None and not evaluation.logged
    diagrams = reliabilities(evaluator, evaluation.own) if has_diagrams else []
    return _render(
        "evaluate",
        evaluation=evaluation,
        evaluator=evaluator,
        money=money,
        sentences=sentences,
        assumptions=assumptions.of_evaluation(evaluation.group, evaluation.logged, evaluator),
        command_line=command_line,
        saving_chart=saving_chart,
        cost_chart=_money_chart("Cost", costs, ["on these rows"], money),
        diagrams=[(each, reliability_plot(each, model.method)) for each in diagrams],
        cost_sentences=cost_sentences(model.costs),
    )
