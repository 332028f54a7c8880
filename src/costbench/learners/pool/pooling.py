"""A calibrated pool of learners. `recommended` pools several, and `logistic` is a pool of one.

A learner is a function that takes the `Training` and returns a `Member`, or None where it does not
suit the data. The pool's weights come from scores on rows that a member did not train
on, so everything is tuned within the training rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from costbench.common.threads import map_in_threads, one_blas_thread
from costbench.learners.calibration import FOR_POOLS, calibrate
from costbench.learners.constraints import Constraints
from costbench.learners.models import Constant, Model
from costbench.learners.pool.level_effects import with_level_effects
from costbench.learners.training import Training
from costbench.problems.splits import Split, count_units

FEW_ROWS = 500  # Above this, three inner folds and fewer trees in a forest save time.
MAX_SMOOTH_ROWS = 25_000  # Above this, the trees gain little from the smooth members but the logistic one.


@dataclass(frozen=True)
class Member:
    """One model of a pool."""

    model: Model  # for new rows
    held_out: np.ndarray  # [training row, class]: scores from fits that did not see the row, or NaN if none


@dataclass(frozen=True)
class _Constrained:
    """A learner with its constraints. Equal ones share a fit, by `Training.once`, as partials would not."""

    learner: Callable[[Training, Constraints], Member]
    constraints: Constraints

    def __call__(self, training: Training) -> Member:
        return self.learner(training, self.constraints)


def fit_pool(training: Training, learners: Sequence[str], constraints: Constraints = ()) -> Model:
    """Fit the learners, which are named by their import paths, and calibrate them together.

    If there are `constraints`, each learner must take them as its second argument.
    """
    if len(np.unique(training.data.y)) == 1 or count_units(training.problem) == 1:
        return _class_shares(training, np.ones(len(training.data.y), bool))
    fits = [resolve_name(learner) for learner in learners]
    if constraints:
        fits = [_Constrained(learner, constraints) for learner in fits]

    def fit(recoded: Training) -> Model:
        fitted = map_in_threads(recoded.once, fits, recoded.settings.threads)
        members = [member for member in fitted if member]
        models = [member.model for member in members]
        held_out = [member.held_out for member in members]
        pool = calibrate(models, held_out, recoded.data.y, recoded.weights, bool(constraints), FOR_POOLS)
        if pool.slopes.max() > 0:
            return pool
        # A model that is worse than chance on held-out rows has learned noise, and so has its opposite.
        # With times those rows are the later ones, whose class shares are the better guess.
        return _class_shares(recoded, ~np.isnan(members[0].held_out[:, 0]))

    with one_blas_thread():
        return with_level_effects(training, fit)


def _class_shares(training: Training, rows: np.ndarray) -> Constant:
    totals = np.bincount(training.data.y, training.row_weights * rows, len(training.data.classes))
    return Constant(totals / totals.sum())


def inner_folds(training: Training) -> list[Split]:
    """The folds that give a member's held-out scores."""
    return training.inner_splits(5 if len(training.data.y) <= FEW_ROWS else 3)


@dataclass(frozen=True)
class StackedFolds:
    """Inner folds as a stack of row weights, for a learner that fits all of their models at once."""

    weights: np.ndarray  # [model, row]: 0 outside its training rows
    rows: np.ndarray  # those that some model holds out
    models: np.ndarray  # and for each of them, that model

    @classmethod
    def of(cls, training: Training, splits: list[Split], with_all_rows: bool) -> "StackedFolds":
        """`with_all_rows` adds a last model that holds nothing out."""
        masks = [split.train for split in splits] + [np.ones(len(training.data.y), bool)] * with_all_rows
        tested = np.reshape([split.test for split in splits], (len(splits), len(training.data.y)))
        models, rows = np.nonzero(tested)
        return cls(np.array(masks) * training.row_weights, rows, models)

    def held_out(self, scores: np.ndarray) -> np.ndarray:
        """From [output, model, row]: each held-out row's scores by the model that left it out."""
        return scores[:, self.models, self.rows].T

    def log_loss(self, training: Training, held_out: np.ndarray) -> float:
        """The weighted log loss of the held-out rows' probabilities. It is never negative or infinite."""
        floor = FOR_POOLS.floor
        of_truth = held_out[np.arange(len(self.rows)), training.data.y[self.rows]]
        return float(-training.row_weights[self.rows] @ np.log((of_truth + floor) / (1 + floor)))

    def for_all_rows(self, held_out: np.ndarray) -> np.ndarray:
        """Held-out scores for every training row, with NaN for those that are never held out."""
        result = np.full((self.weights.shape[1], held_out.shape[1]), np.nan)
        result[self.rows] = held_out
        return result
