"""Two checks that need no training: how often matrices are degenerate, and how often intervals cover."""

from collections.abc import Iterator
from itertools import product
from statistics import NormalDist

import numpy as np

from costbench.costs.degeneracy import has_dominated_row, is_degenerate
from costbench.costs.matrix import CostMatrix
from costbench.costs.sampling import RANDOM_MODELS
from costbench.experiment.domains import DOMAINS
from costbench.experiment.intervals import cost_interval, difference_interval
from costbench.seeds import derive_seed


def degenerate_shares(cost_model: str, frequencies: np.ndarray, draws: int, seed: int) -> tuple[float, float]:
    """By row dominance, and by the exact test."""
    matrices = RANDOM_MODELS[cost_model].sample(frequencies, draws, seed)
    dominated, degenerate = np.mean([(has_dominated_row(m), is_degenerate(m)) for m in matrices], axis=0)
    return float(dominated), float(degenerate)


def degeneracy_sweep(draws: int, seed: int) -> Iterator[tuple[object, ...]]:
    """Class frequencies fall geometrically; the imbalance is the largest over the smallest."""
    # `uniform` ignores the frequencies, so one imbalance is enough.
    settings = [("uniform", 1), *product(["prior_ratio"], (1, 3, 10, 100))]
    for (cost_model, imbalance), n_classes in product(settings, (2, 3, 4, 6, 8, 12)):
        frequencies = np.geomspace(1, imbalance, n_classes)
        cell_seed = derive_seed(seed, cost_model, n_classes, imbalance)
        yield (
            cost_model,
            n_classes,
            imbalance,
            draws,
            *degenerate_shares(cost_model, frequencies, draws, cell_seed),
        )


def threshold_cost(threshold: float, missed: float) -> float:
    """The true cost of saying "positive" above a threshold, between N(-1, 1) and N(1, 1)."""
    return (missed * NormalDist(1).cdf(threshold) + 1 - NormalDist(-1).cdf(threshold)) / 2


def coverage(simulations: int, seed: int) -> Iterator[tuple[object, ...]]:
    """How often 95% intervals hold the best threshold's true cost, and its difference from threshold 0."""
    for missed, n_rows in product((2, 10, 100), (50, 200, 1000)):
        costs, best = CostMatrix([[0, missed], [1, 0]], [0, 1]), -np.log(missed) / 2
        truths = threshold_cost(best, missed), threshold_cost(best, missed) - threshold_cost(0, missed)
        rng, hits = np.random.default_rng(derive_seed(seed, missed, n_rows)), np.zeros(2)
        for _ in range(simulations):
            X, y = DOMAINS["gaussians"].sample(n_rows, rng)
            first, second = (X[:, 0] > best).astype(int), (X[:, 0] > 0).astype(int)
            found = cost_interval(y, first, costs), difference_interval(y, first, second, costs)
            hits += [
                interval.low <= truth <= interval.high for interval, truth in zip(found, truths, strict=True)
            ]
        yield missed, n_rows, simulations, *(hits / simulations)
