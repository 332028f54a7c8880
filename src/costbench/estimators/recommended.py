"""The `recommended` method as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from costbench.costs.matrix import CostMatrix
from costbench.estimators.base import ProbabilisticClassifier
from costbench.estimators.inputs import (
    checked_weights,
    new_rows,
    seed_from,
    training_rows,
    without_absent_rows,
)
from costbench.learners.pool.pooling import fit_pool
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.built_in import RECOMMENDED_POOL
from costbench.problems.problem import Problem


class RecommendedClassifier(ProbabilisticClassifier):
    """A calibrated pool of models, and then the action of least expected cost.

    The pool has logistic regression, two kinds of boosting, extra trees, bagged C4.5 and, up to 25,000
    rows, six more for small tables, such as kernel regressions and discriminants. A DataFrame's categorical,
    text and boolean columns are nominal. Missing values need no imputing, and numbers no scaling. A column
    of many levels is a code, as for :class:`C45Classifier`.

    Parameters
    ----------
    costs : CostMatrix, default 0/1 loss
        Its formulas take their columns from ``X``, by name.
    random_state : int or RandomState, optional
    n_jobs : int, optional
        Threads that fit the pool's members. The result does not depend on it.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes, which the columns of ``predict_proba`` follow.

    Examples
    --------
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> X, y = [[0]] * 30, ["bad"] * 10 + ["good"] * 20
    >>> RecommendedClassifier(costs=costs, random_state=0).fit(X, y).predict([[0]]).tolist()
    ['bad']
    """

    def __init__(
        self, *, costs: CostMatrix | None = None, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.costs = costs
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the pool, and calibrate it on rows that its members did not train on.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts, in every member and in the calibration. Only the ratios matter, and
            0 is an absent row.
        """
        labels = self._fit_labels(y)
        X, labels, weights = without_absent_rows(X, labels, checked_weights(sample_weight, len(labels)))
        data, self._columns, self._effects = training_rows(self, X, labels, weights)
        self._fit_costs(X, labels)
        settings = TrainingSettings(threads=effective_n_jobs(self.n_jobs))
        # The members' settings suit weights with a mean of 1.
        weights = None if weights is None or np.ptp(weights) == 0 else weights / weights.mean()
        training = Training(Problem(data), seed_from(self.random_state), settings, weights)
        self.model_ = fit_pool(training, RECOMMENDED_POOL)
        return self

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "model_")
        return new_rows(self, X, self._columns, self._effects)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
