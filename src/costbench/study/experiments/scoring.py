"""From one data set's held-out records to its rows of every result table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Protocol

import numpy as np

from costbench.costs.arrays import ActionCosts
from costbench.evaluation.held_out import Evaluation, HeldOut, evaluate, evaluate_fixed
from costbench.evaluation.scores import brier_score, log_loss, relative_cost, reliability, ruled_out
from costbench.evaluation.stakes import error_stakes
from costbench.evaluation.uncertainty import Uncertainty
from costbench.methods.contracts import CostFreeMethod, Method, ProbabilityMethod, averaged_name
from costbench.problems.problem import Problem
from costbench.problems.splits import Split, rows_tested
from costbench.study.experiments.savings import savings_tables
from costbench.study.experiments.scenarios import (
    CURVE_POINTS,
    Batch,
    Experiment,
    bag_count_variants,
    sized_name,
)
from costbench.study.experiments.smoothing import smoothings_of
from costbench.study.experiments.tally import SplitTotals, Tally, tuning_rows
from costbench.study.results.tables import Row


class RecordStore(Protocol):
    """Where the training jobs left their records."""

    splits: list[Split]
    methods: dict[str, Method]

    def estimates(self, method: str) -> Iterable[HeldOut]:
        """One for each split, of a method that is fitted without the costs."""

    def records(self, method: str, batch: Batch, averaged: bool = False) -> Iterable[HeldOut]:
        """One for each split. With `averaged`, the method sees only averaged costs."""


@dataclass
class Scoring:
    """Scores one data set. `tables` has the other tables' rows once `cost_rows` has been exhausted."""

    problem: Problem
    store: RecordStore
    methods: list[str]  # those that are compared
    baselines: list[str]  # trained whether or not they are compared
    pairs: list[tuple[str, str]]
    n_bags: int
    tables: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    _ruled_out: dict[str, float] = field(default_factory=dict)

    def cost_rows(self, batches: Iterable[Batch]) -> Iterator[Row]:
        """The rows of costs.csv, the one table that grows with the scenarios and so is never held."""
        self._score_estimates()
        for (experiment, cost_model), group in groupby(batches, lambda b: (b.experiment, b.cost_model)):
            match experiment:
                case Experiment.COMPARISON:
                    yield from self._compare(cost_model, group)
                case Experiment.BAG_COUNTS:
                    self._score_bag_counts(list(group))
                case Experiment.COST_CURVES:
                    self._score_cost_curves(list(group))
                case Experiment.SMOOTHING:
                    self._score_smoothings(cost_model, list(group))
                case Experiment.WRONG_COSTS:
                    self._score_wrong_costs(cost_model, group)

    def _compare(self, cost_model: str, batches: Iterable[Batch]) -> Iterator[Row]:
        tally = Tally(self.methods, self.pairs, Uncertainty(self.problem, self.store.splits))
        by_split = SplitTotals(self.store.splits)
        for batch in batches:
            action_costs = batch.costs.realised(self.problem.data.y)
            evaluations = {}
            for name in dict.fromkeys([*self.baselines, *self.methods]):
                records = list(self.store.records(name, batch))
                evaluations[name] = evaluate(records, action_costs)
                by_split.add(name, records, evaluations[name])
                if not isinstance(self.store.methods[name], CostFreeMethod):
                    self._add(cost_model, {"tuning": tuning_rows(records, batch.first)})
            stakes = error_stakes(batch.costs, self.problem.data.y)
            for row in tally.add(batch.degenerate, stakes, self._floor(action_costs), evaluations):
                yield {"cost_model": cost_model, **row}
            if batch.stated:
                self._add(cost_model, self._savings(evaluations, batch))
        self._add(cost_model, tally.tables())
        for name in self.methods:
            standing = {**tally.standing(name), "fit_seconds": by_split.typical_seconds(name)}
            self._add(cost_model, {"standings": [standing], "folds": by_split.rows(name)})

    def _savings(self, evaluations: dict[str, Evaluation], batch: Batch) -> dict[str, list[Row]]:
        names = list(evaluations)
        variants = {
            averaged_name(name): self._evaluate(name, batch, True) for name in names if batch.costs.by_row
        }
        with_variants = evaluations | variants
        tables = savings_tables(names, with_variants, batch.costs, self.problem, self.store.splits)
        tables["savings"] = [
            {**row, "ruled_out": self._ruled_out.get(name, np.nan)}
            for name, row in zip(names, tables["savings"], strict=True)
        ]
        return tables

    def _score_estimates(self) -> None:
        y = self.problem.data.y[rows_tested(self.store.splits)]
        for method, trained in self.store.methods.items():
            if not (trained.is_scored and isinstance(trained, CostFreeMethod)):
                continue
            records = list(self.store.estimates(method))
            self._add("", {"tuning": tuning_rows(records)})
            probabilities = np.concatenate([np.asarray(record.probabilities) for record in records])
            scores = {"brier": brier_score(probabilities, y), "log_loss": log_loss(probabilities, y)}
            self._ruled_out[method] = ruled_out(probabilities, y)
            self.tables["probability_scores"].append({"method": method, **scores})
            self.tables["reliability"] += [
                {"method": method, "count": count, "predicted": predicted, "observed": observed}
                for count, predicted, observed in reliability(probabilities, y)
            ]

    def _score_bag_counts(self, batches: list[Batch]) -> None:
        variants = bag_count_variants(self.methods, self.n_bags)
        costs = self._relative_costs([sized_name(*variant) for variant in variants], batches)
        for (method, size), cost in zip(variants, costs, strict=True):
            self.tables["bag_counts"].append({"method": method, "bags": size, "relative_cost": cost})

    def _score_smoothings(self, cost_model: str, batches: list[Batch]) -> None:
        if smoothings := smoothings_of(self.methods):
            names = ["bagcost", *(smoothing.name for smoothing in smoothings)]
            plain, *costs = self._relative_costs(names, batches)
            rows: list[Row] = [
                {**asdict(smoothing), "relative_cost": cost, "bagcost_relative_cost": plain}
                for smoothing, cost in zip(smoothings, costs, strict=True)
            ]
            self._add(cost_model, {"smoothing": rows})

    def _score_cost_curves(self, batches: list[Batch]) -> None:
        self.tables["cost_curves"] += [
            {"method": method, "probability_cost": point, "normalised_cost": cost}
            for method in self.methods
            for point, cost in zip(CURVE_POINTS, self._mean_costs(method, batches), strict=True)
        ]

    def _score_wrong_costs(self, cost_model: str, batches: Iterable[Batch]) -> None:
        by_error = groupby(batches, lambda batch: batch.error)
        right = list(next(by_error)[1])
        right_costs = self._relative_costs(self.methods, right)
        for error, wrong in by_error:
            costs = self._relative_costs(self.methods, list(wrong), scale=right)
            rows: list[Row] = [
                {
                    "method": name,
                    "error": error,
                    "relative_cost": cost,
                    "right_relative_cost": right_cost,
                    "can_decide_again": isinstance(self.store.methods[name], ProbabilityMethod),
                }
                for name, cost, right_cost in zip(self.methods, costs, right_costs, strict=True)
            ]
            self._add(cost_model, {"wrong_costs": rows})

    def _add(self, cost_model: str, tables: Mapping[str, Iterable[Row]]) -> None:
        for name, rows in tables.items():
            self.tables[name] += [{"cost_model": cost_model, **row} for row in rows]

    def _evaluate(self, method: str, batch: Batch, averaged: bool = False) -> Evaluation:
        return evaluate(
            self.store.records(method, batch, averaged), batch.charged.realised(self.problem.data.y)
        )

    def _mean_costs(self, method: str, batches: list[Batch]) -> np.ndarray:
        """[scenario]: a method's mean cost."""
        return np.concatenate([self._evaluate(method, batch).means for batch in batches])

    def _relative_costs(
        self, methods: list[str], batches: list[Batch], scale: list[Batch] | None = None
    ) -> list[float]:
        """The floor and the constant's cost are those under `scale`, by default the same batches."""
        scale = scale or batches
        y = self.problem.data.y
        floor = np.concatenate([self._floor(batch.charged.realised(y)).means for batch in scale]).mean()
        constant = self._mean_costs("constant", scale).mean()
        return [relative_cost(self._mean_costs(name, batches).mean(), constant, floor) for name in methods]

    def _floor(self, action_costs: ActionCosts) -> Evaluation:
        """What perfect decisions cost."""
        return evaluate_fixed(action_costs.best_actions(), self.store.splits, action_costs)
