"""The variants of methods that a study's side questions need."""

from collections.abc import Sequence

from costbench.learning.ensemble import Voting
from costbench.methods.built_in import bagcost, metacost
from costbench.methods.contracts import Method
from costbench.study.scenarios import Batch, Experiment, bag_count_variants, sized_name
from costbench.study.smoothing import smoothings_of

_BAGGED = {"metacost": metacost, "bagcost": bagcost}


def methods_for(batch: Batch, methods: Sequence[Method], n_bags: int) -> list[Method]:
    """Which of a job's methods, and which variants of them, decide under a batch's costs."""
    if batch.experiment is Experiment.BAG_COUNTS:
        sized = [
            _BAGGED[name](sized_name(name, size), name, Voting(size=size))
            for name, size in bag_count_variants([method.name for method in methods], n_bags)
        ]
        return sized + [method for method in methods if method.name == "constant"]
    if batch.experiment is Experiment.SMOOTHING:
        smoothed = [smoothing.as_method() for smoothing in smoothings_of([method.name for method in methods])]
        return smoothed + [
            method for method in methods if smoothed and method.name in ("constant", "bagcost")
        ]
    averaged = [method.with_averaged_costs() for method in methods if batch.costs.by_row]
    return [*methods, *averaged]
