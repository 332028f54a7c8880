"""Extremely randomised trees: a forest whose cuts are drawn, which smooths its boundaries."""

import numpy as np

from costbench.learners.forest import forest_member
from costbench.learners.pool import Member
from costbench.learning.training import Training

MAX_TRIED = 100  # columns at each node


def member(training: Training) -> Member:
    """Extra trees, fitted for a pool."""
    return training.once(_fit)[0]


def column_gains(training: Training) -> np.ndarray:
    """[column]: how much the trees got out of it."""
    return training.once(_fit)[1]


def _fit(training: Training) -> tuple[Member, np.ndarray]:
    half = (len(training.data.columns) + 1) // 2
    return forest_member(training, min(half, MAX_TRIED), random_cuts=True)
