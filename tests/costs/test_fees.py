"""The part of each cost that depends on the outcome."""

import numpy as np
import pytest

from costbench import CostMatrix
from costbench.costs.fees import outcome_costs
from costbench.problems.problem import SideColumns

SIDE = SideColumns({"amount": np.array([20.0, 1000.0])})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([900, 900], [[0, 0]]),
        ([1200, 900], [[300, 0]]),
        ([-30, -10], [[-20, 0]]),
        ([5, -1], [[5, -1]]),
        (["4 - 0.05 * amount", 4], [[-1, 0], [-50, 0]]),
        (["0.75 * amount", "-0.1 * amount"], [[15, -2], [750, -100]]),
        (["5 + amount / 2", "amount / 10 + 5"], [[10, 2], [500, 100]]),
        (["0.01 * amount", "0.01 * amount"], [[0, 0], [0, 0]]),
        (["0 * amount + 7", "0 * amount"], [[7, 0]]),
    ],
)
def test_the_fee_is_taken_out(cells, expected):
    stated = CostMatrix([[0, 1], cells], ["bad", "good"], ["skip", "act"])
    found = outcome_costs(stated, stated.for_rows(SIDE, 2).only, SIDE)
    np.testing.assert_allclose(found[:, 0], expected)
