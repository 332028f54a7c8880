"""A saved model at work: new costs, other kinds of table, drift, and what it cost next month."""

import json

import numpy as np
import pandas as pd
import pytest
from support import CREDIT, EXAMPLES, ROOT, costbench

from costbench import CostMatrix, InputError, compare, evaluate, load_model
from costbench.cli.compare import FoldClock

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NEXT = pd.read_csv(EXAMPLES / "next-month.csv")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    out = tmp_path_factory.mktemp("verdict")
    options = {"methods": ["logistic"], "folds": 3, "per_year": 1000, "currency": "$", "out": out}
    compare(EXAMPLES / "loans.csv", "outcome", CREDIT, drop=["loan_id"], **options)
    return out / "model.skops"


@pytest.fixture(scope="module")
def model(saved):
    return load_model(saved)


def test_new_costs_need_no_training(saved, model, tmp_path):
    costs, out = EXAMPLES / "costs-by-row.csv", tmp_path / "decisions.csv"
    assert costbench("predict", saved, EXAMPLES / "next-month.csv", "--costs", costs, "--out", out) == 0
    scores, bad = pd.read_csv(out), model.predict_proba(NEXT)[:, 0]
    assert scores["probability_bad"].to_numpy() == pytest.approx(bad)
    by_hand = [0.75 * NEXT["amount"] * bad, np.maximum(0.15 * NEXT["amount"], 500) * (1 - bad), [900] * 300]
    assert (scores["decision"] == np.array(["approve", "decline", "refer"])[np.argmin(by_hand, axis=0)]).all()
    with pytest.raises(InputError, match="do not match the classes"):
        model.with_costs(CostMatrix([[0, 1], [1, 0]], ["yes", "no"]))


def test_the_constant_follows_new_costs():
    model = compare(NEXT, "outcome", CREDIT, methods=["constant"], folds=2).model
    even = CostMatrix([[0, 1], [1, 0]], ["bad", "good"])
    assert (set(model.predict(NEXT)), set(model.with_costs(even).predict(NEXT))) == ({"bad"}, {"good"})


def test_dicts_are_tables_and_identifiers_keep_their_type(model):
    decisions = model.predict(NEXT).tolist()
    assert model.predict(NEXT.to_dict("list")).tolist() == decisions
    assert model.predict(NEXT.to_dict("records")).tolist() == decisions
    assert model.predict(NEXT.iloc[3].to_dict()).tolist() == decisions[3:4]
    rows = NEXT.assign(loan_id=np.arange(300) + 2**60, on=pd.Timestamp("2025-01-01")).set_axis([7] * 300)
    pd.testing.assert_frame_equal(
        model.score(rows, keep=["on"])[0][["loan_id", "on"]], rows[["loan_id", "on"]]
    )
    with pytest.raises(InputError, match="The dict is no table"):
        model.predict({"income": [1, 2], "amount": [1]})


def test_normal_files_of_any_size_pass_in_silence(model):
    assert model.score(NEXT)[1] == model.score(pd.concat([NEXT] * 50))[1] == []
    sizes = np.repeat([1, 3, 10, 30, 100], 8)
    assert [model.score(NEXT.sample(n, random_state=seed))[1] for seed, n in enumerate(sizes)] == [[]] * 40


@pytest.mark.parametrize(
    ("changes", "n_rows", "message"),
    [
        ({"amount": NEXT["amount"] * 100}, 300, "'amount' is unlike the training rows"),
        ({"amount": NEXT["amount"] * 100}, 1, "'amount' is unlike the training rows"),
        ({"amount": NEXT["amount"] * np.where(NEXT.index % 30, 1, 100)}, 300, "'amount' is unlike"),
        ({"amount": NEXT["amount"] * 100}, 300, "bad is 100% of them, against 4"),
        ({"income": NEXT["income"] / 12}, 20, "'income' is unlike the training rows"),
        ({"late_payments": 0}, 300, "'late_payments' is unlike the training rows"),
        ({"housing": "rent"}, 300, "'rent' is 100% of it"),
        ({"years_employed": np.nan}, 300, "300 missing cells, which is 100% against 4.2% in training"),
        ({"housing": NEXT["housing"].mask(NEXT.index == 0)}, 300, "1 missing cell, where training had none"),
    ],
)
def test_rows_that_leave_what_training_saw_are_warned_of(model, changes, n_rows, message):
    with pytest.warns(UserWarning, match=message):
        model.predict(NEXT.assign(**changes)[:n_rows], force=True)


def test_evaluate_charges_the_decisions_and_holds_them_against_the_promise(saved, model, tmp_path):
    promised = json.loads((saved.parent / "verdict.json").read_text())["cost"]
    is_bad = NEXT["outcome"] == "bad"
    for name, as_promised in (("next-month.csv", True), ("next-month-in-cents.csv", False)):
        assert costbench("evaluate", saved, EXAMPLES / name, "--out", tmp_path, "--force") == 0
        paid = np.where(model.predict(EXAMPLES / name, force=True) == "bad", ~is_bad, 5 * is_bad).mean()
        summary = pd.read_csv(tmp_path / "summary.csv").set_index("method")["cost"]
        assert summary.to_dict() == pytest.approx({"logistic": paid, "constant": (~is_bad).mean()})
        verdict = json.loads((tmp_path / "verdict.json").read_text())
        assert (verdict["promised_cost"], verdict["saved"], verdict["currency"]) == (
            promised,
            "logistic",
            "$",
        )
        assert verdict["as_promised"] == verdict["beats_baseline"] == (not verdict["warnings"]) == as_promised
        assert f"<h1>{verdict['headline']}</h1>" in (tmp_path / "report.html").read_text()


def test_evaluate_takes_a_baseline_shares_gaps_and_a_month_of_one_class(model):
    rows = NEXT.assign(today="good", outcome=NEXT["outcome"].str.upper().mask(NEXT.index < 10))
    result = evaluate(model, rows, baseline="today", shares={"bad": 0.1})
    assert result.summary.set_index("method")["cost"][["baseline", "constant"]].tolist() == pytest.approx(
        [0.5, 0.5]
    )
    assert result.warnings[0] == "Left out 10 rows without a label; the first is row 1."
    only_good = evaluate(model, NEXT[NEXT["outcome"] == "good"])
    assert any("'good' is 100% of these cases, against 77%" in warning for warning in only_good.warnings)
    with pytest.raises(InputError, match="row 1, column 'outcome': 'late' is not one of the model's classes"):
        evaluate(model, NEXT.assign(outcome="late"))


def test_evaluate_opens_a_released_model_and_spares_compares_files(saved, tmp_path, capsys):
    result = evaluate(ROOT / "tests/stored/format-1/metacost.skops", NEXT, out=tmp_path)
    assert (result.as_promised, set(result.summary["method"])) == (None, {"metacost", "constant"})
    before = {path: path.read_bytes() for path in saved.parent.iterdir()}
    assert costbench("evaluate", saved, EXAMPLES / "next-month.csv", "--out", saved.parent) == 2
    assert "evaluate would overwrite" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in before} == before


def test_the_first_fold_gives_an_estimate():
    now = iter([0, 30, 30]).__next__
    clock = FoldClock(10, at_once=2, clock=now)
    assert clock.advance() == "Fold 1 of 10 done; about 4 min left."  # four more rounds, and three to finish
