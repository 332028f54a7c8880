"""A Laplace kernel in which a column counts by what the extra trees got out of it, so that noise hardly does."""

from dataclasses import replace

import numpy as np

from costbench.learners.extra_trees import column_gains
from costbench.learners.kernels import MAX_ROWS, Kernel, kernel_member
from costbench.learners.pool import Member
from costbench.learners.scaling import scaled
from costbench.learning.training import Training


def member(training: Training) -> Member | None:
    """The regression, fitted for a pool. None for too many rows."""
    if len(training.data.y) > MAX_ROWS:
        return None
    scaler, rows = training.once(scaled)
    gains = column_gains(training)
    sources = np.concatenate([scaler.encoder.numeric, scaler.encoder.indicated])
    stretch = np.sqrt(gains / (gains.mean() or 1))[sources]
    stretched = replace(scaler, scales=scaler.scales * stretch)
    return kernel_member(training, stretched, rows * stretch, Kernel(is_gaussian=False, gamma=1.0, ridge=0.1))
