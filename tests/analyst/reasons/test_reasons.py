from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from analyst.reasons.known_models import (
    applicants,
    explained,
    logistic,
    named,
    trained,
    with_chance,
    with_outcomes,
    with_rule,
)

from costbench import CostMatrix
from costbench.analyst.reasons.explainer import explain_rows

ROWS = applicants(200)
EFFORTS = pytest.mark.parametrize("method", ["logistic", "recommended"])


def one(**cells):
    return pd.DataFrame(
        [{"a": 0.1, "b": 0.1, "c": 0.1, "d": 0.1, "late": 0, "housing": "own", "amount": 5000} | cells]
    )


@EFFORTS
def test_a_linear_model_has_its_terms_as_reasons_in_order(method):
    weights = pd.Series({"a": 0.4, "b": -0.3, "c": 0.2})
    model = with_chance(lambda x: 0.5 + sum(w * (x[name] - 0.5) for name, w in weights.items()), method)
    table = explained(model, ROWS)
    terms = ((ROWS[weights.index] - 0.5) * weights).mul(
        np.where(table["decision"] == "decline", 1, -1), axis=0
    )
    slack = 0.015  # The training rows' means are not quite 0.5.
    for names, (_, own) in zip(named(table), terms.iterrows(), strict=True):
        assert set(own.index[own > 0.1 * own.max() + slack]) <= set(names) <= set(own.index[own > -slack])
        assert (np.diff(own[names]) < slack).all()


@EFFORTS
@pytest.mark.parametrize(
    ("declines", "cells", "causes"),
    [
        (lambda x: (x["a"] > 0.8) | (x["late"] > 1), {"a": 0.9, "late": 3}, "a late"),
        (lambda x: (x["a"] > 0.8) | (x["late"] > 1), {"a": 0.79, "late": 3}, "late"),
        (lambda x: (x["a"] > 0.7) & (x["b"] > 0.7), {"a": 0.9, "b": 0.8, "c": 0.99}, "a b"),
        (lambda x: (x["a"] > 0.5) ^ (x["b"] > 0.5), {"a": 0.9}, "a b"),
        # Half of a rule is no reason while the case does not meet the other half.
        (lambda x: (x["a"] > 0.6) & (x["b"] > 0.3) | (x["c"] > 0.7), {"a": 0.9, "c": 0.9}, "c"),
        (
            lambda x: (x["a"] > 0.6) & (x["b"] > 0.6) | (x["c"] > 0.6) & (x["d"] > 0.6),
            {"a": 0.9, "b": 0.9, "c": 0.9, "d": 0.9},
            "a b c d",
        ),
        (
            lambda x: (np.max([x[name] for name in "abcd"], axis=0) > 0.9) | (x["late"] > 2),
            {"a": 0.97, "b": 0.97, "c": 0.97, "d": 0.97, "late": 4},
            "a b c d late",
        ),
    ],
)
def test_rules_give_all_of_their_causes_and_no_others(declines, cells, causes, method):
    table = explained(with_rule(declines, method), one(**cells), reasons=6)
    assert table["decision"].item() == "decline"
    assert sorted(*named(table)) == causes.split()


def test_a_reason_has_the_column_its_value_and_a_sentence():
    model = with_rule(lambda x: (x["late"] > 1) & (x["housing"] == 2))
    (explanation,) = explain_rows(model, model.read_rows(one(late=3, housing="rent")))
    assert explanation.decision == "decline"
    assert explanation.reasons == (
        ("late", "3", "late is 3, above the typical 1, which counts towards decline"),
        ("housing", "rent", "housing is rent, which counts towards decline"),
    )
    assert explanation.would_change == "housing = family would give approve"


def test_a_value_is_compared_with_the_typical_one_only_if_that_would_do_less():
    """The risk is high only at the top, so 0.6 is better than average, but worse than the median."""
    table = explained(with_chance(lambda x: x["a"] ** 8), pd.concat([one(a=0.6), one(a=0.95)]))
    assert table["reason_1"].iloc[0] == "a is 0.6, which counts towards approve"
    assert table["reason_1"].iloc[1].startswith("a is 0.95, above the typical 0.")


def test_a_case_that_is_better_than_most_is_told_what_it_lacks():
    table = explained(with_chance(lambda x: 0.45 + 0.5 * x["a"]), one(a=0.3))
    assert table["reason_1"].item() == "a is 0.3, which is too high for approve"


@pytest.mark.parametrize("dropped", [[], ["amount"]])
def test_a_column_counts_through_the_costs_even_if_it_is_no_predictor(dropped):
    costs = CostMatrix([["0.5 * amount", 0], [0, 2500]], ["bad", "good"], ["approve", "decline"])
    table = applicants(600)[["a", "amount"]].assign(outcome=["bad", "good"] * 300)
    model = trained("costs_only", table, costs, drop=dropped)
    found = explained(model, pd.DataFrame({"a": [0.5, 0.5], "amount": [8000, 2000]}))
    assert named(found) == [["amount"], ["amount"]]
    # It breaks even at 5,000, and a tie goes to approve.
    assert found["would_change"].tolist() == [
        "amount = 5000 would give approve",
        "amount = 5010 would give decline",
    ]


def test_a_column_that_only_scales_the_stakes_is_no_reason():
    costs = CostMatrix([["amount", 0], [0, "amount"]], ["bad", "good"], ["approve", "decline"])
    table = explained(with_chance(lambda x: x["a"], costs=costs), ROWS)
    assert {name for names in named(table) for name in names} == {"a"}


def test_a_constant_has_no_reasons():
    table = explained(trained("constant"), ROWS[:5])
    assert named(table) == [[]] * 5
    assert set(table["would_change"]) == {"No change was found that would turn the decision"}


def test_a_row_that_is_set_aside_has_reasons_only_by_force():
    rows = pd.concat([one(a=0.9), one(a=5000.0), one(late=4)], ignore_index=True)
    table = explained(logistic(), rows)
    assert (table["note"] != "").tolist() == [False, True, False]
    assert table.loc[1, "reason_1":].tolist() == [""] * 5
    assert table.loc[2, "reason_1":].equals(explained(logistic(), rows[2:]).loc[2, "reason_1":])
    assert named(explained(logistic(), rows, force=True))[1][0] == "a"


@pytest.mark.parametrize("method", ["rules", pytest.param("recommended", marks=pytest.mark.slow)])
def test_a_row_is_explained_alike_alone_and_in_any_file(method, monkeypatch):
    model = trained(method)
    whole = explained(model, ROWS).loc[:, "reason_1":]
    assert explained(replace(model), ROWS[7:8]).loc[:, "reason_1":].equals(whole[7:8])
    monkeypatch.setattr("costbench.columns.new_rows.RANGE_ROWS", 64)
    monkeypatch.setattr("costbench.analyst.reasons.explainer._ROWS_AT_ONCE", 23)
    monkeypatch.setattr("costbench.analyst.model.cost_model._PIECE_CELLS", 100)
    assert explained(model, ROWS[::-1]).loc[:, "reason_1":].sort_index().equals(whole)


@pytest.mark.slow
def test_a_fitted_model_names_the_true_cause_far_more_often_than_a_fixed_list_does():
    model, rows = trained("recommended", with_outcomes(applicants(3000, seed=0))), applicants(500)
    table = explained(model, rows)
    terms = pd.DataFrame(
        {"a": 4 * rows["a"], "late": 0.8 * rows["late"], "housing": rows["housing"] == "rent"}
    )
    terms = (terms - terms.mean()).astype(float).mul(np.where(table["decision"] == "decline", 1, -1), axis=0)
    truth, names = terms.idxmax(axis=1), named(table)
    assert (truth == [own[0] if own else "" for own in names]).mean() > 0.85
    assert truth.value_counts(normalize=True).max() < 0.65
    assert np.mean([name not in terms for own in names for name in own]) < 0.05
