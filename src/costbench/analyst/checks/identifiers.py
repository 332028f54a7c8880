"""Telling identifiers, which say who a case is, from codes that only describe it.

A model that trains on one row of a customer has seen the answer for the others. It need not be given the
identifier for that: the customer's age and income are a fingerprint.
"""

import re
from enum import IntEnum
from functools import cached_property

import numpy as np

from costbench.analyst.checks.column_names import (
    Naming,
    is_birth,
    may_be_a_quantity,
    names_a_person,
    names_a_postcode,
    naming_of,
)
from costbench.analyst.checks.table import Roles, Table, Values, values_of
from costbench.columns.column_reader import ColumnReader
from costbench.columns.free_text import FULL_NAME
from costbench.columns.predictors import holds_free_text, holds_hours
from costbench.readers.missing import is_missing_label
from costbench.readers.sheet import NUMERIC

MANY_VALUES = 10
SMALL_GROUP = 20  # rows, on average
BARELY_VARIES = 0.6  # Two rows of one value differ by at most this share of what two other rows do.
_FEW_REPEATS = 0.05  # of the rows
_MOST_PAIRS = 1_000
_MOST_COMPARED = 100  # columns
_IDENTIFIER = "it looks like an identifier"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_CODE = re.compile(r"(?=.*[^\W\d_])[\w.#/-]*\d[\w.#/-]*|\d+(-\d+){2,}|0\d+")


class Evidence(IntEnum):
    """Why a column that repeats is taken for the identifier, from the weakest reason to the strongest."""

    UNSURE = 1
    PROXY = 2  # It is a quantity, such as an income, that marks the case as well as an identifier would.
    VALUES = 3
    NAME = 4


def find_identifiers(table: Table, roles: Roles) -> None:
    """Leave identifiers out, group by the one that repeats, and read codes in whole numbers as levels.

    Grouping on weak evidence is safe, since it can only understate a saving. A row with a blank identifier is
    a case of its own.
    """
    roles.group = table.find(table.options.group, "group column")
    is_time = {name for name in roles.dates if not is_birth(name)} | {roles.time}
    names = [name for name in table.unassigned_columns if name not in {roles.group, *is_time}]
    columns = [_Column(table, name) for name in names if not holds_hours(table.reader, name)]
    identifiers = [column for column in columns if column.is_identifier and column.name not in table.trusted]
    for column in identifiers:
        roles.left_out[column.name] = _IDENTIFIER

    if table.options.group is None:
        no_predictors = {*table.assigned, *table.dropped, *roles.left_out}
        compared = [name for name in table.sample if name not in {*no_predictors, *roles.dates}]
        fingerprints = _Fingerprints(table, compared[:_MOST_COMPARED])
        found = [(column, why) for column in columns if (why := _evidence(column, fingerprints))]
        # The user has said that the identifier only describes the case. So then do the quantities it fixes.
        if any(_evidence(_Column(table, name), fingerprints) for name in sorted(table.nominal)):
            found = [(column, why) for column, why in found if why is not Evidence.PROXY]
        if found:
            _group_by_the_best(found, roles)

    for column in columns:
        if column.name in {*roles.left_out, *roles.dates, *table.trusted}:
            continue
        # Even a postcode that never repeats says something by its start. Another code might give the order
        # of the rows, and so the outcome.
        if names_a_postcode(column.name) and (column.is_numbered_code or column.values.levels):
            roles.codes.append(column.name)
        elif column.is_numbered_code and column.n_values > max(0.95 * column.n_filled, 20):
            roles.left_out[column.name] = "it is a code that hardly repeats"
        elif column.is_numbered_code:
            roles.codes.append(column.name)


def _group_by_the_best(found: list[tuple["_Column", Evidence]], roles: Roles) -> None:
    def preference(candidate: tuple[_Column, Evidence]) -> tuple[bool, Evidence, int]:
        """Of a customer and their accounts, the customer repeats more, and keeps the accounts together."""
        column, why = candidate
        return column.repeated_share > _FEW_REPEATS, why, column.n_filled - column.n_values

    column, why = max(found, key=preference)
    roles.group = column.name
    if why is not Evidence.PROXY:
        roles.left_out[column.name] = _IDENTIFIER
    reason = {
        Evidence.NAME: "it is an identifier that repeats",
        Evidence.UNSURE: "it may be an identifier, since each value has only a few rows",
    }.get(why, "other columns barely vary within one value, as within one customer")
    roles.sentences.append(
        f"Rows with the same {column.name!r} are kept in one fold: {reason}. If it only describes the case, "
        "name it with --nominal, or give --group none."
    )


def _evidence(column: "_Column", fingerprints: "_Fingerprints") -> Evidence | None:
    """Why the column should group the rows, or None if it should not."""
    if column.is_identifier and column.naming is not Naming.PRIVATE:
        return Evidence.NAME if column.repeats_as_identifier else None
    if column.n_sampled_values < MANY_VALUES or not (steady := fingerprints.steady_within(column.name)):
        may_name_a_case = column.looks_like_code or _mostly_matches(FULL_NAME, column.values)
        is_unsure = column.naming is not Naming.DESCRIPTION and may_name_a_case
        return Evidence.UNSURE if is_unsure and column.has_small_groups else None

    share = len(steady) / max(len(fingerprints.names) - 1, 1)
    n_measured = sum(fingerprints.is_measurement(name) for name in steady)
    if column.naming is Naming.DESCRIPTION:  # A shop has its own size and region, and yet only describes.
        return Evidence.VALUES if share >= 0.75 and n_measured >= 2 else None
    if column.looks_like_code and (n_measured or column.has_small_groups):
        return Evidence.VALUES
    if not n_measured or (share < 1 / 3 and n_measured < 3) or column.repeated_share < 0.5:
        return None
    if column.values.levels is not None or (column.is_consecutive and column.naming is not Naming.QUANTITY):
        return Evidence.VALUES
    return None if fingerprints.describes_a_place(column.name) else Evidence.PROXY


class _Column:
    """What one column's name and values show."""

    def __init__(self, table: Table, name: str) -> None:
        self._table = table
        self.name = name
        self.naming = naming_of(name)
        self.values = table.sample[name]
        self._known = self.values.known
        self._distinct = np.unique(self._known)
        self.n_sampled_values = len(self._distinct)
        self._is_whole = self.values.levels is None and len(self._known) > 0 and not (self._known % 1).any()

    @cached_property
    def _counts(self) -> np.ndarray:
        """How many of all the table's rows have each value."""
        if len(self.values.values) == len(self._table.sheet.lines):
            return np.unique(self._known, return_counts=True)[1]
        counts = self._table.reader.counts(self.name)
        return np.array([count for text, count in counts.items() if not is_missing_label(text)], int)

    @property
    def n_values(self) -> int:
        return len(self._counts)

    @property
    def n_filled(self) -> int:
        return int(self._counts.sum())

    @property
    def repeated_share(self) -> float:
        """The share of the rows whose value another row has too."""
        return float(self._counts[self._counts > 1].sum() / len(self._table.sheet.lines))

    @property
    def repeats_as_identifier(self) -> bool:
        """Whether a case has several rows. A training file and a test file may each number theirs from 1."""
        is_test = self._table.sheet.is_test
        if is_test is None or self.naming is Naming.IDENTIFIER or self.values.levels is not None:
            return self.repeated_share > 0
        return bool(self._counts.max() > 2)

    @property
    def has_small_groups(self) -> bool:
        is_small = self.n_values >= 2 * MANY_VALUES and self.n_filled <= SMALL_GROUP * self.n_values
        return is_small and self.repeated_share > _FEW_REPEATS

    @property
    def is_consecutive(self) -> bool:
        """Whether its values are most of the whole numbers in some range."""
        return self._is_whole and np.ptp(self._distinct) < 2 * len(self._distinct)

    @property
    def is_free_text(self) -> bool:
        """Whether its words describe the case. Those of a name or an address say who it is."""
        if self.values.levels is None or names_a_person(self.name):
            return False
        return holds_free_text(self._table.reader, self.name)

    @cached_property
    def is_identifier(self) -> bool:
        if self.is_free_text or (self.values.levels is None and not self._is_whole):
            return False
        if self.naming is Naming.IDENTIFIER:
            return self.n_values > 1
        if self.naming is Naming.PERSON:
            if self._is_whole and may_be_a_quantity(self.name) and self._distinct[-1] < 10_000:
                return False
            is_numbered = self._is_whole or self.looks_like_code
            return self.n_values >= (MANY_VALUES / 2 if is_numbered else MANY_VALUES)
        if self.naming is Naming.PRIVATE:
            return self.n_values >= MANY_VALUES and not self._is_whole  # `address` may be years at it.
        if self.values.levels is not None:
            return _mostly_matches(_EMAIL, self.values)
        return self._is_serial_number

    @property
    def _is_serial_number(self) -> bool:
        """Whether it numbers the rows. In a file that is sorted by the outcome, that is a leak."""
        if self.naming is Naming.QUANTITY or not self.n_sampled_values == len(self._known) >= 20:
            return False
        steps = np.diff(self._known)
        is_named = self.naming in (Naming.CODE, Naming.NUMBER)
        is_narrow = self._distinct[0] >= 10_000 and self._distinct[-1] < 2 * self._distinct[0]
        is_regular = self.is_consecutive or (steps > 0).all() or (steps < 0).all() or is_narrow
        return bool(is_named or is_regular) and self.repeated_share == 0

    @cached_property
    def looks_like_code(self) -> bool:
        if is_birth(self.name):  # Strangers share one by chance.
            return False
        if self.values.levels is not None:
            return self.naming is Naming.CODE or _mostly_matches(_CODE, self.values)
        if not self._is_whole or self.naming is Naming.QUANTITY:
            return False
        if self.naming is Naming.CODE:
            return True
        if self.naming is Naming.NUMBER and (self._distinct[0] >= 1_000 or len(self._distinct) >= 100):
            return True
        # Amounts that repeat so often are rounded, and seldom all of one length.
        has_one_length = len(str(int(self._distinct[0]))) == len(str(int(self._distinct[-1]))) >= 5
        is_unrounded = bool((self._distinct % 10 > 0).mean() > 0.7 and (self._distinct % 10 < 9).any())
        return (has_one_length or self._is_padded) and is_unrounded and self.repeated_share > 0.8

    @cached_property
    def is_numbered_code(self) -> bool:
        """Whether its whole numbers are names, whose order means nothing."""
        if self.values.levels is not None:
            is_named = self.naming in (Naming.DESCRIPTION, Naming.CODE) and not may_be_a_quantity(self.name)
            return is_named and self._is_numeric_where_labelled
        if not self._is_whole or self.n_sampled_values < 3:
            return False
        if self.naming is Naming.DESCRIPTION:
            return not may_be_a_quantity(self.name)
        return (self.naming in (Naming.CODE, Naming.NUMBER) or self._is_padded) and self.looks_like_code

    @property
    def _is_numeric_where_labelled(self) -> bool:
        """Whether its only words are in rows without an outcome, such as a row of units."""
        table = self._table
        if table.reader.kind(self.name) != NUMERIC:
            return False
        labelled = table.sheet.keep(np.flatnonzero(table.sheet.cells[table.target].is_filled()))
        return values_of(ColumnReader(labelled, table.options.decimal), self.name).levels is None

    @property
    def _is_padded(self) -> bool:
        """Whether it has leading zeros, as 01234 does. An hour such as 07 is still a number."""
        return any(re.fullmatch(r"0\d{3,}", shape.example) for shape in self._table.reader.shapes(self.name))


def _mostly_matches(pattern: re.Pattern[str], column: Values) -> bool:
    return column.share_matching(pattern) > 0.8


class _Fingerprints:
    """Finds which predictors barely vary among the rows that share a value of some column."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self.names = names
        self._columns = table.sample
        self._rng = np.random.default_rng(0)
        n_rows = len(table.sample[table.target].values)
        self._ranks = np.reshape([_ranks(table.sample[name]) for name in names], (len(names), n_rows))

    def is_measurement(self, name: str) -> bool:
        """Whether a column has enough different numbers to tell cases apart."""
        column = self._columns[name]
        return column.levels is None and len(np.unique(column.values)) >= MANY_VALUES

    def describes_a_place(self, name: str) -> bool:
        """Whether a quantity belongs to a postcode, a shop or the like, and not to the case."""
        places = (other for other in self.names if naming_of(other) is Naming.DESCRIPTION)
        return any(name in self.steady_within(place) for place in places)

    def steady_within(self, name: str) -> list[str]:
        """The other predictors that are far more alike in rows of the same value than in other rows."""
        column = self._columns[name]
        rows = self._rng.permutation(np.flatnonzero(~np.isnan(column.values)))
        in_order = rows[np.argsort(column.values[rows], kind="stable")]
        values = column.values[in_order]
        is_repeat = values[1:] == values[:-1]
        same = self._distances(in_order[:-1][is_repeat], in_order[1:][is_repeat])
        usual = near = self._distances(in_order, rows)
        if column.levels is None:
            # Copies of a row would make every number look like an identifier.
            same = same[:, same.any(axis=0) | (naming_of(name) in (Naming.CODE, Naming.NUMBER))]
            # A column that follows a number is steady at one value of it, but also from one to the next.
            starts = values.searchsorted(values, "right")
            starts = starts[starts < len(values)]
            partners = self._rng.integers(starts, values.searchsorted(values[starts], "right"))
            near = self._distances(in_order[: len(starts)], in_order[partners])
        if min(same.shape[1], near.shape[1]) < MANY_VALUES:
            return []

        within, between = same.mean(axis=1), np.minimum(near.mean(axis=1), usual.mean(axis=1))
        error = usual.std(axis=1) / np.sqrt(same.shape[1])
        is_steady = (within <= BARELY_VARIES * between) & (between > np.maximum(within + 4 * error, 1e-9))
        is_steady &= between > usual.mean(axis=1) / 2
        return [
            other for other, steady in zip(self.names, is_steady, strict=True) if steady and other != name
        ]

    def _distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """[predictor, pair], for a sample of some pairs of rows."""
        pairs = self._rng.permutation(len(first))[:_MOST_PAIRS]
        return np.minimum(np.abs(self._ranks[:, first[pairs]] - self._ranks[:, second[pairs]]), 1)


def _ranks(column: Values) -> np.ndarray:
    """Numbers as ranks from 0 to 1. Different levels, like a number and a blank, are at least 1 apart."""
    values = column.values
    if column.levels is None:
        known = np.sort(column.known)
        below, up_to = known.searchsorted(values), known.searchsorted(values, "right")
        values = np.where(np.isnan(values), np.nan, (below + up_to) / (2 * len(known) or 1))
    return np.nan_to_num(values, nan=-1)
