"""The pooled scikit-learn models as plain arrays, since its own objects do not open in its next version."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sklearn
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from costbench.analyst.tree_sum import TreeSum
from costbench.learning.calibration import Calibrated
from costbench.learning.encoding import Encoder
from costbench.learning.models import Model
from costbench.learning.softmax import softmax
from costbench.learning.stacking import Margins, coupled
from costbench.learning.wrapped import Wrapped

Scorer = Callable[[np.ndarray], np.ndarray]  # from encoded rows to probabilities of the classes it saw
_BATCH = 1_000  # rows; a kernel takes memory for each row and support vector


def _from_logits(logits: np.ndarray) -> np.ndarray:
    """A single column is the second class's log odds."""
    return softmax(np.pad(logits.T, ((int(logits.shape[1] == 1), 0), (0, 0)))).T


@dataclass(frozen=True)
class Linear:
    coefficients: np.ndarray  # [logit, column]
    intercepts: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return _from_logits(X @ self.coefficients.T + self.intercepts)


@dataclass(frozen=True)
class Forest:
    trees: TreeSum

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.trees(X.astype(np.float32)) / len(self.trees.roots)  # It was grown in float32.


@dataclass(frozen=True)
class Boosted:
    trees: Sequence[TreeSum]  # [logit]
    baseline: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return _from_logits(np.hstack([trees(X) for trees in self.trees]) + self.baseline)


@dataclass(frozen=True)
class KernelMachine:
    vectors: Sequence[np.ndarray]  # [class][support vector, column]
    weights: Sequence[np.ndarray]  # [class][support vector, each other class]
    intercepts: np.ndarray  # [pair of classes]
    gamma: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.vstack([self._score(X[at : at + _BATCH]) for at in range(0, len(X), _BATCH)])

    def _score(self, X: np.ndarray) -> np.ndarray:
        pulls = np.array(
            [rbf_kernel(X, v, self.gamma) @ w for v, w in zip(self.vectors, self.weights, strict=True)]
        )
        first, second = np.triu_indices(len(pulls), 1)
        margins = pulls[first, :, second - 1] + pulls[second, :, first]
        return coupled(margins.T + self.intercepts, len(pulls))


@dataclass(frozen=True)
class Portable:
    encoder: Encoder
    scorer: Scorer
    positions: np.ndarray  # of the scorer's classes, among all
    n_classes: int

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        result = np.zeros((len(X), self.n_classes))
        if len(X):
            result[:, self.positions] = self.scorer(self.encoder(X))
        return result


def portable(model: Model, sample: np.ndarray) -> Model:
    """`model` without scikit-learn objects. The two must agree on the `sample` rows."""
    if isinstance(model, Calibrated):
        return replace(model, models=[portable(member, sample) for member in model.models])
    wrapped = model.svm if isinstance(model, Margins) else model
    if not isinstance(wrapped, Wrapped):
        return model
    assert isinstance(wrapped.transform, Encoder)
    copy = Portable(wrapped.transform, _scorer(wrapped.estimator), wrapped.positions, wrapped.n_classes)
    if not np.allclose(copy.probabilities(sample), model.probabilities(sample), rtol=0, atol=1e-6):
        name = type(wrapped.estimator).__name__
        raise RuntimeError(f"costbench cannot save the {name} of scikit-learn {sklearn.__version__}.")
    return copy


def _scorer(estimator: Any) -> Scorer:
    if isinstance(estimator, LogisticRegression):
        return Linear(estimator.coef_, estimator.intercept_)
    if isinstance(estimator, SVC):
        ends = np.cumsum(estimator.n_support_)[:-1]
        vectors, weights = np.split(estimator.support_vectors_, ends), np.split(estimator.dual_coef_.T, ends)
        return KernelMachine(vectors, weights, estimator.intercept_, float(estimator._gamma))
    if isinstance(estimator, HistGradientBoostingClassifier):
        by_logit = zip(*estimator._predictors, strict=True)
        sums = [TreeSum.join([_boosted_tree(tree.nodes) for tree in trees]) for trees in by_logit]
        return Boosted(sums, estimator._baseline_prediction)
    return Forest(TreeSum.join([_forest_tree(member.tree_) for member in estimator.estimators_]))


def _boosted_tree(nodes: np.ndarray) -> TreeSum:
    splits = np.column_stack([nodes["feature_idx"], nodes["left"], nodes["right"]])
    return TreeSum.of(nodes["is_leaf"] > 0, splits, nodes["num_threshold"], nodes["value"][:, None])


def _forest_tree(tree: Any) -> TreeSum:
    splits = np.column_stack([tree.feature, tree.children_left, tree.children_right])
    return TreeSum.of(tree.children_left < 0, splits, tree.threshold, tree.value[:, 0])
