"""A random forest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from costbench.learners.exporting import Encoded, SklearnScorer, fitter
from costbench.learners.pool import FEW_ROWS, Member, cross_fitted
from costbench.learners.tree_sum import TreeSum
from costbench.learning.training import Training
from costbench.parts import part


def member(training: Training) -> Member:
    """A random forest, fitted for a pool."""
    return forest_member(training, RandomForestClassifier())


def forest_member(training: Training, estimator: Any) -> Member:
    """Any of scikit-learn's forests, sized for the data, with its out-of-bag scores as the held-out ones."""
    n_rows = len(training.data.y)
    estimator.set_params(
        n_estimators=200 if n_rows <= FEW_ROWS else 100, min_samples_leaf=1 + n_rows // 25_000
    )
    # Out of the bag is not out of the group, nor later. And a heavy row may be in every bag.
    if not training.problem.has_independent_rows or training.weights is not None:
        return cross_fitted(training, fitter(training, estimator, export))
    fit = fitter(training, estimator.set_params(oob_score=True), export)
    model = fit(np.ones(n_rows, bool))
    assert isinstance(model, Encoded) and isinstance(model.scorer, SklearnScorer)
    held_out = np.zeros((n_rows, model.n_classes))
    held_out[:, model.positions] = model.scorer.estimator.oob_decision_function_
    return Member(model, held_out)


def export(estimator: Any) -> "Forest":
    """The fitted estimator as plain arrays."""
    return Forest(TreeSum.join([_tree(tree.tree_) for tree in estimator.estimators_]))


def _tree(tree: Any) -> TreeSum:
    splits = np.column_stack([tree.feature, tree.children_left, tree.children_right])
    return TreeSum.of(tree.children_left < 0, splits, tree.threshold, tree.value[:, 0])


@part("forest", "trees")
@dataclass(frozen=True)
class Forest:
    """A saved forest."""

    trees: TreeSum

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.trees(X.astype(np.float32)) / len(self.trees.roots)  # It was grown in float32.
