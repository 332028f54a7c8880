"""A base learner sees the user's labels, and one that needs 0, 1, 2 works too."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer, recall_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from support import CREDIT, Trial
from wrappers import BAG, META, apart, blank, each_wrapper

from costbench import BagCost, CostMatrix, InputError, MetaCost, MinimumExpectedCost, compare, cost_scorer
from costbench.methods.user_estimators import method_of
from costbench.problems.problem import Column, Dataset
from costbench.study.experiments.recipes import Plugin

LENDING = CostMatrix([[5, 0], [0, 1]], ["bad", "good"], actions=["approve", "decline"])


class NumbersOnly(DecisionTreeClassifier):
    """Stands in for XGBoost, under a name that costbench does not know."""

    def fit(self, X, y, sample_weight=None):
        if np.unique(y).tolist() != list(range(len(set(y)))):
            raise ValueError("Invalid classes inferred from unique values of `y`.")
        return super().fit(X, y, sample_weight)


class CountsFromZero(ClassifierMixin, BaseEstimator):
    """Takes any whole numbers without complaint, and has a column for each up to the largest."""

    def fit(self, X, y):
        self.shares_ = np.bincount(y) / len(y)
        self.classes_ = np.arange(len(self.shares_))
        return self

    def predict_proba(self, X):
        return np.tile(self.shares_, (len(X), 1))

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def eager_for(label):
    """Says `label` whenever its probability is above 0.1."""
    return FixedThresholdClassifier(DummyClassifier(), threshold=0.1, pos_label=label)


def searched_weight(label, scoring):
    """Only the second candidate says `label` on rows where it is the minority."""
    pipeline = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    grid = {"decisiontreeclassifier__class_weight": [None, {label: 20}]}
    return GridSearchCV(pipeline, grid, scoring=scoring, cv=2, error_score="raise")


@pytest.mark.parametrize("counts", [{1: 30, 2: 70}, {"b": 30, "a": 70}, {True: 30, False: 70}], ids=str)
def test_pos_label_is_the_users_label(counts):
    rare = next(iter(counts))
    assert BAG(eager_for(rare), votes="hard").fit(*blank(counts)).predict([[0]]).tolist() == [rare]


@each_wrapper
def test_an_inner_cost_scorer_chooses_the_better_setting(wrap):
    grid = {"min_samples_leaf": [99, 1]}
    search = GridSearchCV(DecisionTreeClassifier(), grid, scoring=cost_scorer(CREDIT), cv=2)
    fitted = wrap(search, costs=CREDIT).fit(*apart({"bad": 20, "good": 20}))
    assert fitted.predict([[0], [1]]).tolist() == ["bad", "good"]


@each_wrapper
def test_a_searched_class_weight_in_a_pipeline_weighs_its_own_class(wrap):
    search = searched_weight(1, make_scorer(recall_score, pos_label=1))
    assert wrap(search).fit(*blank({1: 30, 2: 70})).predict([[0]]) == [1]


@each_wrapper
@pytest.mark.parametrize("counts", [{1: 30, 2: 70}, {"1": 30, "2": 70}, {"b": 30, "a": 70}], ids=str)
@pytest.mark.parametrize("learner", [DecisionTreeClassifier, NumbersOnly])
def test_class_weight_names_a_label(wrap, counts, learner):
    rare = next(iter(counts))
    assert wrap(learner(class_weight={rare: 20})).fit(*blank(counts)).predict([[0]]) == [rare]


def test_histogram_boosting_weighs_the_label_and_not_the_position():
    learner = HistGradientBoostingClassifier(max_iter=1, class_weight={1: 7})
    fitted = MinimumExpectedCost(learner).fit(*blank({1: 30, 2: 70}))
    assert fitted.predict_proba([[0]])[0] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize("labels", ["abc", (0, 1, 2)])
@pytest.mark.parametrize("learner", [DecisionTreeClassifier, NumbersOnly])
def test_a_bag_may_lack_a_class_that_class_weight_names(labels, learner):
    first, rare, last = labels
    X, y = blank({first: 30, rare: 1, last: 30})
    weighted = learner(class_weight={rare: 2, last: 50})
    fitted = BagCost(weighted, n_estimators=8, random_state=0).fit(X, y)
    assert {len(member.classes_) for member in fitted.estimators_} == {2, 3}
    assert {member.predict([[0]])[0] for member in fitted.estimators_} == {last}
    assert weighted.class_weight == {rare: 2, last: 50}


@each_wrapper
@pytest.mark.parametrize("key", ["bda", 1])
def test_a_class_weight_for_no_class_is_the_learners_error(wrap, key):
    with pytest.raises(ValueError, match="not in class_weight"):
        wrap(DecisionTreeClassifier(class_weight={key: 5})).fit(*blank({"bad": 9, "good": 9}))


def test_class_weights_go_to_the_members_and_action_weights_to_the_final_model():
    learner = DecisionTreeClassifier(class_weight={"bad": 2, "approve": 3})
    fitted = META(learner, costs=LENDING).fit(*apart({"bad": 20, "good": 20}))
    assert fitted.estimators_[0].class_weight == {"bad": 2}
    assert fitted.estimator_.class_weight == {"approve": 3}
    assert fitted.estimator_.predict([[0], [1]]).tolist() == ["decline", "approve"]


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (eager_for("bad"), "needs the label 'bad'"),
        (searched_weight("bad", cost_scorer(LENDING)), "has costs"),
    ],
)
def test_metacost_refuses_a_learner_that_needs_the_classes_where_its_labels_are_actions(learner, message):
    with pytest.raises(InputError, match=f"actions 'approve', 'decline', but the estimator {message}"):
        META(learner, costs=LENDING).fit(*apart({"bad": 20, "good": 20}))


@each_wrapper
@pytest.mark.parametrize("labels", ["cab", (7, 1, 3)])
@pytest.mark.parametrize("place", ["alone", "in a pipeline", "in a search"])
def test_a_learner_that_needs_numbers_works(wrap, labels, place):
    learner = NumbersOnly()
    if place != "alone":
        learner = make_pipeline(StandardScaler(), learner)
    if place == "in a search":  # The scorer around it still sees the labels.
        scorer = cost_scorer(CostMatrix(1 - np.eye(3), list(labels)))
        learner = GridSearchCV(learner, {"numbersonly__min_samples_leaf": [99, 1]}, scoring=scorer, cv=2)
    fitted = wrap(learner).fit(*apart(dict.fromkeys(labels, 15)))
    restored = pickle.loads(pickle.dumps(fitted))
    assert restored.predict([[0], [1], [2]]).tolist() == list(labels)
    inner = restored.estimator_ if wrap is not BAG else restored.estimators_[0]
    assert inner.predict([[0], [1], [2]]).tolist() == list(labels)


def test_a_learner_that_silently_counts_from_zero_works():
    fitted = MinimumExpectedCost(CountsFromZero()).fit(*blank({1: 30, 2: 70}))
    assert fitted.predict_proba([[0]]).tolist() == [[0.3, 0.7]]


@each_wrapper
@pytest.mark.parametrize("learner", [DecisionTreeClassifier, NumbersOnly])
def test_an_error_that_is_not_about_the_labels_comes_through(wrap, learner):
    with pytest.raises(ValueError, match="'max_depth' parameter"):
        wrap(learner(max_depth=-1)).fit(*blank({"bad": 9, "good": 9}))


def test_an_error_of_another_kind_is_not_tried_again():
    calls = []

    class OutOfSpace(DummyClassifier):
        def fit(self, X, y):
            calls.append(y[0])
            raise OSError("no space")

    with pytest.raises(OSError, match="no space"):
        MinimumExpectedCost(OutOfSpace()).fit(*blank({"bad": 9, "good": 9}))
    assert calls == ["bad"]


@pytest.mark.parametrize("base", [None, LogisticRegression()])
def test_the_members_are_classifiers_whose_votes_are_the_probabilities(base):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=60)})
    y = np.where(X["x"] + rng.normal(size=60) > 0, "good", "bad")
    bag = BAG(base).fit(X, y)
    for fitted in (bag, META(base).fit(X, y)):
        votes = [member.predict_proba(X) for member in fitted.estimators_]
        assert len(votes) == 3
        assert set(fitted.estimators_[0].predict(X)) == {"bad", "good"}
        np.testing.assert_allclose(np.mean(votes, axis=0), bag.predict_proba(X))


def test_a_bag_of_one_class_is_a_member_too():
    fitted = BagCost(LogisticRegression(), n_estimators=9, random_state=0).fit(*apart({"a": 1, "b": 9}))
    dummies = [member for member in fitted.estimators_ if isinstance(member, DummyClassifier)]
    assert {dummy.predict([[0]])[0] for dummy in dummies} == {"b"}


def test_labels_that_scikit_learn_renumbered_are_explained_and_the_advice_works():
    X, y = apart({"bad": 20, "good": 20})
    with pytest.raises(InputError, match=r"may have renumbered.*leave the costs out"):
        cross_val_predict(BAG(costs=CREDIT), X, y, method="predict_proba")
    for costs in (None, CostMatrix(CREDIT.values, [0, 1])):
        probabilities = cross_val_predict(BAG(costs=costs), X, y, method="predict_proba")
        assert probabilities[[0, -1]].tolist() == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match=r"'bad', 'good'\.$"):
        BAG(costs=CREDIT).fit(*apart({1: 9, 2: 9}))


def decided_on_a_table(method, classes):
    """The one decision on rows that say nothing, of which 30% are of the first class."""
    y = np.tile(np.repeat([0, 1], [3, 7]), 12)
    data = Dataset(np.zeros((120, 1)), y, (Column("x"),), classes)
    (decisions,) = Trial(method, data, np.arange(120) >= 100).decisions([1 - np.eye(2)])
    (decision,) = set(decisions)
    return classes[decision]


@pytest.mark.parametrize(
    ("classes", "label"),
    [(("1", "2"), 1), (("1", "2"), "1"), (("10", "9"), 10), (("1", "x"), 1), ("ab", "a")],
)
@pytest.mark.parametrize(
    "build",
    [
        lambda label: DecisionTreeClassifier(class_weight={label: 20}),
        lambda label: NumbersOnly(class_weight={label: 20}),
        lambda label: BAG(eager_for(label), votes="hard"),
        lambda label: META(DecisionTreeClassifier(class_weight={label: 20})),
    ],
)
def test_a_parameter_names_a_tables_class(classes, label, build):
    assert decided_on_a_table(method_of("mine", lambda: build(label)), tuple(classes)) == classes[0]


@pytest.mark.parametrize(
    ("classes", "label", "scoring"),
    [
        (("1", "2"), 1, "recall"),
        (("1", "2"), "1", make_scorer(recall_score, pos_label="1")),
        (("bad", "good"), "bad", cost_scorer(CREDIT)),
    ],
)
def test_a_search_names_a_tables_class(classes, label, scoring):
    search = searched_weight(label, scoring)
    assert decided_on_a_table(method_of("mine", lambda: search), classes) == classes[0]
    relabelled = MetaCost(search, n_estimators=1)
    assert decided_on_a_table(method_of("mine", lambda: relabelled), classes) == classes[0]


def test_a_studys_params_name_a_class_although_json_made_the_key_text():
    plugin = Plugin("sklearn.tree.DecisionTreeClassifier", {"class_weight": {"1": 20}})
    assert decided_on_a_table(plugin.as_method("mine"), ("1", "2")) == "1"


def test_on_a_table_an_estimator_that_names_no_class_sees_numbers():
    class Checking(DummyClassifier):
        def fit(self, X, y):
            if set(y.tolist()) != {0, 1}:
                raise RuntimeError(f"It was given {set(y)}.")
            return super().fit(X, y)

    assert decided_on_a_table(method_of("mine", Checking), ("1", "2")) == "2"


@pytest.mark.filterwarnings("ignore:.*can be compared")
def test_compare_charges_what_a_class_weight_asks_for():
    _, y = blank({1: 30, 2: 70})
    table = pd.DataFrame({"x": np.arange(100) % 2, "y": y})
    methods = {"mine": DecisionTreeClassifier(class_weight={1: 20})}
    summary = compare(table, "y", CostMatrix([[0, 1], [1, 0]], [1, 2]), methods=methods, folds=2).summary
    assert summary.set_index("method")["cost"].to_dict() == pytest.approx({"constant": 0.3, "mine": 0.7})
