"""The methods that can promise that a class's probability never falls as a column rises."""

from dataclasses import replace
from functools import partial

from costbench.learners.constraints import Constraints
from costbench.learners.pool.pooling import fit_pool
from costbench.methods.built_in import METHODS
from costbench.methods.contracts import Method, ProbabilityMethod

_LOGISTIC = "costbench.learners.pool.logistic.logistic_regression"
_BOOSTED_TREES = "costbench.learners.pool.boosting.boosted_trees"
_RANDOM_BOOSTING = "costbench.learners.pool.boosting.random_boosting"

# By method, those members of its pool that take constraints.
MONOTONE_POOLS = {
    "logistic": (_LOGISTIC,),
    "boosting": (_BOOSTED_TREES,),
    "recommended": (_LOGISTIC, _BOOSTED_TREES, _RANDOM_BOOSTING),
}
_FLAT = ("constant", "costs_only")  # Their probabilities are the same for every row.
UNCONSTRAINED = (
    "unconstrained_"  # starts the name of a method that runs only to show what the constraints cost
)


def can_be_monotone(method: Method) -> bool:
    """Whether a method has a form that keeps constraints. A user's own may have a built-in one's name."""
    return method.is_built_in and method.name in (*_FLAT, *MONOTONE_POOLS)


def monotone_method(method: Method, constraints: Constraints) -> Method:
    """The form of a method that keeps the constraints. It has the same name."""
    if method.name in _FLAT:
        return method
    assert isinstance(method, ProbabilityMethod)
    fit = partial(fit_pool, learners=MONOTONE_POOLS[method.name], constraints=constraints)
    return replace(method, fit_model=fit)


def unconstrained_method(name: str) -> Method:
    """A built-in method as it usually is, named so that it can run beside its monotone form."""
    return replace(METHODS[name], name=UNCONSTRAINED + name)
