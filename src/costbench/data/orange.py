"""Orange's .tab: a row of names, a row of types, a row of flags, then the data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from costbench.data.records import read_records
from costbench.data.sheet import DATE, NOMINAL, NUMERIC, Sheet, build_sheet, checked_names
from costbench.data.tables import read_table

_KINDS = {"c": NUMERIC, "continuous": NUMERIC, "t": DATE, "time": DATE}
_TYPE = re.compile(r"|[cdst]|continuous|discrete|string|text|time|.+ .+")
_FLAGS = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=\S*)( +|$))*")
_NO_ATTRIBUTE = {"meta", "m", "ignore", "i", "weight", "w"}


def read_orange(path: Path, expected: Sequence[str]) -> Sheet:
    records, _ = read_records(path, lambda _: True)
    top = list(islice(records, 3))
    types, flags = ([cell.strip().lower() for cell in cells] for _, cells in [*top, (0, []), (0, [])][1:3])
    # A row of flags that is blank is no record. One that is not has a gap, or names the class.
    has_flags = all(map(_FLAGS.fullmatch, flags)) and ({"", "class"} & {*flags} or len(flags) < len(types))
    flags = flags if has_flags else []
    if not (all(map(_TYPE.fullmatch, types)) and (flags or any(kind and " " not in kind for kind in types))):
        return read_table(path, expected)  # Plain tab-separated files use the same ending.
    names = checked_names(path, top[0][1])
    return replace(
        build_sheet(path, top[0][1], chain(top[3 if flags else 2 :], records)),
        kinds={name: _KINDS.get(kind, NOMINAL) for name, kind in zip(names, types, strict=False) if kind},
        ignored=tuple(n for n, flag in zip(names, flags, strict=False) if _NO_ATTRIBUTE & {*flag.split()}),
    )
