"""How held-out decisions are charged: under a limit, with gains, and with weights."""

import pandas as pd
import pytest
from support import CREDIT, ROOT, gaussian_cases

from costbench import CostMatrix, compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CASES = ROOT / "tests/cases/promises"
QUICK = {"methods": ["logistic"], "folds": 4}


@pytest.mark.parametrize("seed", range(3))
def test_a_limit_that_is_filled_at_random_costs_its_expectation(seed):
    table = gaussian_cases(1000, 0, seed).assign(outcome=["yes"] * 500 + ["no"] * 500)
    costs = CostMatrix([[4, -20], [0, 0]], ["no", "yes"], ["call", "skip"])
    result = compare(table, "outcome", costs, limit="call=10%", seed=seed, **QUICK)
    assert result.verdict["baseline_cost"]["estimate"] == pytest.approx(0.1 * (4 - 20) / 2)
    assert not result.beats_baseline


def test_the_interval_on_a_gain_is_not_cut_at_what_these_rows_could_earn():
    result = compare(CASES / "gains.csv", "outcome", CASES / "gain-costs.csv", trust=["x"], **QUICK)
    paid = result.held_out["cost"]
    assert result.verdict["cost"]["low"] < paid.mean() - 1.96 * paid.sem()


def test_an_arff_files_own_weights_count():
    rows = [
        line.strip("}").replace("{", "").split(",")
        for line in (CASES / "weighted.arff").read_text().split("@data")[1].split()
    ]
    table = pd.DataFrame(rows, columns=["late", "outcome", "w"])
    declared = compare(CASES / "weighted.arff", "outcome", CREDIT, **QUICK)
    pd.testing.assert_frame_equal(
        declared.summary, compare(table, "outcome", CREDIT, weight="w", **QUICK).summary
    )
