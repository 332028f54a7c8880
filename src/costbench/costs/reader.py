"""Reading a cost file: a list, a grid or Weka's format. Which way round it is must be stated, not guessed."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from costbench.common.errors import MANY_CLASSES, InputError, listing
from costbench.common.faults import Faults
from costbench.common.files import from_cell
from costbench.common.names import canonical, name_key, positions
from costbench.common.size_limits import MAX_CLASSES, check_limit
from costbench.costs.cells import Cell, cost_phrase, parse_cell
from costbench.costs.entries import Entry, as_matrix
from costbench.readers.archives import is_packed, with_only_table
from costbench.readers.currencies import currency_key
from costbench.readers.numbers import (
    CREDIT,
    DEBIT,
    PERCENT,
    DecimalMarks,
    Numeral,
    StoredNumber,
    as_numeral,
    marks_shown_by,
    normalised,
    not_a_number,
    resembles_number,
    values_by_mark,
)
from costbench.readers.records import Record, as_strict_csv, read_delimited, records_of
from costbench.readers.signatures import refusal_of, suffix_of
from costbench.readers.text import check_file, format_suffix, lines_of, opening_of, read_utf8
from costbench.readers.thousands import Sizes
from costbench.readers.workbook import is_workbook, workbook_records

_MAX_RECORDS = MAX_CLASSES**2 + 100
_MAX_BYTES = 10 * 2**20
_LIST_COLUMNS = ("predicted", "actual", "cost")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description", "reason")
_CORNER = re.compile(r"(predicted|action) ?\\ ?actual|(actual) ?\\ ?(?:predicted|action)")


def read_costs(
    path: Path, rows: str | None, classes: Sequence[str] | None, decimal: str | None
) -> dict[str, Any]:
    """A cost file as `CostMatrix.from_plain` takes it. The options are those of `CostMatrix.read`."""
    if rows not in (None, "predicted", "action", "actual"):
        raise InputError(f"rows must be 'predicted' or 'actual', not {rows!r}.")
    rows = rows and _heading(rows)
    check_file(path)
    faults = Faults(path)
    check_limit(path, path.stat().st_size, _MAX_BYTES, "bytes for a cost file")
    if is_packed(path):
        costs = with_only_table(path, partial(read_costs, rows=rows, classes=classes, decimal=decimal))
        if costs is None:
            raise InputError(
                f"{path}: the archive has several files. Unpack it, and name the one with the costs."
            )
        return costs
    opening = opening_of(path)
    if not is_workbook(path) and (suffix_of(opening) or refusal_of(opening)):
        raise InputError(f"{path}: costs are not read from this kind of file. Save them as CSV or .xlsx.")
    if format_suffix(path) == ".cost":
        if rows == "predicted":
            raise InputError(f"{path}: a Weka file's rows are the actual class, but --rows says predicted.")
        return as_matrix(_weka_entries(path, classes, decimal, faults), path, faults)

    records, separator = _read_records(path)
    check_limit(path, len(records), _MAX_RECORDS, "rows")
    file = _CostFile(
        path, records, separator, "." if decimal and _has_only_points(records) else decimal, faults
    )
    for position, (_, cells) in enumerate(records):
        if set(_LIST_COLUMNS) <= set(map(_heading, cells)):
            return as_matrix(file.list_entries(position), path, faults)
    return as_matrix(file.grid_entries(rows), path, faults)


def _read_records(path: Path) -> tuple[list[Record], str]:
    """The file's records and their separator, which is empty for a workbook."""
    stream: Iterable[Record]
    if is_workbook(path):
        stream, separator = workbook_records(path, _is_header_cell), ""
    else:
        content, separator = read_delimited(path, _is_header_cell)
        stream = records_of(path, as_strict_csv(content, separator), separator)
    records = [
        (line, [cell if isinstance(cell, StoredNumber) else from_cell(cell.strip()) for cell in cells])
        for line, cells in islice(stream, _MAX_RECORDS + 1)
    ]
    return records, separator


def _has_only_points(records: list[Record]) -> bool:
    """Whether all marks in its numbers and formulas are surely decimal points, whatever the data file has."""
    written = (cell for _, cells in records for cell in cells if not isinstance(cell, StoredNumber))
    marked = [number for cell in written for number in re.findall(r"\d*(?:[.,]\d+)+", cell)]
    return bool(marked) and all(
        list(values_by_mark(number)) == ["."] and "," not in number for number in marked
    )


def _may_be_thousands(numerals: list[Numeral]) -> bool:
    values = np.array([numeral.value(numeral.own_mark) for numeral in numerals])
    sizes = Sizes.of(values, np.array([numeral.is_ambiguous for numeral in numerals], bool))
    return sizes.may_be_thousands or sizes.are_round


def _heading(cell: str) -> str:
    """A cell as a key for matching headings, in which `action` counts as `predicted`."""
    return "predicted" if name_key(cell) == "action" else name_key(cell)


def _is_header_cell(cell: str) -> bool:
    return "predicted" in _heading(cell) or bool(_CORNER.fullmatch(name_key(cell)))


class _Written(NamedTuple):
    """One cost as the file has it."""

    line: int
    text: str
    action: str
    actual: str


class _CostFile:
    """A cost file's rows of text, from which entries are taken. Those that are wrong go to `faults`."""

    def __init__(
        self, path: Path, records: list[Record], separator: str, decimal: str | None, faults: Faults
    ) -> None:
        self._faults = faults
        self._path = path
        self._records = records
        self._unit = "line" if separator else "row"
        self._marks = DecimalMarks(self._marks_shown, separator, decimal)
        self._currency = ""
        self._decimal_comma = decimal == "," or (decimal is None and separator == ";")

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._place(line)}: {cause}")

    def entries(self, written: Sequence[_Written], classes: Sequence[str]) -> list[Entry]:
        """The costs in these cells. One that cannot be read counts as 0, so that it is not missing too."""
        plain = [
            canonical(each.text) if isinstance(each.text, StoredNumber) else each.text for each in written
        ]
        numerals = list(filter(None, (as_numeral(normalised(text)) for text in plain)))
        may_be_thousands = not self._marks.in_file and _may_be_thousands(numerals)
        entries = []
        for line, text, action, actual in written:
            # In a formula, a number such as 1.125 is more likely a factor than an amount.
            read = partial(self._number, may_be_thousands=may_be_thousands and resembles_number(text))
            try:
                is_stored = isinstance(text, StoredNumber)
                cost: Cell = float(text) if is_stored else parse_cell(text, read, self._decimal_comma)
            except ValueError as cause:
                self.note(line, f"the cost of {cost_phrase(action, actual, classes)}: {cause}.")
                cost = 0.0
            entries.append(Entry(self._place(line), canonical(action), canonical(actual), cost))
        return entries

    def note(self, line: int, cause: str) -> None:
        self._faults.add(self.error(line, cause))

    def list_entries(self, header_position: int) -> list[Entry]:
        line, header = self._records[header_position]
        headings = [_heading(cell) for cell in header]
        for cell, heading in zip(header, headings, strict=True):
            if heading and (heading not in _LIST_COLUMNS + _REMARKS or headings.count(heading) > 1):
                raise self.error(
                    line,
                    f"a surplus column {cell!r}. A list has action (or predicted), actual, cost and a note.",
                )
        body = [
            (record[0], dict(zip(headings, self._padded(record, header), strict=True)))
            for record in self._records[header_position + 1 :]
        ]
        if not body:
            raise InputError(f"{self._path}: the list is empty: there are no costs below the header.")

        classes = list({cells["actual"] for _, cells in body})
        written = []
        for line, cells in body:
            for note in (cells.get(heading, "") for heading in _REMARKS):
                if note.isdecimal():
                    self.note(line, f"the note is the number {note}. Did a comma split the cost?")
            if cells["predicted"] and cells["actual"]:
                written.append(_Written(line, cells["cost"], cells["predicted"], cells["actual"]))
            else:
                self.note(line, "the action or the actual class is missing.")
        entries = self.entries(written, classes)
        if len(written) < len(body):  # It is not known which costs those rows give.
            self._faults.raise_any()
        return entries

    def grid_entries(self, rows: str | None) -> list[Entry]:
        (line, header), *body = self._grid_records()
        rows = self._orientation(line, header[0], rows)
        # A column of remarks is no class, unless a row has its name too.
        remarks = set(_REMARKS) - {name_key(cells[0]) for _, cells in body}
        columns = {i: name for i, name in enumerate(header) if i and name and name_key(name) not in remarks}
        check_limit(self._path, max(len(columns), len(body)), MAX_CLASSES, "classes or actions", MANY_CLASSES)
        headings = list(columns.values())
        classes = headings if rows == "predicted" else [cells[0] for _, cells in body]
        written = []
        for record in body:
            cells = self._padded(record, header)
            if not cells[0]:
                self.note(record[0], "the row has no name.")
                continue
            (in_header,) = positions([cells[0]], headings)
            row_name = cells[0] if in_header < 0 else headings[in_header]
            for column, name in columns.items():
                action, actual = (row_name, name) if rows == "predicted" else (name, row_name)
                written.append(_Written(record[0], cells[column], action, actual))
        entries = self.entries(written, classes)
        if not entries or not all(cells[0] for _, cells in body):
            self._faults.raise_any()
        # A grid has no empty cells, so a misspelt class would pass for an action.
        actions = {name_key(entry.action) for entry in entries}
        named = {name_key(name) for name in classes} - {"*"}
        nearly_square = len(actions) == len(named) and actions & named and actions != named
        if nearly_square and "action" not in name_key(header[0]):
            self.note(
                line,
                f"the columns are {listing(headings)} and the rows are "
                f"{listing(cells[0] for _, cells in body)}, so some classes can be predicted and others not. "
                "If that is meant, write action in place of predicted in the corner.",
            )
        return entries

    def _marks_shown(self) -> set[str]:
        written = (cell for _, cells in self._records for cell in cells if not isinstance(cell, StoredNumber))
        return marks_shown_by(as_numeral(normalised(cell)) for cell in written)

    def _number(self, text: str, may_be_thousands: bool) -> float:
        """A cost, or a number in a formula. All that name a currency must name the same."""
        numeral = as_numeral(normalised(text))
        if numeral is None or "(" in text:  # Brackets could be a formula's, or an accountant's minus.
            raise ValueError(not_a_number(text))
        if numeral.unit == PERCENT:
            raise ValueError(f"{text!r} is a share. Say of what, in a formula such as 0.05 * amount")
        if numeral.ending in (CREDIT, DEBIT):
            raise ValueError(f"{text!r} may be a cost or a gain. Write a gain with a minus, without CR or DR")
        self._currency = self._currency or numeral.unit
        if currency_key(numeral.unit) not in ("", currency_key(self._currency)):
            raise ValueError(f"{text!r} is in another currency than the {self._currency} above it")
        return numeral.value(self._marks.mark_for(numeral, set(), may_be_thousands))

    def _orientation(self, line: int, corner: str, rows: str | None) -> str:
        """What a grid's rows are: predicted or actual."""
        if match := _CORNER.fullmatch(name_key(corner)):
            stated = _heading(match[1] or match[2])
            if rows not in (None, stated):
                raise self.error(line, f"the corner says that the rows are {stated}, but --rows says {rows}.")
            return stated
        if rows is None:
            raise self.error(
                line,
                "the grid does not say which way round it is. Write predicted\\actual or actual\\predicted "
                "(rows first) in its corner, or give --rows predicted or --rows actual. If it is a list, "
                "it needs the columns action (or predicted), actual and cost.",
            )
        if _heading(corner) in {"predicted", "actual"} - {rows}:
            raise self.error(line, f"the first column is headed {corner!r}, but --rows says {rows}.")
        return rows

    def _grid_records(self) -> list[Record]:
        """The records of the grid, without any titles above it or empty columns to its left."""
        rows = [cells for _, cells in self._records]
        cornered = [i for i, cells in enumerate(rows) if any(_CORNER.fullmatch(name_key(c)) for c in cells)]
        wide = [i for i, cells in enumerate(rows) if sum(map(bool, cells)) > 1]
        first = (cornered or wide or [len(rows)])[0]
        records = self._records[first:]
        if len(records) < 2:
            raise InputError(
                f"{self._path}: no costs found. Expected a list (action, actual, cost) or a grid."
            )
        margin = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in records)
        records = [(line, cells[margin:]) for line, cells in records]
        header = records[0][1]
        if not cornered and header[0] and len(header) == len(records[1][1]) - 1:  # R writes no corner.
            header.insert(0, "")
        return records

    def _padded(self, record: Record, header: list[str]) -> list[str]:
        """The record's cells, padded to the header's length. A cell without a heading is a fault."""
        line, cells = record
        padded = (cells + [""] * len(header))[: len(header)]
        for column, cell in enumerate(cells):
            if cell and column and not (column < len(header) and header[column]):
                hint = " Put a formula that has a comma in quotes." if "(" in "".join(cells) else ""
                self.note(
                    line, f"a surplus cell {cell!r} in column {column + 1}, which has no heading.{hint}"
                )
                # Half of a formula is no second fault.
                return ["0" if own.count("(") > own.count(")") else own for own in padded]
        return padded

    def _place(self, line: int) -> str:
        return f"{self._path}, {self._unit} {line}"


def _weka_entries(
    path: Path, classes: Sequence[str] | None, decimal: str | None, faults: Faults
) -> list[Entry]:
    numbered = enumerate(lines_of(read_utf8(path)), start=1)
    records = [(n, cells) for n, line in numbered if (cells := line.partition("%")[0].split())]
    file = _CostFile(path, records, " ", decimal, faults)
    if not records:
        raise InputError(f"{path}: the file holds only comments.")
    (line, sizes), *body = records
    if len(sizes) != 2 or sizes[0] != sizes[1] or not sizes[0].isdecimal():
        raise file.error(line, f"expected the two equal sizes, such as '2 2', not {' '.join(sizes)!r}.")
    size = int(sizes[0])
    check_limit(path, size, MAX_CLASSES, "classes", MANY_CLASSES)
    if not classes:
        raise InputError(f"{path}: a Weka cost file has no class names. Give their order with --classes a,b.")
    if not size == len(classes) == len(body):
        raise file.error(
            line, f"the size is {size}, with {len(body)} rows, for the classes {listing(classes)}."
        )
    written = []
    for actual, (line, cells) in zip(classes, body, strict=True):
        if len(cells) != size:
            file.note(line, f"{len(cells)} costs where {size} are expected.")
            cells = ["0"] * size
        written += [
            _Written(line, cell, predicted, actual) for predicted, cell in zip(classes, cells, strict=True)
        ]
    return file.entries(written, classes)
