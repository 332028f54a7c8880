"""Boosting with drawn cuts, which is smoother, and finds columns that matter only together."""

from costbench.learners.boosting import boosted_member
from costbench.learners.pool import Member
from costbench.learning.training import Training


def member(training: Training) -> Member:
    """The boosted trees, fitted for a pool."""
    return boosted_member(training, learning_rate=0.25, random_cuts=True)
