"""Limits on actions, against brute force and against scipy's assignment solver."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from costbench import CostMatrix, InputError

CALLS = CostMatrix([[1, 1], [0, "balance"]], ["no", "yes"], ["call", "skip"])


def decided(expected, limits):
    """Each row's action, under formulas that make its expected costs those of [row, action]."""
    actions = range(expected.shape[1])
    costs = CostMatrix([[f"c{action}"] * 2 for action in actions], ["a", "b"], actions)
    rows = {f"c{action}": expected[:, action] for action in actions}
    decisions = costs.decide(np.full((len(expected), 2), 0.5), rows=rows, limits=limits)
    assert all((decisions == action).sum() <= limit for action, limit in limits.items())
    return expected[np.arange(len(expected)), decisions].sum()


def draw(seed, n_rows, n_actions, tied):
    rng = np.random.default_rng(seed)
    expected = rng.integers(-2, 3, (n_rows, n_actions)) if tied else rng.normal(size=(n_rows, n_actions))
    limited = rng.permutation(n_actions)[: rng.integers(1, n_actions + 1)]
    limits = {int(action): int(rng.integers(n_rows // 2 + 1)) for action in limited}
    if len(limits) == n_actions:  # Just enough room in all.
        limits[0] += max(n_rows - sum(limits.values()), 0)
    return expected + rng.integers(-1, 2, n_actions), limits


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(2, 4), st.booleans())
def test_against_brute_force(seed, n_rows, n_actions, tied):
    expected, limits = draw(seed, n_rows, n_actions, tied)
    totals = [
        expected[np.arange(n_rows), choice].sum()
        for choice in product(range(n_actions), repeat=n_rows)
        if all(choice.count(action) <= limit for action, limit in limits.items())
    ]
    assert decided(expected, limits) == pytest.approx(min(totals))


@given(st.integers(0, 10**6), st.integers(20, 200), st.integers(2, 7), st.booleans())
def test_against_an_assignment_solver(seed, n_rows, n_actions, tied):
    expected, limits = draw(seed, n_rows, n_actions, tied)
    seats = np.repeat(np.arange(n_actions), [limits.get(action, n_rows) for action in range(n_actions)])
    best = expected[:, seats][linear_sum_assignment(expected[:, seats])].sum()
    assert decided(expected, limits) == pytest.approx(best)


@pytest.mark.parametrize(
    ("limit", "called"), [(1, [1]), ("2", [0, 1]), ("50%", [0, 1]), (99, [0, 1, 2]), (0, [])]
)
def test_the_calls_go_where_they_save_most_and_none_is_wasted(limit, called):
    """A call saves p * balance - 1: here 8, 19, 4 and -0.5."""
    yes = np.array([0.9, 0.1, 0.5, 0.5])
    decisions = CALLS.decide(
        np.column_stack([1 - yes, yes]), rows={"balance": [10, 200, 10, 1]}, limits={"Call": limit}
    )
    assert np.flatnonzero(decisions == "call").tolist() == called


def test_ties_do_not_follow_the_order_of_the_rows():
    decisions = CALLS.decide([[0.5, 0.5]] * 1000, rows={"balance": [9] * 1000}, limits={"call": 100})
    assert (decisions == "call").sum() == 100
    assert 30 < (decisions[:500] == "call").sum() < 70


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"calls": 1}, "Did you mean 'call'"),
        (5, "name the action too"),
        ({"call": -1}, "a limit is a number of rows"),
        ({"call": 0.05}, "such as 5%"),
        ({"call": "1.000"}, "a limit is a number of rows"),
        ({"call": "101%"}, "a limit is a number of rows"),
        ({"call": 1, "CALL": 2}, "twice"),
        ({"call": 1, "skip": 1}, "allow 2 decisions in all, but there are 3 rows"),
    ],
)
def test_bad_limits_are_refused(limits, message):
    with pytest.raises(InputError, match=message):
        CALLS.decide([[0.5, 0.5]] * 3, rows={"balance": [1, 2, 3]}, limits=limits)
