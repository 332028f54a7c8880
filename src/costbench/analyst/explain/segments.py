"""What the decisions cost and save within each segment of the tested rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from costbench.columns.segments import Segmentation
from costbench.evaluation.evaluator import Evaluator, MethodResult
from costbench.evaluation.intervals import Interval

FEWEST_CASES = 30  # for a verdict. A group of rows counts as one case.


@dataclass(frozen=True)
class Segment:
    """The tested rows that have one value in a column. Amounts are by the row."""

    column: str
    value: str
    n_rows: int
    n_cases: int
    cost: float
    baseline_cost: float
    saving: Interval
    action_shares: list[float]

    @property
    def verdict(self) -> str | None:
        """`saves` or `loses` if the whole range says so, and otherwise `may_lose` or `unclear`."""
        if self.n_cases < FEWEST_CASES:
            return None
        if self.saving.low > 0:
            return "saves"
        if self.saving.high < 0:
            return "loses"
        return "may_lose" if self.saving.estimate < 0 else "unclear"


def segments_of(
    segmentations: Sequence[Segmentation], evaluator: Evaluator, own: MethodResult, baseline: MethodResult
) -> list[Segment]:
    """Each column's segments, without those that no tested row is in."""
    return [segment for each in segmentations for segment in _segments(each, evaluator, own, baseline)]


def _segments(
    segmentation: Segmentation, evaluator: Evaluator, own: MethodResult, baseline: MethodResult
) -> Iterator[Segment]:
    codes = segmentation.codes[evaluator.rows]
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        weights = evaluator.weights[rows]
        cost, baseline_cost = (each.paid.by_row[0, rows].sum() / weights.sum() for each in (own, baseline))
        saving, n_cases = evaluator.saving_among(rows, own, baseline)
        shares = np.bincount(own.decisions[rows], weights, len(evaluator.costs.actions)) / weights.sum()
        yield Segment(
            segmentation.column,
            segmentation.values[code],
            len(rows),
            n_cases,
            float(cost),
            float(baseline_cost),
            saving,
            shares.tolist(),
        )
