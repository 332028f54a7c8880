"""`evaluate` charges a saved model's decisions, and writes its files."""

import json

import numpy as np
import pandas as pd
import pytest
from analyst.tables import NEXT
from support import EXAMPLES, ROOT, costbench

from costbench import InputError, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
    costs = result.summary.set_index("method")["cost"]
    assert costs[["baseline", "constant_as_promised", "constant"]].tolist() == pytest.approx([0.5, 0.9, 0.5])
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
