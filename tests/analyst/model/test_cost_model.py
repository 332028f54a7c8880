"""A saved model takes new costs, and any kind of table."""

import numpy as np
import pandas as pd
import pytest
from analyst.tables import NEXT
from support import CREDIT, EXAMPLES, costbench

from costbench import CostMatrix, InputError, compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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
