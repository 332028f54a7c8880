"""Which of a workbook's sheets hold the table.

One sheet is read without asking only if no other could hold more of the table's rows. Sheets with the same
columns may be months, or training and test rows, or a backup, so only the user can put them together.
"""

import shlex
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from costbench.common.errors import InputError, counted, listing, unknown
from costbench.common.names import name_key, positions
from costbench.readers.missing import is_missing_number
from costbench.readers.numbers import values_by_mark
from costbench.readers.records import TOP_ROWS, IsHeading, Record

_WORDS, _FIGURES = "words", "figures"  # Figures are numbers, dates and times.
_MOST_WORDS = 5  # in a heading. With more it is a sentence.


class SheetChoice(NamedTuple):
    """The sheets that the user has named, and the option that names them."""

    names: Sequence[str] = ()
    option: str = "--sheet"
    target: str = ""  # a column that the rows need, beside those that find the header


UNCHOSEN = SheetChoice()


class Worksheet(NamedTuple):
    """One of a workbook's sheets that is not empty."""

    name: str
    is_hidden: bool
    n_rows: int
    top: list[Record]

    def __str__(self) -> str:
        return f"{self.name!r} ({counted(self.n_rows, 'row')}{', hidden' if self.is_hidden else ''})"


class Outline:
    """The top of a sheet, parted at the row with the most headings. Without one, it is all body."""

    def __init__(self, sheet: Worksheet, is_heading: IsHeading) -> None:
        self.sheet = sheet
        self.rows = [cells for _, cells in sheet.top]
        fits = [(len(_keys(list(filter(is_heading, row)))), len(_keys(row))) for row in self.rows]
        self.n_headings, _ = max(fits)
        position = fits.index(max(fits)) if self.n_headings else -1
        self.header = self.rows[position] if self.n_headings else []
        self.names = _keys(self.header)
        self.above = self.rows[: max(position, 0)]
        self.body = self.rows[position + 1 :]
        self.columns = [list(column) for column in zip_longest(*self.body, fillvalue="")]
        filled = [i for row in (self.header, *self.body) for i, cell in enumerate(row) if cell.strip()]
        self.span = range(min(filled), max(filled) + 1)
        # The cells below the first heading.
        at = next((i for i, cell in enumerate(self.header) if is_heading(cell)), 0)
        self.values = [row[at] for row in self.body if len(row) > at and row[at]]
        self.starts_with_heading = bool(self.header) and at == self.span.start

    @property
    def has_each_class_once(self) -> bool:
        """As a summary has, where cases repeat them."""
        values = self.values
        is_short = self.n_headings == 1 and self.sheet.n_rows <= TOP_ROWS
        return is_short and len(set(values)) == len(values) and (len(values) <= 2 or _kind(values) == _WORDS)


def table_sheets(
    path: Path, sheets: list[Worksheet], is_heading: IsHeading, width: int | None, choice: SheetChoice
) -> list[Outline]:
    """The sheets that the user has named, or else the only one that can hold the table.

    `width` is the number of columns, for a table without a header.
    """
    if choice.names:
        return [Outline(sheet, is_heading) for sheet in _named(path, sheets, choice)]
    outlines = [Outline(sheet, is_heading) for sheet in sheets]
    if width:
        found = [outline for outline in outlines if len(outline.span) == width] or outlines
    else:
        found = _with_most_headings(outlines)
    found = _without_undecided(_with_further_rows(found, outlines), choice.target)
    if len(found) == 1:
        return found
    names = [outline.sheet.name.replace(",", "\\,") for outline in found]
    advice = f"Name the one that you mean, as in {choice.option} {shlex.quote(names[0])}."
    if width or any(outline.n_headings for outline in found):
        advice += f" If they are parts of one table, give {choice.option} {shlex.quote(','.join(names))}."
    else:
        advice += " None has a column of the expected name, so check its spelling too."
    raise _question(path, found, advice)


def possible_sheets(sheets: list[Worksheet], is_heading: IsHeading, target: str) -> list[Worksheet]:
    """Those that may hold rows of a table with a header."""
    outlines = [Outline(sheet, is_heading) for sheet in sheets]
    found = _with_further_rows(_with_most_headings(outlines), outlines)
    return [outline.sheet for outline in _without_undecided(found, target)]


def only_sheet(path: Path, sheets: list[Worksheet], is_heading: IsHeading) -> Worksheet:
    """The one sheet with a heading, for a small table such as the costs, which looks like a summary."""

    def is_short_heading(cell: str) -> bool:
        return len(cell.split()) <= _MOST_WORDS and is_heading(cell)

    outlines = [Outline(sheet, is_short_heading) for sheet in sheets]
    found = _with_further_rows([outline for outline in outlines if outline.n_headings] or outlines, outlines)
    if len(found) > 1:
        raise _question(path, found, "Save the table that you mean as a file of its own.")
    return found[0].sheet


def under_header_of(table: Outline, other: Outline, records: list[Record]) -> list[Record]:
    """The `other` sheet's records, below the table's header if they go on without one."""
    if not (table.header and not other.n_headings and _goes_on(table, other, other.rows[:1])):
        return records
    shift = _shift(table, other)
    return [(0, [""] * shift + table.header[max(-shift, 0) :]), *records]


def _named(path: Path, sheets: list[Worksheet], choice: SheetChoice) -> list[Worksheet]:
    names = [sheet.name for sheet in sheets]
    found = positions(choice.names, names)
    for name, position in zip(choice.names, found, strict=True):
        if position < 0:
            raise unknown("sheet", name, names, str(path))
        if found.count(position) > 1:
            raise InputError(f"{path}: {choice.option} names the sheet {name!r} twice.")
    return [sheets[position] for position in found]


def _question(path: Path, found: list[Outline], advice: str) -> InputError:
    sheets = [outline.sheet for outline in found]
    hidden = [sheet.name for sheet in sheets if sheet.is_hidden]
    remark = f" The workbook hides {listing(hidden)}." if hidden else ""
    return InputError(
        f"{path}: the table's rows could be on any of the sheets {listing(sheet.name for sheet in sheets)}."
        f"{remark} {advice}"
    )


def _with_most_headings(outlines: list[Outline]) -> list[Outline]:
    most = max((outline.n_headings for outline in outlines), default=0)
    best = [outline for outline in outlines if outline.n_headings == most]
    return [outline for outline in best if not _only_mentions(outline, best)] or best


def _without_undecided(found: list[Outline], target: str) -> list[Outline]:
    """Without the sheets that lack the target and have no column of their own, as new cases do."""
    labelled = [outline for outline in found if name_key(target) in outline.names]
    return [
        outline
        for outline in found
        if outline in labelled or not any(outline.names and outline.names < own.names for own in labelled)
    ]


def _only_mentions(outline: Outline, others: list[Outline]) -> bool:
    """Whether a sheet with a heading is about a table, as notes, a summary and a data dictionary are."""
    if outline.n_headings != 1:
        return bool(outline.n_headings) and not outline.body
    if outline.has_each_class_once:
        return True
    is_below_a_header = any(len(_keys(row)) >= len(outline.names) for row in outline.above)
    listed = _keys(outline.values) | _keys([cell for row in outline.above for cell in row])
    names = [other.names for other in others if other is not outline]
    return is_below_a_header and any(len(listed & own) >= min(len(own), TOP_ROWS) / 2 for own in names)


def _with_further_rows(found: list[Outline], outlines: list[Outline]) -> list[Outline]:
    """The sheets that were found, and any others that may hold rows of theirs, in the workbook's order."""
    return [
        outline
        for outline in outlines
        if outline in found or any(_may_hold_rows_of(table, outline) for table in found)
    ]


def _may_hold_rows_of(table: Outline, other: Outline) -> bool:
    is_by_class = other.has_each_class_once and other.starts_with_heading and not table.starts_with_heading
    if is_by_class and other.names < table.names:  # such as the means of the numeric columns
        return False
    if other.n_headings:
        has_most_headings = other.n_headings > max(table.n_headings / 2, 1)
        return bool(other.body) and (has_most_headings or _shares_most(table.names, other.names))
    for names in map(_keys, other.rows[:-1]):
        if _shares_most(table.names, names):
            # With no name of its own, it only lacks the target, as rows that are yet to be decided do.
            return not names <= table.names
    return _goes_on(table, other, other.rows[:1]) or (
        _goes_on(table, other, other.rows[1:]) and _shares_a_value(table, other, other.rows[1:])
    )


def _shares_most(names: set[str], others: set[str]) -> bool:
    return len(names & others) > len(names) / 2


def _goes_on(table: Outline, other: Outline, rows: list[list[str]]) -> bool:
    """Whether some of the `other` sheet's rows have words and figures where the table has them."""
    kinds = [(_kind(own), _kind(cells)) for own, cells in _side_by_side(table, other, rows)]
    alike = [kind for own, kind in kinds if kind and kind == own]
    n_unlike = sum(bool(kind) and kind != own for own, kind in kinds)
    is_alike = len(alike) >= max(len(table.span) / 2, 4 * n_unlike, min(len(table.span), 2))
    return is_alike and (_FIGURES in alike or _shares_a_value(table, other, rows))


def _shares_a_value(table: Outline, other: Outline, rows: list[list[str]]) -> bool:
    return any(_keys(own) & _keys(cells) for own, cells in _side_by_side(table, other, rows))


def _side_by_side(table: Outline, other: Outline, rows: list[list[str]]) -> list[tuple[list[str], list[str]]]:
    """Each of the table's columns, and what some of the `other` sheet's rows have in its place."""
    shift = _shift(table, other)
    own: list[list[str]] = [[]] * shift + table.columns[max(-shift, 0) :]
    return list(zip_longest(own, map(list, zip_longest(*rows, fillvalue="")), fillvalue=[]))


def _shift(table: Outline, other: Outline) -> int:
    """How many columns further right the other sheet has the table, if it has another margin."""
    return other.span.start - table.span.start if len(other.span) == len(table.span) else 0


def _kind(cells: list[str]) -> str:
    """What most of a column's cells are. An empty column has no kind."""
    kinds = [
        _FIGURES if _is_figure(cell) else _WORDS for cell in cells if not is_missing_number(cell.strip())
    ]
    return mode(kinds) if kinds else ""


def _is_figure(cell: str) -> bool:
    return bool(values_by_mark(cell.strip())) or (
        any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))
    )


def _keys(cells: list[str]) -> set[str]:
    return {name_key(cell) for cell in cells if cell.strip()}
