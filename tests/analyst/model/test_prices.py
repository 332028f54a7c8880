"""A limit binds however the rows arrive."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT, gaussian_cases

from costbench import CostMatrix, compare, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CALLS = CostMatrix([[-20, 4], [0, 0]], ["bad", "good"], ["call", "skip"])


def model_for(table, method, limit):
    return compare(
        table, "outcome", CALLS, methods=[method], save=method, limit=limit, folds=3, bags=10
    ).model


def calls(model, table, n_parts, **options):
    parts = np.array_split(np.arange(len(table)), n_parts)
    return sum(int((model.predict(table.iloc[rows], **options) == "call").sum()) for rows in parts)


@pytest.mark.parametrize("method", ["constant", "logistic", "forest", "bagcost"])
@pytest.mark.parametrize("signal", [0.3, 1.5])
def test_ten_parts_get_about_as_many_calls_as_the_whole(method, signal, tmp_path):
    model_for(gaussian_cases(2000, signal), method, "call=300").save(tmp_path / "model.skops")
    model, new = load_model(tmp_path / "model.skops"), gaussian_cases(2000, signal, seed=1)
    assert calls(model, new, 1) == 300
    assert calls(model, new, 10) == pytest.approx(300, rel=0.25)
    assert calls(model, new.sort_values("a"), 10) == calls(model, new, 10)


@pytest.mark.parametrize("limit", ["call=120", "call=30%"])
def test_so_do_single_rows(limit):
    model, new = model_for(gaussian_cases(400, 1.5), "logistic", limit), gaussian_cases(400, 1.5, seed=1)
    assert calls(model, new, 400) == pytest.approx(120, rel=0.25)
    assert calls(model, new[:50], 1, limits={"call": 30}) == 30


def test_rows_that_are_all_alike_still_get_their_share():
    """Half are warm, and a limit of a quarter can take only some of them."""
    table = gaussian_cases(1200, 1.5)
    table = pd.DataFrame({"warm": table["a"] > 0, "outcome": table["outcome"]})
    model = model_for(table, "logistic", "call=300")
    assert calls(model, table, 10) == pytest.approx(300, rel=0.25)
    # Drawn by lot, so the bounds are seven standard deviations wide.
    assert 30 < calls(model, table[table["warm"]][:200], 200) < 170


def test_ties_do_not_follow_the_order_of_the_rows():
    table = gaussian_cases(400, 0).assign(customer_id=range(400))
    model = model_for(table, "constant", "call=40")
    new = table.assign(a=0, b=0, c=0)
    called = [set(rows["customer_id"][model.predict(rows) == "call"]) for rows in (new, new[::-1])]
    assert called[0] == called[1]
    assert len(called[0]) == 40
    assert 120 < np.mean(list(called[0])) < 280


def test_two_limits_have_a_price_each():
    costs = CostMatrix([[-20, 4], [-40, 25], [0, 0]], ["bad", "good"], ["call", "visit", "skip"])
    limit = {"call": 300, "visit": 200}
    model = compare(
        gaussian_cases(2000, 2), "outcome", costs, methods=["logistic"], limit=limit, folds=3
    ).model
    new = gaussian_cases(2000, 2, seed=1)
    decisions = np.concatenate([model.predict(new[first : first + 100]) for first in range(0, 2000, 100)])
    assert {action: (decisions == action).sum() for action in limit} == pytest.approx(limit, rel=0.25)


def test_under_other_costs_a_part_gets_its_share_of_the_limit():
    model = model_for(gaussian_cases(1000, 1.5), "logistic", "call=100")
    dearer = model.with_costs(CostMatrix([[-2000, 400], [0, 0]], ["bad", "good"], ["call", "skip"]))
    assert calls(dearer, gaussian_cases(1000, 1.5, seed=1), 10) == 100


def test_a_released_model_without_a_price_says_that_its_limit_does_not_bind():
    _, warnings = load_model(ROOT / "tests/stored/format-4/limited.skops").score(
        ROOT / "examples/new-loans.csv"
    )
    assert any("Run compare again" in warning for warning in warnings)
