"""Synthetic domains in two dimensions, whose true class probabilities are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from costbench.learning.softmax import softmax

EXTENT = 3.0  # The uniform domains fill, and the figures show, the square from -EXTENT to EXTENT.
TEN_TO_ONE = np.array([[0.0, 10.0], [1.0, 0.0]])  # Missing the second class costs 10.


@dataclass(frozen=True)
class Domain:
    """A way to draw points, their true class probabilities, and one cost matrix."""

    points: Callable[[int, np.random.Generator], np.ndarray]
    probabilities: Callable[[np.ndarray], np.ndarray]
    costs: np.ndarray

    def sample(self, n_rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        X = self.points(n_rows, rng)
        bounds = self.probabilities(X).cumsum(axis=1)[:, :-1]
        return X, (rng.random((n_rows, 1)) >= bounds).sum(axis=1)


def gaussians(means: list[list[float]], spreads: list[list[float]], costs: np.ndarray) -> Domain:
    """Equally likely classes, with independent coordinates."""
    mean = np.array(means)
    spread = np.array(spreads)

    def points(n_rows: int, rng: np.random.Generator) -> np.ndarray:
        component = rng.integers(len(mean), size=n_rows)
        return rng.normal(mean[component], spread[component])

    def probabilities(X: np.ndarray) -> np.ndarray:
        standardised = (X[:, None] - mean) / spread
        log_densities = -(standardised**2 / 2 + np.log(spread)).sum(axis=2)
        return softmax(log_densities.T).T

    return Domain(points, probabilities, costs)


def concept(is_positive: Callable[[np.ndarray], np.ndarray], noise: float) -> Domain:
    """Uniform points, whose labels are flipped with the probability `noise`."""

    def probabilities(X: np.ndarray) -> np.ndarray:
        positive = np.where(is_positive(X), 1 - noise, noise)
        return np.column_stack([1 - positive, positive])

    return Domain(lambda n_rows, rng: rng.uniform(-EXTENT, EXTENT, (n_rows, 2)), probabilities, TEN_TO_ONE)


DOMAINS = {
    "gaussians": gaussians([[-1, 0], [1, 0]], [[1, 1], [1, 1]], TEN_TO_ONE),
    "label_noise": concept(lambda X: X[:, 0] > 0, noise=0.2),
    "noise_free": concept(lambda X: (X**2).sum(axis=1) < 4, noise=0),
    "three_classes": gaussians(
        [[-1, -0.5], [1, -0.5], [0, 0.8]],
        [[0.7, 1.4], [1.3, 0.7], [0.6, 0.6]],
        np.array([[0.0, 2, 10], [1, 0, 5], [1, 1, 0]]),
    ),
}
