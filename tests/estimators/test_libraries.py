"""XGBoost, LightGBM, imbalanced-learn and polars themselves. `make test-libraries` installs them."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import CREDIT, mixed_frame
from wrappers import BAG, META, apart, blank, each_wrapper

from costbench import (
    BagCost,
    C45Classifier,
    CostMatrix,
    InputError,
    MinimumExpectedCost,
    RecommendedClassifier,
    compare,
    cost_scorer,
    mean_cost,
)


@pytest.fixture
def xgb():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=10, n_jobs=1)


@pytest.fixture
def lgbm():
    lightgbm = pytest.importorskip("lightgbm")
    return lightgbm.LGBMClassifier(n_estimators=20, min_child_samples=2, n_jobs=1, verbose=-1)


@pytest.fixture(params=["xgb", "lgbm"])
def booster(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def imblearn():
    return pytest.importorskip("imblearn")


@pytest.fixture
def pl():
    return pytest.importorskip("polars")


@each_wrapper
@pytest.mark.parametrize("labels", [("good", "bad"), (2, 1), (True, False), (-1, 1, 5), (0, 1, 2)], ids=str)
def test_a_booster_takes_any_labels(wrap, booster, labels):
    X, y = apart(dict.fromkeys(labels, 20))
    for learner in (booster, make_pipeline(StandardScaler(), booster)):
        fitted = pickle.loads(pickle.dumps(wrap(learner).fit(X, y)))
        assert repr(fitted.predict(X[::20]).tolist()) == repr(list(labels))


def test_xgboost_gives_the_probabilities_that_it_gives_for_numbers(xgb):
    X, y = mixed_frame()
    X = X[["size", "count"]]
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    fitted = MinimumExpectedCost(xgb).fit(X, y, sample_weight=weights)
    xgb.fit(X, (y == "good").astype(int), sample_weight=weights)
    np.testing.assert_allclose(fitted.predict_proba(X), xgb.predict_proba(X))
    np.testing.assert_allclose(fitted.estimator_.feature_importances_, xgb.feature_importances_)


@each_wrapper
@pytest.mark.filterwarnings("error::sklearn.exceptions.FitFailedWarning")
def test_a_search_by_cost_can_choose_xgboost_among_other_learners(wrap, xgb):
    pipeline = make_pipeline(DummyClassifier())
    grid = [{}, {"dummyclassifier": [xgb], "dummyclassifier__max_depth": [1, 2]}]
    search = GridSearchCV(pipeline, grid, scoring=cost_scorer(CREDIT), cv=2)
    fitted = wrap(search, costs=CREDIT).fit(*apart({"bad": 40, "good": 40}))
    assert fitted.predict([[0], [1]]).tolist() == ["bad", "good"]


@pytest.mark.parametrize("labels", ["abc", (0, 1, 2)])
def test_a_boosters_bag_may_lack_a_class(booster, labels):
    X, y = apart(dict(zip(labels, [30, 1, 30], strict=True)))
    fitted = BagCost(booster, n_estimators=8, random_state=0).fit(X, y)
    assert {len(member.classes_) for member in fitted.estimators_} == {2, 3}
    assert fitted.predict([[0], [2]]).tolist() == [labels[0], labels[2]]


def test_a_boosters_relabelling_may_lack_a_class_and_add_an_action(booster):
    costs = CostMatrix([[0, 9, 9], [9, 9, 9], [9, 9, 0], [5, 1, 5]], [0, 1, 2], actions=[0, 1, 2, "ask"])
    fitted = META(booster, costs=costs).fit(*apart({0: 30, 1: 30, 2: 30}))
    assert fitted.predict([[0], [1], [2]]).tolist() == [0, "ask", 2]


@each_wrapper
def test_xgboosts_own_errors_come_through(wrap, xgb):
    with pytest.raises(ValueError, match="max_depth"):
        wrap(xgb.set_params(max_depth=-3)).fit(*apart({"bad": 9, "good": 9}))


@each_wrapper
@pytest.mark.parametrize("routed", [False, True])
def test_weights_reach_a_booster_in_a_pipeline(wrap, booster, routed):
    X, y = blank({"bad": 40, "good": 160})
    with config_context(enable_metadata_routing=routed):
        if routed:
            booster.set_fit_request(sample_weight=True)
        fitted = wrap(make_pipeline(booster)).fit(X, y, sample_weight=np.where(y == "bad", 12, 1))
    assert fitted.predict([[0]]) == ["bad"]


def test_lightgbms_class_weight_may_name_a_class_that_a_bag_lacks(lgbm):
    lgbm.set_params(class_weight={"b": 2, "c": 50})
    fitted = BagCost(lgbm, n_estimators=8, random_state=0).fit(*blank({"a": 60, "b": 1, "c": 20}))
    assert {len(member.classes_) for member in fitted.estimators_} == {2, 3}
    assert fitted.predict([[0]]) == ["c"]


@pytest.mark.filterwarnings("ignore:.*can be compared")
def test_compare_takes_a_search_by_cost_around_a_booster(booster):
    table = pd.DataFrame({"x": [0, 1] * 60, "y": ["bad", "good"] * 60})
    search = GridSearchCV(booster, {"min_child_weight": [999, 1]}, scoring=cost_scorer(CREDIT), cv=2)
    methods = {"plain": booster, "search": search}
    summary = compare(table, "y", CREDIT, methods=methods, folds=2, trust=["x"]).summary
    assert summary.set_index("method")["cost"][["plain", "search"]].tolist() == [0, 0]


@pytest.mark.parametrize("wrap", [MinimumExpectedCost, BAG], ids=["one", "bag"])
@pytest.mark.parametrize(("rare", "common"), [(1, 2), ("bad", "good")])
def test_a_sampling_strategy_names_the_users_labels(wrap, imblearn, rare, common):
    sampler = imblearn.over_sampling.RandomOverSampler(sampling_strategy={rare: 900}, random_state=0)
    pipeline = imblearn.pipeline.make_pipeline(sampler, DummyClassifier())
    fitted = wrap(pipeline).fit(*blank({rare: 25, common: 100}))
    assert fitted.predict_proba([[0]])[0] == pytest.approx([0.9, 0.1], abs=0.01)


def test_a_sampler_sees_labels_that_xgboost_after_it_does_not_and_a_bag_may_lack_one(imblearn, xgb):
    sampler = imblearn.over_sampling.RandomOverSampler(sampling_strategy={"b": 9, "c": 900}, random_state=0)
    pipeline = imblearn.pipeline.make_pipeline(sampler, xgb)
    fitted = BagCost(pipeline, n_estimators=8, random_state=0).fit(*blank({"a": 60, "b": 1, "c": 20}))
    assert {len(member.classes_) for member in fitted.estimators_} == {2, 3}
    assert fitted.predict([[0]]) == ["c"]


def test_weights_cannot_pass_a_sampler_but_can_draw_its_bags(imblearn):
    X, y = blank({"bad": 40, "good": 160})
    sampler = imblearn.under_sampling.RandomUnderSampler(sampling_strategy={"good": 5}, random_state=0)
    pipeline = imblearn.pipeline.make_pipeline(sampler, DummyClassifier())
    weights = np.where(y == "bad", 12, 1)
    with pytest.raises(InputError, match="'randomundersampler' resamples"):
        MinimumExpectedCost(pipeline).fit(X, y, sample_weight=weights)
    probabilities = BAG(pipeline).fit(X, y, sample_weight=weights).predict_proba([[0]])
    assert probabilities[0, 1] == pytest.approx(5 / 155, abs=0.003)


def as_polars(pl, frame):
    return pl.DataFrame(
        {name: cells.astype(object).where(cells.notna(), None).tolist() for name, cells in frame.items()}
    )


@pytest.mark.parametrize(
    "model",
    [C45Classifier(), MinimumExpectedCost(), BAG(), META(), RecommendedClassifier(random_state=0)],
    ids=repr,
)
def test_a_polars_frame_is_read_as_the_same_pandas_frame(pl, model):
    X, y = mixed_frame()
    frame = as_polars(pl, X)
    weights = np.arange(150) % 3
    answer = model.predict_proba if hasattr(model, "predict_proba") else model.predict
    model.fit(X, y, sample_weight=weights)
    expected = answer(X)
    model.fit(frame, pl.Series(y), sample_weight=pl.Series(weights))
    assert model.feature_names_in_.tolist() == ["size", "count", "colour"]
    np.testing.assert_array_equal(answer(frame), expected)
    np.testing.assert_array_equal(answer(X), expected)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.select("count", "size", "colour"))


def test_compare_takes_a_polars_frame_as_the_same_pandas_frame(pl):
    X, y = mixed_frame()
    frame = X.assign(outcome=y)
    costs = CostMatrix(1 - np.eye(len(set(y))), sorted(set(y)))
    options = {"target": "outcome", "costs": costs, "methods": ["c45"], "folds": 3}
    expected = compare(frame, **options)
    found = compare(as_polars(pl, frame), **options)
    pd.testing.assert_frame_equal(found.summary, expected.summary)
    full = X.dropna()
    assert found.model.predict(as_polars(pl, full)).tolist() == expected.model.predict(full).tolist()


def test_polars_types_decide_what_is_nominal(pl):
    frame = pl.DataFrame(
        {
            "code": ["1", "2", None, "2"],
            "category": pl.Series(["y", "x", "x", None], dtype=pl.Categorical),
            "grade": pl.Series(["low", "high", None, "low"], dtype=pl.Enum(["low", "medium", "high"])),
            "flag": [True, None, False, True],
            "count": [1, None, 3, 4],
            "price": [Decimal("1.5"), Decimal("2.5"), None, Decimal("1.5")],
            "empty": [None] * 4,
        }
    )
    levels = [column.levels for column in C45Classifier().fit(frame, list("abab")).columns_]
    assert levels == [("1", "2"), ("x", "y"), ("low", "medium", "high"), (False, True), None, None, None]


def test_what_polars_input_cannot_be_used_is_refused(pl):
    for X, y, message in [
        (pl.DataFrame({"day": [datetime.date(2020, 1, 1)] * 2}), [0, 1], "'day' holds dates"),
        (pl.DataFrame({"many": [[1], [2]]}), [0, 1], "'many' holds lists"),
        (pl.LazyFrame({"x": [1, 2]}), [0, 1], "collect"),
        (pl.DataFrame({"x": [1, 2]}), pl.Series(["a", None]), "every row needs a label"),
    ]:
        with pytest.raises(InputError, match=message):
            C45Classifier().fit(X, y)


@each_wrapper
def test_polars_labels_keep_their_type(wrap, pl):
    for labels, dtype in [([False, True], None), ([1, 2], pl.Int8), (["a", "b"], pl.Categorical)]:
        fitted = wrap().fit(np.arange(40)[:, None] % 2, pl.Series(labels * 20, dtype=dtype))
        assert repr(fitted.predict([[0], [1]]).tolist()) == repr(labels)


@each_wrapper
def test_a_base_learner_gets_the_polars_frame_and_its_names_are_checked(wrap, pl):
    frame = pl.DataFrame({"noise": [1.0] * 40, "kind": ["x", "y"] * 20})
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), LogisticRegression())
    fitted = wrap(pipeline).fit(frame, pl.Series(["bad", "good"] * 20))
    assert fitted.predict(frame[:2]).tolist() == ["bad", "good"]
    with pytest.raises(ValueError, match="same order"):
        fitted.predict(frame.select("kind", "noise"))


@each_wrapper
def test_formulas_find_their_polars_columns_by_name(wrap, pl):
    """Half of each kind are bad, so the large amounts are declined and the small ones approved."""
    frame = pl.DataFrame({"kind": ["x"] * 80, "amount": [1, 1, 100, 100] * 20})
    y = pl.Series(["bad", "good"] * 40)
    costs = CostMatrix([["amount", 0], [0, 10]], ["bad", "good"], actions=["approve", "decline"])
    decisions = wrap(costs=costs).fit(frame, y).predict(frame)
    assert decisions[:4].tolist() == ["approve", "approve", "decline", "decline"]
    assert mean_cost(y, pl.Series(decisions), costs, rows=frame) == 11 / 4
    scores = cross_val_score(wrap(costs=costs), frame, y, cv=2, scoring=cost_scorer(costs))
    assert scores.tolist() == [-11 / 4] * 2


def test_costs_and_probabilities_may_be_polars_frames(pl):
    values = pl.DataFrame({"bad": [0, 5], "good": [1, 0]})
    assert CostMatrix(values, ["bad", "good"]) == CREDIT
    with pytest.raises(InputError, match="in the order of 'good', 'bad'"):
        CostMatrix(values, ["good", "bad"])
    assert CREDIT.decide(pl.DataFrame({"good": [0.9, 0.8], "bad": [0.1, 0.2]})).tolist() == ["good", "bad"]
