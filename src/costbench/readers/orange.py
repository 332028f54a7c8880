"""Orange's .tab: a row of names, a row of types, a row of flags, then the data."""

import re
from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from costbench.readers.declared import Attribute, declared_sheet
from costbench.readers.records import Record, as_strict_csv, read_delimited, records_of
from costbench.readers.sheet import DATE, NOMINAL, NUMERIC, Sheet
from costbench.readers.tables import read_table

_KINDS = {"": "", "c": NUMERIC, "continuous": NUMERIC, "t": DATE, "time": DATE}
_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|.+ .+")
_FLAGS = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=\S*)( +|$))*")
_WEIGHT_FLAGS = {"weight", "w"}
_IGNORING_FLAGS = {"meta", "m", "ignore", "i", *_WEIGHT_FLAGS}
_MISSING = {"?", "~", ".", "NA", "nan"}


def read_orange(path: Path, expected: Sequence[str]) -> Sheet:
    """Read an Orange file, or a plain tab-separated table, which has the same file ending."""
    content, separator = read_delimited(path, lambda _: False)
    records = records_of(path, as_strict_csv(content, separator), separator)
    top = list(islice(records, 3))
    types = _keywords(top, 1)
    flags = _keywords(top, 2)
    if not _is_flag_row(flags, len(types)):
        flags = []  # A blank row of flags is no record, so the third record is already data.
    if not types or not _is_type_row(types, has_flags=bool(flags)):
        (sheet,) = read_table(path, expected)
        return sheet

    (_, header), (_, declared) = top[:2]
    attributes = []
    markers = []
    for name, kind, flag in list(zip_longest(header, declared, flags, fillvalue=""))[: len(header)]:
        is_ignored = not name.strip() or bool(_IGNORING_FLAGS & set(flag.split()))
        is_weight = bool(_WEIGHT_FLAGS & set(flag.split()))
        own_kind = _KINDS.get(kind.strip().lower(), NOMINAL)
        attributes.append(Attribute(name, own_kind, is_ignored=is_ignored, is_weight=is_weight))
        markers.append(_MISSING - set(kind.split()) | {"?"})  # A listed level is no marker.

    def without_markers(cells: list[str]) -> list[str]:
        known = ["" if cell.strip() in own else cell for cell, own in zip(cells, markers, strict=False)]
        return known + cells[len(markers) :]

    body = chain(top[3 if flags else 2 :], records)
    return declared_sheet(path, attributes, ((line, without_markers(cells)) for line, cells in body))


def _keywords(top: list[Record], position: int) -> list[str]:
    """One record's cells in lower case, or none if the file ends before it."""
    if position >= len(top):
        return []
    _, cells = top[position]
    return [cell.strip().lower() for cell in cells]


def _is_flag_row(cells: list[str], n_columns: int) -> bool:
    if not all(map(_FLAGS.fullmatch, cells)):
        return False
    # Data such as "c" and "m" could pass for flags, but real flags leave a cell empty or name the class.
    return "" in cells or "class" in cells or len(cells) < n_columns


def _is_type_row(cells: list[str], has_flags: bool) -> bool:
    if not all(map(_TYPE.fullmatch, cells)):
        return False
    # A type may be blank or a list of levels, as data may be. So it takes a keyword or flags to be sure.
    return has_flags or any(cell and " " not in cell for cell in cells)
