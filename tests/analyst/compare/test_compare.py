"""`compare` from Python, and real costs through it, the estimators and the commands."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from support import CREDIT, EXAMPLES, costbench, mixed_frame, write

from costbench import (
    BagCost,
    C45Classifier,
    CostMatrix,
    InputError,
    MetaCost,
    MinimumExpectedCost,
    RecommendedClassifier,
    compare,
    cost_scorer,
    load_model,
    mean_cost,
)
from costbench.analyst.inputs import read_inputs
from costbench.analyst.options import Options
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LOANS = pd.read_csv(EXAMPLES / "loans.csv").drop(columns="loan_id")
X, Y = LOANS.drop(columns="outcome"), LOANS["outcome"]
BY_ROW = CostMatrix.read(EXAMPLES / "costs-by-row.csv")
QUICK = {"folds": 3, "bags": 5}


def costs_by_method(result):
    return result.summary.set_index("method")["cost"]


def command(folder, costs, *options, data=EXAMPLES / "loans.csv"):
    settings = ["--target", "outcome", "--out", folder / "out", "--folds", 3, "--bags", 5]
    return costbench("compare", data, "--costs", costs, *settings, *options)


def test_the_function_gives_what_the_command_gives(tmp_path):
    assert command(tmp_path, EXAMPLES / "costs-by-row.csv", "--methods", "metacost,bagcost") == 0
    result = compare(LOANS, target="outcome", costs=BY_ROW, methods=["metacost", "bagcost"], **QUICK)
    pd.testing.assert_frame_equal(result.summary, pd.read_csv(tmp_path / "out/summary.csv"))
    assert result.beats_baseline is True
    assert (result.model.predict(X) == load_model(tmp_path / "out/model.skops").predict(X)).all()
    assert "saved" not in str(result)
    page = (tmp_path / "out/report.html").read_text()
    assert "0.75 times amount" in page
    assert '<th scope="row">refer</th>' in page


def test_a_constant_matrix_written_as_formulas_gives_the_matrixs_results():
    formulas = CostMatrix([["0 * one", "one"], ["max(5 * one, 2)", "amount - amount"]], ["bad", "good"])
    options = {
        "methods": ["c45", "weighting", "metacost", "bagcost", "undersampling"],
        "drop": "one",
        **QUICK,
    }
    plain, computed = (
        compare(LOANS.assign(one=1), "outcome", costs, **options) for costs in (CREDIT, formulas)
    )
    pd.testing.assert_frame_equal(plain.summary, computed.summary, check_exact=True)
    assert (plain.model.predict(X) == computed.model.predict(X.assign(one=1))).all()


def test_costs_by_row_come_near_a_known_optimum_that_averages_miss():
    """The probabilities are known, and the amount, which is dropped as a predictor, varies widely."""
    rng = np.random.default_rng(0)
    x, amount = rng.normal(size=4000), rng.lognormal(2, 1.3, 4000)
    bad = 1 / (1 + np.exp(2 - x))
    table = pd.DataFrame({"x": x, "amount": amount, "y": np.where(rng.random(4000) < bad, "bad", "good")})
    costs = CostMatrix([["amount", 0], [0, 2]], ["bad", "good"], ["approve", "decline"])

    def paid(approved):
        return np.where(table["y"] == "bad", approved * amount, ~approved * 2).mean()

    result = compare(table, "y", costs, methods=["logistic"], drop=["amount"], folds=4)
    found = costs_by_method(result)
    assert found["logistic"] == pytest.approx(paid(bad * amount < (1 - bad) * 2), rel=0.03)
    assert found["logistic"] < 0.85 * paid(bad * amount.mean() < (1 - bad) * 2)
    assert found["constant"] == pytest.approx(min(paid(np.ones(4000, bool)), paid(np.zeros(4000, bool))))
    share = (table["y"] == "bad").mean()
    assert found["costs_only"] == pytest.approx(paid(share * amount < (1 - share) * 2), rel=0.01)
    assert [column.name for column in result.model.columns] == ["x"]
    np.testing.assert_allclose(result.model.predict_proba(table)[:, 0], bad, atol=0.08)


def test_noise_does_not_beat_the_baseline():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"x": rng.random(300), "y": rng.choice(["bad", "good"], 300)})
    assert compare(noise, "y", CREDIT, methods=["c45", "bagcost"], **QUICK).beats_baseline is False


def test_a_limit_holds_over_the_folds_and_is_saved(tmp_path, capsys):
    """The file is sorted by the outcome, which must not help the constant."""
    table = pd.DataFrame({"x": np.arange(400) < 100, "outcome": ["yes"] * 100 + ["no"] * 300})
    table.to_csv(tmp_path / "calls.csv", index=False)
    costs = write(tmp_path / "costs.csv", "action,actual,cost\ncall,*,1\nskip,yes,10\nskip,no,0\n")
    assert (
        command(
            tmp_path,
            costs,
            "--methods",
            "bagcost",
            "--limit",
            "call=41",
            "--trust",
            "x",
            data=tmp_path / "calls.csv",
        )
        == 0
    )
    found = pd.read_csv(tmp_path / "out/summary.csv").set_index("method")["cost"]
    assert found["bagcost"] == pytest.approx((41 + 59 * 10) / 400)
    assert found["constant"] == pytest.approx((41 + 89.75 * 10) / 400, abs=0.15)
    assert "giving 'call' to cases drawn at random" in capsys.readouterr().out

    for options, calls in (([], 41), (["--limit", "call=5%"], 20), (["--limit", "call=100%"], 100)):
        assert costbench("predict", tmp_path / "out/model.skops", tmp_path / "calls.csv", *options) == 0
        scores = pd.read_csv(io.StringIO(capsys.readouterr().out))
        assert (scores["decision"][:100] == "call").sum() == (scores["decision"] == "call").sum() == calls
        assert scores["expected_cost"].sum() == pytest.approx(calls + (100 - calls) * 10)


def test_a_method_that_cannot_honour_the_costs_says_so_before_training(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("costbench.analyst.api.run", lambda *_, **__: 1 / 0)
    assert command(tmp_path, EXAMPLES / "costs-by-row.csv", "--methods", "bagcost,weighting") == 2
    assert "weighting cannot honour actions that do not pair off" in capsys.readouterr().err
    with pytest.raises(InputError, match="metacost cannot honour a limit"):
        compare(LOANS, "outcome", BY_ROW, methods=["metacost"], limit={"refer": 5})
    # Among the default methods, it is left out and the comparison starts.
    with (
        pytest.warns(UserWarning, match="weighting cannot honour .* left out"),
        pytest.raises(ZeroDivisionError),
    ):
        compare(LOANS, "outcome", BY_ROW)


def test_a_model_that_does_not_rank_refuses_a_limit_and_probabilities():
    model = compare(LOANS, "outcome", BY_ROW, methods=["c45"], save="metacost", **QUICK).model
    with pytest.raises(InputError, match="metacost cannot honour a limit"):
        model.predict(X, limits={"refer": 1})
    with pytest.raises(InputError, match="no class probabilities"):
        model.predict_proba(X)
    with pytest.raises(InputError, match="metacost cannot take new costs"):
        model.with_costs(CREDIT)


def test_own_estimators_are_compared_and_the_best_is_saved(tmp_path):
    by_name = make_column_transformer((StandardScaler(), ["income", "amount", "late_payments"]))
    methods = {
        "plain": LogisticRegression(),
        "pipeline": make_pipeline(by_name, LogisticRegression()),
        "margin": LinearSVC(),
        "relabelled": MetaCost(n_estimators=5),
        "c45": "c45",
    }
    result = compare(LOANS, "outcome", CREDIT, methods=methods, out=tmp_path, **QUICK)
    assert set(result.summary["method"]) == {"constant", *methods}
    assert result.model.method in ("plain", "pipeline")
    assert mean_cost(Y, result.model.predict(X), CREDIT) < 0.6
    assert load_model(tmp_path / "model.skops").method == result.saved == result.model.method


def test_class_weights_and_costs_reach_an_own_estimator():
    table = LOANS.assign(outcome=(Y == "bad").astype(int))
    methods = {
        "plain": RidgeClassifier(),
        "weighted": RidgeClassifier(class_weight={1: 5}),
        "nested": make_pipeline(StandardScaler(), MetaCost(LogisticRegression(), n_estimators=3)),
    }
    costs = CostMatrix([[0, 5], [1, 0]], [0, 1])
    found = costs_by_method(compare(table, "outcome", costs, methods=methods, **QUICK))
    assert max(found["weighted"], found["nested"]) < found["plain"] - 0.15


def test_a_cost_column_that_a_pipeline_rescaled_is_refused():
    scaler = StandardScaler().set_output(transform="pandas")
    with pytest.raises(InputError, match="'amount' looks rescaled"):
        make_pipeline(scaler, MinimumExpectedCost(costs=BY_ROW)).fit(X[["income", "amount"]], Y)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("5 * outcome", "uses the target"),
        ("5 * amuont", "unknown cost column 'amuont'. Did you mean 'amount'"),
        ("years_employed", r"loans.csv, line \d+, column 'years_employed': the value is missing"),
        ("amount / late_payments", "loans.csv, line 4: the cost of .* is infinite"),
        ("housing", "line 2, column 'housing'.*A cost formula uses it"),
    ],
)
def test_costs_that_the_data_cannot_give_are_refused(formula, message):
    with pytest.raises(InputError, match=message):
        compare(EXAMPLES / "loans.csv", "outcome", CostMatrix([[0, 1], [formula, 0]], ["bad", "good"]))


def test_a_leak_is_refused_by_compare_and_by_the_estimators():
    leaking = LOANS.assign(lost=X["amount"] * (Y == "bad"))
    costs = CostMatrix([[0, 100], ["lost", 0]], ["bad", "good"])
    with pytest.raises(InputError, match="'lost' gives the label away: it is 0 for 100% of the 'good' rows"):
        compare(leaking, "outcome", costs, drop=["lost"])
    with pytest.raises(InputError, match="gives the label away"):
        BagCost(costs=costs).fit(leaking.drop(columns="outcome"), Y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must be"),
        ({"methods": []}, "at least one"),
        ({"methods": [LogisticRegression()]}, "give an estimator a name"),
        ({"methods": {"mine": LogisticRegression}}, "expected a scikit-learn classifier"),
        ({"methods": {"constant": LogisticRegression()}}, "kept for a baseline"),
        ({"limit": {"bad": 1, "good": 1}}, "leave one action without a limit"),
        ({"costs": [[0, 1], [5, 0]]}, "CostMatrix"),
        ({"data": LOANS.to_numpy()}, "DataFrame"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        compare(**{"data": LOANS, "target": "outcome", "costs": CREDIT} | options)


@pytest.mark.parametrize(
    "estimator", [MinimumExpectedCost(), BagCost(n_estimators=5, random_state=0)], ids=repr
)
def test_estimators_and_the_scorer_take_the_formulas_columns_from_x(estimator):
    estimator = clone(estimator).set_params(costs=BY_ROW)
    train, test = next(KFold(3).split(X))
    fitted = clone(estimator).fit(X.iloc[train], Y[train])
    amount = X["amount"].to_numpy()[test]
    bad, good = fitted.predict_proba(X.iloc[test]).T
    approve, decline = 0.75 * amount, np.maximum(0.15 * amount, 500)
    chosen = np.argmin([bad * approve, good * decline, np.full(len(test), 900)], axis=0)
    assert fitted.predict(X.iloc[test]).tolist() == np.array(BY_ROW.actions)[chosen].tolist()
    by_hand = np.choose(chosen, [approve * (Y[test] == "bad"), decline * (Y[test] == "good"), 900]).mean()
    assert cross_val_score(estimator, X, Y, cv=KFold(3), scoring=cost_scorer(BY_ROW))[0] == pytest.approx(
        -by_hand
    )
    with pytest.raises(InputError, match="must be a DataFrame"):
        estimator.fit(X[["amount"]].to_numpy(), Y)


def test_metacost_is_one_tree_on_bagcosts_actions():
    options = {"costs": BY_ROW, "n_estimators": 9, "random_state": 4}
    relabelled = BagCost(**options).fit(X, Y).predict(X)
    fitted = MetaCost(**options).fit(X, Y)
    assert set(relabelled) == set(fitted.predict(X)) == {"approve", "decline", "refer"}
    note, _, tree = fitted.to_text().partition("\n")
    assert tree == C45Classifier().fit(X, relabelled).to_text()
    assert "as MetaCost relabelled them" in note


@pytest.mark.parametrize("base", [None, LogisticRegression()], ids=repr)
@pytest.mark.parametrize("wrapper", [BagCost, MetaCost])
def test_numbered_classes_beside_a_named_action(wrapper, base):
    x = pd.DataFrame({"x": pd.Categorical(np.repeat([-9.0, 0, 9], 60))})
    y = np.r_[[0] * 60, [0, 1] * 30, [1] * 60]
    costs = CostMatrix([[0, 9], [9, 0], [1, 1]], ["0", "1"], ["0", "1", "ask"])
    fitted = wrapper(base, costs=costs, n_estimators=5, random_state=0).fit(x, y)
    assert fitted.predict(x[::60]).tolist() == [0, "ask", 1]
    assert cost_scorer(costs)(fitted, x, y) == pytest.approx(-1 / 3)


def test_the_recommended_classifier_is_the_recommended_method():
    rows, y = mixed_frame(120)
    fitted = RecommendedClassifier(costs=CREDIT, random_state=3, n_jobs=2).fit(rows, y)
    inputs = read_inputs(rows.assign(y=y), CREDIT, Options("y"))
    model = METHODS["recommended"].fit(Training(inputs.labelled.problem, 3), inputs.costs)
    X = inputs.labelled.dataset.X
    np.testing.assert_allclose(fitted.predict_proba(rows), model.model.probabilities(X), atol=1e-9)
    restored = pickle.loads(pickle.dumps(fitted))
    assert restored.classes_.tolist() == ["bad", "good"]
    assert (restored.predict(rows) == restored.classes_[model.decide(X, inputs.costs)[0]]).all()
