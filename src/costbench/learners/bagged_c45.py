"""Bagged C4.5 trees, which are plain arrays already."""

from dataclasses import replace
from functools import partial

import numpy as np

from costbench.learners.pool import Member, cross_fitted
from costbench.learning.bagging import Bag
from costbench.learning.ensemble import Voting
from costbench.learning.training import Training
from costbench.tree.fit import TreeSettings


def member(training: Training) -> Member | None:
    """The bag, fitted for a pool. None for rows with groups or times."""
    if not training.problem.has_independent_rows:  # Out of the bag is not out of the group, nor later.
        return None
    if training.weights is not None:  # A heavy row may be in every bag.
        return cross_fitted(training, partial(_weighted_bag, training, training.weights))
    is_base_learner = training.settings.base_learner == TreeSettings()
    ensemble = training.ensemble if is_base_learner else training.bagged(training.trees)
    return Member(ensemble.bag(Voting()), ensemble.training_votes(Voting(out_of_bag=True)))


def _weighted_bag(training: Training, weights: np.ndarray, rows: np.ndarray) -> Bag:
    """The bag for a mask of the training rows."""
    return replace(training.bagged(training.trees), weights=weights * rows).bag(Voting())
