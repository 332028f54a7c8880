"""Orange's .tab: a row of names, a row of types, a row of flags, then the data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from costbench.data.records import Record, read_records
from costbench.data.sheet import DATE, NOMINAL, NUMERIC, Sheet, build_sheet, checked_names
from costbench.data.tables import read_table

_KINDS = {"c": NUMERIC, "continuous": NUMERIC, "t": DATE, "time": DATE}
_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|.+ .+")
_FLAGS = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=\S*)( +|$))*")
_IGNORING_FLAGS = {"meta", "m", "ignore", "i", "weight", "w"}


def read_orange(path: Path, expected: Sequence[str]) -> Sheet:
    """Read an Orange file, or a plain tab-separated table, which has the same file ending."""
    records, _ = read_records(path, lambda _: True)
    top = list(islice(records, 3))
    types = _keywords(top, 1)
    flags = _keywords(top, 2)
    if not _is_flag_row(flags, len(types)):
        flags = []  # A blank row of flags is no record, so the third record is already data.
    if not _is_type_row(types, has_flags=bool(flags)):
        return read_table(path, expected)

    _, header = top[0]
    names = checked_names(path, header)
    header_rows = 3 if flags else 2
    body = chain(top[header_rows:], records)
    kinds = {name: _KINDS.get(kind, NOMINAL) for name, kind in zip(names, types, strict=False) if kind}
    ignored = [name for name, flag in zip(names, flags, strict=False) if _IGNORING_FLAGS & set(flag.split())]
    return replace(build_sheet(path, header, body), kinds=kinds, ignored=tuple(ignored))


def _keywords(top: list[Record], position: int) -> list[str]:
    """One record's cells in lower case, or none if the file ends before it."""
    if position >= len(top):
        return []
    _, cells = top[position]
    return [cell.strip().lower() for cell in cells]


def _is_flag_row(cells: list[str], n_columns: int) -> bool:
    if not all(map(_FLAGS.fullmatch, cells)):
        return False
    # Data such as "c" and "m" could pass for flags, but real flags leave a gap or name the class.
    return "" in cells or "class" in cells or len(cells) < n_columns


def _is_type_row(cells: list[str], has_flags: bool) -> bool:
    if not all(map(_TYPE.fullmatch, cells)):
        return False
    # A type may be blank or a list of levels, as data may be. So it takes a keyword or flags to be sure.
    return has_flags or any(cell and " " not in cell for cell in cells)
