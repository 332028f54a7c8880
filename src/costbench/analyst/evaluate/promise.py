"""Whether a promised saving came."""

from typing import NamedTuple

import numpy as np

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.model.profile import Promise
from costbench.evaluation.evaluator import PROMISED, Evaluator, MethodResult
from costbench.evaluation.intervals import Interval


class PromiseCheck(NamedTuple):
    """A promised saving, and the saving that came over the same way of deciding."""

    promised: Interval
    realised: Interval
    over: MethodResult
    # Where the promise's single action is no longer the best, even a model of noise may beat it.
    over_hindsight: Interval | None

    @property
    def falls_short(self) -> bool:
        """Whether the saving is clearly smaller than was promised."""
        promised, realised = self.promised, self.realised
        # Each has its own rows, so their margins add in squares.
        margin = np.hypot(realised.high - realised.estimate, promised.estimate - promised.low)
        return bool(realised.estimate + margin < promised.estimate)

    @property
    def is_outdone(self) -> bool:
        """Whether another single action did as well as the model on these rows."""
        return self.over_hindsight is not None and self.over_hindsight.estimate <= 0

    @property
    def status(self) -> str:
        """`broken` if it falls short or another single action clearly does better, `kept` or `too_few`."""
        over_best = self.over_hindsight or self.realised
        if self.falls_short or over_best.high < 0:
            return "broken"
        return "kept" if self.realised.low > 0 and not self.is_outdone else "too_few"


class Constants(NamedTuple):
    """The single actions that a model is held against."""

    promised: MethodResult | None = None  # that of the promise, or without one the cheapest on the new rows
    hindsight: MethodResult | None = None  # the cheapest, if that is another

    @classmethod
    def of(cls, model: CostModel, promise: Promise | None, evaluator: Evaluator) -> "Constants":
        if model.method == "constant":
            return cls()
        best = evaluator.best_constant("constant")
        if not (promise and promise.over_constant):
            return cls(best)
        matrix = evaluator.typical_costs() if model.fallback.costs is None else model.fallback.costs
        promised = evaluator.constant_for(PROMISED, promise.class_shares, matrix)
        return cls(promised, best) if best.cost.estimate < promised.cost.estimate else cls(best)


def check_promise(
    promise: Promise,
    evaluator: Evaluator,
    own: MethodResult,
    current: MethodResult | None,
    constants: Constants,
    prefers_constant: bool,
) -> PromiseCheck | None:
    """The first of the promised savings that these rows can be held against."""
    promises = [(promise.over_baseline, current, None), (promise.over_constant, *constants)]
    for promised, over, hindsight in reversed(promises) if prefers_constant else promises:
        if promised and over:
            over_hindsight = None if hindsight is None else realised_saving(evaluator, own, hindsight)
            return PromiseCheck(promised, realised_saving(evaluator, own, over), over, over_hindsight)
    return None


def realised_saving(evaluator: Evaluator, own: MethodResult, over: MethodResult) -> Interval:
    """A saving on new rows. Rows that show none may just lack the model's gains, and get a wider range."""
    saving = evaluator.saving(own, over).interval
    if saving.low > 0:
        return saving
    cautious, _ = evaluator.saving_among(np.arange(len(evaluator.rows)), own, over)
    return saving._replace(high=max(saving.high, cautious.high))
