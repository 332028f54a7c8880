"""The three forms of cost file: a list, a grid and Weka's. None is read the wrong way round on a guess."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from costbench.costs.cells import Cell, as_cell, cost_phrase
from costbench.costs.entries import Entry, as_table
from costbench.data.limits import MAX_CLASSES, check_limit
from costbench.data.numbers import (
    PERCENT,
    DecimalMarks,
    StoredNumber,
    as_numeral,
    marks_shown_by,
    normalised,
    not_a_number,
)
from costbench.data.readers.records import Record, read_delimited, records_of, tidied
from costbench.data.readers.workbook import is_workbook, workbook_records
from costbench.data.text import check_file, format_suffix, lines_of, read_utf8
from costbench.errors import InputError, listing
from costbench.files import from_cell
from costbench.names import canonical, loose, positions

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
    check_limit(path, path.stat().st_size, _MAX_BYTES, "bytes for a cost file")
    if format_suffix(path) == ".cost":
        if rows == "predicted":
            raise InputError(f"{path}: a Weka file's rows are the actual class, but --rows says predicted.")
        return as_table(_weka_entries(path, classes, decimal), path)

    records, separator = _read_records(path)
    check_limit(path, len(records), _MAX_RECORDS, "rows")
    file = _CostFile(path, records, separator, decimal)
    for position, (_, cells) in enumerate(records):
        if set(_LIST_COLUMNS) <= set(map(_heading, cells)):
            return as_table(file.list_entries(position), path)
    return as_table(file.grid_entries(rows), path)


def _read_records(path: Path) -> tuple[list[Record], str]:
    """The file's records and their separator, which is empty for a workbook."""
    stream: Iterable[Record]
    if is_workbook(path):
        stream, separator = workbook_records(path, _is_header_cell), ""
    else:
        content, separator = read_delimited(path, _is_header_cell)
        stream = records_of(path, tidied(content, separator), separator)
    records = [
        (line, [cell if isinstance(cell, StoredNumber) else from_cell(cell.strip()) for cell in cells])
        for line, cells in islice(stream, _MAX_RECORDS + 1)
    ]
    return records, separator


def _heading(cell: str) -> str:
    """`action` and `predicted` are the same heading."""
    return "predicted" if loose(cell) == "action" else loose(cell)


def _is_header_cell(cell: str) -> bool:
    return "predicted" in _heading(cell) or bool(_CORNER.fullmatch(loose(cell)))


class _CostFile:
    """A cost file's rows of text, from which entries are taken."""

    def __init__(self, path: Path, records: list[Record], separator: str, decimal: str | None) -> None:
        self._path = path
        self._records = records
        self._unit = "line" if separator else "row"
        self._marks = DecimalMarks(self._marks_shown, separator, decimal)
        self._currency = ""
        self._decimal_comma = decimal == "," or (decimal is None and separator == ";")

    def fault(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._place(line)}: {cause}")

    def entry(self, line: int, text: str, action: str, actual: str, classes: Sequence[str]) -> Entry:
        try:
            is_stored = isinstance(text, StoredNumber)
            cost: Cell = float(text) if is_stored else as_cell(text, self._number, self._decimal_comma)
        except ValueError as cause:
            raise self.fault(line, f"the cost of {cost_phrase(action, actual, classes)}: {cause}.") from None
        return Entry(self._place(line), canonical(action), canonical(actual), cost)

    def list_entries(self, header_position: int) -> list[Entry]:
        line, header = self._records[header_position]
        headings = [_heading(cell) for cell in header]
        for cell, heading in zip(header, headings, strict=True):
            if heading and (heading not in _LIST_COLUMNS + _REMARKS or headings.count(heading) > 1):
                raise self.fault(
                    line,
                    f"a surplus column {cell!r}. A list has action (or predicted), actual, cost and a note.",
                )
        body = [
            (record[0], dict(zip(headings, self._fitted(record, header), strict=True)))
            for record in self._records[header_position + 1 :]
        ]
        if not body:
            raise InputError(f"{self._path}: the list is empty: there are no costs below the header.")

        classes = list({cells["actual"] for _, cells in body})
        entries = []
        for line, cells in body:
            for note in (cells.get(heading, "") for heading in _REMARKS):
                if note.isdecimal():
                    raise self.fault(line, f"the note is the number {note}. Did a comma split the cost?")
            if not (cells["predicted"] and cells["actual"]):
                raise self.fault(line, "the action or the actual class is missing.")
            entries.append(self.entry(line, cells["cost"], cells["predicted"], cells["actual"], classes))
        return entries

    def grid_entries(self, rows: str | None) -> list[Entry]:
        (line, header), *body = self._grid_records()
        rows = self._orientation(line, header[0], rows)
        # A column of remarks is no class, unless a row has its name too.
        remarks = set(_REMARKS) - {loose(cells[0]) for _, cells in body}
        columns = {i: name for i, name in enumerate(header) if i and name and loose(name) not in remarks}
        check_limit(self._path, max(len(columns), len(body)), MAX_CLASSES, "classes or actions")
        headings = list(columns.values())
        classes = headings if rows == "predicted" else [cells[0] for _, cells in body]
        entries = []
        for record in body:
            cells = self._fitted(record, header)
            if not cells[0]:
                raise self.fault(record[0], "the row has no name.")
            (in_header,) = positions([cells[0]], headings)
            row_name = cells[0] if in_header < 0 else headings[in_header]
            for column, name in columns.items():
                action, actual = (row_name, name) if rows == "predicted" else (name, row_name)
                entries.append(self.entry(record[0], cells[column], action, actual, classes))
        # A grid has no gaps, so a misspelt class would pass for an action.
        actions = {loose(entry.action) for entry in entries}
        named = {loose(name) for name in classes} - {"*"}
        nearly_square = len(actions) == len(named) and actions & named and actions != named
        if nearly_square and "action" not in loose(header[0]):
            raise self.fault(
                line,
                f"the columns are {listing(headings)} and the rows are "
                f"{listing(cells[0] for _, cells in body)}, so some classes can be predicted and others not. "
                "If that is meant, write action in place of predicted in the corner.",
            )
        return entries

    def _marks_shown(self) -> set[str]:
        written = (cell for _, cells in self._records for cell in cells if not isinstance(cell, StoredNumber))
        return marks_shown_by(as_numeral(normalised(cell)) for cell in written)

    def _number(self, text: str) -> float:
        """A cost, or a number in a formula. All that name a currency must name the same."""
        numeral = as_numeral(normalised(text))
        if numeral is None or "(" in text:  # Brackets could be a formula's, or an accountant's minus.
            raise ValueError(not_a_number(text))
        if numeral.unit == PERCENT:
            raise ValueError(f"{text!r} is a share. Say of what, in a formula such as 0.05 * amount")
        self._currency = self._currency or numeral.unit
        if numeral.unit not in ("", self._currency):
            raise ValueError(f"{text!r} is in another currency than the {self._currency} above it")
        return numeral.value(self._marks.mark_for(numeral, set()))

    def _orientation(self, line: int, corner: str, rows: str | None) -> str:
        """What a grid's rows are: predicted or actual."""
        if match := _CORNER.fullmatch(loose(corner)):
            stated = _heading(match[1] or match[2])
            if rows not in (None, stated):
                raise self.fault(line, f"the corner says that the rows are {stated}, but --rows says {rows}.")
            return stated
        if rows is None:
            raise self.fault(
                line,
                "the grid does not say which way round it is. Write predicted\\actual or actual\\predicted "
                "(rows first) in its corner, or give --rows predicted or --rows actual. If it is a list, "
                "it needs the columns action (or predicted), actual and cost.",
            )
        if _heading(corner) in {"predicted", "actual"} - {rows}:
            raise self.fault(line, f"the first column is headed {corner!r}, but --rows says {rows}.")
        return rows

    def _grid_records(self) -> list[Record]:
        """From the header on, and from the corner's column on."""
        rows = [cells for _, cells in self._records]
        cornered = [i for i, cells in enumerate(rows) if any(_CORNER.fullmatch(loose(c)) for c in cells)]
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

    def _fitted(self, record: Record, header: list[str]) -> list[str]:
        """The record's cells, one for each of the header's."""
        line, cells = record
        for column, cell in enumerate(cells):
            if cell and column and not (column < len(header) and header[column]):
                hint = " Put a formula that has a comma in quotes." if "(" in "".join(cells) else ""
                raise self.fault(
                    line, f"a surplus cell {cell!r} in column {column + 1}, which has no heading.{hint}"
                )
        return (cells + [""] * len(header))[: len(header)]

    def _place(self, line: int) -> str:
        return f"{self._path}, {self._unit} {line}"


def _weka_entries(path: Path, classes: Sequence[str] | None, decimal: str | None) -> list[Entry]:
    numbered = enumerate(lines_of(read_utf8(path)), start=1)
    records = [(n, cells) for n, line in numbered if (cells := line.partition("%")[0].split())]
    file = _CostFile(path, records, " ", decimal)
    if not records:
        raise InputError(f"{path}: the file holds only comments.")
    (line, sizes), *body = records
    if len(sizes) != 2 or sizes[0] != sizes[1] or not sizes[0].isdecimal():
        raise file.fault(line, f"expected the two equal sizes, such as '2 2', not {' '.join(sizes)!r}.")
    size = int(sizes[0])
    check_limit(path, size, MAX_CLASSES, "classes")
    if not classes:
        raise InputError(f"{path}: a Weka cost file has no class names. Give their order with --classes a,b.")
    if not size == len(classes) == len(body):
        raise file.fault(
            line, f"the size is {size}, with {len(body)} rows, for the classes {listing(classes)}."
        )
    entries = []
    for actual, (line, cells) in zip(classes, body, strict=True):
        if len(cells) != size:
            raise file.fault(line, f"{len(cells)} costs where {size} are expected.")
        for predicted, cell in zip(classes, cells, strict=True):
            entries.append(file.entry(line, cell, predicted, actual, classes))
    return entries
