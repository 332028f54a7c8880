"""Each contender's cost and CPU time, on the data sets that `recommended` was not tuned on."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import CONFIG, FULL_CONFIG, catalogue_set
from costbench.costs.arrays import Costs
from costbench.costs.policy import decide
from costbench.learners.training import Training
from costbench.methods.built_in import METHODS
from costbench.problems.problem import Problem, level_counts
from costbench.problems.splits import KFold, Split
from costbench.study.experiments.cost_models import RANDOM_MODELS
from costbench.trees.warm_up import warm_up

OURS = ("bagcost", "logistic", "forest", "boosting", "recommended")
PEERS = ("catboost", "autogluon")
FOLDS = 3
MATRICES = 100
COLUMNS = ["dataset", "method", "relative_cost", "cpu_seconds"]


def measure(python: Path) -> Iterator[list[object]]:
    """A line of `COLUMNS` for each set and contender. `python` is that of the peers' environment."""
    warm_up()
    _ours("recommended", problem := Problem(catalogue_set("iris")), KFold(2).split(problem, 0)[0])  # imports
    for name in FULL_CONFIG["datasets"]:
        if name in CONFIG["datasets"]:
            continue
        problem = Problem(catalogue_set(name))
        data, splits = problem.data, KFold(FOLDS).split(problem, CONFIG["seed"])
        matrices = RANDOM_MODELS["uniform_zero_diagonal"].sample(data.frequencies, MATRICES, CONFIG["seed"])
        costs = Costs.of_matrices(np.array(list(matrices)))
        paid, seconds = {}, {}
        for method in ("constant", *OURS, *PEERS):
            answers = [
                _peer(python, method, problem, split) if method in PEERS else _ours(method, problem, split)
                for split in splits
            ]
            probabilities = np.vstack([own for own, _ in answers])
            y = np.concatenate([data.y[split.test] for split in splits])
            paid[method] = costs.realised(y).paid(decide(probabilities, costs)).mean()
            seconds[method] = np.mean([own for _, own in answers])
        for method in (*OURS, *PEERS):
            yield [name, method, round(paid[method] / paid["constant"], 5), round(seconds[method], 3)]


def _ours(method: str, problem: Problem, split: Split) -> tuple[np.ndarray, float]:
    start = time.process_time()
    model = METHODS[method].estimate(Training(problem.for_training(split.train), split.number))
    return model.probabilities(problem.data.X[split.test]), time.process_time() - start


def _peer(python: Path, peer: str, problem: Problem, split: Split) -> tuple[np.ndarray, float]:
    data = problem.data
    with tempfile.TemporaryDirectory() as folder:
        fold, answer = Path(folder, "fold.npz"), Path(folder, "answer.npz")
        kinds = {"is_nominal": level_counts(data.columns) > 0, "n_classes": len(data.classes)}
        np.savez(fold, X=data.X, y=data.y[split.train], train=split.train, **kinds)
        subprocess.run([python, Path(__file__).with_name("worker.py"), peer, fold, answer], check=True)
        with np.load(answer) as stored:
            return stored["probabilities"], float(stored["seconds"])
