"""Two checks that need no training: how often matrices are degenerate, and how often intervals cover."""

from collections.abc import Iterator
from itertools import islice, product
from statistics import NormalDist

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.costs.arrays import Costs
from costbench.costs.degeneracy import are_degenerate, has_dominated_row
from costbench.evaluation.intervals import Bootstrap
from costbench.study.experiments.cost_models import RANDOM_MODELS
from costbench.study.experiments.domains import DOMAINS
from costbench.study.results.tables import Row

_MATRICES_AT_A_TIME = 1000


def degenerate_shares(cost_model: str, frequencies: np.ndarray, draws: int, seed: int) -> tuple[float, float]:
    """The share of degenerate matrices: as row dominance finds it, and as the exact test does."""
    matrices = RANDOM_MODELS[cost_model].sample(frequencies, draws, seed)
    dominated = degenerate = 0
    while batch := list(islice(matrices, _MATRICES_AT_A_TIME)):
        dominated += sum(map(has_dominated_row, batch))
        degenerate += int(are_degenerate(Costs.of_matrices(batch).values).sum())
    return dominated / draws, degenerate / draws


def degeneracy_sweep(draws: int, seed: int) -> Iterator[Row]:
    """The rows of degeneracy_sweep.csv. Class frequencies fall geometrically by the imbalance."""
    # `uniform` ignores the frequencies, so one imbalance is enough.
    settings = [("uniform", 1), *product(["prior_ratio"], (1, 3, 10, 100))]
    for (cost_model, imbalance), n_classes in product(settings, (2, 3, 4, 6, 8, 12)):
        frequencies = np.geomspace(1, imbalance, n_classes)
        cell_seed = derive_seed(seed, cost_model, n_classes, imbalance)
        dominated, degenerate = degenerate_shares(cost_model, frequencies, draws, cell_seed)
        setting = {"cost_model": cost_model, "classes": n_classes, "imbalance": imbalance, "draws": draws}
        yield {**setting, "dominated": dominated, "degenerate": degenerate}


def threshold_cost(threshold: float, missed: float) -> float:
    """The true cost of saying "positive" above a threshold, between N(-1, 1) and N(1, 1)."""
    return (missed * NormalDist(1).cdf(threshold) + 1 - NormalDist(-1).cdf(threshold)) / 2


def coverage(simulations: int, seed: int) -> Iterator[Row]:
    """How often 95% intervals hold the best threshold's true cost, and its difference from threshold 0."""
    for missed, n_rows in product((2, 10, 100), (50, 200, 1000)):
        costs = Costs.of_matrices([[[0, missed], [1, 0]]])
        best = -np.log(missed) / 2
        true_cost = threshold_cost(best, missed)
        true_difference = true_cost - threshold_cost(0, missed)
        rng = np.random.default_rng(derive_seed(seed, missed, n_rows))
        cost_hits = difference_hits = 0
        for _ in range(simulations):
            X, y = DOMAINS["gaussians"].sample(n_rows, rng)
            first = (X[:, 0] > best).astype(int)
            second = (X[:, 0] > 0).astype(int)
            action_costs = costs.realised(y)
            (differences,) = action_costs.paid(first[None]) - action_costs.paid(second[None])
            cost_hits += Bootstrap().of_cost(first, y, costs).holds(true_cost)
            difference_hits += Bootstrap().of_mean(differences).holds(true_difference)
        yield {
            "cost_ratio": missed,
            "rows": n_rows,
            "simulations": simulations,
            "cost_coverage": cost_hits / simulations,
            "difference_coverage": difference_hits / simulations,
        }
