"""Evaluation from a table of costs by row and action, which need not come from labels."""

import numpy as np
import pytest

from costbench.costs.arrays import ActionCosts, Costs
from costbench.evaluation.held_out import HeldOut, evaluate
from costbench.problems.splits import Split

# No matrix and labels give these: each row has costs of its own, and some are negative.
TABLE = ActionCosts.of_table(np.array([[1, 4, 0], [2, -6, 0], [3, 8, 0], [9, 1, 0]]))
FIRST_HALF = np.array([True, True, False, False])
RECORDS = [
    HeldOut("mine", "", Split(~FIRST_HALF, FIRST_HALF), np.array([[0, 1]])),
    HeldOut("mine", "", Split(FIRST_HALF, ~FIRST_HALF), np.array([[2, 0]])),
]


def test_a_table_is_charged_as_worked_by_hand():
    evaluation = evaluate(RECORDS, TABLE)
    assert evaluation.by_row.tolist() == [[1, -6, 0, 9]]
    assert evaluation.by_split.tolist() == [[-2.5, 4.5]]
    assert evaluate(RECORDS, TABLE, weights=np.array([1, 1, 1, 5])).means == pytest.approx([40 / 8])


def test_a_lottery_is_charged_its_expected_cost():
    assert evaluate(RECORDS, TABLE, is_lottery=True).by_row.tolist() == [[2.5, -2, 1.5, 4.5]]


@pytest.mark.parametrize("n_lines", [1, 300])
def test_labels_pick_each_rows_column(n_lines):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2, n_lines, 3, 100))
    y = rng.integers(100, size=300).astype(np.uint8)
    decisions = rng.integers(3, size=(2, 300)).astype(np.uint8)
    realised = Costs(values, ("a", "b", "c"), tuple(range(100))).realised(y)

    by_loop = np.array([[own[row % n_lines, :, y[row]] for row in range(300)] for own in values])
    assert (realised.paid(decisions) == np.take_along_axis(by_loop, decisions[..., None], 2)[..., 0]).all()
    assert (realised.best_actions() == by_loop.argmin(axis=2)).all()
    assert (realised.for_rows(y > 50).paid(decisions[:, y > 50]) == realised.paid(decisions)[:, y > 50]).all()
