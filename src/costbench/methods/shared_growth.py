"""Growing the bagged trees once for `bagcost_laplace` and the methods that bag the default C4.5.

Both bags have the same samples, and a pruned tree is an unpruned one until it is pruned.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from costbench.learners.base_learners import c45
from costbench.methods.built_in import BAGGING, bagged_models, laplace_votes
from costbench.methods.contracts import CostFreeMethod, Method

if TYPE_CHECKING:
    from costbench.learners.training import TrainingSettings


def sharing_growth(
    methods: Sequence[Method], settings: TrainingSettings
) -> tuple[list[Method], TrainingSettings]:
    """The methods and settings with which both bags are grown at once, if the methods need both.

    Each method's training time then includes that of growing them.
    """
    needs_pruned = any(bagged_models in method.shared_work for method in methods)
    if not (settings.base_learner is c45 and needs_pruned and any(map(_needs_unpruned, methods))):
        return list(methods), settings
    charged = [replace(each, shared_work=BAGGING) if _needs_unpruned(each) else each for each in methods]
    return charged, replace(settings, keeps_unpruned=True)


def _needs_unpruned(method: Method) -> bool:
    return isinstance(method, CostFreeMethod) and method.fit_model is laplace_votes
