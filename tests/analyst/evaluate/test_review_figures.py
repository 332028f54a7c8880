"""The AUC, and each column's stability index."""

import numpy as np
import pytest
from support import EVEN, gaussian_cases

from costbench import compare, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def with_colours(table, counts):
    return table.assign(colour=np.resize(np.repeat(list(counts), list(counts.values())), len(table)))


@pytest.fixture(scope="module")
def result():
    table = with_colours(gaussian_cases(1000, 1.5), {"red": 5, "blue": 5})
    return compare(table, "outcome", EVEN, methods=["logistic"], folds=2)


def share_of_pairs_in_order(scores, is_bad):
    differences = np.subtract.outer(np.asarray(scores)[is_bad], np.asarray(scores)[~is_bad])
    return (np.sign(differences).mean() + 1) / 2


def test_the_auc_is_the_share_of_pairs_that_are_ranked_rightly(result):
    rows = result.held_out
    expected = share_of_pairs_in_order(rows["probability_bad"], rows["actual"] == "bad")
    assert (result.verdict["auc"], result.verdict["gini"]) == pytest.approx((expected, 2 * expected - 1))

    month = gaussian_cases(300, 1, seed=1).assign(colour="red")
    expected = share_of_pairs_in_order(result.model.predict_proba(month)[:, 0], month["outcome"] == "bad")
    assert evaluate(result.model, month).verdict["auc"] == pytest.approx(expected)
    assert evaluate(result.model, month[month["outcome"] == "bad"]).verdict["auc"] is None


def test_the_stability_index_of_each_column(result):
    month = with_colours(gaussian_cases(5000, 1.5, seed=1), {"red": 8, "blue": 2})
    month["b"] += 0.5
    found = evaluate(result.model, month)
    psi = found.verdict["psi"]
    assert psi["colour"] == pytest.approx(0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5))
    assert psi["b"] == pytest.approx(0.5**2, abs=0.06)  # for two normal distributions, less a little for bins
    assert psi["a"] < 0.03
    assert f"(PSI) is {psi['colour']:.2f}" in " ".join(found.warnings)
    assert str(found).count("has shifted") == 2


def test_blanks_are_a_shift_and_a_few_rows_are_not(result):
    month = with_colours(gaussian_cases(1000, 1.5, seed=1), {"red": 1, "blue": 1})
    assert evaluate(result.model, month.assign(c=month["c"].mask(month.index < 300))).verdict["psi"]["c"] > 1
    few = evaluate(result.model, month[:20])
    assert max(few.verdict["psi"].values()) > 0.2
    assert "has shifted" not in str(few)
