"""One sentence on each method, for the report."""

from costbench.analyst.compare.setup import Setup
from costbench.evaluation.evaluator import BASELINE, HINDSIGHT
from costbench.methods.for_logs import SHARED

_METACOST = "One decision tree, trained to copy the cheapest decisions of many"
_BAGCOST = "Many decision trees vote, and the action that is cheapest on average is taken"
_THEN_COSTS = "gives probabilities, and the action that is cheapest on average is taken."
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
    "bagcost_calibrated": f"{_BAGCOST}. The votes are first corrected on rows that were kept aside.",
    "tuned_threshold": "Many decision trees vote, with the threshold that cost least on unseen rows.",
    "laplace_tree": f"One large tree with smoothed leaves {_THEN_COSTS}",
    "weighting": "One decision tree, trained with more weight on the cases whose mistakes cost most.",
    "undersampling": "One decision tree, trained on fewer of the cases whose mistakes are cheap.",
    "oversampling": "One decision tree, trained on repeats of the cases whose mistakes cost most.",
    "adamec": "A sequence of trees (AdaBoost) votes, and the action that is cheapest on average is taken.",
    "adac2": "A sequence of trees (AdaBoost), with more weight on the cases whose mistakes cost most.",
    "logistic": f"A weighted sum of the columns (logistic regression) {_THEN_COSTS}",
    "cost_logistic": "A weighted sum of the columns, trained directly to lower the cost of its decisions.",
    "forest": f"A random forest of many trees {_THEN_COSTS}",
    "boosting": f"A sequence of small trees (boosting) {_THEN_COSTS}",
    "cost_boosting": "A sequence of small trees, trained directly to lower the cost of its decisions.",
    "recommended": f"A blend of up to eleven models {_THEN_COSTS}",
}

_ON_A_LOG = {
    "constant": "The one action that was cheapest for all the tested cases. It fills a limit at random.",
    "costs_only": "No model: each case's own costs, and how common each outcome is after each action.",
    "rules": "At most eight rules that a person can apply, which copy a model's cheapest decisions.",
    "c45": f"One decision tree for each action {_THEN_COSTS}",
    "metacost": DESCRIPTIONS["metacost"],
}


def describe(name: str, setup: Setup) -> str:
    """One sentence on what a method is."""
    if name == BASELINE and setup.inputs.current:
        return f"Your current decisions, in the column {setup.inputs.current.column!r}."
    if name == HINDSIGHT:
        return "The one action that turned out cheapest on the tested rows. Training pointed to another."
    if not setup.method(name).is_built_in:
        return "Your own estimator."
    if name == "recommended" and setup.monotone:
        return f"A blend of three models that keep the required order {_THEN_COSTS}"
    if not setup.log:
        return DESCRIPTIONS[name]
    if name.endswith(SHARED):
        return f"{DESCRIPTIONS[name.removesuffix(SHARED)]} One model serves all actions."
    form = " Each action has a model of its own." if setup.log.shows.sum() > 1 else ""
    return _ON_A_LOG.get(name) or DESCRIPTIONS[name] + form
