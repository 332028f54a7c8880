"""Bagged C4.5 trees, which are plain arrays already."""

from costbench.learners.pool import Member
from costbench.learning.ensemble import Voting
from costbench.learning.training import Training
from costbench.tree.fit import TreeSettings


def member(training: Training) -> Member | None:
    """The bag, fitted for a pool. None for rows with groups or times."""
    if not training.problem.has_independent_rows:  # Out of the bag is not out of the group, nor later.
        return None
    is_base_learner = training.settings.base_learner == TreeSettings()
    ensemble = training.ensemble if is_base_learner else training.bagged(training.trees)
    return Member(ensemble.bag(Voting()), ensemble.training_votes(Voting(out_of_bag=True)))
