"""One training set, and the work on it that methods and scenarios share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from costbench.learners.base_learners import c45
from costbench.learners.derived.features import NO_FEATURES
from costbench.learners.encoding import Encoder
from costbench.learners.ensemble import Ensemble
from costbench.learners.models import Learner, Model
from costbench.learners.sample_weights import Shifted, SplitWeights
from costbench.learners.twin_bags import TwinEnsemble
from costbench.problems.problem import Column, Dataset, Problem, level_counts
from costbench.problems.splits import ForwardFolds, KFold, Split, count_units

if TYPE_CHECKING:
    from costbench.learners.wrapped.learner import WrappedLearner
    from costbench.trees.c45.fit import TreeLearner

Result = TypeVar("Result")
ToInput = Callable[[np.ndarray, Sequence[Column]], Any]  # from rows, and the columns that have their texts


@dataclass(frozen=True)
class SklearnEstimator:
    """An unfitted scikit-learn classifier, and whether it gets a DataFrame or encoded numbers."""

    estimator: Any
    takes_frame: bool = False


@dataclass(frozen=True)
class TrainingSettings:
    """What all methods of a comparison are trained with."""

    n_bags: int = 50
    base_learner: Callable[["Training"], Learner] = c45  # binds it to a training set's rows
    threads: int = 1
    may_keep_rows: bool = True  # Whether a fitted model may hold training rows.
    keeps_unpruned: bool = False  # For the default C4.5: whether its bag also gives the Laplace learner's.


class Training:
    """Training rows with a seed, and a cache of whatever is fitted to them.

    Learners use `weights`, which are positive, with a mean of 1. By default they are the by-row part of the
    problem's weights. Methods apply the by-class part afterwards: see sample_weights.py.
    """

    def __init__(
        self,
        problem: Problem,
        seed: int,
        settings: TrainingSettings | None = None,
        weights: np.ndarray | None = None,
        for_trees_only: Sequence[int] = (),
    ) -> None:
        self.problem = problem
        self.data = problem.data
        self.seed = seed
        self.settings = settings or TrainingSettings()
        self.split_weights = SplitWeights.of(problem.weights, problem.data.y, len(problem.data.classes))
        self.weights = self.split_weights.by_row if weights is None else weights
        self._for_trees_only = for_trees_only  # the positions of columns that the encoder skips
        self._results: dict[object, Any] = {}

    def once(self, work: Callable[["Training"], Result]) -> Result:
        """`work(self)`, computed only for the first method that asks."""
        if work not in self._results:
            self._results[work] = work(self)
        return self._results[work]

    def within(self, rows: np.ndarray) -> "Training":
        """Some of the rows as a training set of their own, such as an inner split's."""
        weights = None if self.weights is None else self.weights[rows]
        return Training(self.problem.for_training(rows), self.seed, self.settings, weights)

    def for_method(self, takes_table: bool) -> tuple[ToInput, "Training"]:
        """What makes a method's input of a table's rows, and the training set that it is to be fitted to."""
        if takes_table:
            return as_frame, self
        if not any(column.kind for column in self.data.columns):
            return NO_FEATURES, self
        from costbench.learners.derived.fitting import derive_features  # Most of a study's jobs need none.

        return self.once(derive_features)

    def with_data(self, data: Dataset, for_trees_only: Sequence[int] = ()) -> "Training":
        """The same rows, with other columns."""
        problem = replace(self.problem, data=data)
        return Training(problem, self.seed, self.settings, self.weights, for_trees_only)

    def with_class_weights(self, model: Model) -> Model:
        """The model, corrected to the class shares that the problem's weights give."""
        factors = self.split_weights.by_class
        if factors is None:
            return model
        return self._results.setdefault(id(model), Shifted(model, factors))

    @cached_property
    def row_weights(self) -> np.ndarray:
        """`weights`, with 1 for every row in place of None."""
        return np.ones(len(self.data.y)) if self.weights is None else self.weights

    @cached_property
    def trees(self) -> "TreeLearner":
        """Default C4.5, on rows that are sorted once."""
        from costbench.trees.c45.fit import TreeLearner, TreeSettings

        data = self.data
        return TreeLearner.on(data.X, level_counts(data.columns), len(data.classes), TreeSettings())

    @cached_property
    def learner(self) -> Learner:
        """The base learner."""
        return self.settings.base_learner(self)

    @cached_property
    def laplace_learner(self) -> Learner:
        """Unpruned C4.5 with smoothed leaves, whatever the base learner is."""
        from costbench.trees.c45.fit import TreeLearner

        trees = self.learner if isinstance(self.learner, TreeLearner) else self.trees
        return replace(trees, settings=replace(trees.settings, prune=False, laplace=True))

    @cached_property
    def ensemble(self) -> Ensemble:
        """The base learner, bagged."""
        return self.bagged(self.learner, TwinEnsemble if self.settings.keeps_unpruned else Ensemble)

    @property
    def laplace_members(self) -> list[Model]:
        """The Laplace learner's models of the same bootstrap samples."""
        if isinstance(self.ensemble, TwinEnsemble):
            return self.ensemble.laplace_members
        return self.bagged(self.laplace_learner).members

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.data.X, self.data.columns, self._for_trees_only)

    def bagged(self, learner: Learner, kind: type[Ensemble] = Ensemble) -> Ensemble:
        """Any learner's ensemble. All ensembles of a training set use the same bootstrap samples."""
        data, settings = self.data, self.settings
        return kind(learner, data.X, data.y, settings.n_bags, self.seed, settings.threads, self.weights)

    def inner_splits(self, n_folds: int) -> list[Split]:
        """Folds within the training rows, for tuning and calibration. Empty if there is but one group.

        With times they go forward, so the earliest rows are never tested. Rows that all have the same time
        cannot look ahead, and get ordinary folds.
        """
        if (key := ("inner_splits", n_folds)) not in self._results:
            self._results[key] = self._split(n_folds)
        return self._results[key]

    def _split(self, n_folds: int) -> list[Split]:
        n_times = self.problem.n_times
        if n_times > 1 and (splits := ForwardFolds(min(n_folds, n_times - 1)).split(self.problem, self.seed)):
            return splits
        n_folds = min(n_folds, count_units(self.problem))
        return KFold(n_folds).split(self.problem, self.seed) if n_folds > 1 else []

    def cross_fitted(self, fit: Callable[[np.ndarray], Model], splits: list[Split]) -> np.ndarray:
        """[row, class]: held-out probabilities, or NaN if never held out. `fit` takes a mask of the rows."""
        held_out = np.full((len(self.data.y), len(self.data.classes)), np.nan)
        for split in splits:
            held_out[split.test] = fit(split.train).probabilities(self.data.X[split.test])
        return held_out

    def transform_for(self, estimator: SklearnEstimator) -> Callable[[np.ndarray], Any]:
        """What turns our rows into the estimator's input."""
        if not estimator.takes_frame:
            return self.encoder
        return partial(as_frame, columns=self.data.columns)

    def wrap(self, estimator: SklearnEstimator) -> "WrappedLearner":
        """A scikit-learn classifier as a learner on these rows."""
        from costbench.learners.wrapped.learner import WrappedLearner

        transform = self.transform_for(estimator)
        classes = np.array(self.data.classes)
        return WrappedLearner(
            estimator.estimator, transform(self.data.X), classes, transform, from_table=True
        )


def as_frame(X: Any, columns: Sequence[Column]) -> Any:
    """Rows as a DataFrame, unless they are one already."""
    from costbench.problems.frames import decode_frame

    return decode_frame(X, columns) if isinstance(X, np.ndarray) else X
