"""Tuning within folds, the training times, and decisions from stored estimates."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from support import Trial, as_dataset, mixed_frame

from costbench.costs.arrays import Costs
from costbench.evaluation import cross_validation
from costbench.evaluation.cross_validation import Task, cross_predict, split_seed
from costbench.evaluation.held_out import replay
from costbench.learners import ensemble
from costbench.learners.training import Training, TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.methods.user_estimators import method_of
from costbench.problems.problem import Problem
from costbench.problems.splits import KFold
from costbench.study.experiments.recipes import Plugin

DATA = as_dataset(*mixed_frame(300))
IS_TEST = np.arange(300) % 3 == 0
LOPSIDED = np.array([[[0, 1000], [1, 0]], [[0, 1], [1000, 0]]], float)
NEIGHBOURS = {"n_neighbors": [1, 30, 160]}
TUNED = Plugin("sklearn.neighbors.KNeighborsClassifier", tune=NEIGHBOURS).as_method("tuned")


def test_tuning_chooses_as_scikit_learn_s_search_does_and_never_sees_the_test_labels():
    record = Trial(TUNED, DATA, IS_TEST).record(LOPSIDED)
    training = Training(Problem(DATA).for_training(~IS_TEST), split_seed([0], 0))
    folds = [(np.flatnonzero(split.train), np.flatnonzero(split.test)) for split in training.inner_splits(5)]
    search = GridSearchCV(KNeighborsClassifier(), NEIGHBOURS, scoring="neg_brier_score", cv=folds)
    search.fit(training.encoder(training.data.X), training.data.y)
    assert record.chosen == [search.best_params_] == [{"n_neighbors": 30}]
    np.testing.assert_allclose(record.probabilities, search.predict_proba(training.encoder(DATA.X[IS_TEST])))

    flipped = replace(DATA, y=np.where(IS_TEST, 1 - DATA.y, DATA.y))
    assert (Trial(TUNED, flipped, IS_TEST).record(LOPSIDED).probabilities == record.probabilities).all()


def test_a_method_that_takes_the_costs_is_tuned_for_each_matrix(tmp_path):
    (tmp_path / "always.py").write_text(
        "from sklearn.dummy import DummyClassifier\n"
        "def make(costs, answer): return DummyClassifier(strategy='constant', constant=answer)\n"
    )
    plugin = Plugin(f"{tmp_path}/always.py:make", takes_costs=True, tune={"answer": ["bad", "good"]})
    record = Trial(plugin.as_method("always"), DATA, IS_TEST).record(LOPSIDED)
    assert record.chosen == [{"answer": "good"}, {"answer": "bad"}]
    assert record.decisions.mean(axis=1).tolist() == [1, 0]


def test_a_user_s_own_search_is_recorded_too():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 30]}, scoring="neg_brier_score")
    assert Trial(method_of("search", lambda: search), DATA, IS_TEST).record(LOPSIDED).chosen == [
        {"n_neighbors": 30}
    ]


def test_a_shared_bag_counts_in_the_time_of_each_method_that_uses_it(monkeypatch):
    """On a clock that only the bagging moves."""
    now = [0.0]
    bags = count()
    fit_members = ensemble.fit_members

    def slow_bagging(*arguments):
        now[0] += 100
        next(bags)
        return fit_members(*arguments)

    monkeypatch.setattr(ensemble, "fit_members", slow_bagging)
    monkeypatch.setattr(cross_validation.time, "perf_counter", lambda: now[0])
    names = ["c45", "metacost", "bagging", "bagcost", "metacost_oob", "bagcost_calibrated", "weighting"]
    tasks = [
        Task(task, Costs.of_matrices(LOPSIDED, DATA.classes), [METHODS[n] for n in names]) for task in "ab"
    ]
    splits = KFold(2).split(Problem(DATA), 0)[:1]
    records = cross_predict(Problem(DATA), splits, tasks.copy, TrainingSettings(3), [0])
    assert [record.seconds for record in records] == [0, 100, 100, 100, 100, 100, 0] * 2
    assert next(bags) == 1


@pytest.mark.parametrize("name", ["constant", "costs_only", "c45", "bagging", "bagcost", "bagcost_hard"])
@pytest.mark.parametrize("averaged", [False, True])
def test_stored_estimates_decide_as_a_new_fit_would(name, averaged):
    by_row = np.random.default_rng(1).exponential(size=(2, 300, 3, 2))
    costs = Costs(by_row, ("a", "b", "c"), DATA.classes)
    method = METHODS[name].with_averaged_costs() if averaged else METHODS[name]
    estimates = Trial(METHODS[name], DATA, IS_TEST).record([1 - np.eye(2)])
    expected = Trial(method, DATA, IS_TEST).decisions(costs)
    assert (replay(estimates, method, costs, DATA.y).decisions == expected).all()
