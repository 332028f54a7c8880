"""Propensities: the chance that each row of a log had of getting each action."""

from dataclasses import dataclass, replace

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.common.threads import map_in_threads, one_blas_thread
from costbench.learners.models import one_hot
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.for_logs import HELPER
from costbench.problems.problem import Column, Problem
from costbench.problems.splits import KFold, Split, count_units

# Below a least chance, too few rows like this one got the action to show what it does. None is ever clipped.
_LEAST_KNOWN = 0.01
_ENOUGH_ROWS = 200  # In a large table, a smaller known chance will do if it would give so many.
_LEAST_ESTIMATED = 0.05  # A model's small chances are its least sure.
_PART_OF_SHARE = 0.25  # For a rare action, this much of its share of all rows will do.
_PART_OF_EVEN = 0.4  # A model blurs the edge of where an action was possible. This is about its middle.
_FEWEST_LACKING = 10  # rows that would have got an action, had it been possible
_LEAST_OVERLAP = 0.2  # of the rows. A model of a fixed rule is in doubt about fewer, near the rule's edge.
_FOLDS = 3


@dataclass(frozen=True)
class Propensities:
    """How the actions of a log were given."""

    chances: np.ndarray  # [row, action]
    is_possible: np.ndarray  # [row, action]: whether the chance is large enough to learn from

    @property
    def is_fixed(self) -> np.ndarray:
        """[row]: whether it was bound to get one action."""
        return self.is_possible.sum(axis=1) == 1

    @property
    def is_fixed_rule(self) -> bool:
        """Whether every row was."""
        return bool(self.is_fixed.all())


def of_fixed_rule(problem: Problem, n_actions: int) -> Propensities:
    """For a log in which no row could have got another action."""
    chances = one_hot(problem.logged_actions, n_actions)
    return Propensities(chances, chances > 0)


def of_lottery(problem: Problem, n_actions: int) -> Propensities:
    """For actions that were given at random, with the same chances for all rows."""
    chances = np.tile(action_shares(problem, n_actions), (len(problem.data.y), 1))
    return _with_one_possible(chances, chances >= _least_known(problem))


def from_own_chances(
    problem: Problem, own: np.ndarray, n_actions: int, settings: TrainingSettings, seed: int
) -> Propensities:
    """From each row's known chance of the action that it got. The other possible actions share the rest."""
    got = one_hot(problem.logged_actions, n_actions) > 0
    rest = 1 - own
    is_open = rest >= _least_known(problem)
    taken = got[is_open].any(axis=0)
    could_get = np.tile(taken if taken.sum() > 1 else got.any(axis=0), (len(own), 1))
    if taken.sum() > 2:
        weighted = replace(problem, weights=problem.row_weights / own).for_training(is_open)
        could_get[is_open] &= ~_never_given(weighted, own[is_open], n_actions, settings, seed)
    others = could_get & ~got
    n_others = np.maximum(others.sum(axis=1, keepdims=True), 1)
    chances = np.where(got, own[:, None], others * rest[:, None] / n_others)
    if taken.sum() > 2:  # Whether an action is possible must not depend on whether the row got it.
        return _with_one_possible(chances, could_get & is_open[:, None])
    return _with_one_possible(chances, chances >= _least_known(problem))


def estimated(problem: Problem, n_actions: int, settings: TrainingSettings, seed: int) -> Propensities:
    """From a model of the actions. If it is sure of nearly all, they are taken to follow a fixed rule."""
    chances = action_model_chances(problem, n_actions, settings, seed)
    found = _with_one_possible(chances, _large_enough(chances))
    return found if (~found.is_fixed).mean() >= _LEAST_OVERLAP else of_fixed_rule(problem, n_actions)


def action_shares(problem: Problem, n_actions: int) -> np.ndarray:
    """[action]: the share of the cases that got it."""
    totals = np.bincount(problem.logged_actions, problem.weights, n_actions)
    return totals / totals.sum()


def action_model_chances(
    problem: Problem, n_actions: int, settings: TrainingSettings, seed: int
) -> np.ndarray:
    """[row, action]: its chance by a model of the predictors and the time, which has not seen the row."""
    taken, labels = np.unique(problem.logged_actions, return_inverse=True)
    chances = np.tile(action_shares(problem, n_actions), (len(labels), 1))
    if len(taken) < 2 or count_units(problem) < _FOLDS:
        return chances
    data = replace(problem.data, y=labels, classes=tuple(map(str, taken)))
    if problem.times is not None:  # The way of giving the actions may have changed.
        data = data.with_column(Column("time"), problem.times)
    of_actions = Problem(data, problem.groups, weights=problem.weights)

    def held_out(split: Split) -> np.ndarray:
        training = Training(of_actions.for_training(split.train), derive_seed(seed, "actions", split.number))
        features, training = training.for_method(takes_table=False)
        return HELPER.estimate(training).probabilities(features(data.X[split.test], data.columns))

    splits = KFold(_FOLDS).split(of_actions, derive_seed(seed, "actions"))
    with one_blas_thread():
        for split, own in zip(splits, map_in_threads(held_out, splits, settings.threads), strict=True):
            chances[np.ix_(split.test, taken)] = own
    return chances


def _never_given(
    weighted: Problem, own: np.ndarray, n_actions: int, settings: TrainingSettings, seed: int
) -> np.ndarray:
    """[row, action]: whether rows like it never get the action, which a row's own chance does not say.

    The rows are weighted by one over that. So all the actions that a kind of row can get are equally common.
    """
    evened = action_model_chances(weighted, n_actions, settings, seed)
    is_rare = evened < _PART_OF_EVEN * evened.max(axis=1, keepdims=True)
    # With large weights the model is noisy. So the action must be clearly lacking in those rows.
    n_expected = (1 - own) / (len(np.unique(weighted.logged_actions)) - 1) @ is_rare
    weight_seen = weighted.row_weights @ (one_hot(weighted.logged_actions, n_actions) * is_rare)
    is_lacking = weight_seen < _PART_OF_EVEN * ((weighted.row_weights * own) @ is_rare)
    return is_rare & is_lacking & (n_expected >= _FEWEST_LACKING)


def _least_known(problem: Problem) -> float:
    return min(_LEAST_KNOWN, _ENOUGH_ROWS / len(problem.data.y)) - 1e-9  # 1 - 0.99 must not fall below 0.01.


def _large_enough(chances: np.ndarray) -> np.ndarray:
    """[row, action]: whether a model's chance is large enough to learn from."""
    return chances > np.minimum(_LEAST_ESTIMATED, _PART_OF_SHARE * chances.mean(axis=0))


def _with_one_possible(chances: np.ndarray, is_possible: np.ndarray) -> Propensities:
    """A row with no possible action gets its likeliest."""
    likeliest = one_hot(chances.argmax(axis=1), chances.shape[1]) > 0
    return Propensities(chances, np.where(is_possible.any(axis=1, keepdims=True), is_possible, likeliest))
