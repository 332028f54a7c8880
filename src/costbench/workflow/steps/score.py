"""Turn one data set's stored decisions into its part of every result table."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from costbench.data.dataset import Dataset
from costbench.experiment.scores import brier_score, floor_costs, log_loss, relative_cost, reliability
from costbench.experiment.tally import Rows, Tally
from costbench.seeds import derive_seed
from costbench.workflow.archive import table_writer
from costbench.workflow.batches import BAGS, CURVE, CURVE_POINTS, Batch, read_batches
from costbench.workflow.predictions import Predictions


def run(
    dataset: str,
    methods: list[str],
    pairs: list[tuple[str, str]],
    bootstrap_draws: int,
    seed: int,
    data: Path,
    matrices: Path,
    predictions: list[Path],
    out: Path,
) -> None:
    rows = Dataset.load(data)
    stored = Predictions(predictions, np.load(data)["folds"], rows.y)
    imbalance = rows.frequencies.max() / rows.frequencies.min()
    tables: dict[str, Rows] = {"datasets": [(*rows.counts().values(), imbalance)]} | _probability_tables(
        stored
    )
    with_baselines = list(dict.fromkeys(["constant", "c45", *methods]))

    def cost_lines() -> Iterator[tuple[object, ...]]:
        """The one table that grows with the matrices, so it is never held. Fills the others on the way."""
        for cost_model, batches in groupby(read_batches(matrices), lambda batch: batch.cost_model):
            if cost_model == BAGS:
                tables["bag_counts"] = list(_bag_counts(stored, list(batches)))
            elif cost_model == CURVE:
                tables["cost_curves"] = list(_cost_curves(stored, list(batches), methods))
            else:
                tally = Tally(methods, pairs, bootstrap_draws, derive_seed(seed, dataset, "bootstrap"))
                for batch in batches:
                    costs = {name: stored.row_costs(name, batch) for name in with_baselines}
                    for line in tally.add(batch.matrices, batch.first, costs, rows.y):
                        yield dataset, cost_model, *line
                for name, lines in tally.tables().items():
                    tables.setdefault(name, []).extend((cost_model, *line) for line in lines)

    with table_writer(out) as write:
        write("costs", cost_lines())
        for name, lines in tables.items():
            write(name, ((dataset, *line) for line in lines))


def _probability_tables(stored: Predictions) -> dict[str, Rows]:
    scores: Rows = []
    bins: Rows = []
    for method in stored.methods_with("probabilities"):
        if method != "bagging":  # Its votes are BagCost's.
            probabilities, y = stored.probabilities(method)
            scores.append((method, brier_score(probabilities, y), log_loss(probabilities, y)))
            bins += [(method, *line) for line in reliability(probabilities, y)]
    return {"probability_scores": scores, "reliability": bins}


def _mean_costs(stored: Predictions, method: str, batches: list[Batch]) -> np.ndarray:
    return np.concatenate([stored.row_costs(method, batch).mean(axis=1) for batch in batches])


def _bag_counts(stored: Predictions, batches: list[Batch]) -> Iterator[tuple[object, ...]]:
    floor = sum(floor_costs(batch.matrices, stored.y).sum() for batch in batches)
    constant = _mean_costs(stored, "constant", batches).sum()
    for name in stored.methods_with(batches[0].name):
        if name != "constant":
            yield *name.split("@"), relative_cost(_mean_costs(stored, name, batches).sum(), constant, floor)


def _cost_curves(
    stored: Predictions, batches: list[Batch], methods: list[str]
) -> Iterator[tuple[object, ...]]:
    for method in methods:
        for x, cost in zip(CURVE_POINTS, _mean_costs(stored, method, batches), strict=True):
            yield method, x, cost
