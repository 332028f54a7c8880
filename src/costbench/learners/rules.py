"""A few readable rules, chosen for cost: the leaves of a small tree, each with its cheapest action.

The tree is grown larger than wanted, on a smooth stand-in for the cost, since a cut may pay only together
with the next. It is then pruned to the cheapest tree of at most eight leaves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from costbench.common.parts import part
from costbench.costs.arrays import ActionCosts, Costs
from costbench.learners.models import one_hot
from costbench.learners.training import Training
from costbench.problems.problem import Column

MAX_RULES = 8
MAX_DEPTH = 4  # conditions in one rule
N_BINS = 32
MAX_LEVELS = 30  # Rarer levels go with the missing values.
MIN_ROWS = 5
SMALL_GAIN = 0.01  # of what one action alone would lose. More rules are not worth so little.


@part("condition", "column", "threshold", "levels", "takes_missing")
@dataclass(frozen=True)
class Condition:
    """A test of one column: at most a threshold, or one of some levels."""

    column: int
    threshold: float
    levels: np.ndarray | None  # None for a numeric column
    takes_missing: bool

    def holds(self, X: np.ndarray) -> np.ndarray:
        values = X[:, self.column]
        known = values <= self.threshold if self.levels is None else np.isin(values, self.levels)
        return np.where(np.isnan(values), self.takes_missing, known)


@part("rule", "conditions", "answers", "action")
@dataclass(frozen=True)
class Rule:
    """The action for the rows on which each condition has its answer."""

    conditions: list[Condition]
    answers: list[bool]
    action: int

    def covers(self, X: np.ndarray) -> np.ndarray:
        covered = np.ones(len(X), bool)
        for condition, answer in zip(self.conditions, self.answers, strict=True):
            covered &= condition.holds(X) == answer
        return covered


@part("rules", "rules", "n_actions")
@dataclass(frozen=True)
class Rules:
    """Rules of which exactly one covers any row. As a model, its labels are the actions."""

    rules: list[Rule]
    n_actions: int

    def labels(self, X: np.ndarray) -> np.ndarray:
        actions = np.zeros(len(X), int)
        for rule in self.rules:
            actions[rule.covers(X)] = rule.action
        return actions

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return one_hot(self.labels(X), self.n_actions)


def fit(training: Training, costs: Costs) -> Rules:
    """The rules for one scenario of the training rows' costs."""
    return fit_to_table(training, costs.realised(training.data.y))


def fit_to_table(training: Training, costs: ActionCosts) -> Rules:
    """The rules for what each action costs on each training row."""
    X, regrets = training.data.X, costs.regrets
    regrets = np.round(regrets / (regrets.max() or 1), 10)  # so that equivalent costs give the same rules
    by_size = _Grower(X, training.data.columns, regrets).cheapest(np.arange(len(X)))
    good_enough = by_size[-1].cost + SMALL_GAIN * by_size[0].cost
    fewest = next(pruned for pruned in by_size if pruned.cost <= good_enough)
    return Rules(fewest.rules, regrets.shape[1])


class _Pruned(NamedTuple):
    """Rules that cover some rows, and what they cost there."""

    cost: float
    rules: list[Rule]


class _Grower:
    """Grows a tree on the training rows. Each column is binned once, with a last bin for missing values."""

    def __init__(self, X: np.ndarray, columns: Sequence[Column], regrets: np.ndarray) -> None:
        from scipy import sparse

        self._X = X
        self._is_numeric = [column.levels is None for column in columns]
        self._totals = np.column_stack([regrets, np.ones(len(X))])  # The last one counts the rows.
        binned = [_binned(X[:, j], is_numeric) for j, is_numeric in enumerate(self._is_numeric)]
        self._values = [values for values, _ in binned]
        self._starts = np.cumsum([0, *(len(values) + 1 for values in self._values)])
        cells = np.column_stack([bins for _, bins in binned]) + self._starts[:-1]
        row_starts = np.arange(len(X) + 1) * len(columns)
        self._in_bin = sparse.csr_array(
            (np.ones(cells.size), cells.ravel(), row_starts), shape=(len(X), self._starts[-1])
        )

    def cheapest(self, rows: np.ndarray, depth: int = 0) -> list[_Pruned]:
        """The cheapest rules for these rows: at most one, at most two, and so on."""
        totals = self._totals[rows, :-1].sum(axis=0).round(8)
        best = [_Pruned(totals.min(), [Rule([], [], int(totals.argmin()))])] * MAX_RULES
        condition = self._best_condition(rows) if depth < MAX_DEPTH and totals.min() > 0 else None
        if condition is None:
            return best
        holds = condition.holds(self._X)[rows]
        sides = {answer: self.cheapest(rows[holds == answer], depth + 1) for answer in (True, False)}
        for size in range(1, MAX_RULES):
            best[size] = best[size - 1]
            for yes, no in zip(sides[True][:size], sides[False][size - 1 :: -1], strict=True):
                if yes.cost + no.cost < best[size].cost - 1e-7:
                    rules = _with_condition(condition, True, yes.rules) + _with_condition(
                        condition, False, no.rules
                    )
                    best[size] = _Pruned(yes.cost + no.cost, rules)
        return best

    def _best_condition(self, rows: np.ndarray) -> Condition | None:
        by_bin = self._in_bin[rows].T @ self._totals[rows]  # [bin, action and count]
        whole = self._totals[rows].sum(axis=0)
        first, second = np.argsort(whole[:-1].round(8), kind="stable")[:2]
        least_rows = max(MIN_ROWS, len(self._X) // 500)

        best, least = None, _smooth_minimum(whole[None])[0]
        for column, is_numeric in enumerate(self._is_numeric):
            bins = by_bin[self._starts[column] : self._starts[column + 1]]
            known, missing = bins[:-1], bins[-1]
            order = np.flatnonzero(known[:, -1])
            if not is_numeric:  # by how much each level favours the best action over the next
                leaning = (known[order, first] - known[order, second]) / known[order, -1]
                order = order[np.argsort(leaning.round(8), kind="stable")]
            below = known[order].cumsum(axis=0)
            sides = np.vstack([below, below + missing])
            costs = _smooth_minimum(sides) + _smooth_minimum(whole - sides)
            costs[np.minimum(sides[:, -1], whole[-1] - sides[:, -1]) < least_rows] = np.inf
            if len(order) and costs.min() < least - 1e-7:
                least = costs.min()
                takes_missing, last = divmod(int(costs.round(7).argmin()), len(order))
                if not missing[-1]:  # A later missing value goes with most rows.
                    takes_missing = 2 * below[last, -1] > whole[-1]
                best = self._condition(column, order[: last + 1], bool(takes_missing))
        return best

    def _condition(self, column: int, bins: np.ndarray, takes_missing: bool) -> Condition:
        values = self._values[column]
        if self._is_numeric[column]:
            return Condition(column, float(values[bins[-1]]), None, takes_missing)
        levels = values[bins]
        if takes_missing:
            seen = self._X[:, column]
            levels = np.union1d(levels, np.setdiff1d(seen[~np.isnan(seen)], values))
        return Condition(column, np.nan, np.sort(levels), takes_missing)


def _binned(values: np.ndarray, is_numeric: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's level or upper edge, and each row's bin."""
    is_known = ~np.isnan(values)
    distinct, counts = np.unique(values[is_known], return_counts=True)
    if is_numeric:
        if len(distinct) > N_BINS:
            # Rare classes live in the tails, so the bins are finer there.
            shares = (1 - np.cos(np.linspace(0, np.pi, N_BINS + 1)[1:])) / 2
            distinct = np.unique(np.quantile(values[is_known], shares, method="lower"))
        kept = _round_cuts(distinct, np.unique(values[is_known]))
    else:
        kept = np.sort(distinct[np.argsort(-counts, kind="stable")[:MAX_LEVELS]])
        is_known = np.isin(values, kept)
    return kept, np.where(is_known, np.searchsorted(kept, values), len(kept))


def _round_cuts(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each edge, the shortest number near it, since people will read it. The last takes all values."""
    cuts = []
    for edge, next_edge in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        next_value = values[np.searchsorted(values, edge, side="right")]
        limit = max(next_value, (edge + next_edge) / 2)
        middle = (edge + limit) / 2
        roundings = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
        is_whole = edge.is_integer() and limit - edge <= 1
        cuts.append(edge if is_whole else next((cut for cut in roundings if edge <= cut < limit), edge))
    return np.array([*cuts, np.inf])


def _smooth_minimum(totals: np.ndarray) -> Any:
    """[node], from [node, action and count]. For two actions it is a cost-weighted Gini index."""
    return 1 / (1 / np.maximum(totals[:, :-1], 1e-12)).sum(axis=1)


def _with_condition(condition: Condition, answer: bool, rules: list[Rule]) -> list[Rule]:
    return [Rule([condition, *rule.conditions], [answer, *rule.answers], rule.action) for rule in rules]
