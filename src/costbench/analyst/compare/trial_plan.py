"""The trial: on a large table, the default methods that are slow and seldom best first run on a sample.

One fold would be a poor trial. It can take longer than all the folds of `recommended`, and it tests only a
tenth of the rows. A sample is quick to learn from, and leaves most rows to test on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costbench.analyst.compare.split_plan import SplitPlan
from costbench.analyst.options import Options
from costbench.common.seeds import derive_seed
from costbench.evaluation.intervals import Interval
from costbench.methods.contracts import Method
from costbench.problems.splits import ForwardHoldOut, Split

# The other defaults always run in full, since they add little to the work of `recommended`.
ENTRANTS = ("c45", "weighting", "metacost", "bagcost", "forest")
_FEWEST_ROWS = 2_000  # on each side, for a trial to be held at all
_SMALLEST_SAMPLE = 4_000  # rows, if there are so many
_SHARE_OF_THE_WORK = 1 / 30  # of the training rows of all folds together
_TRAINING_SIDE = 1 / 3  # of the rows. The sample is drawn from those.
_FEWEST_GROUPS = 30  # With fewer, no lead over groups could be told from chance. So rows stand in for them.
_MOST_TESTED = 5  # rows, for each one in the sample


@dataclass(frozen=True)
class TrialPlan:
    """The methods that have a trial, and its rows."""

    entrants: Sequence[str]
    split: Split
    units: np.ndarray | None  # the groups that it keeps apart, and counts as one case each


class Stopped(NamedTuple):
    """A method that went no further than the trial. Amounts are by the trial's tested row."""

    method: str
    cost: Interval
    extra_cost: Interval  # over the trial's leader


@dataclass(frozen=True)
class Trial:
    """How a trial ended. Its models learnt from few rows, so its costs cannot be set beside the folds'."""

    n_trained: int  # rows
    n_tested: int
    leader: str  # the cheapest in the trial, of the methods that went on
    leader_cost: Interval
    stopped: Sequence[Stopped]  # cheapest first


def plan_trial(
    methods: Sequence[Method], split_plan: SplitPlan, options: Options, save: str | None
) -> TrialPlan | None:
    """The trial, or None if all methods are to run in full. One that the user has named always does.

    A log needs none, since its default methods share nearly all their work with the model that judges them.
    """
    names = {method.name for method in methods} - {save}
    entrants = [name for name in ENTRANTS if name in names]
    if options.methods is not None or options.action is not None or not (entrants and split_plan.is_large):
        return None
    rng = np.random.default_rng(derive_seed(options.seed, "trial"))
    units = split_plan.units
    if units is not None and len(np.unique(units[split_plan.final_rows])) < _FEWEST_GROUPS:
        units = None
    to_learn, to_test = _two_sides(split_plan, units, rng)
    if min(len(to_learn), len(to_test)) < _FEWEST_ROWS:
        return None
    n_fold_rows = sum(int(split.train.sum()) for split in split_plan.splits)
    n_sampled = max(round(n_fold_rows * _SHARE_OF_THE_WORK), _SMALLEST_SAMPLE)
    train, test = np.zeros((2, len(split_plan.problem.data.y)), bool)
    train[rng.permutation(to_learn)[:n_sampled]] = True
    test[rng.permutation(to_test)[: n_sampled * _MOST_TESTED]] = True
    return TrialPlan(entrants, Split(train, test), units)


def _two_sides(
    split_plan: SplitPlan, units: np.ndarray | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a trial may learn from, and those that it may test on. None is a test file's.

    The sides share none of the `units`. With times, the first is the earlier.
    """
    rows = split_plan.final_rows
    own_units = rows if units is None else units[rows]
    shuffled_units = rng.permutation(own_units.max() + 1)[own_units]
    may_learn = shuffled_units <= np.quantile(shuffled_units, _TRAINING_SIDE)
    may_test = ~may_learn
    if split_plan.problem.times is not None:
        problem = split_plan.problem.for_training(rows)
        if problem.n_times > 1:
            (halves,) = ForwardHoldOut(0.5).split(problem, 0)
            may_learn &= halves.train
            may_test &= halves.test & ~np.isnan(np.asarray(problem.times))
    return rows[may_learn], rows[may_test]
