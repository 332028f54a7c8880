"""Rows that a model must not decide, because it has seen nothing like them, and what they get instead."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from costbench.analyst.model.profile import ColumnProfile, Profile
from costbench.analyst.report.money import plain_number
from costbench.columns.new_rows import NewRows
from costbench.common.errors import InputError
from costbench.costs.matrix import CostMatrix
from costbench.problems.problem import Column, SideColumns

OTHER_UNIT = 5.0  # times larger or smaller, in the median
_FEWEST_TO_REFUSE = 5  # values. With fewer, each row gets a note.
_FEWEST_ADDED = 3  # rows above a row of totals


@dataclass(frozen=True)
class Fallback:
    """What decides a case of which nothing is known: how common each class is, and a typical case's costs."""

    class_shares: np.ndarray
    costs: np.ndarray | None = None  # [action, class]. Unknown once the model has other costs.

    def as_plain(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Fallback":
        costs = None if plain["costs"] is None else np.asarray(plain["costs"], float)
        return cls(np.asarray(plain["class_shares"], float), costs)


class Screen:
    """Holds new rows against a profile. A model of an early format has none, and knows only empty rows."""

    def __init__(
        self, rows: NewRows, predictors: Sequence[Column], side_names: Sequence[str], profile: Profile | None
    ) -> None:
        self._rows = rows
        self._predictors = predictors
        self._profile = profile
        self._numeric = [
            column for column in {*predictors, *map(Column, side_names)} if column.levels is None
        ]
        self._numeric.sort(key=lambda column: column.name)
        summaries = profile.columns if profile else {}
        nominal = {column.name for column in predictors if column.levels is not None}
        # A formula's column may be a nominal predictor too, and then has that one's summary.
        self._trained = {
            column: summaries[column.name]
            for column in [*predictors, *self._numeric]
            if column.name in summaries and (column.levels is not None) == (column.name in nominal)
        }

    @property
    def trained(self) -> Mapping[Column, ColumnProfile]:
        """The columns in use that have a summary."""
        return self._trained

    def refuse_other_units(self) -> None:
        """Raise an InputError if a whole column has plainly changed its unit."""
        for column, trained in self._trained.items():
            if column.levels is None and (evidence := _other_unit(trained, self._rows.sample(column))):
                raise InputError(
                    f"{self._rows.heading.source}: column {column.name!r} is unlike the training rows, and "
                    f"seems to be in another unit: {evidence}. Convert it, or give --force to decide the "
                    "rows as they are."
                )

    def reasons(self, rows: range) -> np.ndarray:
        """[row]: why it is unlike the training rows, or nothing."""
        reasons = np.full(len(rows), "", object)
        for column, trained in self._trained.items():
            if column.levels is None:
                values = self._rows.values(column, rows)
                for row in np.flatnonzero(trained.bounds.excludes(values) & (reasons == "")):
                    least, greatest = plain_number(trained.values[0]), plain_number(trained.values[-1])
                    reasons[row] = (
                        f"Column {column.name!r} is unlike the training rows: it is "
                        f"{plain_number(values[row])}, against {least} to {greatest}."
                    )

        n_columns = len(self._predictors)
        n_blank = np.sum([self._is_blank(column, rows) for column in self._predictors], axis=0)
        most_blanks = max(self._profile.most_blanks, n_columns / 2) if self._profile else n_columns - 1
        for row in np.flatnonzero(n_blank > most_blanks):
            reasons[row] = f"Of the model's {n_columns} columns, {n_blank[row]} are blank or new."
        if len(rows) and rows.stop == len(self._rows) and self._ends_in_totals:
            reasons[-1] = "It looks like a row of totals."
        return reasons

    def _is_blank(self, column: Column, rows: range) -> np.ndarray:
        """Many a program writes 0 for an empty field. So 0 is new, where training's values were all above."""
        values, trained = self._rows.values(column, rows), self._trained.get(column)
        is_number = column.levels is None and len(self._predictors) > 1
        if is_number and trained and len(trained.values) and trained.values[0] > 0:
            return np.isnan(values) | (values == 0)
        return np.isnan(values)

    def typical_value(self, name: str) -> float:
        """Of a formula's column: its median in training, or else in the new rows."""
        trained = self._trained.get(Column(name))
        known = self._rows.sample(Column(name)) if trained is None else np.array([trained.median])
        return float(np.nanmedian(known)) if not np.isnan(known).all() else np.nan

    def typical_costs(self, costs: CostMatrix) -> np.ndarray:
        """[action, class], for a case with each column's typical value."""
        values = {name: np.array([self.typical_value(name)]) for name in costs.columns}
        return costs.for_rows(SideColumns(values, self._rows.heading.source), 1).only[0]

    @cached_property
    def _ends_in_totals(self) -> bool:
        """Whether each number in the last row is the sum of those above it, whatever the row is called."""
        n_rows = len(self._rows)
        if n_rows <= _FEWEST_ADDED:
            return False
        n_telling = 0
        for column in self._numeric:
            (last,) = self._rows.values(column, range(n_rows - 1, n_rows))
            if np.isnan(last):
                continue
            parts = [(np.nansum(own), np.count_nonzero(np.nan_to_num(own))) for own in self._parts(column)]
            total, n_terms = np.sum(parts, axis=0)
            if not np.isclose(total - last, last, rtol=1e-4):
                return False
            if n_terms > _FEWEST_ADDED and (abs(last) > 100 or last % 1):  # Small counts add up by chance.
                n_telling += 1
        return n_telling > 0

    def _parts(self, column: Column) -> Iterator[np.ndarray]:
        return (self._rows.values(column, rows) for rows in self._rows.ranges())


def _other_unit(trained: ColumnProfile, values: np.ndarray) -> str | None:
    """The evidence, in words. Large cases have a high median too, but stay within training's range."""
    bounds, known = trained.bounds, values[~np.isnan(values)]
    sizes = np.abs(known[known != 0])
    if len(sizes) < _FEWEST_TO_REFUSE:
        return None
    ratio = np.median(sizes) / bounds.median_size
    n_beyond = ((sizes > bounds.largest_size) if ratio > 1 else (sizes < bounds.smallest_size)).sum()
    by_chance = len(known) / trained.n_rows
    has_left = n_beyond >= max(len(sizes) / 20, 10 * by_chance, _FEWEST_TO_REFUSE)
    is_rescaled = has_left and not 1 / OTHER_UNIT < ratio < OTHER_UNIT
    if not (is_rescaled or bounds.excludes(known).mean() > 0.75):
        return None
    now, then = plain_number(np.median(sizes)), plain_number(bounds.median_size)
    return f"a typical value is {now}, against {then} in training"
