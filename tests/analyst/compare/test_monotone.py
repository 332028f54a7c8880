"""`compare --monotone`: which methods run, what is refused, and what the saved model does."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from support import CREDIT, EXAMPLES, costbench, days_from, set_up_for

from costbench import CostMatrix, InputError, compare, load_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def loans(log_odds, n_rows=600, seed=0):
    """Debt goes with income. `log_odds` of being bad is a function of the two."""
    rng = np.random.default_rng(seed)
    income = rng.normal(size=n_rows)
    debt = 0.8 * income + 0.6 * rng.normal(size=n_rows)
    is_bad = rng.random(n_rows) < expit(log_odds(debt, income))
    table = pd.DataFrame({"home": rng.choice(["own", "rent"], n_rows), "debt": debt, "income": income})
    return table.round(2).assign(outcome=np.where(is_bad, "bad", "good"))


WAVY = loans(lambda debt, income: debt + 2 * np.sin(3 * debt) - income)


def swept(table, column, values, n_cases=5):
    """Each of the first cases, with each of the values in turn."""
    cases = table.iloc[np.arange(n_cases).repeat(len(values))].reset_index(drop=True)
    return cases.assign(**{column: np.tile(values, n_cases)})


def steps(model, table, label=0):
    """[case, step, ...]: how a class's probability changes as the debt rises."""
    chances = model.predict_proba(swept(table, "debt", np.linspace(-3, 3, 121)), force=True)[..., label]
    return np.diff(chances.reshape(5, 121, *chances.shape[1:]), axis=1)


def names(methods):
    return [method.name for method in methods]


def test_the_command_saves_a_monotone_model_and_lists_no_unconstrained_one(tmp_path, capsys):
    data, costs = EXAMPLES / "loans.csv", EXAMPLES / "costs.csv"
    options = ["--drop", "loan_id", "--folds", 2, "--monotone", "Amount:BAD, income:good", "--out", tmp_path]
    assert costbench("compare", data, "--target", "outcome", "--costs", costs, *options) == 0
    assert "Left out 'rules', 'c45'" in capsys.readouterr().err
    listed = pd.read_csv(tmp_path / "summary.csv")["method"]
    assert sorted(listed) == ["boosting", "constant", "logistic", "recommended"]
    assert json.loads((tmp_path / "verdict.json").read_text())["rules"] == []

    model, table = load_model(tmp_path / "model.skops"), pd.read_csv(data)
    for column, label in (("amount", 0), ("income", 1)):
        chances = model.predict_proba(swept(table, column, np.linspace(0, 1e6, 1001)), force=True)[:, label]
        assert np.diff(chances.reshape(5, -1)).min() >= 0
        assert np.diff(chances.reshape(5, -1)).max() > 0


def test_the_usual_model_does_move_the_wrong_way_on_these_data():
    result = compare(WAVY, "outcome", CREDIT, methods="boosting", save="boosting", folds=2)
    assert steps(result.model, WAVY).min() < -0.05


@pytest.mark.parametrize(
    "options",
    [{"shares": "bad=0.1,good=0.9"}, {"limit": "bad=30%"}, {"time": "opened"}, {"test": WAVY[300:]}],
    ids=lambda options: next(iter(options)),
)
def test_other_options_leave_the_saved_model_monotone(options, tmp_path):
    table = WAVY
    if "time" in options:  # Its features come after the table's numbers, which therefore move up.
        table = pd.concat([pd.Series(days_from("2024-01-01", range(600)), name="opened"), WAVY], axis=1)
    options = options if "test" in options else options | {"folds": 2}
    training = table[:300] if "test" in options else table
    result = compare(
        training, "outcome", CREDIT, methods="boosting", save="boosting", monotone="debt:bad", **options
    )
    result.model.save(tmp_path / "model.skops")
    changes = steps(load_model(tmp_path / "model.skops"), table)
    assert changes.min() == 0 < changes.max()


def test_where_the_data_run_against_it_the_model_is_flat():
    table = loans(lambda debt, income: 3 * income - 2 * debt)
    for name in ("logistic", "boosting"):
        model = compare(table, "outcome", CREDIT, methods=name, save=name, monotone="debt:bad", folds=2).model
        assert steps(model, table).sum(axis=1).max() < (0.1 if name == "boosting" else 1e-12)


def test_the_saving_is_measured_on_monotone_models():
    table = WAVY[["debt", "outcome"]]
    result = compare(
        table, "outcome", CREDIT, methods="boosting", save="boosting", monotone="debt:bad", folds=3
    )
    held_out = result.held_out.assign(debt=table["debt"]).sort_values("debt")
    for _, fold in held_out.groupby("fold"):
        assert fold["probability_bad"].is_monotonic_increasing
        assert fold["probability_bad"].nunique() > 3


@pytest.mark.parametrize("save", ["boosting", "logistic_shared"])
def test_on_a_log_it_holds_after_every_action(save, tmp_path):
    log = WAVY.assign(got=np.random.default_rng(1).choice(["call", "nothing"], len(WAVY)))
    costs = CostMatrix([[3, 1], [5, 0]], ["bad", "good"], ["call", "nothing"])
    options = {"action": "got", "propensity": "random", "monotone": "debt:bad", "folds": 2}
    result = compare(log, "outcome", costs, save=save, **options)
    assert set(result.summary["method"]) == {
        *("baseline", "constant", "logistic", "logistic_shared", "boosting", "boosting_shared")
    }
    result.model.save(tmp_path / "model.skops")
    changes = steps(load_model(tmp_path / "model.skops"), log)
    assert changes.min() >= 0
    assert (changes.max(axis=(0, 1)) > 0).tolist() == [True, True]


def test_only_the_methods_that_are_asked_for_get_a_counterpart():
    setup = set_up_for(WAVY, monotone={"debt": "bad"}, methods=["logistic"])
    assert names(setup.methods) == ["constant", "logistic"]
    assert names(setup.unconstrained) == ["unconstrained_logistic"]
    assert setup.warnings == []


def test_names_are_matched_loosely_and_may_repeat():
    table = WAVY.assign(outcome=(WAVY["outcome"] == "bad").astype(int))
    setup = set_up_for(table, CostMatrix([[0, 1], [1, 0]], [0, 1]), monotone={"DEBT": 1, "debt": "1.0"})
    assert setup.monotone == [("debt", "1", 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone": "debt"}, "write COLUMN:CLASS"),
        ({"monotone": ["debt"]}, "write COLUMN:CLASS"),
        ({"monotone": "dept:bad"}, "unknown monotone column 'dept'. Did you mean 'debt'"),
        ({"monotone": "debt:up"}, "monotone: unknown class 'up'"),
        ({"monotone": "debt:bad,Debt:good"}, "'debt' is given for both 'bad' and 'good'"),
        ({"monotone": "outcome:bad"}, "'outcome' is the target"),
        ({"monotone": "home:bad"}, "'home' is read as levels"),
        ({"monotone": "flag:bad", "nominal": "flag"}, "'flag' is read as levels"),
        ({"monotone": "one:bad"}, "'one' has only one value"),
        ({"monotone": "blank:bad"}, "'blank' is no predictor.* it is empty"),
        ({"monotone": "born:bad", "time": "opened"}, "'born' holds dates"),
        ({"monotone": "flag:bad", "weight": "flag"}, "'flag' is no predictor.* another role"),
        ({"drop": "debt"}, "'debt' is no predictor.* out of --drop"),
        ({"methods": "forest,rules"}, "'forest', 'rules' cannot promise.* These can: 'logistic', "),
        ({"save": "bagcost"}, "'bagcost' cannot promise"),
        ({"methods": {"logistic": LogisticRegression()}}, "'logistic' cannot promise"),
        ({"scores": "income:bad"}, "--scores cannot be used with --monotone"),
    ],
)
def test_what_cannot_be_promised_is_refused_before_any_training(options, message):
    table = WAVY.assign(one=1, blank=np.nan, flag=1 + (WAVY["income"] > 0))
    if "time" in options:
        days = np.random.default_rng(0).integers(9000, size=600)
        table = table.assign(opened=days_from("2024-01-01", range(600)), born=days_from("1970-01-01", days))
    with pytest.raises(InputError, match=message):
        set_up_for(table, **{"monotone": "debt:bad"} | options)


def test_too_many_classes_are_refused():
    classes = [f"c{number}" for number in range(21)]
    with pytest.raises(InputError, match="at most 20 classes"):
        set_up_for(
            WAVY.assign(outcome=np.resize(classes, 600)),
            CostMatrix(1 - np.eye(21), classes),
            monotone="debt:c0",
        )


def runs_against(table, monotone="debt:bad", **options):
    return any("run against" in text for text in set_up_for(table, monotone=monotone, **options).warnings)


def test_data_that_run_against_it_get_a_warning_with_the_other_columns_held_fixed():
    table = loans(lambda debt, income: debt - 2 * income, n_rows=2000)
    assert table["debt"].corr(table["outcome"] == "bad") < -0.15
    assert not runs_against(table)
    assert runs_against(table, "debt:good")
    assert runs_against(table[["debt", "outcome"]])


def test_a_column_without_an_effect_gets_no_warning_even_if_its_rows_repeat():
    for seed in range(5):
        table = loans(lambda debt, income: -income, n_rows=100, seed=seed)
        repeated = pd.concat([table.assign(customer=range(100))] * 20)
        assert not any(runs_against(repeated, f"debt:{name}", group="customer") for name in ("bad", "good"))
