"""Compile the tree now, so that parallel jobs find it cached."""

import numpy as np

from costbench.tree.fit import TreeLearner, TreeSettings


def warm_up() -> None:
    """Fit and use a tiny tree, which compiles its kernels or loads them from the cache."""
    X = np.arange(4.0).reshape(4, 1)
    TreeLearner.on(X, np.zeros(1, int), 2, TreeSettings()).fit(np.array([0, 0, 1, 1])).probabilities(X)
