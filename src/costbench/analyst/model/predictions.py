"""A saved model's decisions on new rows, a range of rows at a time, and its warnings on all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from costbench.analyst.model import drift
from costbench.analyst.model.prices import FEWEST_PLACES, lots_of, surcharges, tie_width
from costbench.analyst.model.profile import effective_rows
from costbench.analyst.model.screening import Screen
from costbench.columns.new_rows import NewRows
from costbench.common.errors import InputError, counted
from costbench.costs import policy
from costbench.costs.arrays import Costs
from costbench.costs.limits import read_limits
from costbench.methods.contracts import ByExpectedCost, ByLabel
from costbench.problems.problem import Column

if TYPE_CHECKING:
    from costbench.analyst.model.cost_model import CostModel

_SET_ASIDE = " The row got the decision that needs no model."
_FORCED = " The model decided the row all the same, as asked."


class DecidedRows(NamedTuple):
    """A model's answer for a range of rows."""

    costs: Costs
    decisions: np.ndarray  # positions among the actions
    probabilities: np.ndarray | None
    notes: np.ndarray  # [row]: empty for an ordinary one
    is_set_aside: np.ndarray  # [row]: whether it got the decision that needs no model
    lots: np.ndarray | None = None  # [row], under a limit: of two that tie, the lower goes first


class Predictions:
    """A model's decisions on new rows. Iterating makes one pass, which yields them block by block.

    There is a single block with `at_once`, or under a limit.
    `limits` add to the model's own, or replace them. `force` has the model decide every row.
    """

    def __init__(
        self, model: "CostModel", rows: NewRows, limits: Any, force: bool, at_once: bool = False
    ) -> None:
        self._model = model
        self._rows = rows
        self._force = force
        self._given = read_limits(limits, model.costs.actions)
        self._limits = read_limits(model.limits, model.costs.actions) | self._given
        if self._limits and isinstance(model.decider, ByLabel):
            raise InputError(f"{model.method} cannot honour a limit on an action: it does not rank the rows.")
        self._screen = Screen(rows, model.columns, model.costs.columns, model.profile)
        if not force:
            self._screen.refuse_other_units()
        # Under a limit, each row competes with all the others.
        self._groups = [rows.ranges()] if at_once or self._limits else [[own] for own in rows.ranges()]
        self._is_by_row = len(self._groups) > 1 and self._costs_differ()
        self.actions = tuple(model.costs.sorted_actions)
        self._counts = np.zeros(len(self.actions), np.int64)
        self._notes = _NoteCount(rows)
        self._limit_warnings: list[str] = []

    def __iter__(self) -> Iterator[DecidedRows]:
        for ranges in self._groups:
            part = self._decide(ranges)
            self._counts += np.bincount(part.decisions, minlength=len(self.actions))
            self._notes.add(part.notes, ranges[0].start)
            yield part

    def warnings(self, weighted: tuple[np.ndarray, np.ndarray] | None = None) -> list[str]:
        """Once all the parts have been taken. `weighted` has each row's decision and its weight."""
        weights, counts, n_rows = None, self._counts, float(len(self._rows))
        if weighted:
            decisions, weights = weighted
            counts, n_rows = np.bincount(decisions, weights, len(counts)), effective_rows(weights)
        warnings = [*self._notes.warnings(), *_input_warnings(self._model, self._rows, self._screen, weights)]
        warnings += self._limit_warnings
        profile = self._model.profile
        # Under a limit or other costs, the shares of the actions are meant to change.
        if profile and profile.action_shares.size and not self._limits:
            warnings += drift.decision_warnings(profile, counts, n_rows, self.actions)
        return warnings

    @property
    def _in_parts(self) -> list[Any]:
        """The actions whose limits were set for more rows than these."""
        prices = self._model.prices
        own = (action for action in self._limits if action not in self._given)
        return [
            action for action in own if prices and prices.is_needed(self._limits[action], len(self._rows))
        ]

    def _decide(self, ranges: list[range]) -> DecidedRows:
        model, decider = self._model, self._model.decider
        notes = _notes(self._screen, ranges, self._force)
        is_unusual = notes != ""
        is_set_aside = is_unusual & (not self._force)
        costs = self._costs(ranges, is_unusual)
        if self._is_by_row and not costs.by_row:
            # One matrix for all rows is multiplied in another way, which may round otherwise.
            costs = replace(costs, values=costs.values.repeat(len(notes), axis=1))

        probabilities = lots = None
        if isinstance(decider, ByLabel):
            decisions = np.concatenate(
                [decider.decide(self._rows.predictors(own), costs)[0] for own in ranges]
            )
        else:
            probabilities = _probabilities(model, self._rows, ranges, is_set_aside)
            if self._limits:
                lots = self._lots()
                decisions = self._within_limits(decider, probabilities, costs, lots, ~is_set_aside)
            else:
                (decisions,) = decider.decide_from(probabilities, costs)
        if is_set_aside.any():
            decisions[is_set_aside] = self._action_without_a_model(costs)
        return DecidedRows(
            costs, decisions, probabilities if model.has_probabilities else None, notes, is_set_aside, lots
        )

    def _within_limits(
        self,
        decider: ByExpectedCost,
        probabilities: np.ndarray,
        costs: Costs,
        lots: np.ndarray,
        competes: np.ndarray,
    ) -> np.ndarray:
        """The rows that do not compete take no place, and their decisions are left open."""
        prices, n_rows = self._model.prices, len(self._rows)
        caps, charged = dict(costs.limits), {}
        for action in self._in_parts:
            assert prices
            caps[self.actions.index(action)] = prices.cap(str(action), self._limits[action], n_rows)
            charged[str(action)] = prices.by_action.get(str(action), 0.0)
        places = replace(costs, limits=caps).capacities(n_rows)
        self._limit_warnings += self._about_places(places)

        shares = {action: Fraction(own, max(int(competes.sum()), 1)) for action, own in places.items()}
        seen = replace(decider.as_seen(costs).for_rows(competes), limits=shares)
        width = prices.tie_width if prices and prices.by_action else tie_width(seen)
        decisions = np.zeros(n_rows, np.int64)
        extra = surcharges(seen, lots[competes], width, charged)
        decisions[competes] = policy.decide(probabilities[competes], seen, extra)[0]
        return decisions

    def _about_places(self, places: dict[int, int]) -> Iterator[str]:
        n_rows = len(self._rows)
        for action, limit in self._limits.items():
            n_places = places[self.actions.index(action)]
            if n_rows and limit.share(n_rows) and not n_places:
                yield f"Of only {counted(n_rows, 'row')}, the limit lets none get {action}."
            elif n_places >= n_rows and not (self._model.prices or limit.is_share or action in self._given):
                yield (
                    f"The limit of {limit} on {action} does not bind on so few rows, since the model is "
                    "from an earlier release. Run compare again, for one that keeps it however rows arrive."
                )

    def _lots(self) -> np.ndarray:
        """From the predictors and identifiers, so that a row has the same lot in any file and any place."""
        rows, prices = self._rows, self._model.prices
        names = self._model.columns_to_copy(rows.heading, ())
        if not names and prices and prices.rows_repeat and len(rows) < FEWEST_PLACES:
            return np.random.default_rng().random(len(rows))  # Else all equal rows would fare alike.
        texts, hashes = rows.texts(names), []
        for own in rows.ranges():
            table = pd.DataFrame(rows.predictors(own)).fillna(np.inf)
            table["names"] = ["\t".join(cells) for cells in islice(texts, len(own))] if names else ""
            hashes.append(pd.util.hash_pandas_object(table, index=False).to_numpy())
        return lots_of(np.concatenate(hashes))

    def _action_without_a_model(self, costs: Costs) -> int:
        """The one that is cheapest for a case of which nothing is known, among those without a limit."""
        fallback = self._model.fallback
        typical = self._screen.typical_costs(self._model.costs) if fallback.costs is None else fallback.costs
        closed = dict.fromkeys(list(costs.limits)[: len(self.actions) - 1], Fraction(0))
        one_case = replace(costs, values=typical[None, None], limits=closed)
        return policy.decide(fallback.class_shares[None], one_case).item()

    def _costs(self, ranges: list[range], is_unusual: np.ndarray) -> Costs:
        """A row that is unusual anyway need not have the formulas' columns."""
        rows = range(ranges[0].start, ranges[-1].stop)
        side = self._rows.side_columns(self._model.costs.columns, rows)
        for name, values in side.values.items():
            if (is_lacking := is_unusual & np.isnan(values)).any():
                values[is_lacking] = self._screen.typical_value(name)
        costs = self._model.costs.for_rows(side, len(rows), self._limits)
        n_rows = self._model.prices.n_rows if self._model.prices else 0
        shares = {
            costs.actions.index(action): self._limits[action].share(n_rows) for action in self._in_parts
        }
        return replace(costs, limits={**costs.limits, **shares})

    def _costs_differ(self) -> bool:
        """Whether any two rows have different costs."""
        if not self._model.costs.columns:
            return False
        by_group = (self._costs(ranges, self._screen.reasons(ranges[0]) != "") for ranges in self._groups)
        first = next(by_group)
        return first.by_row or any(not np.array_equal(other.values, first.values) for other in by_group)


class _NoteCount:
    """How many rows have a note, for those who do not look at that column."""

    def __init__(self, rows: NewRows) -> None:
        self._rows = rows
        self._count = 0
        self._first = ""

    def add(self, notes: np.ndarray, first_row: int) -> None:
        noted = np.flatnonzero(notes != "")
        if len(noted) and not self._count:
            self._first = f"{self._rows.line_of(first_row + noted[0])}: {notes[noted[0]]}"
        self._count += len(noted)

    def warnings(self) -> list[str]:
        sentence = f"There is a note on {counted(self._count, 'row')}. The first is {self._first}"
        return [sentence] if self._count else []


def screened_probabilities(model: "CostModel", rows: NewRows, force: bool) -> tuple[np.ndarray, list[str]]:
    """[row, class], with the class shares for a row that is unlike the training rows; and the warnings."""
    screen = Screen(rows, model.columns, (), model.profile)
    if not force:
        screen.refuse_other_units()
    notes, count = _notes(screen, rows.ranges(), force), _NoteCount(rows)
    count.add(notes, 0)
    probabilities = _probabilities(model, rows, rows.ranges(), (notes != "") & (not force))
    return probabilities, [*count.warnings(), *_input_warnings(model, rows, screen)]


def _notes(screen: Screen, ranges: Sequence[range], force: bool) -> np.ndarray:
    notes = np.concatenate([screen.reasons(rows) for rows in ranges])
    notes[notes != ""] += _FORCED if force else _SET_ASIDE
    return notes


def _probabilities(
    model: "CostModel", rows: NewRows, ranges: Sequence[range], is_set_aside: np.ndarray
) -> np.ndarray:
    """[row, class]. The model sees one range at a time, which bounds the arrays that it makes."""
    probabilities = np.concatenate(
        [model.decider.model.probabilities(rows.predictors(own)) for own in ranges]
    )
    probabilities[is_set_aside] = model.fallback.class_shares
    return probabilities


def _input_warnings(
    model: "CostModel", rows: NewRows, screen: Screen, weights: np.ndarray | None = None
) -> list[str]:
    """On how the rows are written, and on predictors and side columns that are unlike training's."""
    warnings = list(rows.warnings)
    if model.profile is None:
        missing_cells = [(name, counted(n, "missing cell")) for name, n in rows.n_missing.items() if n]
        return warnings + [f"Column {name!r}: {cells}." for name, cells in missing_cells]

    def sample_of(column: Column) -> tuple[np.ndarray, np.ndarray]:
        if weights is None:
            values = rows.sample(column)
            return values, np.ones(len(values))
        return rows.values(column, range(len(rows)))[weights > 0], weights[weights > 0]

    for column, trained in screen.trained.items():
        warnings += drift.column_warnings(
            trained, column, *sample_of(column), rows.n_missing.get(column.name, 0)
        )
    return warnings
