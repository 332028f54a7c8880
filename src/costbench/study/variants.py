"""The variants of methods that a study's side questions need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from costbench.learning.bagging import Bag
from costbench.learning.ensemble import Voting
from costbench.learning.training import Training
from costbench.methods.built_in import bagcost, laplace_votes, metacost
from costbench.methods.contracts import Method, ProbabilityMethod
from costbench.study.scenarios import Batch, Experiment, bag_count_variants, sized_name
from costbench.study.smoothing import Smoothing, smoothings_of
from costbench.tree.model import Tree

_BAGGED = {"metacost": metacost, "bagcost": bagcost}


@dataclass(frozen=True)
class SmoothedTree:
    """A tree whose leaves each count `added` more rows of each class."""

    tree: Tree
    added: np.ndarray

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.tree.smoothed_probabilities(X, self.added)


def smoothed_votes(smoothing: Smoothing) -> Method:
    """`bagcost_laplace`'s own trees, with their leaves smoothed in another way."""

    def fit(training: Training) -> Bag:
        added = smoothing.rows_by_class(training.data.frequencies)
        trees = cast("list[Tree]", training.once(laplace_votes).members)
        return Bag([SmoothedTree(tree, added) for tree in trees])

    return ProbabilityMethod(smoothing.name, smoothing.name, fit, is_scored=False)


def methods_for(batch: Batch, methods: Sequence[Method], n_bags: int) -> list[Method]:
    """Which of a job's methods, and which variants of them, decide under a batch's costs."""
    if batch.experiment is Experiment.BAG_COUNTS:
        sized = [
            _BAGGED[name](sized_name(name, size), name, Voting(size=size))
            for name, size in bag_count_variants([method.name for method in methods], n_bags)
        ]
        return sized + [method for method in methods if method.name == "constant"]
    if batch.experiment is Experiment.SMOOTHING:
        smoothed = [
            smoothed_votes(smoothing) for smoothing in smoothings_of([method.name for method in methods])
        ]
        return smoothed + [
            method for method in methods if smoothed and method.name in ("constant", "bagcost")
        ]
    averaged = [method.with_averaged_costs() for method in methods if batch.costs.by_row]
    return [*methods, *averaged]
