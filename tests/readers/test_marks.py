"""The user's own marks for a missing value match in any column, but leave identifiers and classes alone."""

import numpy as np
import pandas as pd
import pytest
from support import CREDIT

from costbench import CostMatrix, compare, evaluate
from costbench.columns.labelled import label_sheet
from costbench.readers.frame import sheet_of


@pytest.mark.parametrize(
    ("mark", "matching", "others"),
    [
        ("-999", ["-999.0", "-999,00", "\u2212999", "999-", -999, -999.0], ["999", "-9990", "-999.5", -99]),
        ("-999,0", ["-999", "-999.00", -999], ["0"]),
        ("-999.9", ["-999,90", -999.9], ["-999", "-999.09"]),
        ("0", [".00", "0,0", "0.000", 0], ["00", "0.01", False]),
        ("1", ["1.0"], ["1,000", "1.000", "10"]),
        ("false", [False, "FALSE"], [True]),
        (
            "9999-12-31",
            ["9999-12-31 23:59:59.997", "31/12/9999", "12/31/9999 12:00:00 AM", "31DEC9999", 99991231],
            ["9999-12-30", "2024-12-31", "9999"],
        ),
        ("1/1/1900", [pd.Timestamp("1900-01-01"), "1900-01-01T00:00:00Z"], ["1900-01-10", "11/1/1900"]),
        ("2000-01-01 00:00:00", ["2000-01-01", "Jan 1, 2000"], ["2000-01-11"]),
        ("2000-01-02 09:30", ["2000-01-02T09:30:00"], ["2000-01-02 10:30", "01/02/2000 09:30"]),
    ],
)
def test_a_mark_matches_in_any_spelling(mark, matching, others):
    sheet = sheet_of(pd.DataFrame({"x": pd.Series([*matching, *others], dtype=object)}), "frame")
    is_filled = sheet.without([mark]).cells["x"].is_filled()
    assert is_filled.tolist() == [False] * len(matching) + [True] * len(others)


@pytest.mark.parametrize("label", ["-999,0", "-999.000", "-9.99e2", -999.0])
def test_a_mark_in_the_target_is_no_class(label):
    frame = pd.DataFrame({"x": [1, 2, 3], "y": pd.Series(["0", label, "1"], dtype=object)})
    labelled = label_sheet(sheet_of(frame, "frame"), "y", missing=["-999"])
    assert (labelled.dataset.classes, labelled.unlabelled) == (("0", "1"), [1])


@pytest.mark.parametrize(
    ("identifiers", "mark", "groups"),
    [
        ([7, 7, 999, 999, 999, 8], "999", [0, 0, 2, 2, 2, 1]),
        ([0, 0, 1, 1], "0", [0, 0, 1, 1]),
        ([7, 7, -1, -1, -1, -1, -1], "-1", [0, 0, 1, 2, 3, 4, 5]),
        (["a", "a", "unknown", "unknown"], "unknown", [0, 0, 1, 2]),
        ([7, 7, None, None], "999", [0, 0, 1, 2]),
    ],
)
def test_a_mark_is_a_customer_unless_it_stands_for_none(identifiers, mark, groups):
    rows = np.arange(len(identifiers))
    frame = pd.DataFrame({"customer": identifiers, "x": rows + 0.5, "y": 1 + rows % 2})
    labelled = label_sheet(sheet_of(frame, "frame"), "y", group="customer", missing=[mark])
    assert labelled.problem.groups.tolist() == groups


def customers(first):
    rng = np.random.default_rng(0)
    x = rng.normal(size=160).round(2) + 0.001
    frame = pd.DataFrame({"customer_id": first + np.arange(160) // 4, "x": x})
    return frame.assign(outcome=np.where(x + rng.normal(size=160) > 0, "good", "bad"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_customer_with_the_marks_number_keeps_it(tmp_path):
    frame = customers(980)
    frame.loc[0, "x"] = 999
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    result = compare(path, "outcome", CREDIT, methods=["logistic"], save="logistic", missing=["999"])
    own = result.held_out[result.held_out["customer_id"] == "999"]
    assert (len(own), own["fold"].nunique()) == (4, 1)
    assert result.model.score(path)[0]["customer_id"].tolist() == frame["customer_id"].astype(str).tolist()
    frame.assign(customer_id=frame["customer_id"].replace(999, 5)).to_csv(
        other := tmp_path / "other.csv", index=False
    )
    marked, renamed = (evaluate(result.model, each).summary for each in (path, other))
    pd.testing.assert_frame_equal(marked, renamed)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_class_or_an_action_of_the_costs_is_no_mark():
    frame = customers(0)
    frame = frame.assign(outcome=(frame["outcome"] == "good").astype(int), today=(frame["x"] > 1).astype(int))
    costs = CostMatrix([[0, 1], [5, 0]], classes=["0", "1"])
    options = {"baseline": "today", "missing": ["0"]}
    result = compare(frame, "outcome", costs, methods=["logistic"], save="logistic", **options)
    assert len(result.held_out) == len(frame)
    paid = np.array([[0, 1], [5, 0]])[frame["today"], frame["outcome"]].mean()
    summary = evaluate(result.model, frame, **options).summary.set_index("method")
    assert summary.loc["baseline", "cost"] == pytest.approx(paid)
