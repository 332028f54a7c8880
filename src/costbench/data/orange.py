"""Orange's .tab: a row of names, a row of types, a row of flags, then the data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from costbench.data.records import delimited_records
from costbench.data.sheet import DATE, NOMINAL, NUMERIC, Sheet, build_sheet, checked_names
from costbench.data.tables import read_table
from costbench.data.text import lines_of, read_text

_KINDS = {"c": NUMERIC, "continuous": NUMERIC, "t": DATE, "time": DATE}
_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|.+ .+")
_FLAGS = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=\S*)( +|$))*")
_NO_ATTRIBUTE = {"meta", "m", "ignore", "i", "weight", "w"}


def read_orange(path: Path, expected: Sequence[str]) -> Sheet:
    text = read_text(path)
    top = [[cell.strip() for cell in line.split("\t")] for line in islice(lines_of(text), 3)]
    types, flags = ([cell.lower() for cell in row] for row in [*top, [], []][1:3])
    if not (any(types) and all(map(_TYPE.fullmatch, types)) and all(map(_FLAGS.fullmatch, flags))):
        return read_table(path, expected)  # Plain tab-separated files use the same ending.
    names = checked_names(path, top[0])
    records = (record for record in delimited_records(path, text, "\t") if record[0] > 3)
    return replace(
        build_sheet(path, top[0], records),
        kinds={name: _KINDS.get(kind, NOMINAL) for name, kind in zip(names, types, strict=False) if kind},
        ignored=tuple(
            name for name, flag in zip(names, flags, strict=False) if _NO_ATTRIBUTE & {*flag.split()}
        ),
    )
