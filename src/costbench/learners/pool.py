"""A calibrated pool of learners. `recommended` pools several, and `logistic` is a pool of one.

A learner is a module with a function `member(training)`, which returns a `Member`, or None where the
learner does not suit the data. The pool's weights come from scores on rows that a member did not train
on, so everything is tuned within the training rows.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from costbench.learning.calibration import calibrate
from costbench.learning.models import Constant, Model
from costbench.learning.splits import count_units
from costbench.learning.threads import map_in_threads
from costbench.learning.training import Training

FEW_ROWS = 2_000  # Above this, three inner folds and half as many trees save time.


@dataclass(frozen=True)
class Member:
    """One model of a pool."""

    model: Model  # fitted to all training rows
    held_out: np.ndarray  # [training row, class]: scores from fits that did not see the row, or NaN if none


def fit_pool(training: Training, learners: Sequence[str]) -> Model:
    """Fit the learners, which are named by their modules, and calibrate them together."""
    if len(np.unique(training.data.y)) == 1 or count_units(training.problem) == 1:
        return Constant(training.data.frequencies)
    fits = [import_module(learner).member for learner in learners]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Calibration makes up for an early stop.
        warnings.filterwarnings("ignore", "The number of unique classes")
        fitted = map_in_threads(training.once, fits, training.settings.threads)
    members = [member for member in fitted if member]
    models = [member.model for member in members]
    return calibrate(models, [member.held_out for member in members], training.data.y, training.weights)


def cross_fitted(training: Training, fit: Callable[[np.ndarray], Model]) -> Member:
    """A member whose held-out scores come from inner folds. `fit` takes a mask of the rows to use."""
    data = training.data
    held_out = np.full((len(data.y), len(data.classes)), np.nan)
    for split in training.inner_splits(5 if len(data.y) <= FEW_ROWS else 3):
        held_out[split.test] = fit(split.train).probabilities(data.X[split.test])
    return Member(fit(np.ones(len(data.y), bool)), held_out)
