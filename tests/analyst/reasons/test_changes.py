from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from analyst.reasons.known_models import (
    applicants,
    assert_changes_are_true,
    change_in,
    explained,
    logistic,
    named,
    trained,
    with_chance,
    with_changes,
    with_outcomes,
    with_rule,
)

from costbench import CostMatrix

ROWS = applicants(120)
REFERRING = CostMatrix(
    [["0.5 * amount", 0], [0, 2500], [900, 900]], ["bad", "good"], ["approve", "decline", "refer"]
)
EFFORTS = pytest.mark.parametrize("method", ["logistic", "recommended"])


@EFFORTS
def test_the_change_is_the_shortest_in_standard_deviations(method):
    """A deviation of `amount` moves the probability by 0.115, and one of `a` by 0.087."""
    model = with_chance(lambda x: 0.3 * x["a"] + 0.00005 * x["amount"] + 0.1, method)
    table = explained(model, ROWS)
    break_even = (0.4 - 0.3 * ROWS["a"]) / 0.00005
    for sentence, exact in zip(table["would_change"], break_even, strict=True):
        cells, _ = change_in(sentence)
        assert list(cells) == ["amount"]
        assert abs(int(cells["amount"]) - exact) <= 10 + 1e-6


@EFFORTS
def test_redundant_causes_must_all_change_and_each_no_further_than_needed(method):
    model = with_rule(lambda x: (x["a"] > 0.8) | (x["late"] > 1) | (x["c"] > 0.95), method)
    table = explained(model, ROWS[:1].assign(a=0.9, late=4, c=0.5))
    assert table["would_change"].item() == "a = 0.8 and late = 1 would give approve"


def test_a_change_is_found_where_the_average_effects_point_the_wrong_way():
    def declines(x):
        return (x["a"] > 0.6) & (x["b"] > 0.6) & (x["c"] > 0.5) | (x["a"] < 0.4) & (x["b"] < 0.4) & (
            x["c"] < 0.5
        )

    assert_changes_are_true(with_rule(declines), ROWS, least_share=1)


def test_no_change_leaves_the_training_range():
    model = with_chance(lambda x: 0.55 + 0.1 * x["a"])  # It would turn at -0.5.
    assert set(explained(model, ROWS)["would_change"]) == {"No change was found that would turn the decision"}


def test_no_change_leads_to_a_value_that_would_set_the_row_aside():
    rng = np.random.default_rng(0)
    debt = np.where(rng.random(600) < 0.4, 0, rng.integers(5000, 6000, 600))
    model = trained("logistic", pd.DataFrame({"debt": debt, "outcome": ["bad", "good"] * 300}))
    known = replace(with_chance(None).decider.model, chance=lambda x: x["debt"] > 100, columns=model.columns)
    model = replace(model, decider=replace(model.decider, model=known))
    assert_changes_are_true(model, pd.DataFrame({"debt": [0, 5500]}), least_share=1)


def test_a_formula_that_fails_for_made_up_values_gives_no_false_change():
    costs = CostMatrix([["1 / (late - 2) ** 2", 0], [0, 1]], ["bad", "good"], ["approve", "decline"])
    assert_changes_are_true(with_chance(lambda x: x["a"], costs=costs), ROWS[ROWS["late"] != 2])


def test_a_formula_reads_the_number_that_a_level_spells():
    table = with_outcomes(applicants(600)).assign(term=[12, 36, 60] * 200)[["term", "b", "outcome"]]
    costs = CostMatrix([["term", 0], [0, 30]], ["bad", "good"], ["approve", "decline"])
    found = assert_changes_are_true(trained("costs_only", table, costs, nominal=["term"]), table[:3])
    assert named(found)[0] == named(found)[2] == ["term"]


@pytest.mark.parametrize(
    "method",
    [
        *("rules", "c45", "logistic"),
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ["metacost", "bagcost_hard", "cost_boosting"]
        ),
    ],
)
def test_changes_are_true_with_three_actions_and_blanks(method):
    table = with_outcomes(applicants(900, seed=0))
    table.loc[::9, "a"], table.loc[::13, "housing"] = np.nan, None
    found = assert_changes_are_true(trained(method, table, REFERRING), table[:100])
    assert found["decision"].nunique() > 1
    cells = [change_in(sentence)[0] for sentence in found["would_change"]]
    assert all(own[name].isdigit() for own in cells for name in {"late", "amount"} & set(own))


@pytest.mark.parametrize(
    ("write", "pattern"),
    [
        (lambda a: f"{100 * a:.1f}%".replace(".", ","), r"\d\d(,\d)?%"),
        (lambda a: f"-${9000 * a:,.2f}", r"-\$\d+"),
        (lambda a: f"kr. {9000 * a:.0f}", r"\d+ kr\.?"),
        (lambda a: f"R$ {9000 * a:.0f}", r"\d+ R\$"),
    ],
)
def test_numbers_are_written_so_that_they_can_stand_among_those_of_training(write, pattern):
    table = with_outcomes(applicants(300))[["a", "outcome"]]
    table["a"] = table["a"].map(write)
    model, rows = trained("rules", table), table[:2]
    found = explained(model, rows)
    assert found["would_change"].str.fullmatch(rf"a = {pattern} would give \w+").all()
    changed, promised = with_changes(rows, found)
    assert model.score(pd.concat([changed, rows]))[0]["decision"][:2].tolist() == promised.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("limits", [{"decline": 2}, {"decline": 5, "refer": 4}, {"approve": 3}, {"refer": 0}])
def test_under_a_limit_a_change_is_true_among_the_same_rows(limits):
    model, rows = logistic().with_costs(REFERRING), ROWS[:24]
    table = explained(model, rows, limits=limits)
    changed, promised = with_changes(rows, table)
    assert promised.notna().mean() > 0.9
    assert table["would_change"].str.endswith("as they are").any() == any(limits.values())
    unchanged = rows.map(str)
    for row in np.flatnonzero(promised.notna())[::2]:
        one_changed = pd.concat([unchanged[:row], changed[row : row + 1], unchanged[row + 1 :]])
        assert model.score(one_changed, limits=limits)[0]["decision"][row] == promised[row]


def test_a_few_rows_meet_the_price_of_a_saved_limit():
    model = trained("logistic", limit={"decline": 150})
    table = assert_changes_are_true(model, ROWS[:60])
    assert explained(model, ROWS[5:6]).loc[5, "reason_1":].equals(table.loc[5, "reason_1":])
    assert (table["decision"] != logistic().score(ROWS[:60])[0]["decision"]).any()
