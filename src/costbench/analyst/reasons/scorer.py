"""Asking a saved model about made-up cases.

A *case* is a row of numbers: one for each variable, and then any that only a cost formula reads.
An action's *lead* is how much less it is expected to cost than the best other action, as a share of what is
at stake. So a column that only scales all of a case's costs has no effect, as it has none on the decision.
With two actions and two classes, the lead is the distance of the probability from the break-even point.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from costbench.analyst.model.cost_model import CostModel
from costbench.analyst.reasons.variables import Variable, formula_columns
from costbench.columns.new_rows import NewRows
from costbench.common.errors import InputError
from costbench.common.names import positions
from costbench.common.threads import checkpoint
from costbench.costs import policy
from costbench.costs.arrays import Costs, regrets
from costbench.costs.cells import LARGEST_COST
from costbench.costs.formula import Formula
from costbench.learners.models import one_hot
from costbench.methods.contracts import ByLabel
from costbench.problems.problem import Column, Kind
from costbench.problems.texts import Texts, text_positions
from costbench.readers.coding import number_of

_CELLS_AT_ONCE = 2**19
_GRAIN = 2.0**-30


class Scores(NamedTuple):
    """What a model makes of some cases."""

    expected: np.ndarray  # [case, action]: infinite for a closed action, and NaN where a formula fails
    decisions: np.ndarray  # [case], if there were no limits
    leads: np.ndarray  # [case, action]: from -1 to 1, with the saved prices of any limits


def settled(values: np.ndarray) -> np.ndarray:
    """Without the last digits, which in a product of matrices depend on the other rows."""
    return np.round(values / _GRAIN) * _GRAIN


class _Source(NamedTuple):
    """Where a case has a formula's column."""

    position: int
    # A predictor with levels or codes gives the number that its level spells, or else the row's own number.
    level_position: int | None = None
    level_numbers: np.ndarray = np.array([np.nan])


@dataclass(frozen=True)
class Scorer:
    """Makes cases of new rows, and scores cases as `predict` would score rows with their values."""

    model: CostModel
    variables: Sequence[Variable]
    sources: dict[str, _Source]  # by the formulas' names
    columns: Sequence[Column]  # the model's, with the texts and codes that the cases refer to

    @classmethod
    def of(cls, model: CostModel, variables: Sequence[Variable]) -> "Scorer":
        names, sources, width = formula_columns(model), {}, len(variables)
        found = positions(names, [variable.column.name for variable in variables])
        for name, at in zip(names, found, strict=True):
            column = variables[at].column
            if column.is_numeric:
                sources[name] = _Source(at)
            else:
                numbers = np.array([*(number_of(str(level)) for level in column.levels or ()), np.nan])
                sources[name] = _Source(width, at if column.levels else None, numbers)
                width += 1
        has_texts = (Kind.TEXT, Kind.CODE)
        columns = [replace(own, texts=Texts([])) if own.kind in has_texts else own for own in model.columns]
        return cls(model, variables, sources, columns)

    @property
    def width(self) -> int:
        return max([len(self.variables), *(source.position + 1 for source in self.sources.values())])

    def for_rows(self, rows: NewRows, among: range) -> tuple["Scorer", np.ndarray]:
        """A scorer that knows the texts of some rows, and their cases."""
        X, columns = rows.with_texts(among)
        cases = np.zeros((len(X), self.width))
        cases[:, : X.shape[1]] = X
        for name, source in self.sources.items():
            if source.position >= X.shape[1]:
                cases[:, source.position] = rows.values(Column(name), among)
        for position, start in self._starts_of_day_counts(cases):
            cases[:, position] -= start
        return replace(self, columns=columns), cases

    def scores(self, cases: np.ndarray) -> Scores:
        n_cases = self._batch_size
        starts = range(0, len(cases), n_cases)
        return self._joined([self._score(cases[start : start + n_cases]) for start in starts])

    def scores_with(
        self, cases: np.ndarray, rows: np.ndarray, variables: np.ndarray, values: np.ndarray
    ) -> Scores:
        """The scores of `cases[rows]`, in each of which one of the variables has another value."""
        parts = []
        for start in range(0, len(rows), self._batch_size):
            batch = slice(start, start + self._batch_size)
            changed = cases[rows[batch]]
            changed[np.arange(len(changed)), variables[batch]] = values[batch]
            parts.append(self._score(changed))
        return self._joined(parts)

    @property
    def _batch_size(self) -> int:
        costs = self.model.costs
        return max(_CELLS_AT_ONCE // (self.width + len(costs.actions) * len(costs.classes)), 1)

    def _joined(self, parts: list[Scores]) -> Scores:
        by_action = np.empty((0, len(self.model.costs.actions)))
        nothing = Scores(by_action, np.empty(0, int), by_action)
        return Scores(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def _starts_of_day_counts(self, cases: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """A case holds an earlier date relative to the decision, so that each can be varied by itself."""
        for position, variable in enumerate(self.variables):
            if (until := variable.counts_from) is not None:
                yield position, np.nan_to_num(cases[:, until], nan=self.variables[until].values[0])

    def _score(self, cases: np.ndarray) -> Scores:
        checkpoint()
        model, decider = self.model, self.model.decider
        X = cases[:, : len(self.columns)].copy()
        for position, start in self._starts_of_day_counts(cases):
            X[:, position] += start
        costs, is_sound = self._costs(cases)
        if model.overlap:
            costs = replace(costs, choices=model.overlap.choices(X, model.columns))
        try:
            features = model.features(*model.without_todays_decision(X, list(self.columns)))
            if isinstance(decider, ByLabel):
                (decisions,) = decider.decide(features, costs)
                is_chosen = one_hot(decisions, len(costs.actions))
                return Scores(1 - is_chosen, decisions, 2 * is_chosen - 1)
            probabilities = decider.model.probabilities(features)
        except (ValueError, TypeError, KeyError) as error:  # from a user's own estimator
            raise InputError(
                f"reasons: {model.method} fails on a row with other values from training, or with a blank "
                f"text or code ({type(error).__name__}: {error})."
            ) from error

        costs = decider.as_seen(costs)
        expected = policy.expected_costs(probabilities, costs)
        if costs.choices:
            expected = np.where(costs.choices.is_open, expected, np.inf)
        prices = self._saved_prices(costs)
        stakes = _stakes(costs.only + prices[:, None], is_by_action=probabilities.ndim == 3)
        leads = settled(np.clip(margins(expected + prices) / stakes[:, None], -1, 1))
        is_sound = is_sound & ~np.isnan(leads[:, 0])
        expected[~is_sound], leads[~is_sound] = np.nan, 0.0
        return Scores(expected, policy.decide(probabilities, costs)[0], leads)

    def _saved_prices(self, costs: Costs) -> np.ndarray:
        by_action = self.model.prices.by_action if self.model.prices else {}
        return np.array([by_action.get(str(action), 0.0) for action in costs.actions])

    def _costs(self, cases: np.ndarray) -> tuple[Costs, np.ndarray]:
        """The cases' costs, and whether each has any: a formula may divide by 0 for made-up values."""
        matrix = self.model.costs
        side = {name: self._formula_values(source, cases) for name, source in self.sources.items()}
        cells = matrix.cells
        values = np.zeros((len(cases) if side else 1, len(cells), len(matrix.classes)))
        for action, stated in enumerate(matrix.locate_actions(matrix.sorted_actions)):
            for label, cell in enumerate(cells[stated]):
                if side or not isinstance(cell, Formula):
                    values[:, action, label] = cell.evaluate(side) if isinstance(cell, Formula) else cell
        is_sound = (np.abs(values) <= LARGEST_COST).all(axis=(1, 2))
        values[~is_sound] = 0
        costs = Costs(values[None], tuple(matrix.sorted_actions), tuple(matrix.classes))
        return costs, np.broadcast_to(is_sound, len(cases))

    def _formula_values(self, source: _Source, cases: np.ndarray) -> np.ndarray:
        own = cases[:, source.position]
        if source.position < len(self.variables):  # A row that was forced may lack it, as in `predict`.
            return np.where(np.isnan(own), self.variables[source.position].median, own)
        if source.level_position is None:
            return own
        spelt = source.level_numbers[text_positions(cases[:, source.level_position])]
        return np.where(np.isnan(spelt), own, spelt)


def margins(expected: np.ndarray) -> np.ndarray:
    """[case, action]: how much less it costs than the cheapest of the other actions."""
    least, second = np.full((2, len(expected)), np.inf)
    for own in expected.T:  # Sorting is slow along so short an axis.
        second = np.minimum(second, np.maximum(least, own))
        least = np.minimum(least, own)
    return np.where(expected == least[:, None], second[:, None], least[:, None]) - expected


def _stakes(values: np.ndarray, is_by_action: bool) -> np.ndarray:
    """[case or 1]: what is at stake, from costs by [case or 1, action, class]."""
    # Where the action changes the outcome, any cost may come in place of any other.
    stakes = np.ptp(values, axis=(1, 2)) if is_by_action else regrets(values).max(axis=2).sum(axis=1)
    return np.where(stakes > 0, stakes, 1.0)
