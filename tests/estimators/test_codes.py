"""The estimators on a nominal column with more than 100 levels."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from costbench import (
    BagCost,
    C45Classifier,
    C45RulesClassifier,
    CostMatrix,
    MetaCost,
    MinimumExpectedCost,
    RecommendedClassifier,
)

ESTIMATORS = [
    C45Classifier(),
    C45RulesClassifier(random_state=0),
    MinimumExpectedCost(),
    BagCost(n_estimators=5, random_state=0),
    MetaCost(n_estimators=5, random_state=0),
    RecommendedClassifier(random_state=0),
]


def postcodes(n_rows, n_levels, seed=0):
    """Half are blank, and then `x` gives the class. Otherwise an odd postcode is bad. A tenth are flipped."""
    rng = np.random.default_rng(seed)
    x, numbers = rng.normal(size=n_rows), rng.integers(n_levels, size=n_rows)
    is_blank = rng.random(n_rows) < 0.5
    is_bad = np.where(is_blank, x > 0, numbers % 2 == 1) ^ (rng.random(n_rows) < 0.1)
    codes = np.where(is_blank, None, [f"P{number:06}" for number in numbers])
    return pd.DataFrame({"postcode": codes, "x": x}), np.where(is_bad, "bad", "good")


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_the_signal_in_a_code_is_found_and_pickled(estimator):
    X, y = postcodes(3000, 150)
    new, truth = postcodes(3000, 150, seed=1)
    fitted = pickle.loads(pickle.dumps(clone(estimator).fit(X, y)))
    assert fitted.score(new, truth) > 0.85  # The best possible is 0.9, and 0.7 without the postcode.
    assert fitted.predict(new[7:8]) == fitted.predict(new)[7]


def test_a_model_does_not_grow_with_levels_that_say_nothing():
    x = np.random.default_rng(0).integers(2, size=200_000)
    X = pd.DataFrame({"id": [f"C{n}" for n in range(100_000)] + [None] * 100_000, "x": x})
    tree = C45Classifier().fit(X, X["x"])
    assert tree.get_n_leaves() == 2
    assert len(pickle.dumps(tree)) < 5000
    assert tree.predict(pd.DataFrame({"id": ["new", None, "C1"], "x": [1, 0, 0]})).tolist() == [1, 0, 0]


def test_a_code_that_says_nothing_leaves_the_tree_as_it_is():
    X, _ = postcodes(4000, 500)
    y = X["x"] + np.random.default_rng(1).normal(size=len(X)) > 0
    assert C45Classifier().fit(X, y).to_text() == C45Classifier().fit(X[["x"]], y).to_text()


def test_a_code_of_two_rows_counts():
    X = pd.DataFrame({"code": [f"P{n % 1000:03}" for n in range(2000)]})
    y = np.arange(2000) % 2
    assert C45Classifier().fit(X, y).score(X, y) == 1


def test_a_new_code_is_not_taken_for_a_blank():
    X = pd.DataFrame({"code": [f"P{n % 200}" for n in range(1000)] + [None] * 1000})
    tree = C45Classifier().fit(X, ["good"] * 1000 + ["bad"] * 1000)
    assert tree.predict(pd.DataFrame({"code": ["P777", None]})).tolist() == ["good", "bad"]


@pytest.mark.parametrize("spelling", [float, str, "Int64", "category"])
def test_a_code_may_come_back_in_another_type(spelling):
    numbers = pd.DataFrame({"shop": np.arange(3000) % 150})
    y = numbers["shop"] % 2
    assert C45Classifier().fit(numbers.astype("category"), y).score(numbers.astype(spelling), y) == 1


def test_the_text_names_the_column_and_the_class_even_among_actions():
    X, y = postcodes(3000, 150)
    costs = CostMatrix([[1, 0], [0, 1]], classes=["bad", "good"], actions=["approve", "decline"])
    for base in (C45Classifier(), C45RulesClassifier()):
        words = MetaCost(base, costs=costs, n_estimators=5, random_state=0).fit(X, y).to_text()
        threshold = words.split("the effect of postcode on the chance of good <= ")[1].split()[0].rstrip(":")
        assert threshold == f"{float(threshold):.3g}"


def test_a_bags_members_take_the_table_too():
    X, y = postcodes(1000, 150)
    bag = BagCost(n_estimators=3, random_state=0).fit(X, y)
    votes = np.mean([member.predict_proba(X) for member in bag.estimators_], axis=0)
    np.testing.assert_allclose(votes, bag.predict_proba(X))


@pytest.mark.parametrize("estimator", ESTIMATORS[:4], ids=lambda each: type(each).__name__)
def test_rows_of_weight_0_say_nothing_of_a_code(estimator):
    X, y = postcodes(2000, 150)
    opposite = np.where(y == "bad", "good", "bad")
    weighted = clone(estimator).fit(pd.concat([X, X]), [*y, *opposite], np.repeat([1, 0], len(y)))
    np.testing.assert_allclose(weighted.predict_proba(X), clone(estimator).fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    ("n_used", "n_declared", "n_levels"), [(100, 100, 100), (3, 100, 100), (3, 20_000, 3)]
)
def test_up_to_100_levels_have_a_branch_each(n_used, n_declared, n_levels):
    numbers = np.arange(1200) % n_used
    X = pd.DataFrame({"shop": pd.Categorical(numbers, categories=range(n_declared))})
    assert C45Classifier().fit(X, numbers % 2).get_n_leaves() == n_levels
