"""A wide Gaussian kernel on all columns alike, for smooth boundaries that run across the columns."""

import numpy as np

from costbench.learners.pool.features import Scored, scaled
from costbench.learners.pool.kernels import Kernel, fit_kernel, kernel_member
from costbench.learners.pool.pooling import Member
from costbench.learners.training import Training

KERNEL = Kernel(is_gaussian=True, gamma=0.5, ridge=0.05)


def member(training: Training) -> Member | None:
    """The regression, fitted for a pool. None for too many rows."""

    def fit(rows: np.ndarray, left_out: np.ndarray | None = None) -> Scored:
        scaler, X = training.once(scaled)
        return Scored(scaler, fit_kernel(training, X, KERNEL, np.flatnonzero(rows), left_out))

    return kernel_member(training, fit, can_leave_one_out=True)
