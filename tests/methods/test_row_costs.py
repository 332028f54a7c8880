"""A user's estimator that asks for the costs of the rows that it decides."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from support import Trial, write

from costbench import compare, evaluate
from costbench.columns import new_rows
from costbench.costs.arrays import Costs
from costbench.learners.training import Training
from costbench.methods.user_estimators import method_of
from costbench.problems.problem import Column, Dataset, Problem
from costbench.study.experiments.recipes import Plugin

# The one column says nothing, and the classes are equally common. Only a row's costs say what to do.
RNG = np.random.default_rng(0)
DATA = Dataset(np.zeros((120, 1)), np.arange(120) % 2, (Column("x"),), ("bad", "good"))
IS_TEST = np.arange(120) >= 80
VALUES = RNG.exponential(size=(3, 120, 2, 2)) * (1 - np.eye(2))
COSTS = Costs(VALUES, DATA.classes, DATA.classes)
BEST = VALUES[:, IS_TEST].sum(axis=3).argmin(axis=2)


class ByShares(ClassifierMixin, BaseEstimator):
    """Decides from the class shares and each row's costs. With a `sign` of -1 it takes the dearest action."""

    def __init__(self, costs=None, sign=1):
        self.costs = costs
        self.sign = sign

    def fit(self, X, y, sample_weight=None):
        self.shares_ = np.average(y[:, None] == self.costs.classes, axis=0, weights=sample_weight)
        return self

    def predict(self, X, row_costs):
        assert len(row_costs) == len(X)
        return np.array(self.costs.actions)[(self.sign * row_costs @ self.shares_).argmin(axis=1)]


class Recording(ByShares):
    def fit(self, X, y, row_costs, sample_weight=None):
        self.given_ = row_costs, sample_weight
        return super().fit(X, y, sample_weight)


def plugin(name="ByShares", **more):
    return Plugin(f"{__file__}:{name}", takes_costs=True, honours=["row_costs"], **more).as_method("mine")


@pytest.mark.parametrize("options", [{}, {"name": "Recording"}, {"tune": {"sign": [-1, 1]}}], ids=str)
def test_in_a_study_it_gets_each_scenario_s_costs_of_the_test_rows(options):
    assert (Trial(plugin(**options), DATA, IS_TEST).decisions(COSTS) == BEST).all()


def test_with_averaged_costs_it_gets_the_training_rows_mean():
    decisions = Trial(plugin().with_averaged_costs(), DATA, IS_TEST).decisions(COSTS)
    assert (decisions == VALUES[:, ~IS_TEST].sum(axis=(1, 3)).argmin(axis=1)[:, None]).all()


def test_each_weight_counts_once():
    weights = RNG.uniform(1, 5, 120) * np.array([1, 4])[DATA.y]
    costs = replace(COSTS, values=VALUES[:1])
    decider = method_of("mine", Recording).fit(Training(Problem(DATA, weights=weights), 0), costs)
    (decisions,) = decider.decide(DATA.X, costs)
    assert (decisions == (VALUES[0] @ np.bincount(DATA.y, weights)).argmin(axis=1)).all()

    row_costs, sample_weight = decider.model.estimator.given_
    own_class = np.arange(120), slice(None), DATA.y
    expected = VALUES[0][own_class] * weights[:, None] / weights.mean()
    np.testing.assert_allclose(row_costs[own_class] * sample_weight[:, None], expected)


def test_in_compare_it_is_as_cheap_as_the_costs_allow_and_its_model_decides_new_rows(tmp_path, monkeypatch):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"x": rng.normal(size=200), "stake": rng.choice([0.1, 10], 200)})
    table["outcome"] = ["bad", "good"] * 100
    costs = write(tmp_path / "costs.csv", "predicted\\actual,bad,good\nbad,0,1\ngood,stake,0\n")
    result = compare(table, target="outcome", costs=costs, drop=["stake"], methods={"mine": ByShares()})
    best = np.where(table["stake"] > 1, "bad", "good")
    least = np.where(best == table["outcome"], 0, np.minimum(table["stake"], 1)).mean()
    assert result.summary.set_index("method").loc["mine", "cost"] == pytest.approx(least)

    monkeypatch.setattr(new_rows, "RANGE_ROWS", 32)  # A long table is decided in pieces.
    assert (result.model.predict(table) == best).all()
    assert evaluate(result.model, table).summary["cost"].min() == pytest.approx(least)
