"""The built-in methods. To add one, write its `fit` and give it a line in `METHODS`.

Imports wait until a method is fitted, since every start of Snakemake reads this table.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from costbench.learning import reweighting
from costbench.learning.bagging import Bag, fit_members
from costbench.learning.calibration import calibrate
from costbench.learning.models import Constant, Model

if TYPE_CHECKING:
    from costbench.learning.training import Training

# blind: fit(training), and the model's own labels.
# probabilities: fit(training), and then the decision rule for each matrix.
# costs: fit(training, costs) for each matrix, and the model's own labels.
Kind = Literal["blind", "probabilities", "costs"]


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    kind: Kind
    fit: Callable[..., Model]
    uses_base_learner: bool = True  # These are trained together, and share a fold's ensemble.

    @property
    def has_probabilities(self) -> bool:
        """Whether its scores may be shown as class probabilities. A share of hard votes may not."""
        return self.kind == "probabilities" and self.name != "bagcost_hard"


def constant(training: Training) -> Model:
    return Constant(training.data.frequencies)


def single(training: Training) -> Model:
    return training.learner.fit(training.data.y, None, training.seed)


def bagged(training: Training, hard: bool = False, n_bags: int | None = None) -> Model:
    return Bag(training.members[:n_bags], hard)


def metacost(
    training: Training,
    costs: np.ndarray,
    hard: bool = False,
    out_of_bag: bool = False,
    n_bags: int | None = None,
) -> Model:
    return training.relabeller(hard, out_of_bag, n_bags or training.n_bags).fit(costs)


def laplace_tree(training: Training) -> Model:
    return training.laplace_learner.fit(training.data.y)


def bagged_laplace(training: Training) -> Model:
    return Bag(fit_members(training.laplace_learner, training.data.y, training.n_bags, training.seed))


def bagged_calibrated(training: Training) -> Model:
    bag = Bag(training.members)
    return calibrate([bag], [bag.out_of_bag(training.data.X, training.seed)], training.data.y)


def weighted(training: Training, costs: np.ndarray) -> Model:
    y = training.data.y
    return training.learner.fit(y, reweighting.class_weights(costs, y)[y], training.seed)


def resampled(sampler: Callable[..., np.ndarray], training: Training, costs: np.ndarray) -> Model:
    y = training.data.y
    return training.learner.fit(y, sampler(costs, y, training.seed), training.seed)


def stacked(name: str, training: Training) -> Model:
    from costbench.learning.stacking import fit_stack

    return fit_stack(training, name)


METHODS = {
    method.name: method
    for method in [
        Method("constant", "Constant", "probabilities", constant),
        Method("c45", "C4.5", "blind", single),
        Method("bagging", "Bagging", "blind", bagged),
        Method("metacost", "MetaCost", "costs", metacost),
        Method("metacost_hard", "MetaCost, hard", "costs", partial(metacost, hard=True)),
        Method("metacost_oob", "MetaCost, OOB", "costs", partial(metacost, out_of_bag=True)),
        Method(
            "metacost_hard_oob", "MetaCost, hard OOB", "costs", partial(metacost, hard=True, out_of_bag=True)
        ),
        Method("bagcost", "BagCost", "probabilities", bagged),
        Method("bagcost_hard", "BagCost, hard", "probabilities", partial(bagged, hard=True)),
        Method("bagcost_laplace", "BagCost, Laplace", "probabilities", bagged_laplace),
        Method("bagcost_calibrated", "BagCost, calibrated", "probabilities", bagged_calibrated),
        Method("laplace_tree", "Laplace tree", "probabilities", laplace_tree),
        Method("weighting", "Weighting", "costs", weighted),
        Method("undersampling", "Undersampling", "costs", partial(resampled, reweighting.undersampled)),
        Method("oversampling", "Oversampling", "costs", partial(resampled, reweighting.oversampled)),
        *(
            Method(name, name.capitalize(), "probabilities", partial(stacked, name), uses_base_learner=False)
            for name in ("logistic", "forest", "boosting", "recommended")
        ),
    ]
}


def with_fewer_bags(names: list[str], n_bags: int) -> list[Method]:
    """MetaCost and BagCost on the ensemble's first members, named like `bagcost@5`."""
    sizes = [size for size in (1, 2, 5, 10, 20, 50, 100, 200, 500) if size < n_bags] + [n_bags]
    return [
        Method(
            f"{name}@{size}", METHODS[name].label, METHODS[name].kind, partial(METHODS[name].fit, n_bags=size)
        )
        for name in ("metacost", "bagcost")
        if name in names
        for size in sizes
    ]
