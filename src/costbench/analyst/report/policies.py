"""The ways of deciding that need no model, as a reader would call them."""

from typing import NamedTuple

import numpy as np

from costbench.common.errors import listing
from costbench.costs.arrays import Costs
from costbench.costs.cells import action_phrase
from costbench.evaluation.evaluator import BASELINE, Evaluator, MethodResult
from costbench.evaluation.logs.evaluator import LogEvaluator


class Policy(NamedTuple):
    """One way of deciding, in two forms."""

    name: str  # as in "it saves 5 over always predicting bad"
    order: str  # as in "so always predict bad"


def simple_policy(result: MethodResult, evaluator: Evaluator) -> Policy:
    """The user's own decisions, or the constant's."""
    costs, is_log = evaluator.costs, isinstance(evaluator, LogEvaluator)
    if result.method == BASELINE:
        name = "today's actions" if is_log else "the current decisions"
        return Policy(name, f"keep {name}")
    used = np.bincount(result.decisions, minlength=len(costs.actions))
    if is_log:
        return _giving(_who_gets_what(costs, result.decisions))
    if limited := [costs.actions[action] for action in costs.limits if used[action]]:
        return _giving(f"{listing(limited)} to cases drawn at random")
    action = costs.actions[used.argmax()]
    if np.count_nonzero(used) > 1:  # The folds' training rows suggested different ones.
        return Policy("one action for all", "take one action for all")
    verb = "predict" if action in costs.classes else "choose"
    return Policy(f"always {action_phrase(action, costs.classes)}", f"always {verb} {action}")


def _giving(what: str) -> Policy:
    return Policy(f"giving {what}", f"give {what}")


def _who_gets_what(costs: Costs, decisions: np.ndarray) -> str:
    """A single action on a log, where a limit or a lack of evidence may keep it from some cases."""
    taken = np.unique(decisions)
    if len(taken) == 1:
        return f"everyone the action {str(costs.actions[taken[0]])!r}"
    if limited := [costs.actions[action] for action in costs.limits if action in taken]:
        return f"{listing(limited)} to cases drawn at random, up to the limit"
    assert costs.choices  # Nothing else makes a constant vary.
    n_open = costs.choices.is_open.sum(axis=1)
    preferred = np.bincount(decisions[n_open == n_open.max()]).argmax()
    return f"{str(costs.actions[preferred])!r} wherever similar cases have had it"
