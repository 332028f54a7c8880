"""A learning problem: rows as numbers, their labels, and the side columns that costs and splits need."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import Any

import numpy as np

from costbench.common.errors import InputError, listing, row_name, unknown
from costbench.common.files import atomic
from costbench.common.names import positions
from costbench.problems.texts import Texts

NEVER_TESTED = -1  # the fold of a fixed split's training rows
NO_OUTCOME = -1  # the label of a log's row whose outcome was never seen
_OPTIONAL_ARRAYS = ("groups", "times", "folds", "weights", "actions")


class Kind(StrEnum):
    """The kinds of column that no learner takes as they are. learners/derived makes features of them."""

    DATE = "date"  # seconds since 1970, by the clock on the wall
    TEXT = "text"
    CODE = "code"  # with too many values to be levels


class DatePart(IntEnum):
    """What a date can give. Saved models hold these numbers."""

    WEEKDAY = 1
    MONTH = 2
    HOUR = 3
    YEAR = 4  # with a fraction, and so the date itself
    DAYS_BEFORE = 5  # the decision
    WHOLE_DAYS_BEFORE = 6  # where one of the two has no time of day


@dataclass(frozen=True)
class Column:
    """A predictor: numeric, nominal with these levels, or of another `kind`."""

    name: str
    levels: tuple[Any, ...] | None = None
    kind: Kind | None = None
    # No file of a model keeps the rest.
    texts: Texts | None = field(default=None, compare=False, repr=False)  # of text or of a code
    date_parts: tuple[DatePart, ...] = field(default=(), compare=False, repr=False)
    until: str = field(default="", compare=False, repr=False)  # the column with the time of the decision
    # A pandas Series in the type that the user's own estimator expects, with a cell for each level.
    example: Any = field(default=None, compare=False, repr=False)

    @property
    def is_numeric(self) -> bool:
        return self.levels is None and self.kind is None

    @property
    def own_texts(self) -> Texts:
        """`texts`, for a column that is sure to have them."""
        assert self.texts is not None
        return self.texts

    def as_plain(self) -> list[Any]:
        return [self.name, self.levels, self.kind and self.kind.value]

    @classmethod
    def from_plain(cls, name: str, levels: Any, kind: Any) -> "Column":
        return cls(str(name), None if levels is None else tuple(levels), None if kind is None else Kind(kind))


def level_counts(columns: Sequence[Column]) -> np.ndarray:
    """Each column's number of levels: 0 if it is numeric, and at least 1 if it is nominal."""
    return np.array([0 if column.levels is None else max(len(column.levels), 1) for column in columns])


@dataclass(frozen=True)
class Dataset:
    """Predictors and labels."""

    X: np.ndarray  # float; a cell of levels or of texts is a position among them, and NaN is missing
    y: np.ndarray  # positions in `classes`. Only a log has NO_OUTCOME too.
    columns: tuple[Column, ...]
    classes: tuple[str, ...]  # sorted

    @property
    def frequencies(self) -> np.ndarray:
        """Each class's share of the rows that have one."""
        counts = np.bincount(self.y[self.y != NO_OUTCOME], minlength=len(self.classes))
        return counts / counts.sum()

    def with_column(self, column: Column, values: np.ndarray) -> "Dataset":
        """The same rows, with one more column after the others."""
        return replace(self, X=np.column_stack([self.X, values]), columns=(*self.columns, column))

    def with_missing_as_level(self) -> "Dataset":
        """The same rows, in which a nominal column's missing cells are a level of their own."""
        X = self.X.copy()
        columns = list(self.columns)
        for position, column in enumerate(self.columns):
            missing = np.isnan(X[:, position])
            if column.levels is not None and missing.any():
                X[missing, position] = len(column.levels)
                columns[position] = Column(column.name, (*column.levels, "?"))
        return replace(self, X=X, columns=tuple(columns))

    def counts(self) -> dict[str, int]:
        """What the catalogue records of a data set."""
        return {
            "rows": len(self.y),
            "attributes": len(self.columns),
            "nominal": sum(not column.is_numeric for column in self.columns),
            "classes": len(self.classes),
            "missing_cells": int(np.isnan(self.X).sum()),
        }


@dataclass(frozen=True)
class SideColumns:
    """Numeric columns that cost formulas use, whether or not they are predictors too."""

    values: dict[str, np.ndarray] = field(default_factory=dict)  # under the formulas' own spelling
    source: str = "rows"
    unit: str = "row"
    lines: np.ndarray | None = None  # each row's number in the source, if not 1, 2, 3, ...
    files: Sequence[tuple[int, str]] = ()  # if the source is several files, each one's first row and name
    worksheets: Sequence[str] = ()  # as in `Sheet`

    @classmethod
    def of_table(cls, table: Any, names: Sequence[str], source: str = "rows") -> "SideColumns":
        """The named columns of a DataFrame, or of a dict of columns."""
        if not names:
            return cls()
        if not (isinstance(table, dict) or hasattr(table, "columns")):
            raise InputError(
                f"The costs use the columns {listing(names)}, so {source} must be a DataFrame that has them."
            )
        present = list(table if isinstance(table, dict) else table.columns)
        values = {}
        for name, position in zip(names, positions(names, present), strict=True):
            if position < 0:
                raise unknown("cost column", name, map(str, present), source)
            values[name] = _numbers(table[present[position]], f"{source}, column {name!r}")
        if len({column.shape for column in values.values()}) > 1:
            raise InputError(f"{source}: the columns {listing(names)} differ in length.")
        return cls(values, source)

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        file = next((name for first, name in reversed(self.files) if first <= row), self.source)
        line = row + 1 if self.lines is None else self.lines[row]
        return f"{file}, {row_name(self.unit, line, self.worksheets)}"


@dataclass(frozen=True)
class Problem:
    """A data set, with what splitting and costs need: groups, times, folds, weights and side columns.

    It is a *log* if it records the action that each row got. A label is then the outcome after that action.
    """

    data: Dataset
    groups: np.ndarray | None = None  # numbered from 0; a group's rows are never split
    side: SideColumns = field(default_factory=SideColumns)
    # Only their order counts. No row is predicted from later ones, and one with NaN is in no split.
    times: np.ndarray | None = None
    folds: np.ndarray | None = None  # the data's own: numbered from 0, or NEVER_TESTED
    weights: np.ndarray | None = None  # positive: how many cases each row stands for, in any unit
    actions: np.ndarray | None = None  # of a log: positions among the costs' actions

    @property
    def has_outcome(self) -> np.ndarray:
        """[row]: whether it has a label. No method is trained on a row that has none."""
        return self.data.y != NO_OUTCOME

    @property
    def strata(self) -> np.ndarray:
        """[row]: what folds are to share out evenly. That is the class, and in a log the action too."""
        if self.actions is None:
            return self.data.y
        return self.actions * (len(self.data.classes) + 1) + self.data.y - NO_OUTCOME

    @property
    def logged_actions(self) -> np.ndarray:
        """`actions`, for a problem that is sure to be a log."""
        assert self.actions is not None
        return self.actions

    @property
    def has_independent_rows(self) -> bool:
        """Whether any row may be held out from the others, as a bootstrap sample does."""
        return self.groups is None and self.times is None

    @property
    def n_times(self) -> int:
        """How many distinct times the rows have."""
        return 0 if self.times is None else len(np.unique(self.times[~np.isnan(self.times)]))

    @property
    def row_weights(self) -> np.ndarray:
        """The weights, or 1 for each row if there are none."""
        return np.ones(len(self.data.y)) if self.weights is None else self.weights

    def for_training(self, rows: np.ndarray) -> "Problem":
        """A subset of the rows, without the folds and side columns, which no method may see."""
        data = replace(self.data, X=self.data.X[rows], y=self.data.y[rows])
        groups = None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        times = None if self.times is None else self.times[rows]
        weights = None if self.weights is None else self.weights[rows]
        actions = None if self.actions is None else self.actions[rows]
        return Problem(data, groups, times=times, weights=weights, actions=actions)

    def save(self, path: Path | str, **extras: Any) -> None:
        """Write an .npz file. `extras` are other arrays to keep in it."""
        names = {
            "columns": [column.as_plain() for column in self.data.columns],
            "texts": [column.texts and column.texts.values for column in self.data.columns],
            "classes": self.data.classes,
            "side": [list(self.side.values), self.side.source, self.side.unit, self.side.files],
            "worksheets": self.side.worksheets,
        }
        optional = {name: getattr(self, name) for name in _OPTIONAL_ARRAYS} | {"lines": self.side.lines}
        extras |= {name: array for name, array in optional.items() if array is not None}
        side = np.array(list(self.side.values.values()))
        with atomic(path) as draft:
            np.savez(draft, X=self.data.X, y=self.data.y, side=side, names=json.dumps(names), **extras)

    @classmethod
    def load(cls, path: Path | str) -> "Problem":
        with np.load(path) as stored:
            names = json.loads(stored["names"].item())
            columns = [
                replace(Column.from_plain(*column), texts=None if texts is None else Texts(texts))
                for column, texts in zip(names["columns"], names["texts"], strict=True)
            ]
            data = Dataset(stored["X"], stored["y"], tuple(columns), tuple(names["classes"]))
            side_names, source, unit, files = names["side"]
            side_values = dict(zip(side_names, stored["side"], strict=True))
            worksheets = names.get("worksheets", ())
            side = SideColumns(side_values, source, unit, stored.get("lines"), files, worksheets)
            return cls(data, side=side, **{name: stored.get(name) for name in _OPTIONAL_ARRAYS})


def check_split_options(has_test_file: bool, fold_column: str | None) -> None:
    """Refuse a test file together with a fold column."""
    if has_test_file and fold_column:
        raise InputError("give a test file or a fold column, not both.")


def _numbers(column: Any, place: str) -> np.ndarray:
    if np.asarray(column).dtype.kind in "mM":
        raise InputError(f"{place}: a cost needs numbers, not dates or times.")
    try:
        # Only pandas itself can turn its missing value into NaN.
        numbers = column.to_numpy(float, na_value=np.nan) if hasattr(column, "iloc") else column
        numbers = np.atleast_1d(np.asarray(numbers, float))
    except (TypeError, ValueError) as error:
        raise InputError(f"{place}: a cost needs numbers ({error}).") from error
    if numbers.ndim != 1:
        raise InputError(f"{place}: expected one column of that name.")
    return numbers
