"""Monotone constraints: a class's probability never falls as a column rises.

The learners that keep them have a score for each class, and a softmax turns the scores into probabilities.
As a constrained column rises, its class's score may only rise, and every other score may only fall. So the
class's odds against each other class never fall, whatever the other columns hold, and however many of those
are constrained. Weights on the classes multiply those odds by constants, which changes nothing in that.
"""

from typing import NamedTuple

import numpy as np

from costbench.problems.problem import Dataset


class Constraint(NamedTuple):
    """A numeric column, and the class that its rise never makes less likely."""

    column: str
    label: int  # the class's position


Constraints = tuple[Constraint, ...]


def score_signs(constraints: Constraints, data: Dataset) -> np.ndarray | None:
    """[class, column]: 1 where the score may only rise, -1 where it may only fall, and 0 where it is free.

    It is None if there are no constraints.
    """
    if not constraints:
        return None
    # A derived column may have the same name as one of the table's own numbers, but it comes after them.
    names = [column.name if column.is_numeric else None for column in data.columns]
    signs = np.zeros((len(data.classes), len(names)), np.int64)
    for name, label in constraints:
        signs[:, names.index(name)] = np.where(np.arange(len(signs)) == label, 1, -1)
    return signs
