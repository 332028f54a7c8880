"""Every line of the table of base learners, and the way from a config's name to its training job."""

from dataclasses import asdict

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from support import DEFAULT_CONFIG, ROOT, as_dataset, mixed_frame

from costbench import InputError
from costbench.costs.arrays import Costs
from costbench.learners.base_learners import BASE_LEARNERS, BaseLearner
from costbench.learners.training import SklearnEstimator, Training, TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Problem
from costbench.study.experiments.recipes import Recipe
from costbench.workflow.planning.plan import Plan

DATA = as_dataset(*mixed_frame(400))
IS_TRAINING = np.arange(400) < 250


def training_with(bind):
    return Training(Problem(DATA).for_training(IS_TRAINING), 0, TrainingSettings(10, bind))


@pytest.mark.parametrize("method", ["bagcost", "metacost", "undersampling"])
@pytest.mark.parametrize("name", BASE_LEARNERS)
def test_it_learns_and_reacts_to_the_costs(name, method):
    training = training_with(BASE_LEARNERS[name].bind)

    def decisions(matrix):
        costs = Costs.of_matrices([matrix], DATA.classes)
        return METHODS[method].fit(training, costs).decide(DATA.X[~IS_TRAINING], costs)[0]

    assert (decisions([[0, 1], [1, 0]]) == DATA.y[~IS_TRAINING]).mean() > 0.6  # Guessing gets a half.
    assert decisions([[0, 50], [1, 0]]).mean() > decisions([[0, 1], [50, 0]]).mean() + 0.2


@pytest.fixture
def bayes(monkeypatch):
    def bind(training):
        return training.wrap(SklearnEstimator(GaussianNB()))

    monkeypatch.setitem(BASE_LEARNERS, "some_bayes", BaseLearner("Bayes", bind))
    return bind


def plan(**changes):
    return Plan(DEFAULT_CONFIG | {"datasets": ["iris"]} | changes, ROOT / "config/catalogue.tsv")


def test_a_new_line_reaches_the_training_job(bayes):
    on_trees = {"method": "bagcost", "base_learner": "c45"}
    planned = plan(base_learner="some_bayes", methods=["bagcost", "m"], custom_methods={"m": on_trees})

    learners = {
        recipe.name: (name, Recipe.from_plain(asdict(recipe)).base_learner)
        for name, family in planned.families["iris"].items()
        for recipe in family.recipes
    }
    assert learners["bagcost"] == learners["c45"] == ("base-learner", bayes)
    assert learners["m"] == ("base-learner-c45", BASE_LEARNERS["c45"].bind)
    assert planned.study.all_methods["c45"].label == "Bayes"


def test_another_base_learner_trains_again(bayes):
    jobs = [plan(base_learner=name).training_wildcards("iris")[0] for name in ("c45", "some_bayes")]
    assert jobs[0]["train_key"] != jobs[1]["train_key"]


def test_what_a_config_cannot_ask_of_one(bayes):
    with pytest.raises(InputError, match=r"base_learner: unknown base learner 'c54'\. Did you mean 'c45'"):
        plan(base_learner="c54")
    with pytest.raises(InputError, match="takes no other base learner"):
        plan(custom_methods={"m": {"method": "laplace_tree", "base_learner": "some_bayes"}})
    with pytest.raises(InputError, match="config, base_learner: unknown key 'parms'"):
        plan(base_learner={"estimator": "sklearn.svm.SVC", "parms": {}})
