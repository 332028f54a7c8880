"""The rules, the losses from wrong costs and the budget curve, on tables that are worked by hand."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from analyst.tables import cases, costs_of
from support import CREDIT, costbench

from costbench import CostMatrix, compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"folds": 4, "bags": 10}


def test_referring_the_doubtful_cases(tmp_path):
    """The unclear third is referred at 10 each. With no model, all would be."""
    table = cases(clear=(0, 100), sick=(100, 0), unclear=(50, 50))
    costs = CostMatrix([[200, 0], [0, 100], [10, 10]], ["bad", "good"], ["discharge", "treat", "refer"])
    options = {"per_year": 3000, "currency": "EUR", "out": tmp_path, **QUICK}
    result = compare(table, "outcome", costs, methods=["rules", "bagcost"], **options)
    assert costs_of(result).to_dict() == pytest.approx({"rules": 10 / 3, "bagcost": 10 / 3, "constant": 10})
    assert str(result).startswith(
        "Switch to a short list of rules: it saves about EUR 20,000 a year over always choosing"
    )
    assert "refer for 33% (1,000 a year)" in str(result)
    verdict = json.loads((tmp_path / "verdict.json").read_text())
    assert verdict["saving_per_year"]["estimate"] == pytest.approx(20_000)
    assert [(rule["conditions"], rule["action"], rule["counts"]) for rule in verdict["rules"]] == [
        (["kind is clear"], "discharge", [0, 100]),
        (["kind is unclear"], "refer", [50, 50]),
        (["kind is sick"], "treat", [100, 0]),
    ]
    held_out = pd.read_csv(tmp_path / "held_out.csv")
    assert held_out["actual"].tolist() == table["outcome"].tolist()
    assert held_out["cost"].tolist() == (10 * (table["kind"] == "unclear")).tolist()


def test_what_wrong_costs_lose():
    """At 5:1 the middle kind, a quarter of it bad, is declined for 3 in 4. Approving it costs a miss in 4."""
    table = cases(safe=(0, 400), middle=(100, 300), risky=(400, 0))
    for method in ("bagcost", "metacost"):
        result = compare(table, "outcome", CREDIT, methods=[method], **QUICK)
        found = {line["factor"]: line for line in result.verdict["sensitivity"]}
        losses = {factor: line["loss"] for factor, line in found.items()}
        assert losses == pytest.approx(
            {0.25: (300 - 125) / 1200, 0.5: (300 - 250) / 1200, 2: 0, 4: 0}, abs=0.02
        )
        assert found[4]["saving"] == pytest.approx(400 / 1200)
        assert [line["changed"] for line in found.values()] == pytest.approx([1 / 3, 1 / 3, 0, 0])


def test_a_dearer_outcome_leaves_a_flat_fee_alone():
    """Approving the fair kind costs 8, and 16 if losses double. It is then referred for 10, as before."""
    table = cases(safe=(0, 400), fair=(16, 384), doubtful=(300, 100))
    costs = CostMatrix([[200, 0], [0, 100], [10, 10]], ["bad", "good"], ["approve", "decline", "refer"])
    result = compare(table, "outcome", costs, methods=["bagcost"], **QUICK)
    found = {line["factor"]: line for line in result.verdict["sensitivity"] if line["actual"] == "bad"}
    assert [found[factor]["saving"] for factor in (2, 4)] == pytest.approx([(10 - 6) / 3, (10 - 22) / 3])
    assert found[2]["loss"] == pytest.approx((16 - 10) / 3)
    assert found[2]["action_shares"] == pytest.approx({"approve": 1 / 3, "decline": 0, "refer": 2 / 3})
    assert "decisions save 1.3 a case.\nDeciding again would save 3.3 a case." in str(result)
    assert "That changes 33% of the decisions. The shares become: approve 33%, refer 67%." in str(result)


def test_the_best_calls(tmp_path, capsys):
    """Only warm customers subscribe. The cold ones have the largest balances."""
    balance = np.tile(np.arange(1, 101), 4) * np.repeat([1, 2, 2, 2], 100)
    table = cases(warm=(100, 0), cold=(0, 300)).assign(balance=balance)
    costs = CostMatrix([["1 - balance", 1], [0, 0]], ["bad", "good"], ["call", "skip"])
    options = {"limit": {"call": 40}, "drop": ["balance"], "trust": ["kind"], "out": tmp_path, **QUICK}
    result = compare(table, "outcome", costs, methods=["bagcost"], **options)
    (curve,) = result.verdict["budgets"]
    earned = dict(zip(curve["budgets"], 400 * np.array(curve["savings"]["bagcost"]), strict=True))
    assert earned[0.1] == pytest.approx(sum(range(60, 100)), rel=0.03)  # Each fold has its own ten calls.
    assert earned[0.1] == pytest.approx(-400 * costs_of(result)["bagcost"])
    assert (earned[0], earned[0.4]) == pytest.approx((0, sum(range(100))))
    assert costs_of(result)["costs_only"] == pytest.approx(40 / 400)

    table.to_csv(tmp_path / "customers.csv", index=False)
    assert costbench("predict", tmp_path / "model.skops", tmp_path / "customers.csv") == 0
    scores = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert scores["expected_saving"][:100].tolist() == list(range(100))
    assert scores["rank"][:100].tolist() == list(range(100, 0, -1))
    for limit in (40, 7):
        scores = result.model.score(table.assign(balance=9), limits={"call": limit})[0]  # All warm ones tie.
        assert ((scores["rank"] <= limit) == (scores["decision"] == "call")).all()
