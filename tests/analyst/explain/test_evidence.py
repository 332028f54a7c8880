"""The columns' importance, the reliability diagram and the rules in words."""

import re

import numpy as np
import pandas as pd
import pytest
from support import CREDIT, as_dataset, mixed_frame

from costbench import CostMatrix, compare
from costbench.analyst.explain.importance import column_importances
from costbench.analyst.explain.reliability import reliabilities

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_columns_worth_is_what_guessing_would_lose():
    """With `signal` shuffled, half of each class gets the wrong decision: (5 + 1) / 4 a row."""
    signal = np.arange(1000) % 2
    table = pd.DataFrame(
        {"noise": np.arange(1000) % 7, "signal": signal, "y": np.array(["bad", "good"])[signal]}
    )
    first, second = column_importances(
        compare(table, "y", CREDIT, methods=["c45"], folds=2, trust="signal")._comparison
    )
    assert (first.column, first.saving.estimate) == ("signal", pytest.approx(1.5, abs=0.1))
    assert (second.column, second.saving) == ("noise", (0, 0, 0))


def diagram_of(costs, **options):
    rng = np.random.default_rng(0)
    chance = rng.beta(0.5, 10, 20_000)
    table = pd.DataFrame({"p": chance, "amount": rng.uniform(10, 110, 20_000)})
    table["y"] = np.where(rng.random(20_000) < chance / 2, "bad", "good")
    result = compare(table, "y", costs, scores="p:bad", methods="constant", save="scores", folds=2, **options)
    (diagram,) = reliabilities(result._comparison.evaluator, result._comparison.chosen)
    return diagram, chance


def test_the_diagram_is_drawn_around_the_threshold():
    """The scores are twice the truth, and most are below 0.1, where bins of equal width would hide them."""
    diagram, _ = diagram_of(CostMatrix([[0, 1], [49, 0]], ["bad", "good"]))
    assert diagram.thresholds == [("bad", pytest.approx((0.02, 0.02, 0.02)), 1)]
    assert sum(each.predicted < 0.1 for each in diagram.bins) >= 5
    assert sum(each.observed.holds(each.predicted / 2) for each in diagram.bins) >= 9


def test_the_threshold_follows_each_rows_costs_and_a_limit():
    diagram, _ = diagram_of(CostMatrix([[0, 1], ["amount - 1", 0]], ["bad", "good"]))
    assert diagram.thresholds == [("bad", pytest.approx((1 / 60, 1 / 100, 1 / 20), rel=0.15), 1)]
    diagram, chance = diagram_of(CostMatrix([[0, 1], [49, 0]], ["bad", "good"]), limit="bad=5%")
    assert diagram.thresholds[0].probability.estimate == pytest.approx(np.quantile(chance, 0.95))


def follows(row, condition):
    """A reader's understanding of one printed condition."""
    name, text = condition.split(" is ", 1)
    if pd.isna(row[name]):
        return "missing" in text
    text = text.removesuffix(" (or missing)")
    if text in ("missing", "known"):
        return text == "known"
    if name == "colour":
        return (row[name] in text.removeprefix("not ").split(" or ")) != text.startswith("not ")
    bounds = dict(re.findall(r"(above|at most) (\S+)", text))
    return float(bounds.get("above", "-inf")) < row[name] <= float(bounds.get("at most", "inf"))


@pytest.mark.parametrize("seed", range(4))
def test_the_printed_rules_are_the_model_and_their_counts_are_true(seed):
    X, y = mixed_frame(300, seed=seed)
    costs = CostMatrix([[0, 2], [3, 0], [0.8, 0.8]], ["bad", "good"], ["decline", "approve", "refer"])
    result = compare(X.assign(y=y), "y", costs, methods=["rules"], save="rules", folds=2)
    rules, decisions = result.verdict["rules"], result.model.predict(X)
    assert 4 <= len(rules) <= 8
    rows = X.to_dict("records")
    covered = np.array([[all(follows(row, c) for c in rule["conditions"]) for row in rows] for rule in rules])
    assert (covered.sum(axis=0) == 1).all()
    for rule, own in zip(rules, covered, strict=True):
        assert set(decisions[own]) == {rule["action"]}
        assert rule["counts"] == np.bincount(as_dataset(X, y).y[own], minlength=2).tolist()
