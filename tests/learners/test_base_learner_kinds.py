"""Base learners that need care: frozen models, precomputed kernels, and any that run in threads."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context, get_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from support import CREDIT
from wrappers import BAG, META, apart, blank, each_bagger, each_wrapper

from costbench import InputError, MinimumExpectedCost, RecommendedClassifier, compare
from costbench.learners.pool import logistic

FROZEN = FrozenEstimator(DummyClassifier().fit(*blank({"bad": 3, "good": 7})))
IRIS, SPECIES = load_iris(return_X_y=True)
DISTANCES = np.linalg.norm(IRIS[:, None] - IRIS, axis=2)


@pytest.mark.parametrize("wrap", [MinimumExpectedCost, BAG], ids=["one", "bag"])
@pytest.mark.parametrize("counts", [{"bad": 9, "good": 1}, {"good": 5}], ids=str)
@pytest.mark.parametrize("frozen", [FROZEN, make_pipeline(StandardScaler(), FROZEN)], ids=["alone", "last"])
def test_a_frozen_model_answers_whatever_the_rows_are(wrap, counts, frozen):
    X, y = blank(counts)
    for costs, decision in [(None, "good"), (CREDIT, "bad")]:
        fitted = wrap(frozen, costs=costs).fit(X, y, sample_weight=1 + np.arange(len(y)))
        assert fitted.classes_.tolist() == ["bad", "good"]
        assert fitted.predict_proba([[0]])[0] == pytest.approx([0.3, 0.7])
        assert fitted.predict([[0]]) == [decision]


def test_the_fitted_estimator_is_the_frozen_model_itself():
    assert MinimumExpectedCost(FROZEN).fit(*blank({"good": 5})).estimator_ is FROZEN


@pytest.mark.parametrize(
    "frozen",
    [
        FROZEN,
        make_pipeline(StandardScaler(), FROZEN),
        FixedThresholdClassifier(FROZEN),
        VotingClassifier([("one", FROZEN), ("two", FROZEN)]),
    ],
)
def test_metacost_refuses_a_frozen_model(frozen):
    with pytest.raises(InputError, match="frozen model cannot learn"):
        META(frozen).fit(*blank({"bad": 5, "good": 5}))


@each_wrapper
def test_a_frozen_first_step_is_no_obstacle(wrap):
    X, y = apart({"bad": 20, "good": 20})
    pipeline = make_pipeline(FrozenEstimator(StandardScaler().fit(X)), LogisticRegression())
    assert wrap(pipeline).fit(X, y).predict([[0], [1]]).tolist() == ["bad", "good"]


def test_a_frozen_model_of_other_labels_is_refused():
    with pytest.raises(InputError, match=r"classes are \['bad', 'good'\], but y has \[0, 1\]"):
        MinimumExpectedCost(FROZEN).fit(*blank({0: 5, 1: 5}))


@pytest.mark.filterwarnings("ignore:.*can be compared")
def test_compare_gives_a_frozen_model_the_columns_and_labels_that_it_knows():
    table = pd.DataFrame({"x": [100.0, 110] * 20, "y": ["bad", "good"] * 20})
    frozen = FrozenEstimator(LogisticRegression().fit(table[["x"]], table["y"]))
    summary = compare(table, "y", CREDIT, methods={"frozen": frozen}, folds=2, trust=["x"]).summary
    assert summary.set_index("method")["cost"]["frozen"] == 0


@each_bagger
@pytest.mark.parametrize(
    "learner",
    [
        SVC(kernel="precomputed"),
        KNeighborsClassifier(metric="precomputed"),
        CalibratedClassifierCV(SVC(kernel="precomputed")),
        make_pipeline("passthrough", SVC(kernel="precomputed")),
        GridSearchCV(SVC(), {"kernel": ["precomputed"]}),
    ],
)
def test_bagging_refuses_a_precomputed_kernel_or_distance(wrap, learner):
    for X in (DISTANCES, DISTANCES.tolist()):
        with pytest.raises(InputError, match="precomputed kernel or distance"):
            wrap(learner).fit(X, SPECIES)


def test_precomputed_distances_work_without_bagging_or_when_a_pipeline_computes_them():
    nearest = KNeighborsClassifier(1, metric="precomputed")
    expected = cross_val_score(nearest, DISTANCES, SPECIES)
    assert (cross_val_score(MinimumExpectedCost(nearest), DISTANCES, SPECIES) == expected).all()
    pipeline = make_pipeline(KNeighborsTransformer(), nearest)
    assert BAG(pipeline).fit(IRIS, SPECIES).score(IRIS, SPECIES) > 0.95


def test_compare_refuses_a_precomputed_kernel():
    with pytest.raises(InputError, match="mine: a precomputed kernel"):
        compare(pd.DataFrame(), "y", CREDIT, methods={"mine": SVC(kernel="precomputed")})


@each_bagger
@pytest.mark.parametrize("learner", [LinearRegression(), LogisticRegression, StandardScaler()], ids=repr)
def test_what_is_no_classifier_is_refused(wrap, learner):
    with pytest.raises(InputError, match="must be a scikit-learn classifier"):
        wrap(learner).fit(*apart({0: 9, 1: 9}))


@each_wrapper
def test_a_stack_works_although_it_has_no_predict_until_it_is_fitted(wrap):
    stack = StackingClassifier([("nearest", KNeighborsClassifier())], cv=2)
    fitted = wrap(stack).fit(*apart({"bad": 20, "good": 20}))
    assert fitted.predict([[0], [1]]).tolist() == ["bad", "good"]


@each_bagger
def test_threads_keep_the_config(wrap):
    X, y = apart({"bad": 20, "good": 20})
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    with config_context(transform_output="pandas"):
        fitted = wrap(pipeline, n_jobs=2).fit(pd.DataFrame(X, columns=["x"]), y)
    assert [member[-1].feature_names_in_.tolist() for member in fitted.estimators_] == [["x"]] * 3


def test_the_pools_threads_keep_the_config(monkeypatch):
    class SeenError(Exception):
        pass

    def spy(training):
        raise SeenError(get_config()["working_memory"])

    monkeypatch.setattr(logistic, "logistic_regression", spy)
    with config_context(working_memory=77), pytest.raises(SeenError, match="77"):
        RecommendedClassifier(n_jobs=2).fit(*apart({"bad": 2, "good": 2}))
