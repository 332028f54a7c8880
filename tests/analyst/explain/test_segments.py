"""The cost and the saving within each value of a column."""

import numpy as np
import pandas as pd
import pytest
from support import EVEN, EXAMPLES, costbench, gaussian_cases

from costbench import InputError, compare, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"methods": ["logistic"], "folds": 3}


def with_regions(n_rows, seed=0):
    """The signal is reversed in the west, and the isles have five rows."""
    table = gaussian_cases(n_rows, 3, seed)
    region = np.where(np.arange(n_rows) % 6, "east", "west").astype(object)
    region[:5], region[5:8] = "=isles<b>", None
    return table.assign(region=region, a=np.where(region == "west", -table["a"], table["a"]))


@pytest.fixture(scope="module")
def model():
    return compare(gaussian_cases(1500, 1.5), "outcome", EVEN, **QUICK).model


def test_a_dropped_columns_segments_are_the_held_out_rows_by_value(tmp_path):
    table = with_regions(1500).assign(cases=np.arange(1500) % 5 + 1)
    table.loc[table["outcome"] == "bad", "cases"] += 1
    options = {"drop": ["region"], "segment": ["Region"], "weight": "cases", "out": tmp_path}
    result = compare(table, "outcome", EVEN, **options, **QUICK)
    found = pd.read_csv(tmp_path / "segments.csv")
    assert (
        ",".join(found) == "column,value,rows,cost,baseline_cost,saving,ci_low,ci_high,share_bad,share_good"
    )
    assert found["value"].tolist() == ["'=isles<b>", "east", "west", "(missing)"]

    for segment in result.segments.itertuples():
        is_in = table["region"].fillna("(missing)") == segment.value
        rows, weights = result.held_out[is_in], table["cases"][is_in]
        assert segment.rows == len(rows)
        assert segment.cost == pytest.approx(np.average(rows["cost"], weights=weights))
        assert segment.baseline_cost == pytest.approx(np.average(rows["actual"] == "good", weights=weights))
        assert segment.saving == pytest.approx(segment.baseline_cost - segment.cost)
        assert segment.share_bad == pytest.approx(np.average(rows["decision"] == "bad", weights=weights))

    assert [each["verdict"] for each in result.verdict["segments"]] == [None, "saves", "loses", None]
    isles, east, *_ = found["ci_high"] - found["ci_low"]
    assert isles > 10 * east
    page = (tmp_path / "report.html").read_text()
    assert page.index("lose money where region is &#39;west&#39;") < page.index("<figure")
    assert "<b>" not in page


@pytest.mark.parametrize("size", [10, 40])
def test_the_ranges_hold_the_true_saving(model, size):
    """The segments are drawn at random, so each has the saving of the whole, which many rows measure."""
    table = gaussian_cases(400 * size, 1.5, seed=1).assign(
        part=[f"p{row % 400}" for row in range(400 * size)]
    )
    result = evaluate(model, table, segment=["part"])
    segments, truth = result.segments, result.saving.estimate
    assert ((segments["ci_low"] < truth) & (truth < segments["ci_high"])).mean() > 0.93
    assert (segments["ci_high"] - segments["ci_low"]).median() < 7 / np.sqrt(size)
    assert "segments.csv has all 400 values" in str(result)


def test_copies_of_a_customer_do_not_narrow_a_range(model):
    table = gaussian_cases(20, 1.5, seed=1).assign(customer=range(20), region="east")
    once = evaluate(model, table, segment=["region"])
    repeated = evaluate(model, pd.concat([table] * 5), segment=["region"], group="customer")
    ends = ["ci_low", "ci_high"]
    np.testing.assert_allclose(repeated.segments[ends], once.segments[ends])
    assert repeated.verdict["segments"][0]["verdict"] is None


def test_numbers_are_in_order_and_very_many_are_banded(model):
    table = gaussian_cases(500, 1.5).assign(grade=[2, 10, 1.0, 1] * 125, income=np.arange(500) + 0.5)
    segments = evaluate(model, table, segment=["grade", "income"]).segments
    assert segments["value"][:5].tolist() == ["1", "2", "10", "0.5 to 99.5", "100.5 to 199.5"]
    assert segments["rows"].tolist() == [250, 125, 125, *[100] * 5]


def test_a_logs_segments_add_up_to_its_saving():
    options = {"action": "campaign", "propensity": "random", "segment": ["contract"], **QUICK}
    result = compare(EXAMPLES / "offers.csv", "outcome", EXAMPLES / "offer-costs.csv", **options)
    segments = result.segments
    assert np.average(segments["saving"], weights=segments["rows"]) == pytest.approx(result.saving.estimate)


@pytest.mark.parametrize(
    ("column", "message"),
    [("outcome", "not known before the decision"), ("regoin", "segment column"), ("name", "limit is 1,000")],
)
def test_a_column_that_cannot_serve_is_refused(model, column, message):
    table = gaussian_cases(1001, 1).assign(name=[f"n {row} x" for row in range(1001)])
    with pytest.raises(InputError, match=message):
        evaluate(model, table, segment=[column])


def test_an_earlier_runs_table_goes_and_a_users_own_stays(saved, tmp_path):
    command = ["evaluate", saved, EXAMPLES / "next-month.csv", "--out", tmp_path]
    assert costbench(*command, "--segment", "housing") == 0
    assert costbench(*command) == 0
    assert not (tmp_path / "segments.csv").exists()
    (tmp_path / "segments.csv").write_text("mine")
    assert (costbench(*command), costbench(*command, "--segment", "housing")) == (0, 2)
    assert (tmp_path / "segments.csv").read_text() == "mine"
