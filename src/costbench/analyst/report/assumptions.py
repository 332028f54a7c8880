"""What no check can see, and a saving therefore assumes. Every verdict says these."""

import numpy as np

from costbench.analyst.inputs import Inputs
from costbench.analyst.logs.reading import ESTIMATE, RANDOM, LoggedActions
from costbench.analyst.report.money import percent
from costbench.common.errors import listing
from costbench.costs.arrays import Costs
from costbench.evaluation.evaluator import Evaluator
from costbench.evaluation.logs.evaluator import LogEvaluator
from costbench.evaluation.logs.overlap import Log
from costbench.problems.problem import Kind

NO_EFFECT = (
    "The action does not change the outcome: each case would have had the same outcome whichever action it "
    "got. An offer or a treatment breaks this."
)
RIGHT_COSTS = "The costs are right, and are all the costs that matter."
ALL_CASES = (
    "The rows are a fair sample of all the cases to be decided, including any that you turn away today."
)


def of_comparison(inputs: Inputs, log: Log | None) -> list[str]:
    """What the verdict of `compare` assumes."""
    time = inputs.roles.time
    first, cases = _about_actions(inputs.logged, log, inputs.costs)
    sentences = [
        first,
        "Every column that the model uses is known when the decision is made.",
        *cases,
        f"The future will be like the periods that were tested, by {time!r}."
        if time
        else "New cases will be like these. No dates were used, so a change over time would not show.",
        _independence(inputs.roles.group),
        RIGHT_COSTS,
    ]
    if any(column.until not in ("", column.name) for column in inputs.labelled.dataset.columns):
        sentences.insert(2, f"The decision was made at the time in {inputs.roles.decision!r}.")
    if texts := [column.name for column in inputs.labelled.dataset.columns if column.kind is Kind.TEXT]:
        sentences.insert(2, f"Nothing in the text of {listing(texts)} was written after the decision.")
    if inputs.scores:
        sentences.append("Your scores do not come from a model that learnt from these rows.")
    n_rows, per_year = inputs.n_limited_rows, inputs.options.per_year
    sentences += _yearly(per_year)
    for action, limit in inputs.limits.items():
        if per_year and limit.share(n_rows) != limit.share(round(per_year)):
            share = percent(min(float(limit.share(n_rows)), 1))
            sentences.append(f"All year, {share} of the cases may get {action}: {limit} in every {n_rows:,}.")
    return sentences


def of_evaluation(
    group: str | None, logged: LoggedActions | None, evaluator: Evaluator, per_year: float | None
) -> list[str]:
    """What the verdict of `evaluate` assumes."""
    log = evaluator.scores.log if isinstance(evaluator, LogEvaluator) else None
    first, cases = _about_actions(logged, log, evaluator.costs)
    return [first, *cases, _independence(group), RIGHT_COSTS, *_yearly(per_year)]


def as_lines(sentences: list[str]) -> list[str]:
    """The assumptions as a list for a terminal."""
    return ["", "This assumes:", *(f"- {sentence}" for sentence in sentences)]


def hidden_outcomes(log: Log, costs: Costs) -> list[str]:
    """What is assumed of each action whose cost needs an outcome that its rows lack."""
    return [
        f"The rows that got {costs.actions[action]!r} have no outcome. So that action is taken to change "
        "nobody's outcome, and only to hide it, as declining a loan does. For a control group, that is wrong."
        for action in np.flatnonzero(log.hides & log.needs_outcome)
    ]


def _about_actions(logged: LoggedActions | None, log: Log | None, costs: Costs) -> tuple[str, list[str]]:
    """What lets the rows speak for actions that they did not get, and what else is assumed of the cases."""
    if logged is None or log is None:
        return NO_EFFECT, [ALL_CASES]
    cases = [ALL_CASES, "One case's action does not change another case's outcome."]
    cases += hidden_outcomes(log, costs)
    action, propensity = logged.columns.action, logged.columns.propensity
    if propensity == RANDOM:
        return f"The actions in {action!r} were given at random, with the same chances for every case.", cases
    if propensity != ESTIMATE:
        return f"The actions in {action!r} were drawn with the chances in {propensity!r}.", cases
    if log.propensities.is_fixed_rule:
        return (
            f"The chances of the actions in {action!r} are estimated, and taken to be those of a fixed rule. "
            "That rule goes on deciding as it has, even where it uses what is not in the table.",
            cases,
        )
    return (
        f"The chances of the actions in {action!r} (the propensities) are estimated, so everything behind "
        "the past decisions must be in the table. If whoever decided knew more, the saving may be far out.",
        cases,
    )


def _yearly(per_year: float | None) -> list[str]:
    if per_year is None:
        return []
    return [
        f"A yearly figure is that of one case times {per_year:,.0f}. So the number of cases, their mix and "
        "the costs stay as they are all year, and running the model costs nothing."
    ]


def _independence(group: str | None) -> str:
    if group:
        return f"Rows with the same {group!r} belong together, and other rows are unrelated."
    return "Each row is a different case: no customer has several."
