"""What `sample_weight` means for each estimator, and how metadata routing brings it."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import CREDIT, mixed_frame
from wrappers import BAG, META, blank, each_bagger, each_wrapper

from costbench import (
    BagCost,
    C45Classifier,
    CostMatrix,
    InputError,
    MinimumExpectedCost,
    RecommendedClassifier,
    cost_scorer,
)
from costbench.learners.bagging import Bag, bootstrap_counts
from costbench.learners.models import Constant

# A fifth of the rows are bad, and they have three quarters of the weight.
X, Y = blank({"bad": 40, "good": 160})
WEIGHTS = np.where(Y == "bad", 12.0, 1)


@pytest.fixture
def routing():
    with config_context(enable_metadata_routing=True):
        yield


class TakesNoWeights(DummyClassifier):
    def fit(self, X, y):
        return super().fit(X, y)


@pytest.mark.parametrize(
    "base",
    [
        None,
        DecisionTreeClassifier(),
        make_pipeline(StandardScaler(), DecisionTreeClassifier()),
        GridSearchCV(make_pipeline(DecisionTreeClassifier()), {}, cv=2),
    ],
)
def test_one_model_gives_the_weighted_shares(base):
    fitted = MinimumExpectedCost(base).fit(X, Y, sample_weight=WEIGHTS)
    assert fitted.predict_proba([[0]])[0] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize("base", [None, TakesNoWeights()])
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_bags_give_the_weighted_shares_at_any_scale(base, scale):
    fitted = BagCost(base, random_state=0).fit(X, Y, sample_weight=WEIGHTS * scale)
    assert fitted.predict_proba([[0]])[0] == pytest.approx([0.75, 0.25], abs=0.015)  # 3.5 standard errors


def test_metacost_is_one_weighted_tree_on_weighted_bagcosts_decisions():
    rows, y = mixed_frame()
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    relabelled = BAG(costs=CREDIT).fit(rows, y, sample_weight=weights).predict(rows)
    expected = C45Classifier().fit(rows, relabelled, sample_weight=weights)
    assert META(costs=CREDIT).fit(rows, y, sample_weight=weights).estimator_.to_text() == expected.to_text()


def test_out_of_bag_votes_follow_the_weighted_bags():
    weights = np.random.default_rng(0).uniform(0.2, 3, 50)
    members = [Constant(np.array([1.0, 0])), Constant(np.array([0.0, 1]))]
    first, second = (bootstrap_counts(50, 3, member, weights) > 0 for member in (0, 1))
    expected = np.where(first == second, 0.5, np.where(first, 0, 1))
    np.testing.assert_array_equal(Bag(members).out_of_bag(np.zeros((50, 1)), 3, weights)[:, 0], expected)


@each_bagger
@pytest.mark.parametrize("base", [None, DecisionTreeClassifier()])
def test_a_weight_of_zero_is_an_absent_row(wrap, base):
    rows, y = mixed_frame()
    rows = rows[["size"]].fillna(0).assign(amount=1 + np.arange(150) % 7)
    kept = np.arange(150) % 3 > 0
    model = wrap(base, costs=CostMatrix([[0, 2], ["amount", 0]], ["bad", "good"]))
    expected = clone(model).fit(rows[kept], y[kept]).predict(rows)
    assert (model.fit(rows, y, sample_weight=kept).predict(rows) == expected).all()


def test_the_pool_finds_the_weighted_shares_and_passes_over_absent_rows():
    """At x = 0 a fifth of the rows are bad, and at 1 half are. Rows without weight say otherwise."""
    x = np.repeat([0, 0, 1, 1, 0], [20, 80, 50, 50, 200])
    y = np.repeat(["bad", "good", "bad", "good", "good"], [20, 80, 50, 50, 200])
    weights = np.repeat([12, 1, 1, 4, 0], [20, 80, 50, 50, 200]) * 1000
    fitted = RecommendedClassifier(random_state=0).fit(x[:, None], y, sample_weight=weights)
    assert fitted.predict_proba([[0], [1]])[:, 0] == pytest.approx([0.75, 0.2], abs=0.04)
    for member in fitted.model_.models:
        assert member.probabilities(np.array([[0.0], [1]])).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("wrap", [MinimumExpectedCost, META], ids=["one", "meta"])
@pytest.mark.parametrize(
    "base",
    [
        KNeighborsClassifier(),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        GridSearchCV(KNeighborsClassifier(), {}),
    ],
)
def test_weights_that_the_learner_cannot_take_are_refused(wrap, base):
    with pytest.raises(InputError, match=r"KNeighborsClassifier takes no row weights\. Use BagCost"):
        wrap(base).fit(X, Y, sample_weight=WEIGHTS)


@pytest.mark.parametrize("model", [MinimumExpectedCost(), BAG(), META(), RecommendedClassifier()], ids=repr)
@pytest.mark.parametrize(
    "weights",
    [-WEIGHTS, 0 * WEIGHTS, WEIGHTS[1:], 1e306 * WEIGHTS],
    ids=["negative", "zero", "short", "huge"],
)
def test_bad_weights(model, weights):
    with pytest.raises(InputError, match="weight"):
        model.fit(X, Y, sample_weight=weights)


@each_wrapper
@pytest.mark.parametrize("asker", ["the wrapper", "its base", "a step of its base"])
def test_routing_brings_weights_through_a_pipeline(routing, wrap, asker):
    tree = DecisionTreeClassifier()
    scaler = StandardScaler().set_fit_request(sample_weight=False)
    if asker == "the wrapper":
        model = wrap(tree).set_fit_request(sample_weight=True)
    else:
        tree.set_fit_request(sample_weight=True)
        model = wrap(tree if asker == "its base" else make_pipeline(scaler, tree))
    pipeline = make_pipeline(scaler, model)
    assert pipeline.fit(X, Y).predict([[0]]) == ["good"]
    assert pipeline.fit(X, Y, sample_weight=WEIGHTS).predict([[0]]) == ["bad"]


def test_routing_never_drops_weights_unasked(routing):
    with pytest.raises(UnsetMetadataPassedError):
        make_pipeline(BAG(LogisticRegression())).fit(X, Y, sample_weight=WEIGHTS)
    scorer = cost_scorer(CostMatrix([[0, "amount"], [1, 0]], ["bad", "good"]))
    model = BAG().set_fit_request(sample_weight=True)
    with pytest.raises(UnsetMetadataPassedError):
        cross_validate(model, X, Y, scoring=scorer, params={"sample_weight": WEIGHTS})


@pytest.mark.parametrize("false_alarm", [2, "amount"])
def test_routing_brings_weights_to_the_fit_and_the_cost_scorer(routing, false_alarm):
    rows = pd.DataFrame({"amount": np.full(200, 2.0)})
    costs = CostMatrix([[0, false_alarm], [1, 0]], ["bad", "good"])
    model = MinimumExpectedCost(costs=costs).set_fit_request(sample_weight=True)
    scorer = cost_scorer(costs).set_score_request(sample_weight=True)
    folds = [(np.arange(0, 200, 2), np.arange(1, 200, 2))]
    by_hand = -2 * 0.25  # It says bad, and a quarter of the weight is good. Unweighted it would say good.

    scores = cross_validate(model, rows, Y, cv=folds, scoring=scorer, params={"sample_weight": WEIGHTS})
    assert scores["test_score"] == pytest.approx([by_hand])
    search = GridSearchCV(model, {}, cv=folds, scoring={"cost": scorer}, refit="cost")
    assert search.fit(rows, Y, sample_weight=WEIGHTS).best_score_ == pytest.approx(by_hand)


def test_without_routing_a_search_takes_weights_and_several_scorers():
    rows = pd.DataFrame({"amount": np.full(200, 2.0)})
    scorer = cost_scorer(CostMatrix([[0, "amount"], [1, 0]], ["bad", "good"]))
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(BAG(), {}, cv=folds, scoring={"cost": scorer, "right": "accuracy"}, refit="cost")
    assert search.fit(rows, Y, sample_weight=WEIGHTS).predict(rows[:1]) == ["bad"]
    with pytest.raises(RuntimeError, match="enable_metadata_routing"):
        scorer.set_score_request(sample_weight=True)


@pytest.mark.filterwarnings("error")
def test_adaboost_improves_on_the_tree_that_it_starts_with():
    rows, y = load_breast_cancer(return_X_y=True)
    tree = C45Classifier().fit(rows, y)
    boosted = AdaBoostClassifier(C45Classifier(), n_estimators=5, random_state=0).fit(rows, y)
    assert boosted.estimators_[0].to_text() == tree.to_text()
    assert boosted.score(rows, y) > tree.score(rows, y)


@pytest.mark.parametrize("model", [C45Classifier(), MinimumExpectedCost(), META()], ids=repr)
def test_weights_that_are_too_small_for_a_tree_are_warned_of(model):
    with pytest.warns(UserWarning, match="200 rows count as 2, "):
        model.fit(X, Y, sample_weight=np.full(200, 0.01))
