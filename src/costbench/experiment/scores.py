"""Scores of decisions and of probabilities."""

from collections.abc import Iterator

import numpy as np

from costbench.learning.models import one_hot

LOG_LOSS_FLOOR = 1e-6  # A vote of 0 for the true class would otherwise make the mean infinite.


def row_costs(matrices: np.ndarray, decisions: np.ndarray, y: np.ndarray) -> np.ndarray:
    """[matrix, row], from decisions of the same shape."""
    cells = decisions.astype(np.intp) * matrices.shape[-1] + y
    return np.take_along_axis(matrices.reshape(len(matrices), -1), cells, axis=1)


def floor_costs(matrices: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mean cost if every row got the cheapest entry in its true class's column."""
    return (matrices.min(axis=1) * np.bincount(y, minlength=matrices.shape[-1])).sum(axis=1) / len(y)


def relative_cost(cost: float, constant: float, floor: float) -> float:
    """0 is perfect, and 1 is no better than ignoring the data. Undefined when the constant is perfect."""
    if constant - floor <= 1e-12 * max(abs(constant), abs(floor)):
        return np.nan
    return max(cost - floor, 0.0) / (constant - floor)


def brier_score(probabilities: np.ndarray, y: np.ndarray) -> float:
    """Summed over the classes, so between 0 and 2."""
    return float(((probabilities - one_hot(y, probabilities.shape[1])) ** 2).sum(axis=1).mean())


def log_loss(probabilities: np.ndarray, y: np.ndarray) -> float:
    return float(-np.log(np.maximum(probabilities[np.arange(len(y)), y], LOG_LOSS_FLOOR)).mean())


def reliability(
    probabilities: np.ndarray, y: np.ndarray, n_bins: int = 10
) -> Iterator[tuple[int, float, float]]:
    """Per bin: its size, its mean probability, and the share that came true.

    Of two classes the rarer is scored. With more, every class's probability is, one against the rest.
    """
    truth = one_hot(y, probabilities.shape[1])
    scored = [truth.sum(axis=0).argmin()] if truth.shape[1] == 2 else slice(None)
    predicted, truth = probabilities[:, scored].ravel(), truth[:, scored].ravel()
    bins = np.minimum((predicted * n_bins + 1e-9).astype(int), n_bins - 1)
    for members in (bins == b for b in np.unique(bins)):
        yield int(members.sum()), float(predicted[members].mean()), float(truth[members].mean())
