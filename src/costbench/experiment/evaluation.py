"""Cross-validation: one method on one fold, under any number of matrices."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from costbench.costs.decision import cheapest
from costbench.data.dataset import Dataset
from costbench.experiment.methods import Method
from costbench.learning.models import Model, labels_from
from costbench.learning.training import Foreign, Training
from costbench.tree.fit import TreeSettings


@dataclass(frozen=True)
class Fold:
    training: Training
    test_rows: np.ndarray

    @classmethod
    def of(
        cls,
        data: Dataset,
        is_test: np.ndarray,
        seed: int,
        n_bags: int,
        base: TreeSettings | Foreign | None = None,
        groups: np.ndarray | None = None,
    ) -> "Fold":
        rest = replace(data, X=data.X[~is_test], y=data.y[~is_test])
        if groups is not None:
            groups = np.unique(groups[~is_test], return_inverse=True)[1]
        return cls(Training(rest, seed, n_bags, base, groups), data.X[is_test])


@dataclass
class Trial:
    """A method that does not take the costs is fitted once, on first use."""

    method: Method
    fold: Fold

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self._model.probabilities(self.fold.test_rows)

    def decisions(self, matrices: np.ndarray) -> np.ndarray:
        """[matrix, test row]"""
        rows = self.fold.test_rows
        if self.method.kind == "probabilities":
            return cheapest(self.probabilities, matrices)
        decisions = np.empty((len(matrices), len(rows)), np.uint8)
        if self.method.kind == "blind":
            decisions[:] = labels_from(self._model, rows)
        else:
            for i, costs in enumerate(matrices):
                decisions[i] = labels_from(self.method.fit(self.fold.training, costs), rows)
        return decisions

    @cached_property
    def _model(self) -> Model:
        return self.method.fit(self.fold.training)
