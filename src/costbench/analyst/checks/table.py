"""A table as the checks see it, with its dropped columns and unlabelled rows, and what they find in it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from costbench.analyst.logs.reading import LogColumns
from costbench.analyst.options import Options
from costbench.columns.column_reader import ColumnReader
from costbench.columns.times import Times, read_times
from costbench.common.errors import InputError
from costbench.common.names import positions
from costbench.readers.cells import map_over_table
from costbench.readers.missing import is_missing_label
from costbench.readers.sheet import NUMERIC, Sheet

SAMPLE_ROWS = 50_000
_SAMPLE_LEVELS = 200


class Values(NamedTuple):
    """One column, as numbers or as positions among its levels. NaN is missing."""

    values: np.ndarray
    levels: Sequence[str] | None = None

    @property
    def known(self) -> np.ndarray:
        """The values that are not missing, in the order of their rows."""
        return self.values[~np.isnan(self.values)]

    def share_matching(self, pattern: re.Pattern[str]) -> float:
        """The share of the first levels that match a pattern. It is 0 for numbers."""
        levels = (self.levels or [])[:_SAMPLE_LEVELS]
        return sum(bool(pattern.fullmatch(level)) for level in levels) / max(len(levels), 1)


@dataclass
class Roles:
    """What the checks have decided about the columns."""

    group: str | None = None  # as found or as given, like `time`
    time: str | None = None  # It puts the rows in order.
    decision: str | None = None  # the time of the decision, even if the rows are shuffled
    left_out: dict[str, str] = field(default_factory=dict)  # columns that must not predict, and why
    codes: list[str] = field(default_factory=list)  # whole numbers that are levels
    dates: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)  # These tell the user what was found.
    questions: list[str] = field(default_factory=list)


class Table:
    """A sheet, and the columns to which the user's options and costs give a role."""

    def __init__(
        self,
        sheet: Sheet,
        options: Options,
        score_and_cost_columns: Sequence[str],
        classes: Sequence[object] = (),
    ) -> None:
        self.target = sheet.find(options.target, "target column")
        self.sheet = sheet.without_users_marks(options.missing, self.target, classes)
        group, time = none_as_false(options.group, sheet), none_as_false(options.time, sheet)
        self.options = replace(options, group=group, time=time)
        self.reader = ColumnReader(self.sheet, options.decimal)
        self.dropped = {sheet.find(name) for name in options.drop}
        self.nominal = {sheet.find(name) for name in options.nominal}
        self.trusted = {sheet.find(name) for name in options.trust}
        self.score_and_cost_columns = set(score_and_cost_columns)
        self.baseline = self.find(options.baseline, "baseline column")
        self.weight = self.find(options.weight, "weight column") or sheet.weight
        self.log = LogColumns.find(sheet, options)
        self._times: dict[str, Times] = {}

    def find(self, name: Any, role: str) -> str | None:
        """The column that an option names, if it names one."""
        return None if name is None or name is False else self.sheet.find(name, role)

    def times(self, name: str) -> Times:
        """A column as times, on all of the rows. Parsing is slow, and several checks ask."""
        if name not in self._times:
            self._times[name] = read_times(self.reader, name, allow_missing=True)
        return self._times[name]

    def is_due(self, time: str | None) -> np.ndarray:
        """[row]: whether it is no later than the last outcome. Later ones are often just not in yet."""
        if time is None:
            return np.ones(len(self.sheet.lines), bool)
        outcomes = self.sheet.cells[self.target].mapped(lambda text: "" if is_missing_label(text) else text)
        times = self.times(time).values
        return ~(times > np.nanmax(times[outcomes.is_filled()], initial=-np.inf))

    @property
    def assigned(self) -> set[str]:
        """The columns that say what came of a row, what it got or what it counts for. None is a predictor."""
        return {
            self.target,
            *filter(None, (self.baseline, self.weight)),
            *(self.log.names if self.log else ()),
        }

    @property
    def unassigned_columns(self) -> list[str]:
        """The columns that have no role yet, and so may hold an identifier or a time."""
        taken = {*self.assigned, *self.nominal, *self.score_and_cost_columns}
        return [name for name in self.sheet.cells if name not in taken]

    @cached_property
    def sample(self) -> dict[str, Values]:
        """Every column, on all of the rows or on a random part of very many."""
        reader = self.reader
        if len(self.sheet.lines) > SAMPLE_ROWS:
            reader = ColumnReader(self.sheet.keep(sample_of(len(self.sheet.lines))), self.options.decimal)
        names = list(self.sheet.cells)
        columns = map_over_table(lambda name: values_of(reader, name), names, len(reader.sheet.lines))
        return dict(zip(names, columns, strict=True))


def none_as_false(name: str | bool | None, sheet: Sheet) -> str | bool | None:
    """An option's value, in which the command line's "none" is False, unless a column has that name."""
    is_off = isinstance(name, str) and name.lower() == "none"
    return False if is_off and positions([name], list(sheet.cells)) == [-1] else name


def sample_of(n_rows: int) -> np.ndarray:
    """The positions of the rows that a check looks at, in order."""
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:SAMPLE_ROWS])


def values_of(reader: ColumnReader, name: str) -> Values:
    """A column as numbers, or else as levels. It refuses none, since the user may have dropped it."""
    if reader.kind(name) == NUMERIC:
        with suppress(InputError):
            return Values(reader.numbers(name).values)
    codes, distinct = reader.sheet.cells[name].distinct
    texts = distinct.to_pylist()
    is_known = np.array([bool(text) and not is_missing_label(text) for text in texts], bool)
    levels = [text for text, known in zip(texts, is_known, strict=True) if known]
    return Values(np.where(is_known, is_known.cumsum() - 1, np.nan)[codes], levels)
