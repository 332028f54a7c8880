"""Bagged C4.5 as a pool member. It does not bin its columns, so it can find an exact threshold."""

from dataclasses import replace

import numpy as np

from costbench.learners.bagging import Bag
from costbench.learners.ensemble import Voting
from costbench.learners.pool.pooling import Member, inner_folds
from costbench.learners.training import Training


def bagged_trees(training: Training) -> Member:
    """Bagged C4.5 trees, fitted for a pool."""
    is_base_learner = training.learner is training.trees
    ensemble = training.ensemble if is_base_learner else training.bagged(training.trees)
    bag = ensemble.bag(Voting())
    if training.problem.has_independent_rows and training.weights is None:
        return Member(bag, ensemble.training_votes(Voting(out_of_bag=True)))

    def fit(rows: np.ndarray) -> Bag:
        n_members = ensemble.n_members // 3 + 1  # about as many as vote on a row out of bag
        return replace(ensemble, weights=training.row_weights * rows, n_members=n_members).bag(Voting())

    # Out-of-bag trees have seen a row's group, and later rows. And a heavy row may be in every bag.
    return Member(bag, training.cross_fitted(fit, inner_folds(training)))
