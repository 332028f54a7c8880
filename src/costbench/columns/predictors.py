"""Which of a table's columns can predict, as numbers, levels, codes or text, and which deserve a warning."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from costbench.columns.column_reader import ColumnReader, NumberForm
from costbench.columns.date_parsing.forms import DateForm
from costbench.columns.date_parsing.layouts import has_no_date
from costbench.columns.date_parsing.written import sample_of
from costbench.columns.dates import Dates, read_dates
from costbench.columns.free_text import is_free_text
from costbench.columns.second_file import levels_as_trained
from costbench.common.errors import InputError, listing
from costbench.common.names import IDENTIFIER_NAME, name_key
from costbench.problems.problem import Column, Kind
from costbench.problems.texts import Texts, is_code
from costbench.readers.calendars import HOUR
from costbench.readers.cells import Cells
from costbench.readers.missing import is_missing_label, is_missing_level
from costbench.readers.numbers import INFINITE, values_by_mark
from costbench.readers.sheet import DATE, NOMINAL

_ADVICE = "Correct it, name it as a mark with --missing, mark the column nominal, or drop the column."
_FEW_VALUES = 30  # A scale such as 2, 3, 4, 5+ has no more steps than this.


class Predictor(NamedTuple):
    """A column that a model can use."""

    column: Column
    values: np.ndarray  # numbers, or positions among the levels or the texts
    form: NumberForm | DateForm | None = None

    @classmethod
    def of_dates(cls, column: Column, dates: Dates) -> "Predictor":
        """Times of day and durations are numbers of hours."""
        return cls(column, dates.seconds / HOUR if column.is_numeric else dates.seconds, dates.form)


class UselessColumnError(Exception):
    """A column cannot predict. The message says why."""


def read_predictor(reader: ColumnReader, name: str, is_nominal: bool, warnings: list[str]) -> Predictor:
    """A column as a predictor. `is_nominal` says that the user has marked it so."""
    is_declared = name in reader.sheet.kinds
    if not is_declared and _is_empty(reader, name):
        raise UselessColumnError("it is empty")
    if is_nominal:
        return _nominal(reader, name, warnings)

    kind = reader.kind(name)
    if holds_hours(reader, name):
        return _hours(reader, name, warnings)
    if kind == DATE:
        raise UselessColumnError(
            "it holds dates. Turn it into a number, such as an age in days, or mark it nominal"
        )
    if kind == NOMINAL:
        if holds_free_text(reader, name):
            return _texts(reader, name)
        if _is_mostly_unique(reader, name):
            raise UselessColumnError("it looks like an identifier, with hardly a value twice")
        predictor = _nominal(reader, name, warnings)
        if not is_declared:
            _warn_of_measurements(predictor.column, warnings)
        return predictor
    if not is_declared and (codes := _codes_among_numbers(reader, name)):
        warnings.append(f"Column {name!r} is used as levels: among its numbers are {listing(codes, 3)}.")
        return _nominal(reader, name, warnings)
    return _numeric(reader, name, warnings)


def looks_like_identifier(predictor: Predictor) -> bool:
    """By a telling name, or as whole numbers that never repeat and that count up or are of one length."""
    values = predictor.values
    if predictor.column.kind in (Kind.DATE, Kind.TEXT):
        return False
    if IDENTIFIER_NAME.fullmatch(predictor.column.name):
        return len(np.unique(values)) > len(values) / 10
    if not predictor.column.is_numeric or len(values) < 20 or not (values == np.floor(values)).all():
        return False
    same_length = values.min() >= 10_000 and values.max() < 2 * values.min()
    is_regular = np.ptp(values) < 2 * len(values) or (np.diff(values) > 0).all() or same_length
    return bool(is_regular and np.ptp(values) >= len(values) - 1 and len(np.unique(values)) == len(values))


def holds_hours(reader: ColumnReader, name: str) -> bool:
    """Whether most of a column is times of day or durations."""
    if reader.kind(name) != DATE:
        return False
    sample = sample_of(reader.sheet.cells[name])
    return 2 * sum(map(has_no_date, sample)) >= len(sample) > 0


def holds_free_text(reader: ColumnReader, name: str) -> bool:
    cells = reader.sheet.cells[name]
    return is_free_text(name, cells.distinct.texts, int(cells.is_filled().sum()))


def warn_of_similar_levels(name: str, levels: Sequence[str], warnings: list[str]) -> None:
    """Name the first two levels that may be meant as one."""
    first: dict[str, str] = {}
    for level in levels:
        if (similar := first.setdefault(name_key(level).rstrip("."), level)) != level:
            warnings.append(
                f"Column {name!r} has both {similar!r} and {level!r}, which differ only in letter case or "
                "spelling. They are kept apart."
            )
            return


def _is_empty(reader: ColumnReader, name: str) -> bool:
    shapes = reader.shapes(name)
    return (
        all(not shape.example or is_missing_label(shape.example) for shape in shapes) and not shapes.n_stored
    )


def _is_mostly_unique(reader: ColumnReader, name: str) -> bool:
    cells = reader.sheet.cells[name]
    is_filled = cells.is_filled()
    n_distinct = len(cells.distinct.texts) - (not is_filled.all())
    return bool(n_distinct >= max(20, 0.95 * is_filled.sum()))


def _codes_among_numbers(reader: ColumnReader, name: str) -> list[str]:
    """The cells that show a column of mostly numbers to be one of codes. A stray word does not."""
    shapes = reader.shapes(name)
    odd_shapes = [shape for shape in shapes if shape.kind and not shape.numeral]
    if not odd_shapes or reader.is_boolean(name):
        return []
    cells = reader.sheet.cells[name]
    odd = cells.take(np.flatnonzero(shapes.rows(odd_shapes))).distinct
    words = odd.texts.to_pylist()
    n_values = len(cells.distinct.texts)
    if n_values <= _FEW_VALUES and odd.counts.max() > 1 and not any(map(INFINITE.fullmatch, words)):
        return words

    n_filled = cells.is_filled().sum()
    codes = [word for word in words if re.search(r"\d", word) and not re.match(r"[<>≤≥~]", word)]
    if len(codes) < (3 if len(odd.codes) >= n_filled / 20 else 10):
        return []
    if n_values > n_filled / 5:
        raise UselessColumnError(
            f"it mixes numbers with codes such as {listing(codes[:3])}, and its values seldom repeat. "
            "Correct them, or mark it nominal"
        )
    return codes


def _numeric(reader: ColumnReader, name: str, warnings: list[str]) -> Predictor:
    numbers = reader.numbers(name, _ADVICE)
    if looks_like_date(name, numbers.values):
        warnings.append(f"Column {name!r} looks like dates written as numbers. It is used as numbers.")
    padded = [shape.example for shape in reader.shapes(name) if re.fullmatch(r"0\d+", shape.example)]
    if padded and name not in reader.sheet.kinds:
        warnings.append(
            f"Column {name!r} is used as numbers, but {padded[0]!r} looks like a code. Is it nominal?"
        )
    return Predictor(Column(name), numbers.values, numbers.form)


def _nominal(reader: ColumnReader, name: str, warnings: list[str]) -> Predictor:
    """Each spelling is a level of its own, since 250.0 and 250.00 are different diagnoses."""
    levels, values = distinct_values(levels_as_trained(reader.sheet, name))
    if is_code(len(levels), np.isnan(values).mean()):
        return Predictor(Column(name, kind=Kind.CODE, texts=Texts(levels)), values)
    warn_of_similar_levels(name, levels, warnings)
    return Predictor(Column(name, levels), values)


def _hours(reader: ColumnReader, name: str, warnings: list[str]) -> Predictor:
    try:
        return Predictor.of_dates(Column(name), read_dates(reader, name))
    except InputError as cause:
        if len(reader.sheet.cells[name].distinct.texts) > _FEW_VALUES:
            raise UselessColumnError(f"its times cannot be read. {cause}".rstrip(".")) from None
        return _nominal(reader, name, warnings)  # as `same day`, `1 day` and `2 days`


def _texts(reader: ColumnReader, name: str) -> Predictor:
    texts, values = distinct_values(reader.sheet.cells[name])
    return Predictor(Column(name, kind=Kind.TEXT, texts=Texts(texts)), values)


def distinct_values(cells: Cells) -> tuple[tuple[str, ...], np.ndarray]:
    """The cells' distinct texts in order, and each cell's position among them, or NaN if it is missing."""
    codes, distinct = cells.distinct
    texts = [unicodedata.normalize("NFC", text) for text in distinct.to_pylist()]
    levels = tuple(sorted({text for text in texts if not is_missing_level(text)}))
    position_of = {level: position for position, level in enumerate(levels)}
    return levels, np.array([position_of.get(text, np.nan) for text in texts], float)[codes]


def _warn_of_measurements(column: Column, warnings: list[str]) -> None:
    levels = column.texts.values if column.texts else column.levels or ()
    measured = [level for level in levels if re.fullmatch(r"[-+]?\d[\d.,]* ?[^\d\s]{0,6}", level)]
    if len(measured) > max(10, len(levels) / 2):
        word = next((level for level in levels if not values_by_mark(level)), "")
        warnings.append(
            f"Column {column.name!r} is used as levels, though most look like numbers. "
            f"See values such as {word!r}."
        )


def looks_like_date(name: str, values: np.ndarray) -> bool:
    """As 20240301, or as a spreadsheet's day number under a telling name."""
    if "date" in re.split(r"[\W_]", name.lower()):
        return True
    if (values < 19_000_101).any() or (values > 21_001_231).any():
        return False
    known = values[~np.isnan(values)]
    return bool(len(known) and (known % 10_000 <= 1231).all() and (known % 100 <= 31).all())
