"""Compile the trees now, so that parallel jobs find them cached: `python -m costbench.trees.warm_up`.

C4.5 rules have a `warm_up` of their own, since most runs do not use them.
"""

import numpy as np

from costbench.trees.c45 import fit as c45
from costbench.trees.c45.model import Tree
from costbench.trees.histogram.growing import Growth, Targets, grow
from costbench.trees.histogram.model import LeafSums


def warm_up() -> None:
    """Fit and use a tiny tree of each kind, which compiles the kernels or loads them from the cache."""
    c45.tiny_tree()
    warm_up_all_but_c45_fitting()


def warm_up_all_but_c45_fitting() -> None:
    """The part that a first run does while another process does the rest."""
    leaf = Tree(np.array([[0, 1, 0]], np.int32), np.full(1, np.nan), np.ones((1, 2)), laplace=False)
    leaf.probabilities(np.zeros((1, 1)))
    bins, is_nominal = np.array([[1, 2], [2, 1]], np.uint8), np.zeros(2, np.uint8)
    targets = Targets.of_classes(np.arange(2), 2)
    trees, _ = grow(bins, is_nominal, targets, np.ones((1, 2)), Growth(1, 1, 1), np.random.default_rng(0))
    LeafSums.of(trees, np.ones((len(trees.nodes), 1))).for_rows(bins)


if __name__ == "__main__":
    warm_up()
