"""Which of an archive's files may hold the table. They are told apart as a workbook's sheets are."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from costbench.common.errors import InputError
from costbench.common.names import positions
from costbench.readers.delimited import DelimitedText
from costbench.readers.records import TOP_ROWS, IsHeading
from costbench.readers.sheet import Sheet
from costbench.readers.sheet_choice import SheetChoice, Worksheet, possible_sheets
from costbench.readers.statistical import ENDINGS
from costbench.readers.tables import is_one_of
from costbench.readers.text import opening_of, plain_name, suffix_by_content
from costbench.readers.workbook import WORKBOOK_ENDINGS, Workbook, is_workbook

Read = Callable[[Path], Sequence[Sheet]]

_TABLES = {".csv", ".tsv", ".tab", ".arff", ".data", ".test", ".parquet", ".pq", *WORKBOOK_ENDINGS, *ENDINGS}


def possible_members(
    files: Mapping[str, Path], read: Read, wanted: Sequence[str], choice: SheetChoice
) -> list[str]:
    """The names of the files that may hold rows with the `wanted` columns."""
    found = [name for name, file in files.items() if not wanted or _may_have(file, read, wanted)]
    if len(found) < 2:
        return found
    is_heading = is_one_of(wanted)
    tops = {}
    for name in found:
        with suppress(InputError):  # Nothing rules out a file that cannot even be opened.
            tops[name] = _tops(files[name], read, is_heading, choice)
    possible = possible_sheets([top for own in tops.values() for top in own], is_heading, choice.target)
    return [name for name in found if name not in tops or any(top in possible for top in tops[name])] or found


def _may_have(file: Path, read: Read, wanted: Sequence[str]) -> bool:
    """Whether a file has most of the columns. A table with a fault may well be the one that is meant."""
    try:
        names = list(read(file)[0].cells)
    except InputError:
        if Path(plain_name(file)).suffix.lower() in _TABLES or suffix_by_content(file):
            return True
        text = opening_of(file).replace(b"\0", b"").decode(errors="ignore")  # UTF-16 has those NULs.
        names = [cell.strip('"\ufeff ') for cell in re.split(r"[,;|\t\r\n]", text)]
        names = list({name.lower() for name in [*names, *text.partition("\n")[0].split()]})
    return sum(position >= 0 for position in positions(wanted, names)) > len(wanted) / 2


def _tops(file: Path, read: Read, is_heading: IsHeading, choice: SheetChoice) -> list[Worksheet]:
    """The first rows of each of a file's tables. If the user has named sheets, only those count."""
    if is_workbook(file):
        sheets = Workbook(file).sheets
        return [
            sheet for sheet in sheets if not choice.names or positions([sheet.name], choice.names) != [-1]
        ]
    if choice.names:
        return []
    try:
        sheet = read(file)[0]
    except InputError:
        if suffix_by_content(file):
            raise
        top = DelimitedText(file, is_heading, None, in_blocks=True).top
    else:
        columns = sheet.keep(np.arange(min(len(sheet.lines), TOP_ROWS))).cells
        rows = zip(*([name, *cells.to_list()] for name, cells in columns.items()), strict=True)
        top = list(enumerate(map(list, rows)))
    n_rows = len(top) + (len(top) >= TOP_ROWS)  # or more
    return [Worksheet(str(file), False, n_rows, top)] if top else []
