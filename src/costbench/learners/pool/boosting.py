"""Gradient boosting on the log loss.

One model is fitted to each inner fold, and all stop together when the held-out loss no longer falls. Their
mean is the result. With times, it is instead a model of all rows that stops when they do.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from costbench.common.threads import checkpoint
from costbench.learners.calibration import softmax
from costbench.learners.constraints import Constraints, score_signs
from costbench.learners.pool.features import TreeModel, binned, from_logits, half_of_the_columns
from costbench.learners.pool.pooling import Member, StackedFolds, inner_folds
from costbench.learners.training import Training
from costbench.trees.histogram.boosting import Booster, mean_model
from costbench.trees.histogram.growing import Growth

MANY_ROWS = 2_000  # Above this, trees may be deeper, and more.
STRONG_SIGNAL = 0.25  # a held-out loss below this share of that of the class shares
MOST_RIDGE = 50.0
MIN_ROUNDS = 5
PATIENCE = 10  # rounds without a new best
_LEAST_CURVATURE = 1e-6
_LEAST_LEAF = 0.5  # in curvature


class Settings(NamedTuple):
    """The settings in which the boosted members differ."""

    depth: int
    rate: float  # of learning
    ridge: float = 1.0  # is added to a leaf's curvature. A high one keeps trees from cutting off a few rows.
    random_cuts: bool = False


def boosted_trees(training: Training, constraints: Constraints = ()) -> Member:
    """Boosted trees, fitted for a pool."""
    n_rows = len(training.data.y)
    if n_rows <= MANY_ROWS:
        return boost(training, constraints, Settings(depth=4, rate=0.2)).member
    # Many rows may hold deep structure, or only a weak signal that deep trees would bury in noise.
    deep = boost(training, constraints, Settings(depth=5, rate=0.15))
    if deep.loss < STRONG_SIGNAL:
        return deep.member
    ridge = min(np.sqrt(n_rows) / 3, MOST_RIDGE)
    cautious = boost(training, constraints, Settings(depth=3, rate=0.15, ridge=ridge))
    return min(deep, cautious, key=lambda fit: fit.loss).member


def random_boosting(training: Training, constraints: Constraints = ()) -> Member:
    """Boosting with drawn cuts, which is smoother, and finds columns that matter only together."""
    settings = Settings(depth=4, rate=0.25, random_cuts=True)
    if len(training.data.y) > MANY_ROWS:
        settings = settings._replace(depth=5, ridge=10.0)
    return boost(training, constraints, settings).member


class Boosted(NamedTuple):
    """Boosted trees, and their log loss on held-out rows."""

    member: Member
    loss: float  # as a share of that of the class shares


def boost(training: Training, constraints: Constraints, settings: Settings) -> Boosted:
    """Fit boosted trees with these settings, and stop early by the held-out loss."""
    data = training.data
    n_rows, n_classes = len(data.y), len(data.classes)
    max_rounds = 200 if n_rows > MANY_ROWS else 100
    depth, learning_rate, ridge, random_cuts = settings
    ridge = max(ridge / (n_classes - 1), 1.0)  # Each of many classes has less of the curvature.
    growth = Growth(half_of_the_columns(training), depth, _LEAST_LEAF, ridge, random_cuts)
    signs = score_signs(constraints, data)
    if signs is not None and n_classes == 2:  # The one score is the second class's.
        signs = signs[1:]
    booster = Booster(growth, learning_rate, subsample=0.7, signs=signs)

    # No fold that goes forward in time learns from the latest rows, so a model of all rows runs beside them.
    is_forward = training.problem.times is not None
    folds = StackedFolds.of(training, inner_folds(training), with_all_rows=is_forward)
    baseline = np.log(np.bincount(data.y, training.weights, n_classes) + 0.5)
    truth = np.eye(n_classes)[:, None, data.y]
    if n_classes == 2:
        baseline, truth = np.diff(baseline), truth[1:]
    scores = np.tile(baseline[:, None, None], (1, *folds.weights.shape))

    def derivatives(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p = 1 / (1 + np.exp(-scores)) if n_classes == 2 else softmax(scores)
        return truth - p, p * (1 - p) + _LEAST_CURVATURE

    binner, bins = training.once(binned)
    rng = np.random.default_rng([training.seed, random_cuts])
    boosting = booster.rounds(bins, binner.is_nominal, folds.weights, scores, derivatives, rng)
    first_loss = folds.log_loss(training, from_logits(folds.held_out(scores)))
    rounds, n_best, least_loss = [], 0, np.inf
    for latest in islice(boosting, max_rounds):
        checkpoint()
        rounds.append(latest)
        held_out = from_logits(folds.held_out(scores))
        loss = folds.log_loss(training, held_out)
        if loss < least_loss or len(rounds) <= MIN_ROUNDS:
            n_best, least_loss, best_held_out = len(rounds), loss, held_out
        if len(rounds) == n_best + PATIENCE:
            break
    sums = mean_model(rounds[:n_best], first_model=-1 if is_forward else 0)
    member = Member(TreeModel(binner, sums, baseline), folds.for_all_rows(best_held_out))
    return Boosted(member, least_loss / first_loss)
