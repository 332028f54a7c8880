"""A Laplace kernel in which a column counts by what a small forest got out of it, so noise hardly does."""

from dataclasses import replace

import numpy as np

from costbench.learners.pool.features import Scored, half_of_the_columns, scaled
from costbench.learners.pool.forest import fit_forest
from costbench.learners.pool.kernels import Kernel, fit_kernel, kernel_member
from costbench.learners.pool.pooling import FEW_ROWS, Member
from costbench.learners.training import Training

KERNEL = Kernel(is_gaussian=False, gamma=1.0, ridge=0.1)


def member(training: Training) -> Member | None:
    """The regression, fitted for a pool. None for too many rows."""
    n_rows, n_columns = training.data.X.shape
    n_trees = 50 if n_rows <= FEW_ROWS else 15

    def fit(rows: np.ndarray, left_out: np.ndarray | None = None) -> Scored:
        scaler, X = training.once(scaled)
        gains = fit_forest(training, rows, n_trees, half_of_the_columns(training), random_cuts=True).gains
        sources = np.concatenate([scaler.encoder.numeric, scaler.encoder.indicated])
        stretch = np.sqrt(gains / (gains.mean() or 1))[sources]
        scorer = fit_kernel(training, X * stretch, KERNEL, np.flatnonzero(rows), left_out)
        return Scored(replace(scaler, scales=scaler.scales * stretch), scorer)

    # A left-out row has still helped to choose the columns. Among very many, that makes noise look good.
    return kernel_member(training, fit, can_leave_one_out=n_rows >= 2 * n_columns)
