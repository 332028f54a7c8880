"""The three forms of cost file: a list, a grid and Weka's. None is read the wrong way round on a guess."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from costbench.data.limits import MAX_CLASSES, check_limit
from costbench.data.numbers import NumberStyle
from costbench.data.records import Record, read_records
from costbench.data.text import check_file, format_suffix, lines_of, read_text
from costbench.errors import InputError, listing
from costbench.files import from_cell
from costbench.names import canonical, loose, positions

Costs = tuple[np.ndarray, list[str]]  # row = predicted
_MAX_RECORDS = MAX_CLASSES**2 + 100
_MAX_BYTES = 10 * 2**20
_LIST_COLUMNS = ("predicted", "actual", "cost")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description", "reason")
_CORNER = re.compile(r"(predicted) ?\\ ?actual|(actual) ?\\ ?predicted")


def read_costs(path: Path, rows: str | None, classes: Sequence[str] | None, decimal: str | None) -> Costs:
    if rows not in (None, "predicted", "actual"):
        raise InputError(f"rows must be 'predicted' or 'actual', not {rows!r}.")
    check_file(path)
    check_limit(path, path.stat().st_size, _MAX_BYTES, "bytes for a cost file")
    if format_suffix(path) == ".cost":
        if rows == "predicted":
            raise InputError(f"{path}: a Weka file's rows are the actual class, but --rows says predicted.")
        return _read_weka(path, classes, decimal)
    stream, separator = read_records(path, lambda cell: "predicted" in loose(cell))
    records = [
        (n, [from_cell(cell.strip()) for cell in cells]) for n, cells in islice(stream, _MAX_RECORDS + 1)
    ]
    check_limit(path, len(records), _MAX_RECORDS, "rows")
    table = _CostTable(path, records, separator, decimal)
    for at, (_, cells) in enumerate(records):
        if set(_LIST_COLUMNS) <= set(map(loose, cells)):
            return table.as_list(at)
    return table.as_grid(rows)


class _CostTable:
    def __init__(self, path: Path, records: list[Record], separator: str, decimal: str | None) -> None:
        self.path, self.records, self.unit = path, records, "line" if separator else "row"
        self.style = NumberStyle((cell for _, cells in records for cell in cells), separator, decimal)

    def fault(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, {self.unit} {line}: {cause}")

    def cost(self, line: int, text: str, predicted: str, actual: str) -> float:
        try:
            if not text:
                raise ValueError("the cell is empty")
            return self.style.parse(text, set())
        except ValueError as cause:
            raise self.fault(
                line, f"the cost of predicting {predicted!r} when it is {actual!r}: {cause}."
            ) from None

    def fitted(self, record: Record, header: list[str]) -> list[str]:
        """The record's cells, one for each of the header's."""
        line, cells = record
        for column, cell in enumerate(cells):
            if cell and column and not (column < len(header) and header[column]):
                raise self.fault(
                    line, f"a surplus cell {cell!r} in column {column + 1}, which has no heading."
                )
        return (cells + [""] * len(header))[: len(header)]

    def as_list(self, at: int) -> Costs:
        line, header = self.records[at]
        headings = [loose(cell) for cell in header]
        for cell, heading in zip(header, headings, strict=True):
            if heading and (heading not in _LIST_COLUMNS + _REMARKS or headings.count(heading) > 1):
                raise self.fault(
                    line, f"a surplus column {cell!r}. A list has predicted, actual, cost and a note."
                )
        entries = []
        for record in self.records[at + 1 :]:
            cells = self.fitted(record, header)
            predicted, actual, text = (cells[headings.index(name)] for name in _LIST_COLUMNS)
            for heading, cell in zip(headings, cells, strict=True):
                if heading in _REMARKS and cell.isdecimal():
                    raise self.fault(record[0], f"the note is the number {cell}. Did a comma split the cost?")
            if not (predicted and actual):
                raise self.fault(record[0], "the predicted or the actual class is missing.")
            cost = self.cost(record[0], text, predicted, actual)
            entries.append((record[0], canonical(predicted), canonical(actual), cost))
        if not entries:
            raise InputError(f"{self.path}: the list is empty: there are no costs below the header.")

        names = list(dict.fromkeys(name for entry in entries for name in entry[1:3]))
        if len(entries) < len(names) * (len(names) - 1):  # Too few for so many classes: some are one.
            names = list({loose(name): name for name in reversed(names)}.values())[::-1]
        check_limit(self.path, len(names), MAX_CLASSES, "classes")
        spelt = list({name for entry in entries for name in entry[1:3]})
        index = dict(zip(spelt, positions(spelt, names), strict=True))
        values = np.full((len(names), len(names)), np.nan)
        for line, predicted, actual, cost in entries:
            if not np.isnan(values[index[predicted], index[actual]]):
                raise self.fault(line, f"a second cost for predicting {predicted!r} when it is {actual!r}.")
            values[index[predicted], index[actual]] = cost
        np.fill_diagonal(values, np.nan_to_num(values.diagonal(), posinf=np.inf, neginf=-np.inf))
        for i, j in np.argwhere(np.isnan(values)):
            raise InputError(
                f"{self.path}: the cost of predicting {names[i]!r} when it is {names[j]!r} is missing. "
                f"Only correct decisions may be left out. The list names {listing(names)}."
            )
        return values, names

    def as_grid(self, rows: str | None) -> Costs:
        (line, header), *body = self._grid_records()
        if corner := _CORNER.fullmatch(loose(header[0])):
            stated = corner[1] or corner[2]
            if rows not in (None, stated):
                raise self.fault(line, f"the corner says that the rows are {stated}, but --rows says {rows}.")
            rows = stated
        elif rows and loose(header[0]) in {"predicted", "actual"} - {rows}:
            raise self.fault(line, f"the first column is headed {header[0]!r}, but --rows says {rows}.")
        columns = [column for column, name in enumerate(header) if column and name]
        names = [canonical(header[column]) for column in columns]
        check_limit(self.path, len(names), MAX_CLASSES, "classes")
        row_names = [cells[0] for _, cells in body]
        order = positions(row_names, names)
        if sorted(order) != list(range(len(names))):
            raise self.fault(
                line,
                f"a grid names each class once along both edges, but the columns are {listing(names)} and "
                f"the rows are {listing(row_names)}. A list needs the columns predicted, actual and cost.",
            )
        if rows is None:
            raise self.fault(
                line,
                "the grid does not say which way round it is. Write predicted\\actual or actual\\predicted "
                "(rows first) in its corner, or give --rows predicted or --rows actual.",
            )
        values = np.empty((len(names), len(names)))
        for i, record in zip(order, body, strict=True):
            cells = self.fitted(record, header)
            for j, column in enumerate(columns):
                predicted, actual = (i, j) if rows == "predicted" else (j, i)
                values[predicted, actual] = self.cost(
                    record[0], cells[column], names[predicted], names[actual]
                )
        return values, names

    def _grid_records(self) -> list[Record]:
        """From the header on, and from the corner's column on."""
        cornered = [
            i for i, (_, cells) in enumerate(self.records) if any(_CORNER.fullmatch(loose(c)) for c in cells)
        ]
        wide = [i for i, (_, cells) in enumerate(self.records) if sum(map(bool, cells)) > 1]
        records = self.records[(cornered or wide or [len(self.records)])[0] :]
        if len(records) < 2:
            raise InputError(
                f"{self.path}: no costs found. Expected a list (predicted, actual, cost) or a grid."
            )
        margin = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in records)
        records = [(line, cells[margin:]) for line, cells in records]
        if not cornered and len(records[0][1]) == len(records) - 1 and records[0][1][0]:  # as R writes it
            records[0][1].insert(0, "")
        return records


def _read_weka(path: Path, classes: Sequence[str] | None, decimal: str | None) -> Costs:
    numbered = enumerate(lines_of(read_text(path)), start=1)
    records = [(n, cells) for n, line in numbered if (cells := line.partition("%")[0].split())]
    table = _CostTable(path, records, " ", decimal)
    if not records:
        raise InputError(f"{path}: the file holds only comments.")
    (line, sizes), *body = records
    if len(sizes) != 2 or sizes[0] != sizes[1] or not sizes[0].isdecimal():
        raise table.fault(line, f"expected the two equal sizes, such as '2 2', not {' '.join(sizes)!r}.")
    size = int(sizes[0])
    check_limit(path, size, MAX_CLASSES, "classes")
    if not classes:
        raise InputError(f"{path}: a Weka cost file has no class names. Give their order with --classes a,b.")
    if not size == len(classes) == len(body):
        raise table.fault(
            line, f"the size is {size}, with {len(body)} rows, for the classes {listing(classes)}."
        )
    names = [canonical(name) for name in classes]
    values = np.empty((size, size))
    for actual, (line, cells) in enumerate(body):
        if len(cells) != size:
            raise table.fault(line, f"{len(cells)} costs where {size} are expected.")
        values[:, actual] = [
            table.cost(line, cell, name, names[actual]) for cell, name in zip(cells, names, strict=True)
        ]
    return values, names
