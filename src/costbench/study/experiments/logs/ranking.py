"""What each method truly costs when it learns from a log, and when it learns from all labels."""

from collections.abc import Iterator

import numpy as np

from costbench.common.seeds import derive_seed
from costbench.evaluation.held_out import evaluate
from costbench.problems.problem import Problem
from costbench.study.experiments.logs.contenders import method_and_form
from costbench.study.experiments.logs.simulated import Simulator, Trial
from costbench.study.results.tables import SEPARATE_MODELS, Row


def cost_rows(simulator: Simulator, most_rows: int, n_logs: int) -> Iterator[Row]:
    """The rows of log_costs.csv."""
    for number in range(n_logs):
        seed = derive_seed(simulator.seed, "ranking", number)
        # Without replacement, since a copy of a test row would flatter the methods that memorise.
        rows = np.random.default_rng(seed).permutation(len(simulator.data.y))[:most_rows]
        labelled = Problem(simulator.data).for_training(rows)
        trials = list(simulator.trials(rows, seed, with_estimated=False))
        with_labels = _costs_with_labels(simulator, labelled, trials[0], seed)
        for trial in trials:
            shared = {"logging": trial.logging, "log": number, "rows": len(rows)}
            yield from ({**shared, **row} for row in _rows_of(trial, with_labels))


def _costs_with_labels(simulator: Simulator, labelled: Problem, trial: Trial, seed: int) -> dict[str, float]:
    """By method, its cost on the trial's folds."""
    costs = simulator.label_costs
    true_costs = costs.realised(labelled.data.y)
    records = simulator.contenders.on_labels(labelled, trial.decisions.splits, costs, seed)
    found = {method: evaluate(own, true_costs).means.item() for method, own in records.items()}
    return found | {"constant": 1 - labelled.data.frequencies.max()}


def _rows_of(trial: Trial, with_labels: dict[str, float]) -> Iterator[Row]:
    evaluator = trial.decisions.evaluator(trial.decisions.scores(trial.log), trial.costs)
    results = {("constant", SEPARATE_MODELS): evaluator.best_constant("constant")}
    for name, records in trial.decisions.by_task[trial.logging].items():
        results[method_and_form(name)] = evaluator.result(records)
    for (method, form), result in results.items():
        yield {
            "method": method,
            "form": form,
            "estimated_cost": result.cost.estimate,
            "true_cost": trial.true_cost(result.decisions),
            "all_labels_cost": with_labels[method],
        }
