"""Rows and files that are unlike the training rows."""

import numpy as np
import pandas as pd
import pytest
from support import CREDIT, EVEN, EXAMPLES, ROOT, gaussian_cases

from costbench import CostMatrix, InputError, compare, evaluate, load_model
from costbench.analyst.model.drift import stability_index

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"
NEXT = pd.read_csv(EXAMPLES / "next-month.csv")
QUICK = {"methods": ["logistic"], "save": "logistic", "folds": 3}


@pytest.fixture(scope="module", params=["today's", "released"])
def loans(request):
    if request.param == "released":
        return load_model(ROOT / "tests/stored/format-4/recommended.skops")
    return compare(EXAMPLES / "loans.csv", "outcome", CREDIT, **QUICK).model


def test_an_empty_application_gets_the_decision_that_needs_no_model(loans):
    empty = dict.fromkeys(NEXT.columns, np.nan) | {"loan_id": "L1"}
    (row,) = loans.score(empty)[0].itertuples()
    assert (row.decision, "needs no model" in row.note) == ("bad", True)
    assert row.probability_bad == loans.predict_proba(empty)[0, 0] == pytest.approx(137 / 600, abs=0.02)
    # With the threshold between the two probabilities, forcing turns the decision.
    threshold = (loans.predict_proba(empty, force=True)[0, 0] + row.probability_bad) / 2
    between = loans.with_costs(CostMatrix([[0, threshold], [1 - threshold, 0]], ["bad", "good"]))
    assert between.predict(empty) != between.predict(empty, force=True)


def test_so_does_one_that_a_form_filled_with_zeros(loans):
    zeros = dict.fromkeys(["income", "amount", "years_employed", "late_payments"], 0)
    assert "needs no model" in loans.score(zeros | {"housing": "", "purpose": ""})[0]["note"].item()
    assert not loans.score(NEXT.iloc[0].to_dict() | {"income": 0})[0]["note"].item()


def test_amounts_in_thousands_get_a_note_and_the_others_do_not(loans):
    table = pd.read_csv(CASES / "units-mixed.csv")
    scores, forced = (loans.score(table, force=force)[0] for force in (False, True))
    is_small = table["amount"] < 100
    assert (scores["note"] != "").tolist() == is_small.tolist()
    assert scores["note"][is_small].str.contains("'amount'").all()
    assert (
        scores["decision"].tolist()
        == forced["decision"].mask(is_small, "bad").tolist()
        != forced["decision"].tolist()
    )
    assert loans.score(CASES / "units-one.csv")[0]["note"].tolist() == scores["note"][:1].tolist()


@pytest.mark.parametrize(("column", "factor"), [("amount", 100), ("amount", 0.001), ("income", 1 / 12)])
def test_a_file_in_other_units_is_refused_unless_forced(loans, column, factor):
    table = NEXT.assign(**{column: NEXT[column] * factor})
    for use in (loans.predict, loans.predict_proba, lambda rows, **options: evaluate(loans, rows, **options)):
        with pytest.raises(InputError, match=f"'{column}'.*another unit.*--force"):
            use(table)
        assert use(table, force=True) is not None


def skewed(n_rows, seed):
    rng = np.random.default_rng(seed)
    return gaussian_cases(n_rows, 1, seed).assign(
        amount=rng.lognormal(8, 2, n_rows),
        wealth=rng.pareto(1.2, n_rows),
        gain=(rng.random(n_rows) < 0.03) * rng.lognormal(5, 1.5, n_rows),
        change=rng.standard_t(2, n_rows),
        late=rng.poisson(0.1, n_rows),
        b=np.where(rng.random(n_rows) < 0.3, np.nan, rng.random(n_rows)),
    )


@pytest.mark.parametrize("n_rows", [100, 1500])
def test_ordinary_rows_seldom_get_a_note_however_skewed(n_rows):
    for seed in range(3):
        model, new = compare(skewed(n_rows, seed), "outcome", EVEN, **QUICK).model, skewed(10_000, 99)
        assert (model.score(new)[0]["note"] != "").mean() < 1 / 200
    # The largest cases are not in another unit, and skewed amounts in cents are.
    assert len(model.predict(new.nlargest(2000, "amount"))) == 2000
    with pytest.raises(InputError, match="another unit"):
        model.predict(new.assign(amount=new["amount"] * 100))


def test_a_row_of_totals_takes_no_place_in_a_limit():
    options = {"limit": {"call": 200}, **QUICK}
    model = compare(EXAMPLES / "calls.csv", "subscribed", EXAMPLES / "call-costs.csv", **options).model
    table = pd.read_csv(CASES / "calls-summe.csv")
    filled = table[:4].copy()
    filled.iloc[-1] = ["合計", *filled[["age", "balance"]][:-1].sum(), "none", "no"]
    for rows in (table, filled):
        scores = model.score(rows, limits={"call": 1})[0]
        assert (scores["note"] != "").tolist() == [False] * (len(rows) - 1) + [True]
        assert (scores["decision"][:-1] == "call").sum() == (scores["decision"] == "call").sum() == 1
        assert scores["rank"].iloc[-1] == len(rows)


def test_the_stability_index_by_hand():
    index = stability_index(np.array([500, 300, 200]), np.array([20, 30, 50]))
    assert index == pytest.approx(0.3 * np.log(2.5) + 0.3 * np.log(2.5))


def test_drift_is_reported_by_its_index():
    """A normal column that moves by d deviations has an index of about d squared."""
    model, new = (
        compare(gaussian_cases(3000, 1), "outcome", EVEN, **QUICK).model,
        gaussian_cases(3000, 1, seed=1),
    )
    (warning,) = model.score(new.assign(b=new["b"] + 0.6))[1]
    assert "'b'" in warning
    assert float(warning.split("(PSI) is ")[1][:4]) == pytest.approx(0.36, abs=0.08)
    assert model.score(new.assign(b=new["b"] + 0.2))[1] == []


def test_a_column_that_has_become_constant_is_reported():
    table = gaussian_cases(2000, 1).assign(arrears=30 * (np.arange(2000) % 40 == 0))
    model = compare(table, "outcome", EVEN, **QUICK).model
    (warning,) = model.score(table.assign(arrears=0))[1]
    assert "'arrears'" in warning and "constant" in warning
    assert model.score(table[1:30])[1] == []


def test_weighted_training_rows_have_not_drifted():
    table = gaussian_cases(1000, 2)
    table["w"] = np.where(table["a"] < 0, 10, 1)
    model = compare(table, "outcome", EVEN, weight="w", **QUICK).model
    assert evaluate(model, table, weight="w").warnings == []
    assert any("PSI" in warning for warning in evaluate(model, table).warnings)
