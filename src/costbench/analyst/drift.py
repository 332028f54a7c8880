"""What a model's training rows were like, and warnings when new rows or their decisions are unlike them.

A difference has to be both large and beyond chance, so that a normal file of any size passes in silence.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.analyst.median import median_of
from costbench.analyst.money import percent
from costbench.data.blocks import mapped
from costbench.data.dataset import Column
from costbench.errors import counted

LARGE_SHIFT = 0.25  # of the rows
LARGE_CHANGE = 0.15  # of the rows, for an action or for gaps; or else a factor of three
STANDARD_ERRORS = 4.0
_CHANCE = 1e-4  # that one column of a normal file is said to have shifted
_N_STEPS = 20


@dataclass(frozen=True)
class ColumnProfile:
    """One column's values in training."""

    values: np.ndarray  # a nominal column's levels; a numeric one's quantiles, from the least to the greatest
    shares: np.ndarray  # of the known cells: those of each level, or those up to each quantile
    missing: float
    n_rows: float  # as many unweighted rows would tell as much

    @classmethod
    def of(cls, values: np.ndarray, column: Column, weights: np.ndarray) -> "ColumnProfile":
        is_known = ~np.isnan(values)
        missing = float(np.average(~is_known, weights=weights))
        n_rows = float(weights.sum() ** 2 / (weights**2).sum())
        distinct, codes = np.unique(values[is_known], return_inverse=True)
        shares = np.bincount(codes, weights[is_known]) / (weights[is_known].sum() or 1)
        if column.levels is not None or not len(distinct):
            return cls(distinct, shares, missing, n_rows)
        up_to = shares.cumsum()
        steps = np.unique([*np.searchsorted(up_to, np.arange(_N_STEPS) / _N_STEPS), len(distinct) - 1])
        return cls(distinct[steps], up_to[steps], missing, n_rows)

    def warnings(self, parts: Sequence[np.ndarray], column: Column, n_missing: int) -> Iterator[str]:
        """On a column of new rows, whose values come in parts."""
        name = f"Column {column.name!r}"
        n_rows = sum(map(len, parts))
        if n_missing and not self.missing:
            yield f"{name}: {counted(n_missing, 'missing cell')}, where training had none."
        elif n_missing > self.missing * n_rows and differs(
            n_missing / n_rows, n_rows, self.missing, self.n_rows
        ):
            yield (
                f"{name}: {counted(n_missing, 'missing cell')}, which is {percent(n_missing / n_rows)} "
                f"against {percent(self.missing)} in training."
            )
        known = mapped(lambda values: values[~np.isnan(values)], parts)
        n_known = sum(map(len, known))
        if n_known and len(self.values):
            if column.levels is None:
                change = self._change_of_numbers(known, n_known)
            else:
                change = self._change_of_levels(known, n_known, column.levels)
            if change:
                yield f"{name} is unlike the training rows: {change}"

    def _change_of_numbers(self, known: Sequence[np.ndarray], n_known: int) -> str | None:
        least, greatest = self.values[0], self.values[-1]
        width = (greatest - least) or np.inf
        n_far = n_below = 0
        n_up_to = np.zeros(len(self.values))
        for values in known:
            n_far += int(((values < least - 2 * width) | (values > greatest + 2 * width)).sum())
            n_below += int((values < least).sum())
            n_up_to += np.searchsorted(np.sort(values), self.values, side="right")
        # Even a normal row lies beyond all training rows once in as many rows as those were.
        by_chance = n_known / self._n_known
        has_left = n_far > by_chance + 2 * np.sqrt(by_chance) and n_far >= 0.005 * n_known
        distance = max(np.abs(n_up_to / n_known - self.shares).max(), n_below / n_known)
        if not (has_left or self._is_shift(distance, n_known)):
            return None
        lowest = min(values.min(initial=np.inf) for values in known)
        highest = max(values.max(initial=-np.inf) for values in known)
        median = self.values[np.searchsorted(self.shares, 0.5 - 1e-9)]
        return (
            f"it runs from {_number(lowest)} to {_number(highest)} with a median of "
            f"{_number(median_of(known))}, against {_number(least)} to {_number(greatest)} with a median of "
            f"{_number(median)}. Is it in the same unit?"
        )

    def _change_of_levels(
        self, known: Sequence[np.ndarray], n_known: int, levels: Sequence[Any]
    ) -> str | None:
        counts = np.zeros(len(levels))
        for codes in known:
            counts += np.bincount(codes.astype(int), minlength=len(levels))
        shares = counts[self.values.astype(int)] / n_known
        level = np.abs(shares - self.shares).argmax()
        if not self._is_shift(abs(shares[level] - self.shares[level]), n_known):
            return None
        name = levels[int(self.values[level])]
        return f"{name!r} is {percent(shares[level])} of it, against {percent(self.shares[level])}."

    def _is_shift(self, distance: float, n_known: int) -> bool:
        """By the two-sample Kolmogorov-Smirnov bound."""
        by_chance = np.sqrt(np.log(2 / _CHANCE) / 2 * (1 / n_known + 1 / self._n_known))
        return bool(distance >= max(LARGE_SHIFT, by_chance))

    @property
    def _n_known(self) -> float:
        return max(self.n_rows * (1 - self.missing), 1)


@dataclass(frozen=True)
class Profile:
    """The training rows in brief."""

    columns: dict[str, ColumnProfile]  # the predictors but identifiers, and the costs' columns
    action_shares: np.ndarray  # [(least, greatest), action]: on held-out rows and on the training rows
    n_rows: float

    def input_warnings(
        self, values: Mapping[Column, Sequence[np.ndarray]], n_missing: Mapping[str, int]
    ) -> Iterator[str]:
        for column, own in values.items():
            if column.name in self.columns:
                yield from self.columns[column.name].warnings(own, column, n_missing.get(column.name, 0))

    def decision_warnings(self, counts: np.ndarray, actions: Sequence[Any]) -> Iterator[str]:
        """For the action that has grown most, or else the one that has shrunk most. `counts` is by action."""
        n_rows = int(counts.sum())
        shares = counts / max(n_rows, 1)
        usual = np.clip(shares, *self.action_shares)
        changed = [
            action
            for action in np.argsort(usual - shares, kind="stable")
            if n_rows and differs(shares[action], n_rows, usual[action], self.n_rows)
        ]
        for action in changed[:1]:
            yield (
                f"The decisions are unlike those in training: {actions[action]} is {percent(shares[action])} "
                f"of them, against {percent(usual[action])}. Check the file before you act on them."
            )

    def as_plain(self) -> dict[str, Any]:
        columns = [
            [name, own.values, own.shares, own.missing, own.n_rows] for name, own in self.columns.items()
        ]
        return {"columns": columns, "action_shares": self.action_shares, "n_rows": self.n_rows}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Profile":
        columns = {
            str(name): ColumnProfile(np.asarray(values, float), np.asarray(shares, float), *map(float, rest))
            for name, values, shares, *rest in plain["columns"]
        }
        return cls(columns, np.asarray(plain["action_shares"], float), float(plain["n_rows"]))


def differs(share: float, n_rows: float, usual: float, n_usual: float) -> bool:
    """Whether two shares differ by much, and by more than chance. The arcsine evens out their variance."""
    smaller, larger = sorted([share, usual])
    is_large = larger - smaller >= LARGE_CHANGE or (larger >= 3 * smaller and larger - smaller >= 0.02)
    distance = 2 * (np.arcsin(np.sqrt(min(larger, 1))) - np.arcsin(np.sqrt(min(smaller, 1))))
    # A few rows can all agree by luck, which the arcsine overrates.
    return bool(is_large and distance > STANDARD_ERRORS * np.sqrt(1 / n_rows + 1 / n_usual) + 2 / n_rows)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
