"""Monotone methods against their usual forms and scikit-learn's, where the true chances are known."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit, rel_entr
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.common import Findings
from costbench.learners.constraints import Constraint
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method
from costbench.methods.monotone import monotone_method
from costbench.problems.problem import Column, Dataset, Problem

SIZES = (1_000, 10_000)
N_SEEDS = 3
N_COLUMNS, N_CONSTRAINED = 10, 3
CONSTRAINTS = tuple(Constraint(f"x{at}", 1) for at in range(N_CONSTRAINED))

Fit = Callable[[Dataset], Callable[[np.ndarray], np.ndarray]]  # gives a function for the probabilities


def simulated(n_rows: int, seed: int) -> tuple[Dataset, np.ndarray]:
    """Rows, and their true probabilities, which rise with the first three columns in three different ways."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, N_COLUMNS))
    rising = X[:, 0] * (1 + (X[:, 3] > 0)) / 2 + 1.5 * (X[:, 1] > 0.5) + np.maximum(X[:, 2], 0) ** 2 / 2
    chance = expit(rising + np.sin(2 * X[:, 4]) - 1.5)
    y = (rng.random(n_rows) < chance).astype(int)
    columns = tuple(Column(f"x{at}") for at in range(N_COLUMNS))
    return Dataset(X, y, columns, ("good", "bad")), np.column_stack([1 - chance, chance])


def ours(method: Method, data: Dataset) -> Callable[[np.ndarray], np.ndarray]:
    model = method.estimate(Training(Problem(data), 0))
    assert model
    return model.probabilities


def scikit_learns(data: Dataset) -> Callable[[np.ndarray], np.ndarray]:
    """With early stopping and shallow trees, which do far better here than its defaults."""
    signs = [1] * N_CONSTRAINED + [0] * (N_COLUMNS - N_CONSTRAINED)
    model = HistGradientBoostingClassifier(
        max_depth=3, max_iter=300, early_stopping=True, monotonic_cst=signs, random_state=0
    )
    return model.fit(data.X, data.y).predict_proba


def excess_and_seconds(fit: Fit, n_rows: int, seed: int) -> tuple[float, float]:
    """The log loss on new rows above that of the true probabilities, and the CPU time of the fit."""
    (data, _), (new, truth) = simulated(n_rows, seed + 1), simulated(20_000, 0)
    start = time.process_time()
    probabilities = fit(data)
    seconds = time.process_time() - start
    return float(rel_entr(truth, probabilities(new.X)).sum(axis=1).mean()), seconds


def run() -> Findings:
    fits: dict[str, Fit] = {"scikit-learn, monotone": scikit_learns}
    for name in ("logistic", "boosting", "recommended"):
        fits[f"`{name}`, monotone"] = partial(ours, monotone_method(METHODS[name], CONSTRAINTS))
        fits[f"`{name}`, unconstrained"] = partial(ours, METHODS[name])
    for fit in fits.values():
        fit(simulated(200, 0)[0])  # imports and compilation
    for n_rows in SIZES:
        means = {
            name: np.mean([excess_and_seconds(fit, n_rows, seed) for seed in range(N_SEEDS)], axis=0)
            for name, fit in fits.items()
        }
        _, peers_seconds = means["scikit-learn, monotone"]
        for name, (excess, seconds) in means.items():
            measure = f"{name}, {n_rows:,} rows: excess log loss; time over scikit-learn's"
            yield measure, f"{excess:.4f}; {seconds / peers_seconds:.1f} times"
