"""A saved model's decisions on new rows, a range of rows at a time, and its warnings on all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from costbench.analyst.model import drift
from costbench.analyst.model.prices import LEAST_CAPACITY, surcharges, tie_breakers_of, tie_width
from costbench.analyst.model.profile import LogSummary, effective_rows
from costbench.analyst.model.screening import Screen, action_without_a_model
from costbench.analyst.model.soundness import are_probabilities
from costbench.columns.new_rows import NewRows
from costbench.common.errors import InputError, counted
from costbench.costs import policy
from costbench.costs.arrays import Costs
from costbench.costs.limits import read_limits
from costbench.methods.contracts import ByExpectedCost, ByLabel

if TYPE_CHECKING:
    from costbench.analyst.model.cost_model import CostModel


class LimitTerms(NamedTuple):
    """The terms on which rows competed for limited actions. Those that were set aside are left out."""

    probabilities: np.ndarray
    costs: Costs
    surcharges: np.ndarray  # [row, action]: the prices, and what settles ties
    prices: np.ndarray  # [action]
    tie_width: float
    capacities: dict[int, int]


class DecidedRows(NamedTuple):
    """A model's answer for a range of rows."""

    costs: Costs
    decisions: np.ndarray  # positions among the actions
    probabilities: np.ndarray | None
    notes: np.ndarray  # [row]: empty for an ordinary one
    is_set_aside: np.ndarray  # [row]: whether it got the decision that needs no model
    tie_breakers: np.ndarray | None = None  # [row], under a limit: the lower one goes first
    log: LogSummary | None = None  # the model's
    ranges: Sequence[range] = ()  # the rows, among all of the new ones
    limit_terms: LimitTerms | None = None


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
        self._given = read_limits(limits, model.costs.actions)
        self._limits = read_limits(model.limits, model.costs.actions) | self._given
        if self._limits and isinstance(model.decider, ByLabel):
            raise InputError(f"{model.method} cannot honour a limit on an action: it does not rank the rows.")
        self._screen = Screen(rows, model, model.costs.columns, force)
        # Under a limit, each row competes with all the others.
        self._blocks = [rows.ranges()] if at_once or self._limits else [[each] for each in rows.ranges()]
        self.actions = tuple(model.costs.sorted_actions)
        self._counts = np.zeros(len(self.actions), np.int64)
        self._limit_warnings: list[str] = []
        # The saved limits that were set for more rows than these, and so are kept by their prices.
        self._priced_limits = {
            action: limit
            for action, limit in self._limits.items()
            if action not in self._given and model.prices and model.prices.is_needed(limit, len(rows))
        }
        self._is_by_row = len(self._blocks) > 1 and self._costs_differ()

    def __iter__(self) -> Iterator[DecidedRows]:
        for ranges in self._blocks:
            decided = self._decide(ranges)
            self._counts += np.bincount(decided.decisions, minlength=len(self.actions))
            yield decided

    def warnings(self, weighted: tuple[np.ndarray, np.ndarray] | None = None) -> list[str]:
        """The warnings, after the pass. `weighted` has each row's decision and its weight."""
        weights, counts, n_rows = None, self._counts, float(len(self._rows))
        if weighted:
            decisions, weights = weighted
            counts, n_rows = np.bincount(decisions, weights, len(counts)), effective_rows(weights)
        warnings = self._screen.warnings(weights) + self._limit_warnings
        profile = self._model.profile
        # Under a limit or other costs, the shares of the actions are meant to change.
        if profile and profile.action_shares.size and not self._limits:
            warnings += drift.decision_warnings(profile, counts, n_rows, self.actions)
        return warnings

    def _decide(self, ranges: list[range]) -> DecidedRows:
        model, decider = self._model, self._model.decider
        notes, is_set_aside = self._screen.check(ranges)
        costs = replace(self._costs(ranges, notes != ""), choices=model.choices_of(self._rows, ranges))
        if self._is_by_row and not costs.by_row:
            # One matrix for all rows is multiplied in another way, which may round otherwise.
            costs = replace(costs, values=costs.values.repeat(len(notes), axis=1))

        probabilities = tie_breakers = terms = None
        if isinstance(decider, ByLabel):
            own_costs = (
                costs.for_rows(np.arange(each.start, each.stop) - ranges[0].start) for each in ranges
            )
            by_range = [
                decider.decide(model.input_of(self._rows, each), own)[0]
                for each, own in zip(ranges, own_costs, strict=True)
            ]
            decisions = np.concatenate(by_range)
        else:
            probabilities = _probabilities(model, self._rows, ranges, is_set_aside)
            if self._limits:
                tie_breakers = self._tie_breakers()
                terms = self._limit_terms(decider, probabilities, costs, tie_breakers, ~is_set_aside)
                decisions = np.zeros(len(notes), np.int64)
                decisions[~is_set_aside] = self._within_limits(terms)
            else:
                (decisions,) = decider.decide_from(probabilities, costs)
        if is_set_aside.any():
            fallback = costs.allowed(np.full(len(notes), self._action_without_a_model(costs)))
            unchanged = costs.choices.usual if costs.choices and model.is_overlay else fallback
            decisions[is_set_aside] = unchanged[is_set_aside]
        shown = probabilities if model.has_probabilities else None
        return DecidedRows(
            costs, decisions, shown, notes, is_set_aside, tie_breakers, model.log, ranges, terms
        )

    def _limit_terms(
        self,
        decider: ByExpectedCost,
        probabilities: np.ndarray,
        costs: Costs,
        tie_breakers: np.ndarray,
        competes: np.ndarray,
    ) -> LimitTerms:
        """The capacities and prices. Rows that do not compete use no capacity, and are decided later."""
        prices, n_rows = self._model.prices, len(self._rows)
        caps, charged_prices = dict(costs.limits), {}
        for action, limit in self._priced_limits.items():
            assert prices
            caps[self.actions.index(action)] = prices.cap(str(action), limit, n_rows)
            charged_prices[str(action)] = prices.by_action.get(str(action), 0.0)
        capacities = replace(costs, limits=caps).capacities(n_rows)
        self._limit_warnings += self._capacity_warnings(capacities)

        shares = {action: Fraction(n, max(int(competes.sum()), 1)) for action, n in capacities.items()}
        seen = replace(decider.as_seen(costs).for_rows(competes), limits=shares)
        width = prices.tie_width if prices and prices.by_action else tie_width(seen)
        extra = surcharges(seen, tie_breakers[competes], width, charged_prices)
        by_action = np.array([charged_prices.get(str(action), 0.0) for action in self.actions])
        return LimitTerms(probabilities[competes], seen, extra, by_action, width, capacities)

    def _within_limits(self, terms: LimitTerms) -> np.ndarray:
        """Decisions that keep the limits, for the rows that compete."""
        (decisions,) = policy.decide(terms.probabilities, terms.costs, terms.surcharges)
        taken = np.bincount(decisions, minlength=len(self.actions))
        self._limit_warnings += [
            f"{taken[action]:,} rows keep {self.actions[action]}, which is above the limit of {capacity:,}. "
            "The log showed no other action for rows like them."
            for action, capacity in terms.capacities.items()
            if taken[action] > capacity
        ]
        return decisions

    def _capacity_warnings(self, capacities: dict[int, int]) -> Iterator[str]:
        n_rows = len(self._rows)
        for action, limit in self._limits.items():
            capacity = capacities[self.actions.index(action)]
            if n_rows and limit.share(n_rows) and not capacity:
                yield f"Of only {counted(n_rows, 'row')}, the limit lets none get {action}."
            elif capacity >= n_rows and not (self._model.prices or limit.is_share or action in self._given):
                yield (
                    f"The limit of {limit} on {action} does not bind on so few rows, since the model is "
                    "from an earlier release. Run compare again, for one that keeps it however rows arrive."
                )

    def _tie_breakers(self) -> np.ndarray:
        """[row]: a hash of its predictors and identifiers, so that it is the same in any file and order."""
        import pandas as pd  # It is slow to import, and only a limit needs it.

        rows, prices = self._rows, self._model.prices
        names = self._model.columns_to_copy(rows.heading, ())
        if not names and prices and prices.rows_repeat and len(rows) < LEAST_CAPACITY:
            return np.random.default_rng().random(len(rows))  # Else all equal rows would fare alike.
        texts, hashes = rows.texts(names), []
        for each in rows.ranges():
            table = pd.DataFrame(rows.predictors(each)).fillna(np.inf)
            table["names"] = ["\t".join(cells) for cells in islice(texts, len(each))] if names else ""
            hashes.append(pd.util.hash_pandas_object(table, index=False).to_numpy())
        return tie_breakers_of(np.concatenate(hashes))

    def _action_without_a_model(self, costs: Costs) -> int:
        fallback = self._model.fallback
        typical = self._screen.typical_costs(self._model.costs) if fallback.costs is None else fallback.costs
        return action_without_a_model(self._model, typical, costs.limits)

    def _costs(self, ranges: list[range], is_unusual: np.ndarray) -> Costs:
        """The rows' costs and limits. An unusual row that lacks a formula's column gets a typical value."""
        rows = range(ranges[0].start, ranges[-1].stop)
        side = self._rows.side_columns(self._model.costs.columns, rows)
        for name, values in side.values.items():
            if (is_lacking := is_unusual & np.isnan(values)).any():
                values[is_lacking] = self._screen.typical_value(name)
        costs = self._model.costs.for_rows(side, len(rows), self._limits)
        n_rows = self._model.prices.n_rows if self._model.prices else 0
        shares = {
            costs.actions.index(action): limit.share(n_rows) for action, limit in self._priced_limits.items()
        }
        return replace(costs, limits={**costs.limits, **shares})

    def _costs_differ(self) -> bool:
        """Whether any two rows have different costs."""
        if not self._model.costs.columns:
            return False
        by_block = (self._costs(ranges, self._screen.reasons(ranges[0]) != "") for ranges in self._blocks)
        first = next(by_block)
        return first.by_row or any(not np.array_equal(other.values, first.values) for other in by_block)


def screened_probabilities(model: "CostModel", rows: NewRows, force: bool) -> tuple[np.ndarray, list[str]]:
    """The probabilities by [row, class], and warnings. A row that is set aside gets the class shares."""
    screen = Screen(rows, model, (), force)
    _, is_set_aside = screen.check(rows.ranges())
    probabilities = _probabilities(model, rows, rows.ranges(), is_set_aside)
    if model.log:
        choices = model.choices_of(rows, rows.ranges())
        is_known = (model.log.shows_outcome > 0) & (True if choices is None else choices.is_open)
        probabilities = np.where(is_known[..., None], probabilities, np.nan)
    return probabilities, screen.warnings()


def _probabilities(
    model: "CostModel", rows: NewRows, ranges: Sequence[range], is_set_aside: np.ndarray
) -> np.ndarray:
    """Each row's probabilities. The model sees one range at a time, which bounds its memory."""
    by_range = [model.decider.model.probabilities(model.input_of(rows, each)) for each in ranges]
    probabilities = np.concatenate(by_range)
    probabilities[is_set_aside] = model.fallback.class_shares
    is_sound = are_probabilities(probabilities)
    if not is_sound.all():
        row = ranges[0].start + int(is_sound.argmin())
        raise InputError(
            f"{rows.heading.source}, {rows.line_of(row)}: the model gives no probabilities for this row. "
            "Its file may be damaged."
        )
    return probabilities
