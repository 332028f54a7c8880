"""The file that `predict` writes, in the format that its name asks for."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa

from costbench.common.errors import InputError
from costbench.common.files import atomic, check_replaceable, write_columns, write_rows

Columns = dict[str, Any]  # some rows of the table: lists of text, or arrays

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": ",", "": ","}
_REASON_COLUMN = re.compile(r"reason_\d+|would_change")
_OUR_COLUMN = re.compile(r"note|(expected_cost|expected_saving|probability|rank)(_.*)?", re.DOTALL)
_WORKBOOK_ROWS = 2**20 - 1


def format_of(path: Path) -> str:
    """The ending that says how to write the file, without any .gz."""
    name = path.name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    if ending in _SEPARATORS or name.endswith((".parquet", ".xlsx")):
        return ending
    raise InputError(f"{path}: --out must end in .csv, .csv.gz, .tsv, .parquet or .xlsx.")


def write_table(path: Path, parts: Iterator[Columns], guard: bool) -> None:
    """Write all of the parts or nothing. A file that `predict` did not write is not replaced."""
    first = next(parts)
    check_replaceable(path, lambda old: _is_ours(_header_of(old), list(first)), writer="predict")
    ending, parts = format_of(path), chain([first], parts)
    with atomic(path) as draft:
        if ending == ".parquet":
            _write_parquet(draft, first, parts)
        elif ending == ".xlsx":
            _write_workbook(draft, parts, path)
        else:
            with _open_text(draft, "w", is_gzipped=_is_gzipped(path)) as file:
                write_text_table(file, parts, guard, _SEPARATORS[ending])


def write_text_table(file: TextIO, parts: Iterable[Columns], guard: bool, separator: str = ",") -> None:
    """Write CSV or TSV. With `guard`, text that a spreadsheet would run gets a leading apostrophe."""
    for number, columns in enumerate(parts):
        if not number:
            write_rows(file, [list(columns)], guard, separator)
        write_columns(file, columns.values(), guard, separator)


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open_text(path: Path, mode: str, is_gzipped: bool) -> Any:
    opener: Any = gzip.open if is_gzipped else open
    return opener(path, f"{mode}t", encoding="utf-8", newline="")


def _write_parquet(path: Path, first: Columns, parts: Iterable[Columns]) -> None:
    from pyarrow import parquet

    def type_of(column: Any) -> pa.DataType:
        is_number = isinstance(column, np.ndarray) and column.dtype.kind in "iuf"
        return pa.from_numpy_dtype(column.dtype) if is_number else pa.string()

    schema = pa.schema([(name, type_of(column)) for name, column in first.items()])
    with parquet.ParquetWriter(path, schema) as writer:
        for columns in parts:
            arrays = [pa.array(columns[field.name], field.type, from_pandas=True) for field in schema]
            writer.write_table(pa.table(arrays, schema=schema))


def _write_workbook(draft: Path, parts: Iterable[Columns], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("decisions")

    def as_cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value if np.isfinite(value) else None
        # A workbook cannot hold control characters, and spells them in this way.
        text = ILLEGAL_CHARACTERS_RE.sub(lambda control: f"_x{ord(control[0]):04X}_", value)
        cell = Cell(sheet, row=1, column=1, value=text)
        cell.data_type = "s"  # Text that starts with = stays text.
        return cell if value else None

    kept, n_rows = [], 0
    for columns in parts:
        kept.append(columns)
        n_rows += len(columns["decision"])
        if n_rows > _WORKBOOK_ROWS:
            raise InputError(
                f"{path}: a workbook holds at most {_WORKBOOK_ROWS:,} rows. Write .csv or .parquet."
            )
    sheet.append(list(map(as_cell, kept[0])))
    for columns in kept:
        lists = (each if isinstance(each, list) else each.tolist() for each in columns.values())
        for row in zip(*lists, strict=True):
            sheet.append(list(map(as_cell, row)))
    workbook.save(draft)


def _header_of(path: Path) -> list[str]:
    """An existing file's column names. Empty if it is no table of the format that its name says."""
    ending = format_of(path)
    try:
        if ending == ".parquet":
            from pyarrow import parquet

            return parquet.read_schema(path).names
        if ending == ".xlsx":
            from openpyxl import load_workbook

            with path.open("rb") as content:
                # A workbook with a second sheet holds the user's work, so that is an error too.
                (sheet,) = load_workbook(content, read_only=True).worksheets
                return list(map(str, next(sheet.values)))
        with _open_text(path, "r", _is_gzipped(path)) as file:
            return next(csv.reader(file, delimiter=_SEPARATORS[ending]))
    except Exception:  # Another kind of file can surface as any error of these libraries.
        return []


def _is_ours(header: Sequence[str], new_header: Sequence[str]) -> bool:
    """Whether `predict` wrote a table. A user's may have `decision` too, but other columns after it."""
    if "decision" not in header:
        return False
    at = header.index("decision")
    scores = [name for name in header[at + 1 :] if not _REASON_COLUMN.fullmatch(name)]
    if not all(map(_OUR_COLUMN.fullmatch, scores)):
        return False
    has_same_inputs = header[:at] == new_header[: new_header.index("decision")]
    return "expected_cost" in header or (has_same_inputs and scores == ["note"])
