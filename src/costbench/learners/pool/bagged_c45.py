"""Bagged C4.5 trees. They alone cut between any two values, and so find a rule's exact threshold."""

from dataclasses import replace
from functools import partial

import numpy as np

from costbench.learners.bagging import Bag
from costbench.learners.ensemble import Ensemble, Voting
from costbench.learners.pool.pooling import Member, cross_fitted
from costbench.learners.training import Training


def bagged_trees(training: Training) -> Member:
    """The bag, fitted for a pool."""
    is_base_learner = training.learner is training.trees
    ensemble = training.ensemble if is_base_learner else training.bagged(training.trees)
    if training.problem.has_independent_rows and training.weights is None:
        return Member(ensemble.bag(Voting()), ensemble.training_votes(Voting(out_of_bag=True)))
    # Out of the bag is not out of the group, nor later. And a heavy row may be in every bag.
    return cross_fitted(training, partial(_bag, ensemble, training.row_weights))


def _bag(ensemble: Ensemble, weights: np.ndarray, rows: np.ndarray) -> Bag:
    """The bag for a mask of the training rows. An inner fold's has as many trees as are out of a bag."""
    if rows.all():
        return ensemble.bag(Voting())
    return replace(ensemble, weights=weights * rows, n_members=ensemble.n_members // 3 + 1).bag(Voting())
