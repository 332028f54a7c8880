"""The comparisons across data sets, and the verdicts that rest on them."""

import re

import numpy as np
import pandas as pd
import pytest
from support import PUBLISHED, altered_results

from costbench.study.findings.matrices import report as matrices
from costbench.study.findings.matrices.subsets import MatrixSubsets
from costbench.study.findings.methods import causes, influence
from costbench.study.findings.methods import report as methods
from costbench.study.findings.votes import report as votes
from costbench.study.findings.writing.phrases import less_or_more
from costbench.study.findings.writing.tables import Table
from costbench.study.results.contrasts import Contrast
from costbench.study.results.folder import Results


def contrast(*ratios):
    return Contrast.of(pd.Series(ratios), pd.Series(1.0, range(len(ratios))))


def test_a_ratio_by_hand():
    # The logarithms to base 2 are -1, -2 and -3, and Student's t for 2 degrees of freedom is 4.3027.
    factor = 2 ** (4.3027 / 3**0.5)
    assert contrast(1 / 2, 1 / 4, 1 / 8).ratio == pytest.approx(
        (0.25, 0.25 / factor, 0.25 * factor), rel=1e-4
    )


@pytest.mark.parametrize(
    ("ratios", "words"),
    [
        ([0.5] * 3, "50% less than X (50% to 50%)"),
        ([1.69], "69% more than X"),
        ([0.9, 1.1, 1.0, np.nan], "0.3% less than X (a tie: from 22% less to 28% more)"),
    ],
)
def test_a_ratio_in_words(ratios, words):
    assert less_or_more(contrast(*ratios), "X") == words


def test_the_best_values_are_marked_as_they_are_printed():
    table = Table(["", "a", "b"], [["x", "0.30 (0.1 to 0.4)", "n/a"], ["y", "0.30", "-2"], ["z", "0.4", "1"]])
    assert table.with_best_in_columns().best == {(0, 1), (1, 1), (1, 2)}
    assert table.with_best_in_rows().best == {(0, 1), (1, 2), (2, 1)}


def test_both_sides_of_the_second_question_rest_on_the_same_sets():
    table = pd.read_csv(PUBLISHED / "subsets.csv").query("cost_model == 'prior_ratio'")
    enough = set(table.query("subset == 'sound' and matrices >= 10")["dataset"])
    assert len(enough) < table.query("subset == 'sound'")["dataset"].nunique() < table["dataset"].nunique()
    costs = table[table["dataset"].isin(enough)].pivot(
        index=["subset", "dataset"], columns="method", values="cost"
    )
    expected = (costs["bagcost"] / costs["c45"]).groupby("subset").prod() ** (1 / len(enough))
    effect = MatrixSubsets(Results(PUBLISHED), "prior_ratio").effect(("bagcost", "c45"))
    found = [effect.with_all.ratio.estimate, effect.without_degenerate.ratio.estimate]
    assert found == pytest.approx(expected[["all", "sound"]].tolist())


def test_a_change_of_data_sets_alone_does_not_pass_for_an_effect_of_the_matrices(tmp_path):
    def same_costs_in_each_subset(table):
        return table.assign(
            cost=table.groupby(["dataset", "cost_model", "method"])["cost"].transform("first")
        )

    results = altered_results(tmp_path, subsets=same_costs_in_each_subset)
    assert matrices.answer(results)[0] == "Not clearly, in this study."


@pytest.mark.parametrize("control", ["constant", "single_model"])
def test_votes_that_are_no_better_than_a_control_get_no_verdict(tmp_path, control):
    def as_the_control(table):
        rows = table[table["method"] == control]
        return pd.concat([rows.assign(method=method) for method in table["method"].unique()])

    assert "follow" in votes.answer(Results(PUBLISHED))[0]
    assert "follow" not in votes.answer(altered_results(tmp_path, synthetic=as_the_control))[0]


def test_verdicts_follow_the_tables(tmp_path):
    def costlier_bagcost(table):
        return table.assign(
            relative_cost=table["relative_cost"] * np.where(table["method"] == "bagcost", 4, 1)
        )

    changed = altered_results(
        tmp_path,
        ranks=lambda t: t.assign(relative_cost=np.where(t["method"] == "metacost", 0.25, 0.5)),
        subsets=costlier_bagcost,
        synthetic=lambda t: t.rename(
            columns={"pick_error": "probability_error", "probability_error": "pick_error"}
        ),
        degeneracy=lambda t: t.assign(degenerate=0),
    )
    assert votes.answer(changed)[0].startswith("Hard votes follow the true probabilities")
    assert matrices.answer(changed)[0].startswith("Not in this study")
    assert methods.answer(changed)[0].startswith("MetaCost has the lowest cost")
    assert re.search(r"BagCost costs 2\d\d% more", methods.head_to_head(changed, ("bagcost", "metacost"))[1])
    assert "gains less" in causes.ensemble(changed)[0]


def test_a_verdict_that_hangs_on_one_data_set_is_named(tmp_path):
    def one_outlier(table):
        factor = np.where((table["method"] == "bagcost") & (table["dataset"] == "liver-bupa"), 1000, 1)
        return table.assign(relative_cost=table["relative_cost"] * factor)

    sentence = "BagCost / MetaCost (Uniform) changes without liver-bupa."
    assert sentence not in influence.answer(Results(PUBLISHED))
    assert sentence in influence.answer(altered_results(tmp_path, subsets=one_outlier))


def test_a_cost_model_with_benefits_has_no_ratio_of_raw_costs(tmp_path):
    def with_benefits(table):
        return table.assign(cost=table["cost"] - 1e9 * (table["cost_model"] == "uniform"))

    *_, raw = methods.head_to_head(altered_results(tmp_path, subsets=with_benefits), ("bagcost", "metacost"))
    assert "prior-ratio" in raw
    assert "uniform" not in raw


def test_turning_a_pair_round_turns_its_results_round():
    results = Results(PUBLISHED)
    assert {first for first, _ in results.pairs} == {"bagcost"}
    pair = ("bagging", "bagcost", "uniform")
    turned = ("bagcost", "bagging", "uniform")
    assert results.outcomes(*turned) == results.outcomes(*pair)[::-1]
    difference, low, high = results.differences(*pair).to_numpy().T
    assert ([-difference, -high, -low] == results.differences(*turned).to_numpy().T).all()
