"""Extremely randomised trees, which are fitted and saved as any forest is."""

from sklearn.ensemble import ExtraTreesClassifier

from costbench.learners.forest import forest_member
from costbench.learners.pool import Member
from costbench.learning.training import Training


def member(training: Training) -> Member:
    """Extra trees, fitted for a pool."""
    return forest_member(training, ExtraTreesClassifier(max_features=0.33, bootstrap=True))
