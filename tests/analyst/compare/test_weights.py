"""Row weights and class shares, against a simulated population."""

import numpy as np
import pandas as pd
import pytest
from analyst.tables import cases, costs_of, population
from support import CREDIT

from costbench import CostMatrix, compare
from costbench.costs.arrays import Costs
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Column, Dataset, Problem

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"folds": 4, "bags": 10}


def undersampled(seed):
    table, _ = population(12_000, seed)
    is_bad = table["outcome"] == "bad"
    return pd.concat([table[is_bad], table[~is_bad][:800]]), is_bad.mean()


def test_an_undersampled_table_gives_the_populations_probabilities_and_costs():
    sample, share = undersampled(0)
    fresh, chance = population(50_000, seed=99)
    methods = ["rules", "metacost", "weighting", "bagcost", "logistic"]
    result = compare(
        sample, "outcome", CREDIT, methods=methods, shares={"bad": share}, save="logistic", **QUICK
    )
    found, best = costs_of(result), np.minimum(5 * chance, 1 - chance).mean()
    assert found["constant"] == pytest.approx(5 * share)
    assert found[methods].to_numpy() == pytest.approx(best, rel=0.15)
    assert np.abs(result.model.predict_proba(fresh)[:, 0] - chance).mean() < 0.01
    assert result.model.score(fresh)[1] == []

    weights = np.where(sample["outcome"] == "bad", 1, (12_000 * (1 - share)) / 800)
    weighted = compare(sample.assign(w=weights), "outcome", CREDIT, methods=methods, weight="w", **QUICK)
    pd.testing.assert_series_equal(costs_of(weighted).sort_index(), found.sort_index())


def test_weighted_intervals_hold_the_truth_and_are_not_wide():
    """A fixed rule's true cost is known. Bad rows are 1 in 14, but half of each sample."""
    fresh, chance = population(400_000, seed=99)
    truth = np.where(fresh["x"] > 1, 1 - chance, 5 * chance).mean()
    rng = np.random.default_rng(0)
    intervals = []
    for _ in range(40):
        rows = [rng.choice(np.flatnonzero(fresh["outcome"] == name), 200) for name in ("bad", "good")]
        sample = fresh.iloc[np.concatenate(rows)]
        sample = sample.assign(today=np.where(sample["x"] > 1, "bad", "good"))
        options = {"shares": {"bad": chance.mean()}, "baseline": "today", "methods": "constant"}
        summary = compare(sample[::2], "outcome", CREDIT, test=sample[1::2], **options).summary
        intervals.append(summary.set_index("method").loc["baseline"])
    cost, low, high = np.transpose(intervals)
    assert ((low < truth) & (truth < high)).sum() >= 36
    assert (high - low).mean() / (2 * 1.96) == pytest.approx(cost.std(), rel=0.3)


@pytest.mark.parametrize("name", sorted(set(METHODS) - {"constant", "costs_only", "recommended"}))
def test_every_method_heeds_weights_within_a_class(name):
    """Both kinds are half bad, and the classes weigh the same. Only the weights tell the kinds apart."""
    kind, y = np.repeat([0.0, 1.0], 60), np.tile([0, 1], 60)
    data = Dataset(kind[:, None], y, (Column("kind"),), ("bad", "good"))
    training = Training(Problem(data, weights=np.where(kind == y, 9.0, 1.0)), 0, TrainingSettings(5))
    costs = Costs.of_matrices([1 - np.eye(2)], data.classes)
    assert METHODS[name].fit(training, costs).decide(np.array([[0.0], [1.0]]), costs).tolist() == [[0, 1]]


def test_a_weight_counts_as_that_many_rows_in_the_costs():
    table = cases(low=(2, 8), high=(6, 4)).assign(amount=np.arange(20.0) % 7 + 1, w=np.arange(20) % 4)
    table["today"] = np.where(table["kind"] == "high", "bad", "good")
    costs = CostMatrix([[0, 1], ["amount", 0]], ["bad", "good"])
    options = {"methods": ["constant"], "baseline": "today", "folds": 2}
    weighted = compare(table, "outcome", costs, weight="w", **options)
    repeated = compare(table.loc[table.index.repeat(table["w"])], "outcome", costs, **options)
    assert costs_of(weighted)["baseline"] == pytest.approx(costs_of(repeated)["baseline"])
    assert "Left out 5 rows of weight 0; the first is row 1." in weighted.warnings
