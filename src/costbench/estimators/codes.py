"""A nominal column with many levels, such as a postcode, becomes its effect on the classes.

As levels, it would cost C4.5 rows times levels, since a row with a missing value goes down every branch. It
would also win the root's test by chance, and leave too few rows in each branch for the other columns.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from costbench.learners.derived.features import NO_FEATURES, Features
from costbench.learners.derived.fitting import derive_features
from costbench.learners.training import Training
from costbench.problems.problem import Column, Dataset, Problem

_SEED = 0  # of the inner folds. A C4.5 tree has no `random_state`, so the same rows must give the same tree.
_DIGITS = 3  # of an effect. More would be noise, and would clutter a tree's thresholds.
_NEGLIGIBLE = 1e-6  # A smaller effect keeps fewer digits.


@dataclass(frozen=True)
class Effects:
    """What a fitted estimator knows of its table's codes."""

    features: Features
    classes: tuple[str, ...]  # Their effects are on these, even in a model that predicts actions.

    def __call__(self, X: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
        """Some rows as the model takes them. `columns` have the codes of these rows."""
        return _with_rounded_effects(self.features(X, columns), columns)

    def describe(self, columns: Sequence[Column]) -> tuple[Column, ...]:
        """The model's columns, given the table's."""
        return self.features.describe(columns, self.classes)


NO_EFFECTS = Effects(NO_FEATURES, ())


def fit_effects(data: Dataset, weights: np.ndarray | None) -> tuple[Effects, Dataset]:
    """The codes' effects, and the rows with those for codes. A row's own effect comes from other rows."""
    if not any(column.kind for column in data.columns):
        return NO_EFFECTS, data
    weights = np.ones(len(data.y)) if weights is None else weights
    is_present = weights > 0
    own_weights = weights[is_present] / weights[is_present].mean()
    features, derived = derive_features(
        Training(Problem(data).for_training(is_present), _SEED, None, own_weights)
    )
    X = np.zeros((len(data.y), len(derived.data.columns)))  # No model looks at a row of weight 0.
    X[is_present] = _with_rounded_effects(derived.data.X, data.columns)
    return Effects(features, data.classes), replace(data, X=X, columns=derived.data.columns)


def _with_rounded_effects(X: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
    """`X`, changed in place. Its effects follow those of the table's `columns` that are no codes."""
    effects = X[:, sum(column.kind is None for column in columns) :]
    magnitudes = np.floor(np.log10(np.maximum(np.abs(effects), _NEGLIGIBLE)))
    scales = 10 ** (_DIGITS - 1 - magnitudes)
    effects[:] = np.round(effects * scales) / scales + 0.0  # Adding 0 turns -0 into 0.
    return X
