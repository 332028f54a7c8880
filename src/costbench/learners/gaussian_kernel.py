"""A wide Gaussian kernel on all columns alike, for smooth boundaries that run across the columns."""

from costbench.learners.kernels import MAX_ROWS, Kernel, kernel_member
from costbench.learners.pool import Member
from costbench.learners.scaling import scaled
from costbench.learning.training import Training


def member(training: Training) -> Member | None:
    """The regression, fitted for a pool. None for too many rows."""
    if len(training.data.y) > MAX_ROWS:
        return None
    return kernel_member(training, *training.once(scaled), Kernel(is_gaussian=True, gamma=0.5, ridge=0.05))
