"""scikit-learn's models, calibrated, and the `recommended` method, which pools several of them.

Everything is tuned within the training rows: a pool's weights come from out-of-bag or inner
cross-validated scores.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from costbench.learning.bagging import Bag, fit_members
from costbench.learning.calibration import Calibrated, calibrate
from costbench.learning.folds import assign_folds
from costbench.learning.models import Constant, Model
from costbench.learning.training import Foreign, Training
from costbench.learning.wrapped import Wrapped

FEW_ROWS = 2_000  # Above this, three inner folds and half as many trees save time.
MAX_KERNEL_ROWS = 10_000  # A kernel machine's time grows with the square of the rows.
Member = tuple[Model, np.ndarray]  # a model, and scores for the training rows that did not train on them


def coupled(margins: np.ndarray, n_classes: int) -> np.ndarray:
    """An SVM's one-against-one margins as scores, by the rule of Price et al. (1994)."""
    odds = np.exp(2 * np.clip(-margins if n_classes == 2 else margins, -50, 50))
    first, second = np.triu_indices(n_classes, 1)
    scores = 1 / (1 + (1 / odds) @ np.eye(n_classes)[first] + odds @ np.eye(n_classes)[second])
    return scores / scores.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Margins:
    svm: Wrapped

    def probabilities(self, X: Any) -> np.ndarray:
        svm = self.svm
        margins = svm.estimator.decision_function(svm.transform(X) if svm.transform else X)
        scores = np.zeros((len(X), svm.n_classes))
        scores[:, svm.positions] = coupled(margins.reshape(len(X), -1), len(svm.positions))
        return scores


def fit_stack(training: Training, name: str) -> Model:
    y, n_rows = training.data.y, len(training.data.y)
    if len(np.unique(y)) == 1 or (training.groups is not None and not training.groups.any()):
        return Constant(training.data.frequencies)
    size = {"n_estimators": 200 if n_rows <= FEW_ROWS else 100, "min_samples_leaf": 1 + n_rows // 25_000}
    boosting = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=40 if n_rows <= 5_000 else 80,
        max_depth=4,
        min_samples_leaf=5,
        l2_regularization=1,
        max_features=0.5,
        max_bins=63,
        early_stopping=False,
    )
    members: dict[str, Callable[[], Member]] = {
        "logistic": lambda: _cross_fitted(training, LogisticRegression(max_iter=300)),
        "boosting": lambda: _cross_fitted(training, boosting),
        "forest": lambda: _forest(training, RandomForestClassifier(**size)),
        "extra_trees": lambda: _forest(
            training, ExtraTreesClassifier(max_features=0.33, bootstrap=True, **size)
        ),
    }
    if n_rows <= MAX_KERNEL_ROWS:
        members["svm"] = lambda: _cross_fitted(training, SVC(decision_function_shape="ovo"))
    if training.groups is None:
        members["bagged_c45"] = lambda: _bagged_c45(training)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Calibration makes up for an early stop.
        warnings.filterwarnings("ignore", "The number of unique classes")
        fitted = [fit() for member, fit in members.items() if name in (member, "recommended")]
    return _pooled(fitted, y)


def _pooled(members: list[Member], y: np.ndarray) -> Calibrated:
    return calibrate([model for model, _ in members], [scores for _, scores in members], y)


def _cross_fitted(training: Training, estimator: Any) -> Member:
    X, y, groups = training.data.X, training.data.y, training.groups
    learner = training.wrap(Foreign(estimator))

    def fit(rows: np.ndarray) -> Model:
        model = learner.fit(y, rows.astype(int), training.seed)
        return Margins(model) if isinstance(model, Wrapped) and isinstance(estimator, SVC) else model

    n_folds = min(5 if len(y) <= FEW_ROWS else 3, len(y) if groups is None else groups.max() + 1)
    folds, scores = assign_folds(y, n_folds, training.seed, groups), np.empty((len(y), learner.n_classes))
    for fold in range(n_folds):
        scores[folds == fold] = fit(folds != fold).probabilities(X[folds == fold])
    return fit(np.ones(len(y), bool)), scores


def _forest(training: Training, estimator: Any) -> Member:
    if training.groups is not None:  # Out of the bag is not out of the group.
        return _cross_fitted(training, estimator)
    model = training.wrap(Foreign(estimator.set_params(oob_score=True))).fit(
        training.data.y, None, training.seed
    )
    assert isinstance(model, Wrapped)
    scores = np.zeros((len(training.data.y), model.n_classes))
    scores[:, model.positions] = model.estimator.oob_decision_function_
    return model, scores


def _bagged_c45(training: Training) -> Member:
    bag = Bag(fit_members(training.trees, training.data.y, 50, training.seed))
    return bag, bag.out_of_bag(training.data.X, training.seed)
