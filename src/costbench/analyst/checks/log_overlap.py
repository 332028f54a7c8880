"""Logs in which some rows must keep today's action, and a model could not keep to that."""

from collections.abc import Iterator

import numpy as np

from costbench.analyst.inputs import Inputs
from costbench.analyst.model.overlap import fit_overlap
from costbench.analyst.report.money import percent
from costbench.evaluation.logs.overlap import Log
from costbench.learners.training import TrainingSettings

_FEW_MISSED = 0.01  # of all rows


def unkeepable_actions(inputs: Inputs, log: Log, settings: TrainingSettings) -> Iterator[str]:
    """Questions if a limit leaves no room for such rows, or if no column tells which they are."""
    if log.choices is None:
        return
    is_open, costs = log.choices.is_open, inputs.costs
    for action, limit in costs.limits.items():
        bound = np.mean(is_open[:, action] & (is_open.sum(axis=1) == 1))
        if bound > limit:
            yield (
                f"The limit allows {costs.actions[action]!r} for {percent(float(limit))} of the rows. But "
                f"{percent(bound)} must keep it, since the log shows no other action for rows like them."
            )
    data = log.problem.data
    overlap = fit_overlap(log, data, settings, inputs.options.seed)
    if overlap is None or overlap.is_overlay:
        return
    n_closed = int((~is_open).any(axis=1).sum())
    n_missed = int((overlap.choices(data.X, data.columns).is_open & ~is_open).any(axis=1).sum())
    if n_missed > max(n_closed / 2, _FEW_MISSED * len(is_open)):
        yield (
            f"{n_closed:,} rows had no real chance of some action, and no column of numbers or levels tells "
            "which they are. A model would give that action to new rows like them, with no evidence. Add a "
            "column that marks them, or remove them and use the model only on cases like the rest."
        )
