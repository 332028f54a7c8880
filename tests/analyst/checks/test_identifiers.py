"""A customer's rows stay in one fold, and a shop stays a predictor."""

import numpy as np
import pandas as pd
import pytest
from support import EVEN, ROOT, days_from, gaussian_cases, set_up_for

from costbench import InputError, compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"
QUICK = {"methods": ["laplace_tree", "logistic"], "folds": 4}


def customers(n_customers=120, signal=0, rows_each=5, **identifiers):
    """Each has one outcome and one value of `a` and `b`. An identifier is a function of their number."""
    people = gaussian_cases(n_customers, signal)
    people = people.assign(
        **{name: list(map(spell, range(n_customers))) for name, spell in identifiers.items()}
    )
    table = people.loc[people.index.repeat(rows_each)].reset_index(drop=True)
    return table.assign(c=np.random.default_rng(1).normal(size=len(table))).sample(frac=1, random_state=0)


def predictors(setup):
    return {column.name: column.levels is not None for column in setup.split_plan.problem.data.columns}


@pytest.mark.parametrize("drop", [[], ["customer_id"]])
def test_noise_that_is_fixed_for_a_customer_is_no_saving(drop):
    table = customers(customer_id="C{}".format)
    result = compare(table, "outcome", EVEN, drop=drop, **QUICK)
    assert (result.beats_baseline, result.verdict["group"]) == (False, "customer_id")
    assert result.held_out.groupby("customer_id")["fold"].nunique().max() == 1
    assert "Rows with the same 'customer_id' are kept in one fold" in str(result)
    for off in ({"group": False}, {"group": "none"}, {"nominal": ["customer_id"], "trust": ["customer_id"]}):
        tricked = compare(table, "outcome", EVEN, drop=drop, **QUICK, **off)
        assert (tricked.beats_baseline, tricked.verdict["group"]) == (True, None)


def test_a_real_saving_survives_the_grouping():
    result = compare(customers(300, signal=2, customer_id="C{}".format), "outcome", EVEN, **QUICK)
    assert (result.beats_baseline, result.verdict["group"]) == (True, "customer_id")


@pytest.mark.parametrize(
    "name", ["PatientID", "Account No.", "member", "ID_CLIENT", "userid", "Kunden-Nr", "numero_client"]
)
@pytest.mark.parametrize("spell", [int, "{:05}".format, "x{}".format])
def test_a_name_is_enough(name, spell):
    table = gaussian_cases(400, 0).assign(**{name: [spell(row // 40 + 1) for row in range(400)]})
    setup = set_up_for(table)
    assert (setup.inputs.roles.group, name in predictors(setup)) == (name, False)


@pytest.mark.parametrize(
    "spell", [int, lambda n: 730_411 + 37 * n, "Q{}".format, lambda n: f"u{n}@example.org"]
)
@pytest.mark.parametrize("rows_each", [2, 30])
def test_values_are_enough(spell, rows_each):
    table = customers(rows_each=rows_each, zq=spell)
    table["a"] += np.random.default_rng(0).normal(0, 0.2, len(table))  # measured anew each time
    table["b"] += np.random.default_rng(2).normal(0, 0.2, len(table))
    setup = set_up_for(table)
    assert (setup.inputs.roles.group, "zq" in predictors(setup)) == ("zq", False)


def test_a_quantity_stands_in_for_an_identifier_that_the_table_lacks():
    result = compare(customers(), "outcome", EVEN, **QUICK)
    assert (result.beats_baseline, result.verdict["group"] in ("a", "b")) == (False, True)
    assert [column.name for column in result.model.columns] == ["a", "b", "c"]


@pytest.mark.parametrize("spell", ["K{}".format, lambda n: f"Ann {chr(65 + n % 26)}{chr(97 + n // 26)}son"])
def test_an_unknown_code_or_name_with_few_rows_each_is_grouped_in_doubt(spell):
    table = gaussian_cases(600, 0).assign(zq=[spell(row // 4) for row in range(600)])
    assert set_up_for(table).inputs.roles.group == "zq"


def test_strangers_who_share_a_birthday_are_no_group():
    days = np.random.default_rng(0).integers(18_000, size=1500)
    table = gaussian_cases(1500, 1).assign(dob=days_from("1950-01-01", days), age=74 - days // 365)
    assert set_up_for(table).inputs.roles.group is None


def test_a_customer_goes_before_their_accounts():
    table = customers(account_id=int, customer_id=lambda number: number // 2)
    setup = set_up_for(table)
    assert (setup.inputs.roles.group, list(predictors(setup))) == ("customer_id", ["a", "b", "c"])


@pytest.mark.parametrize(
    ("name", "n_values", "spell"),
    [
        ("region", 12, "R{}".format),
        ("shop_id", 40, int),
        ("postcode", 150, lambda n: 10_115 + 7 * n),
        ("merchant_number", 60, lambda n: 5_000_000 + 13 * n),
        ("ProductCode", 100, "P-{}".format),
        ("zq", 25, "K{}".format),
    ],
)
def test_a_code_that_describes_the_case_stays_a_predictor(name, n_values, spell):
    rng = np.random.default_rng(0)
    code = rng.integers(n_values, size=1500)
    table = gaussian_cases(1500, 0).assign(**{name: list(map(spell, code))})
    table["outcome"] = np.where(rng.random(1500) < np.where(code % 2, 0.8, 0.2), "bad", "good")
    if name != "zq":
        table["floor_space"] = rng.integers(50, 900, n_values)[code]
    result = compare(table, "outcome", EVEN, drop=[], methods=["logistic"], folds=4)
    assert (result.beats_baseline, result.verdict["group"]) == (True, None)
    assert not next(column for column in result.model.columns if column.name == name).is_numeric


def test_quantities_are_no_identifiers_whatever_their_names():
    rng = np.random.default_rng(0)
    table = gaussian_cases(800, 1)
    for name in ("age", "months_as_customer", "distance_to_shop", "number_of_accounts", "loan", "email"):
        table[name] = rng.integers(18, 80, 800)
    table["fee"] = 3 * table["loan"]
    table["grade"] = (table["age"] + rng.normal(0, 3, 800)).round()
    setup = set_up_for(table)
    assert (setup.inputs.roles.group, predictors(setup)) == (
        None,
        dict.fromkeys(table.drop(columns="outcome"), False),
    )


def test_a_row_number_in_a_sorted_file_is_no_predictor():
    table = gaussian_cases(300, 0).sort_values("outcome").assign(n=np.arange(300) * 3)
    assert list(predictors(set_up_for(table))) == ["a", "b", "c"]
    assert list(predictors(set_up_for(CASES / "policy-number.csv"))) == ["x"]


def test_a_missing_identifier_is_a_case_of_its_own():
    setup = set_up_for(CASES / "group-null.csv", group="customer")
    assert len(np.unique(setup.split_plan.units)) == 24 + 18


def test_no_model_learns_from_the_customers_in_a_test_file():
    table = customers(customer_id=int)
    is_test = (table["customer_id"] < 30) & (table["c"] > 0)
    setup = set_up_for(table[~is_test], test=table[is_test])
    learnt = table[~is_test]["customer_id"].to_numpy()[setup.final_rows]
    assert set(learnt) == set(range(120)) - set(table[is_test]["customer_id"])
    with pytest.raises(InputError, match=r"have the 'customer_id' of a test row.*--group none"):
        set_up_for(table[:400], test=table[400:])


@pytest.mark.parametrize("signal", [0, 3])
def test_time_and_group_together(signal):
    table = customers(400, signal, customer_id=int)
    table["applied"] = days_from("2023-01-01", np.random.default_rng(0).integers(700, size=len(table)))
    result = compare(table, "outcome", EVEN, **QUICK)
    assert (result.verdict["group"], result.verdict["time"]) == ("customer_id", "applied")
    assert result.beats_baseline == bool(signal)
    assert result.held_out.groupby("customer_id")["fold"].nunique().max() == 1
    for split in result._comparison.setup.splits:
        train, test = table[split.train], table[split.test]
        assert train["applied"].max() < test["applied"].min()
        assert not set(train["customer_id"]) & set(test["customer_id"])


def test_customers_who_soon_leave_are_not_tested_more_than_their_share():
    """A row for each month, until the customer leaves."""
    rng = np.random.default_rng(0)
    months = np.minimum(rng.geometric(0.12, 4000), 13)
    rows = [(n, month, month == last - 1) for n, last in enumerate(months) for month in range(min(last, 12))]
    table = pd.DataFrame(rows, columns=["customer_id", "t", "leaves"])
    table = table.assign(x=rng.random(len(table)), outcome=np.where(table.pop("leaves"), "bad", "good"))
    tested = np.any([split.test for split in set_up_for(table, time="t").splits], axis=0)
    assert (table["outcome"][tested] == "bad").mean() == pytest.approx(0.12, abs=0.015)
