"""Histogram gradient boosting on the log loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from costbench.learners.exporting import fitter, from_logits
from costbench.learners.pool import Member, cross_fitted
from costbench.learners.tree_sum import TreeSum
from costbench.learning.training import Training
from costbench.parts import part


def member(training: Training) -> Member:
    """Boosted trees, fitted for a pool."""
    estimator = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=40 if len(training.data.y) <= 5_000 else 80,
        max_depth=4,
        min_samples_leaf=5,
        l2_regularization=1,
        max_features=0.5,
        max_bins=63,
        early_stopping=False,
    )
    return cross_fitted(training, fitter(training, estimator, export))


def export(estimator: HistGradientBoostingClassifier) -> "Boosted":
    """The fitted estimator as plain arrays."""
    # scikit-learn has no public way to these trees, so every export is checked against its model.
    trees_by_logit = zip(*estimator._predictors, strict=True)
    sums = [TreeSum.join([_tree(tree.nodes) for tree in trees]) for trees in trees_by_logit]
    return Boosted(sums, estimator._baseline_prediction)


def _tree(nodes: np.ndarray) -> TreeSum:
    splits = np.column_stack([nodes["feature_idx"], nodes["left"], nodes["right"]])
    return TreeSum.of(nodes["is_leaf"] > 0, splits, nodes["num_threshold"], nodes["value"][:, None])


@part("boosted", "trees", "baseline")
@dataclass(frozen=True)
class Boosted:
    """Saved boosted trees."""

    trees: Sequence[TreeSum]  # [logit]
    baseline: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return from_logits(np.hstack([trees(X) for trees in self.trees]) + self.baseline)
