"""Columns that give the answer away, and honest ones that resemble them."""

import numpy as np
import pytest
from analyst.tables import IS_BAD, LOTS, NOISE, RARE, RNG, TABLE
from support import set_up_for

from costbench import CostMatrix, InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def with_column(is_bad, values):
    return TABLE.assign(outcome=np.where(is_bad, "bad", "good"), zq=values)


LEAKS = {
    "amount lost": lambda y: y * NOISE,
    "filled in later": lambda y: np.where(y, NOISE, np.nan),
    "partly filled in": lambda y: np.where(y & (LOTS < 0.4), NOISE, np.nan),
    "blank for the bad": lambda y: np.where(y & (LOTS < 0.6), np.nan, NOISE),
    "filled in for most of the good": lambda y: np.where(~y & (LOTS < 0.7), NOISE, np.nan),
    "NULL among words": lambda y: np.where(y & (LOTS < 0.4), "NULL", np.where(NOISE > 1, "x", "y")),
    "recovered from some": lambda y: (y & (LOTS < 0.4)) * NOISE,
    "a count with strays": lambda y: np.where(y, 1 + NOISE.round(), LOTS < 0.03) * (LOTS < 0.95),
    "filled in, with strays": lambda y: np.where(np.where(y, 0.9, 0.02) > LOTS, NOISE, np.nan),
    "days in arrears": lambda y: np.where(y, 60 + 140 * LOTS, -15 * np.log(LOTS)).round(),
    "profit": lambda y: np.where(y, -NOISE, NOISE),
    "a copy with slips": lambda y: np.where(y ^ (LOTS < 0.02), "closed", "open"),
}
HONEST = {
    "strong": lambda y: np.log(NOISE) + 3 * y,
    "mostly 0": lambda y: NOISE * (0.03 + 0.5 * y > LOTS),
    "a good flag": lambda y: y ^ (LOTS < 0.1),
    "more often blank for the bad": lambda y: np.where(0.1 + 0.3 * y > LOTS, np.nan, NOISE),
}


@pytest.mark.parametrize("is_bad", [IS_BAD, RARE], ids=["even", "rare"])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_asked_about_until_it_is_dropped_or_trusted(kind, is_bad):
    table = with_column(is_bad, LEAKS[kind](is_bad))
    with pytest.raises(InputError, match="'zq' may give the answer away"):
        set_up_for(table)
    assert [
        len(set_up_for(table, **{how: ["ZQ"]}).split_plan.problem.data.columns) for how in ("drop", "trust")
    ] == [3, 4]


@pytest.mark.parametrize("is_bad", [IS_BAD, RARE], ids=["even", "rare"])
@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_column_is_not(kind, is_bad):
    assert len(set_up_for(with_column(is_bad, HONEST[kind](is_bad))).split_plan.problem.data.columns) == 4


def test_a_blank_gives_one_of_several_classes_away():
    outcome = RNG.choice(list("xyz"), 2000)
    with pytest.raises(InputError, match="filled in for 100% of the 'z' rows"):
        set_up_for(
            TABLE.assign(outcome=outcome, zq=np.where(outcome == "z", NOISE, np.nan)),
            CostMatrix(1 - np.eye(3), list("xyz")),
        )


def test_levels_that_only_one_class_has_are_a_leak_in_a_status_and_not_in_a_shop():
    levels = np.where(RARE & (LOTS < 0.7), "x", np.where(NOISE > 1, "y", "z"))
    table = with_column(RARE, levels)
    with pytest.raises(InputError, match=r"'loan_status' may give the answer away: it is 'x' in"):
        set_up_for(table.rename(columns={"zq": "loan_status"}))
    assert set_up_for(table.rename(columns={"zq": "shop"})).splits


def test_a_count_that_is_0_for_one_of_several_classes_gives_it_away():
    outcome = np.array(list("xyz"))[(3 * LOTS).astype(int)]
    table = TABLE.assign(outcome=outcome, zq=(outcome != "z") * np.ceil(5 * NOISE))
    with pytest.raises(InputError, match="has its usual value in 100% of the 'z' rows"):
        set_up_for(table, CostMatrix(1 - np.eye(3), list("xyz")))


def test_trust_covers_the_columns_of_a_formula():
    table, costs = (
        TABLE.assign(lost=IS_BAD * NOISE),
        CostMatrix([[0, 1], ["lost * (2 + b ** 2)", 0]], ["bad", "good"]),
    )
    with pytest.raises(InputError, match=r"'lost' gives the label away.*--trust"):
        set_up_for(table, costs, drop=["lost"])
    assert set_up_for(table, costs, drop=["lost"], trust=["Lost"]).inputs.costs.by_row
