"""Extremely randomised trees: a forest whose cuts are drawn, which smooths its boundaries."""

from costbench.learners.pool.features import half_of_the_columns
from costbench.learners.pool.forest import forest_member
from costbench.learners.pool.pooling import Member
from costbench.learners.training import Training


def member(training: Training) -> Member:
    """Extra trees, fitted for a pool."""
    return forest_member(training, half_of_the_columns(training), random_cuts=True)
