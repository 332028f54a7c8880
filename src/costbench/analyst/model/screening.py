"""Finding the rows that a model must not decide, because it has seen nothing like them."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from costbench.analyst.model.drift import column_warnings
from costbench.analyst.model.profile import ColumnProfile, Profile
from costbench.analyst.report.money import plain_number
from costbench.columns.new_rows import NewRows
from costbench.common.errors import InputError, counted
from costbench.costs import policy
from costbench.costs.arrays import Costs
from costbench.costs.matrix import CostMatrix
from costbench.learners.derived.codes import CodeEffects
from costbench.learners.derived.dates import days_to_the_decision
from costbench.learners.derived.features import Features
from costbench.learners.derived.words import WordEffects
from costbench.problems.problem import Column, SideColumns

if TYPE_CHECKING:
    from costbench.analyst.model.cost_model import CostModel

OTHER_UNIT = 5.0  # times larger or smaller, in the median
_FEWEST_TO_REFUSE = 5  # values. With fewer, each row gets a note.
_FEWEST_ADDED = 3  # rows above a row of totals
_FEWEST_TO_JUDGE = 50  # texts or codes, of which the model must know more than
_HARDLY_ANY = 0.02
_SET_ASIDE = " The row got the decision that needs no model."
_FORCED = " The model decided the row all the same, as asked."


class Screen:
    """Compares new rows with the training profile. Without a profile, it finds only empty rows and totals.

    Unless `force` is set, it raises an InputError at once if a whole column has changed its unit.
    """

    def __init__(self, rows: NewRows, model: "CostModel", cost_columns: Sequence[str], force: bool) -> None:
        predictors, profile = model.columns, model.profile
        self._rows = rows
        self._predictors = predictors
        self._profile = profile
        self._features = model.features
        self._day_counts = days_to_the_decision(model.features, predictors)
        self._force = force
        self._n_noted = 0
        self._first_note = ""
        numeric = {column for column in [*predictors, *map(Column, cost_columns)] if column.is_numeric}
        self._numeric = sorted(numeric, key=lambda column: column.name)
        summaries = profile.columns if profile else {}
        nominal = {column.name for column in predictors if not column.is_numeric}
        # A formula's column may be a nominal predictor too, and then has that one's summary.
        self._trained = {
            column: summaries[column.name]
            for column in [*predictors, *self._numeric, *self._day_counts]
            if column.name in summaries and column.is_numeric != (column.name in nominal)
        }
        if not force:
            self._refuse_other_units()

    def check(self, ranges: Sequence[range]) -> tuple[np.ndarray, np.ndarray]:
        """For consecutive ranges of rows: each row's note, and whether it is set aside from the model."""
        notes = np.concatenate([self.reasons(rows) for rows in ranges])
        is_noted = notes != ""
        notes[is_noted] += _FORCED if self._force else _SET_ASIDE
        if is_noted.any() and not self._n_noted:
            first = is_noted.argmax()
            self._first_note = f"{self._rows.line_of(ranges[0].start + first)}: {notes[first]}"
        self._n_noted += int(is_noted.sum())
        return notes, is_noted & (not self._force)

    def warnings(self, weights: np.ndarray | None = None) -> list[str]:
        """Warnings about the notes, the way that the rows are written, and drift. Call it after `check`."""
        rows, warnings = self._rows, []
        if self._n_noted:
            n_noted = counted(self._n_noted, "row")
            warnings.append(f"There is a note on {n_noted}. The first is {self._first_note}")
        warnings += rows.warnings
        if self._profile is None:
            for name, n_missing in rows.n_missing.items():
                if n_missing:
                    warnings.append(f"Column {name!r}: {counted(n_missing, 'missing cell')}.")
        for column, trained in self._trained.items():
            if weights is None:
                values = rows.sample(column, self._values)
                sample = values, np.ones(len(values))
            else:
                sample = self._values(column, range(len(rows)))[weights > 0], weights[weights > 0]
            warnings += column_warnings(trained, column, *sample, rows.n_missing.get(column.name, 0))
        return [*warnings, *self._unknown_texts()]

    def _values(self, column: Column, rows: range) -> np.ndarray:
        if column in self._day_counts:
            return self._day_counts[column](self._rows.predictors(rows), self._predictors)[:, 0]
        return self._rows.values(column, rows)

    def _unknown_texts(self) -> Iterator[str]:
        """A warning for a column of text or codes that once told the model something, and no longer does."""
        derived = self._features.derived if isinstance(self._features, Features) else ()
        learnt = [each for each in derived if isinstance(each, WordEffects | CodeEffects) and each.knows_any]
        if not learnt:
            return
        X, columns = self._rows.with_texts(self._rows.ranges()[0])
        for feature in learnt:
            is_known = np.count_nonzero(feature(X[~np.isnan(X[:, feature.column])], columns), axis=1) > 0
            if len(is_known) >= _FEWEST_TO_JUDGE and is_known.mean() < _HARDLY_ANY:
                yield (
                    f"Column {columns[feature.column].name!r} is unlike the training rows: the model knows "
                    "hardly any of its values, and so takes nothing from it."
                )

    def _refuse_other_units(self) -> None:
        for column in filter(self._trained.__contains__, self._numeric):
            if evidence := _other_unit(self._trained[column], self._rows.sample(column)):
                raise InputError(
                    f"{self._rows.heading.source}: column {column.name!r} is unlike the training rows, and "
                    f"seems to be in another unit: {evidence}. Convert it, or give --force to decide the "
                    "rows as they are."
                )

    def reasons(self, rows: range) -> np.ndarray:
        """[row]: why it is unlike the training rows, or an empty string."""
        reasons = np.full(len(rows), "", object)
        for column, trained in self._trained.items():
            if column.is_numeric:
                values = self._values(column, rows)
                for row in np.flatnonzero(trained.bounds.excludes(values) & (reasons == "")):
                    least, greatest = plain_number(trained.values[0]), plain_number(trained.values[-1])
                    reasons[row] = (
                        f"Column {column.name!r} is unlike the training rows: it is "
                        f"{plain_number(values[row])}, against {least} to {greatest}."
                    )

        n_columns = len(self._predictors)
        n_blank = np.sum([self._is_blank(column, rows) for column in self._predictors], axis=0)
        for row in np.flatnonzero(n_blank > most_blanks(self._profile, n_columns)):
            reasons[row] = f"Of the model's {n_columns} columns, {n_blank[row]} are blank or new."
        if len(rows) and rows.stop == len(self._rows) and self._ends_in_totals:
            reasons[-1] = "It looks like a row of totals."
        return reasons

    def _is_blank(self, column: Column, rows: range) -> np.ndarray:
        """[row]: whether the cell is blank."""
        values = self._rows.values(column, rows)
        if is_zero_blank(column, self._trained.get(column), len(self._predictors)):
            return np.isnan(values) | (values == 0)
        return np.isnan(values)

    def typical_value(self, name: str) -> float:
        """The median of a formula's column in training, or else in the new rows."""
        trained = self._trained.get(Column(name))
        known = self._rows.sample(Column(name)) if trained is None else np.array([trained.median])
        return float(np.nanmedian(known)) if not np.isnan(known).all() else np.nan

    def typical_costs(self, costs: CostMatrix) -> np.ndarray:
        """[action, class]: the costs of a case that has each column's typical value."""
        values = {name: np.array([self.typical_value(name)]) for name in costs.columns}
        return costs.for_rows(SideColumns(values, self._rows.heading.source), 1).only[0]

    @cached_property
    def _ends_in_totals(self) -> bool:
        """Whether each number in the last row is the sum of those above it, whatever the row is called."""
        n_rows = len(self._rows)
        if n_rows <= _FEWEST_ADDED:
            return False
        n_convincing = 0
        for column in self._numeric:
            (last,) = self._rows.values(column, range(n_rows - 1, n_rows))
            if np.isnan(last):
                continue
            blocks = (self._rows.values(column, rows) for rows in self._rows.ranges())
            sums = [(np.nansum(block), np.count_nonzero(np.nan_to_num(block))) for block in blocks]
            total, n_terms = np.sum(sums, axis=0)
            if not np.isclose(total - last, last, rtol=1e-4):
                return False
            if n_terms > _FEWEST_ADDED and (abs(last) > 100 or last % 1):  # Small counts add up by chance.
                n_convincing += 1
        return n_convincing > 0


def is_zero_blank(column: Column, trained: ColumnProfile | None, n_predictors: int) -> bool:
    """Many programs write 0 for an empty field. It counts as one if every training value was positive."""
    return column.is_numeric and n_predictors > 1 and trained is not None and trained.is_positive


def most_blanks(profile: Profile | None, n_predictors: int) -> float:
    """How many of its predictors an ordinary row may have blank."""
    return max(profile.most_blanks, n_predictors / 2) if profile else n_predictors - 1


def action_without_a_model(model: "CostModel", typical_costs: np.ndarray, limited: Iterable[int]) -> int:
    """The action without a limit that is cheapest for a case of which nothing is known."""
    actions = tuple(model.costs.sorted_actions)
    closed = dict.fromkeys(list(limited)[: len(actions) - 1], Fraction(0))
    one_case = Costs(typical_costs[None, None], actions, tuple(model.costs.classes), closed)
    return policy.decide(model.fallback.class_shares[None], one_case).item()


def _other_unit(trained: ColumnProfile, values: np.ndarray) -> str | None:
    """The evidence that a column has changed its unit, in words, or None.

    A file of large cases has a high median too, but stays within the training range.
    """
    bounds, known = trained.bounds, values[~np.isnan(values)]
    sizes = np.abs(known[known != 0])
    if len(sizes) < _FEWEST_TO_REFUSE:
        return None
    ratio = np.median(sizes) / bounds.median_size
    n_beyond = ((sizes > bounds.largest_size) if ratio > 1 else (sizes < bounds.smallest_size)).sum()
    by_chance = len(known) / trained.n_rows
    is_out_of_range = n_beyond >= max(len(sizes) / 20, 10 * by_chance, _FEWEST_TO_REFUSE)
    is_rescaled = is_out_of_range and not 1 / OTHER_UNIT < ratio < OTHER_UNIT
    if not (is_rescaled or bounds.excludes(known).mean() > 0.75):
        return None
    now, then = plain_number(np.median(sizes)), plain_number(bounds.median_size)
    return f"a typical value is {now}, against {then} in training"
