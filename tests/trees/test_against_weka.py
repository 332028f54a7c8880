"""Against Weka's J48, and against published figures, on the real data sets."""

import numpy as np
import pandas as pd
import pytest
from support import CATALOGUE, ROOT, catalogue_set

from costbench import C45Classifier
from costbench.costs.arrays import Costs
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.evaluation.held_out import evaluate
from costbench.learners.training import TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.problems.frames import decode_frame
from costbench.problems.problem import Problem
from costbench.problems.splits import KFold, repeated
from costbench.study.experiments.cost_models import PUBLISHED

# Weka 3.6.14's default J48, tested on rows 2, 5, 8, ... and trained on the rest.
J48 = pd.read_csv(ROOT / "tests/reference/j48.tsv", sep="\t", index_col="name")


@pytest.mark.parametrize("name", J48.index)
def test_the_tree_is_j48s(name):
    data = catalogue_set(name, missing_is_level=False)  # J48 read every ? as missing.
    assert data.counts() == CATALOGUE[name].counts
    X, is_test = decode_frame(data.X, data.columns), np.arange(len(data.y)) % 3 == 2
    tree = C45Classifier().fit(X[~is_test], data.y[~is_test])
    assert tree.get_n_leaves() == J48["leaves"][name]
    assert tree.predict(X[is_test]).tolist() == list(map(int, J48["test_predictions"][name].split()))


def cross_validated(name, methods, matrix, n_bags, repeats):
    """Each method's mean cost per row."""
    problem = Problem(catalogue_set(name))
    task = Task("", Costs.of_matrices([matrix]), [METHODS[method] for method in methods])
    splits = repeated(KFold(10), problem, range(repeats))
    records = list(cross_predict(problem, splits, lambda: [task], TrainingSettings(n_bags), []))
    by_method = ([record for record in records if record.method == method] for method in methods)
    return np.array([evaluate(own, task.costs.realised(problem.data.y)).by_row.mean() for own in by_method])


def test_not_applicable_is_a_level_in_annealing():
    """Read as missing, it leaves C4.5 with about 8% errors."""
    assert catalogue_set("annealing").counts()["missing_cells"] == 0
    assert cross_validated("annealing", ["c45"], 1 - np.eye(5), 1, 1) < 0.02


def test_german_credit_costs_what_it_does_in_weka():
    costs = PUBLISHED["german-credit"].for_classes(catalogue_set("german-credit").classes).values
    found = cross_validated(
        "german-credit", ["constant", "c45", "weighting", "metacost", "bagcost"], costs, 10, 3
    )
    assert found[0] == pytest.approx(0.7)
    assert found[1:] == pytest.approx([1.03, 0.66, 0.62, 0.60], abs=0.06)  # Weka's are of one seed.


@pytest.mark.parametrize(
    ("name", "errors"),
    {
        "glass": (31.7, 25.7),
        "iris": (5.9, 5.0),
        "ionosphere": (8.9, 6.2),
        "segment": (3.6, 2.7),
        "sonar": (28.9, 19.9),  # Their bagged 24.3 is out of Weka's reach too: this is its mean of 20 seeds.
        "vehicle": (29.9, 26.1),
    }.items(),
)
@pytest.mark.slow
def test_error_rates_are_near_freund_and_schapires(name, errors):
    data = catalogue_set(name)
    found = cross_validated(
        name, ["c45", "bagging"], 1 - np.eye(len(data.classes)), 100, 10 if len(data.y) < 400 else 1
    )
    assert 100 * found == pytest.approx(errors, abs=4)

    # That margin is wider than most of bagging's gains, so the gain, measured on the same folds, has its own.
    tree_error, bagged_error = 100 * found
    published_gain = errors[0] - errors[1]
    if name != "iris":  # Its published gain is about one row of the 150, which is within the noise.
        assert tree_error - bagged_error > published_gain / 2
