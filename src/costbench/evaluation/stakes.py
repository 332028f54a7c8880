"""What one error costs, and how much an interval allows for an error that the tested rows did not show."""

from typing import NamedTuple

import numpy as np

from costbench.costs.arrays import Costs, regrets
from costbench.evaluation.held_out import Evaluation

_CLOSE_CALLS = 5  # rows on which two methods that always agreed might yet differ


class Stakes(NamedTuple):
    """[scenario]: what one wrong action costs, on the class where that is most and where it is least."""

    highest: np.ndarray
    lowest: np.ndarray

    @property
    def on_close_calls(self) -> np.ndarray:
        """The standard deviation of what a few rows cost on which either action is about as good."""
        return np.sqrt(_CLOSE_CALLS * self.lowest * self.highest)


def error_stakes(costs: Costs, y: np.ndarray) -> Stakes:
    """The highest and the lowest cost of an error, over the classes whose errors cost anything.

    A class's cost is the root mean square regret, over its rows and the wrong actions.
    """
    by_class = []
    for label in np.unique(y):
        squares = regrets(costs.for_rows(y == label).values)[..., label] ** 2  # [scenario, row, action]
        by_class.append(np.sqrt(squares.sum(axis=2).mean(axis=1) / max(len(costs.actions) - 1, 1)))
    stakes = np.array(by_class)
    highest = stakes.max(axis=0)
    return Stakes(highest, np.where(stakes > 0, stakes, highest).min(axis=0))


def unseen_errors(difference: Evaluation, stakes: Stakes) -> np.ndarray:
    """[scenario]: how much to allow for an error that one of two methods could have made, and did not.

    It is one error of the highest stake, unless the methods never disagree. They would then do so only on
    close calls, where that error's chance is about the lowest stake over the highest.
    """
    disagree = difference.by_row.any(axis=1)
    return np.where(disagree, stakes.highest, np.minimum(stakes.on_close_calls, stakes.highest))


def unseen_errors_by_end(
    difference: Evaluation, stakes: Stakes, second_risk: np.ndarray | float = np.inf
) -> np.ndarray:
    """[(low end, high end), scenario]: the same for each end of the interval on a difference.

    An error of the second method would lower the difference, and it costs at most `second_risk`. The close
    calls are the least at either end: where errors cost about alike, they outweigh one of the highest stake.
    """
    disagree = difference.by_row.any(axis=1)
    one_error = np.array([np.minimum(second_risk, stakes.highest), stakes.highest])
    return np.maximum(one_error * disagree, stakes.on_close_calls)


def risk_of_constant(regret: Evaluation) -> np.ndarray:
    """[scenario]: the most that an error of the constant can cost, from what it paid above perfect decisions.

    It treats all rows alike, so it has shown every error that it can make. Whoever always declines cannot
    approve a bad loan.
    """
    return regret.by_row.max(axis=1)
