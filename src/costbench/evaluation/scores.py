"""Scores of decisions and of probabilities."""

from collections.abc import Iterator

import numpy as np

from costbench.learners.models import one_hot

LOG_LOSS_FLOOR = 1e-6  # A vote of 0 for the true class would otherwise make the mean infinite.


def relative_cost(cost: float, constant: float, floor: float) -> float:
    """A cost on the scale from perfect decisions, `floor`, to the constant's. NaN if those are equal."""
    if constant - floor <= 1e-12 * max(abs(constant), abs(floor)):
        return np.nan
    return max(cost - floor, 0.0) / (constant - floor)


def brier_score(probabilities: np.ndarray, y: np.ndarray) -> float:
    """The mean squared error of the probabilities, summed over the classes, so between 0 and 2."""
    return float(((probabilities - one_hot(y, probabilities.shape[1])) ** 2).sum(axis=1).mean())


def log_loss(probabilities: np.ndarray, y: np.ndarray) -> float:
    """Minus the mean logarithm of the true class's probability."""
    of_truth = probabilities[np.arange(len(y)), y]
    return float(-np.log(np.maximum(of_truth, LOG_LOSS_FLOOR)).mean())


def ruled_out(probabilities: np.ndarray, y: np.ndarray) -> float:
    """The share of the rarest class's rows to which it was given a probability of 0."""
    counts = np.bincount(y)
    rarest = np.where(counts > 0, counts, len(y) + 1).argmin()
    return float((probabilities[y == rarest, rarest] == 0).mean())


def reliability(
    probabilities: np.ndarray, y: np.ndarray, n_bins: int = 10
) -> Iterator[tuple[int, float, float]]:
    """The bins of a reliability diagram. For each: its size, mean probability and share that came true.

    Of two classes the rarer is scored. With more, every class's probability is, one against the rest.
    """
    truth = one_hot(y, probabilities.shape[1])
    scored = [truth.sum(axis=0).argmin()] if truth.shape[1] == 2 else slice(None)
    predicted = probabilities[:, scored].ravel()
    truth = truth[:, scored].ravel()
    bins = np.minimum((predicted * n_bins + 1e-9).astype(int), n_bins - 1)
    for members in (bins == b for b in np.unique(bins)):
        yield int(members.sum()), float(predicted[members].mean()), float(truth[members].mean())
