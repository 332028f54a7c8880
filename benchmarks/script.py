"""MetaCost and BagCost over 100 matrices in one process, against a careful scikit-learn script."""

from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import CONFIG, Findings, Fold, default_folds, seconds
from costbench.costs.arrays import Costs
from costbench.evaluation.cross_validation import Task, cross_predict
from costbench.learners.training import TrainingSettings
from costbench.methods.built_in import METHODS
from costbench.study.experiments.cost_models import RANDOM_MODELS
from costbench.trees.c45.fit import warm_up


def peer(X: np.ndarray, y: np.ndarray, test: np.ndarray, matrices: np.ndarray) -> list[np.ndarray]:
    """One ensemble for all matrices, weights in place of copies, and one fit per distinct relabelling."""
    rng, classes, both = np.random.default_rng(0), np.unique(y), np.vstack([X, test])
    votes = np.zeros((len(both), matrices.shape[1]))
    for _ in range(CONFIG["bags"]):
        weights = np.bincount(rng.integers(len(y), size=len(y)), minlength=len(y)).astype(float)
        member = DecisionTreeClassifier(min_samples_leaf=2).fit(X, y, weights, check_input=False)
        votes[:, classes] += member.predict_proba(both, check_input=False)
    decisions, refitted = [], {}
    for costs in matrices:
        relabelled, bagcost = np.split((votes @ costs.T).argmin(axis=1), [len(X)])
        if (key := relabelled.tobytes()) not in refitted:
            refitted[key] = np.full(len(test), relabelled[0])
            if np.ptp(relabelled):
                tree = DecisionTreeClassifier(min_samples_leaf=2).fit(X, relabelled, check_input=False)
                refitted[key] = tree.predict(test, check_input=False)
        decisions += [bagcost, refitted[key]]
    return decisions


def ours(fold: Fold, matrices: np.ndarray) -> list[np.ndarray]:
    """From the unsorted rows on."""
    tasks = [Task("", Costs.of_matrices(matrices), [METHODS["metacost"], METHODS["bagcost"]])]
    records = cross_predict(fold.problem, [fold.split], lambda: tasks, TrainingSettings(CONFIG["bags"]), [])
    return [record.decisions for record in records]


def run() -> Findings:
    warm_up()
    times = []
    for fold in default_folds().values():
        data = fold.training.data
        matrices = np.array(list(RANDOM_MODELS["uniform"].sample(data.frequencies + 1e-9, 100, 0)))
        X, test = (
            np.ascontiguousarray(fold.training.encoder(rows), np.float32) for rows in (data.X, fold.test_rows)
        )
        times.append(
            (seconds(partial(peer, X, data.y, test, matrices), 3), seconds(partial(ours, fold, matrices), 3))
        )
    theirs, mine = np.sum(times, axis=0)
    yield (
        "100 matrices against the scikit-learn script",
        f"{theirs / mine:.1f}x ({mine:.1f} s against {theirs:.1f} s)",
    )
