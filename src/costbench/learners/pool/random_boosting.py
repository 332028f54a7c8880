"""Boosting with drawn cuts, which is smoother, and finds columns that matter only together."""

from costbench.learners.pool.boosting import MANY_ROWS, boost
from costbench.learners.pool.pooling import Member
from costbench.learners.training import Training


def member(training: Training) -> Member:
    """The boosted trees, fitted for a pool."""
    depth = 5 if len(training.data.y) > MANY_ROWS else 4
    return boost(training, depth, learning_rate=0.25, random_cuts=True).member
