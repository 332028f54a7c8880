"""Costs, ties, limits, logs, and the rows that are set aside."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from analyst.sql.checking import (
    check_answers,
    check_decisions,
    compared,
    computed,
    decided,
    predicted,
    saved_as,
)
from support import EXAMPLES, ROOT

from costbench import CostMatrix, InputError, load_model
from costbench.analyst.sql.export import to_sql
from costbench.analyst.sql.formulas import formula_value
from costbench.analyst.sql.rows import Row
from costbench.costs.formula import Formula
from costbench.learners.models import Constant

LOANS = pd.read_csv(EXAMPLES / "loans.csv")
BY_ROW = EXAMPLES / "costs-by-row.csv"


@cache
def loans_model(method="logistic", **options):
    return compared(LOANS, method, BY_ROW, **options)


@pytest.mark.parametrize("method", ["constant", "costs_only", "logistic"])
def test_costs_by_row(database, method):
    decisions = check_decisions(database, loans_model(method), EXAMPLES / "next-month.csv", (True, False))
    assert len(set(decisions)) == (1 if method == "constant" else 3)


def test_formulas(database, tmp_path):
    texts = [
        "amount / income",
        "-amount ** 2 / 7",
        "min(amount / income, 1 / 3)",
        "max(amount, income, 2) - -1",
    ]
    texts += ["income ** -1", "amount ** 0.5", "amount - (income - 0.1)", "max(income / amount, 1)"]
    columns = {"amount": np.array([7, 0, -3, 1, 0]), "income": np.array([2, 5, 0, 0, 0])}
    database.load(saved_as(tmp_path, pd.DataFrame(columns)), typed=True)
    formulas = list(map(Formula.parse, texts))
    model = replace(loans_model(), columns=loans_model().columns[:2])

    def build(query):
        values = dict(zip(("income", "amount"), Row(query, model).values, strict=True))
        return [formula_value(query, formula.root, values) for formula in formulas]

    as_floats = {name: values.astype(float) for name, values in columns.items()}
    expected = np.transpose([formula.evaluate(as_floats) for formula in formulas])
    np.testing.assert_allclose(computed(database, build), expected, rtol=1e-14)


def test_a_tie_goes_to_the_first_action_in_sorted_order(database, tmp_path):
    costs = CostMatrix([[0, "amount / 9"], [1000, 0]], ["bad", "good"], actions=["stop", "go"])
    model = loans_model().with_costs(costs)
    model = replace(model, decider=replace(model.decider, model=Constant(np.array([0.3, 0.7]))))
    rows = LOANS.head(4).assign(amount=27_000 / 7 * np.array([1 - 1e-8, 1 - 1e-10, 1, 1 + 1e-8]))
    assert check_decisions(database, model, saved_as(tmp_path, rows)) == ["stop", "go", "go", "go"]


def test_a_row_without_a_cost_gets_no_decision(database, tmp_path):
    model = compared(LOANS, "costs_only", CostMatrix([[0, "900 / AMOUNT"], [5, 0]], ["bad", "good"]))
    rows = LOANS.head(3).assign(amount=[np.nan, 0, 900])
    database.load(saved_as(tmp_path, rows), typed=True)
    assert decided(database, model) == [None, None, *predicted(model, rows.tail(1))]


def test_rows_unlike_training_get_the_decision_that_needs_no_model(database, tmp_path):
    model = loans_model()
    rows = [LOANS.head(100)]
    for name in ("income", "amount", "late_payments"):
        for bound in filter(None, model.profile.columns[name].bounds[:3]):
            near = [np.nextafter(bound, -np.inf), bound, np.nextafter(bound, np.inf)]
            rows.append(LOANS.iloc[[2] * 3].assign(**{name: near}))
    blanks = {"housing": "new", "purpose": None, "years_employed": None, "income": 0, "amount": None}
    rows += [LOANS.head(9).assign(**dict(list(blanks.items())[:count])) for count in (3, 4, 5)]
    path = saved_as(tmp_path, pd.concat(rows))
    check_decisions(database, model, path)
    notes = model.score(path)[0]["note"]
    assert notes.str.contains("unlike").sum() >= 8
    assert notes.str.contains("blank").sum() >= 18


@pytest.mark.parametrize("limit", ["refer=30", "refer=0", "refer=5%,approve=30%"])
def test_the_price_of_a_limit(database, limit, tmp_path):
    model = loans_model(limit=limit)
    rows = LOANS.head(150)
    database.load(saved_as(tmp_path, rows), typed=True)
    # predict ranks the rows of a file in which a share comes to ten rows or more.
    expected = [own for start in range(0, 150, 30) for own in predicted(model, rows[start : start + 30])]
    assert decided(database, model) == expected
    assert expected.count("refer") < predicted(loans_model(), rows).count("refer")


def test_a_limit_that_is_kept_by_lot_is_refused():
    with pytest.raises(InputError, match=r"drawing lots.*predict"):
        to_sql(compared(LOANS[["housing", "outcome"]], "logistic", limit="bad=50"), "sqlite", "cases")


@cache
def from_offers(method):
    table = pd.read_csv(EXAMPLES / "offers.csv").head(1_000)
    options = {"action": "campaign", "propensity": "random", "methods": [method.removesuffix("_shared")]}
    return compared(table, method, EXAMPLES / "offer-costs.csv", **options), table.head(150)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["logistic", "c45_shared"])
def test_a_model_from_an_experiment(database, method, tmp_path):
    model, rows = from_offers(method)
    path = saved_as(tmp_path, rows)
    check_answers(database, model, path)
    assert len(set(check_decisions(database, model, path))) == 2


@pytest.mark.parametrize("name", ["format-7/overlap", "format-7/overlay", "format-5/baseline"])
def test_models_that_keep_some_of_todays_decisions(database, name, tmp_path):
    model = load_model(ROOT / f"tests/stored/{name}.skops")
    rows = pd.read_csv(ROOT / f"tests/stored/{name}.rows.csv")
    shuffled = rows.apply(lambda column: np.random.default_rng(len(column.name)).choice(column, 150))
    shuffled.loc[:9, [column.name for column in model.columns[:-1]]] = None
    path = saved_as(tmp_path, shuffled)
    decisions = check_decisions(database, model, path)
    assert len(set(decisions)) > 1
    if name.endswith("overlap"):
        assert decisions != predicted(replace(model, overlap=None), path)


def test_an_overlay_decides_nothing_without_todays_decision(database, tmp_path):
    model = load_model(ROOT / "tests/stored/format-7/overlay.skops")
    rows = pd.read_csv(ROOT / "tests/stored/format-7/overlay.rows.csv").head(2)
    *predictors, todays = model.columns
    model = replace(model, columns=(*predictors, replace(todays, name="decision")))
    rows = rows.drop(columns=todays.name).assign(decision=[None, "perhaps"])
    database.load(saved_as(tmp_path, rows), typed=True)
    result = database.run(to_sql(model, database.dialect, "cases"))
    assert list(result) == [*rows, "model_decision"]
    assert result["model_decision"].tolist() == [None, None]
