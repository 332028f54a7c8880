"""Tables for a paper. Each file is one `tabular` that needs only the booktabs package."""

import math
from collections.abc import Iterable
from dataclasses import replace

from costbench.study.findings.markup import Markup, wrap
from costbench.study.findings.writing import tables
from costbench.study.findings.writing.latex_text import escape, fallback_commands, printed_length

PAGE_WIDTH = 469  # points: 6.5 inches
# By font size: about the width of a character, and the space on each side of a column, in points.
_SIZES = {"normalsize": (5.0, 6), "small": (4.6, 4), "footnotesize": (4.25, 3), "scriptsize": (3.85, 2)}
_CELL_LENGTHS = (math.inf, 60, 40, 25)  # characters: a longer name is stacked, if no font is small enough


def as_latex(
    table: tables.Table,
    width: float | None = None,
    labels: Iterable[str] = (),
    math_labels: Iterable[str] = (),
) -> str:
    """A table as a `tabular`, in the largest font that fits `width` inches, or failing that a page's width.

    `labels` are all methods' labels, and `math_labels` those that hold mathematics.
    """
    markup = Markup(labels, math_labels)
    header = list(map(markup, table.header))
    rows = [list(map(markup, row)) for row in table.rows]
    for length in _CELL_LENGTHS:
        stacked = _stack(replace(table, header=header, rows=rows), length)
        if size := _largest_size(stacked, PAGE_WIDTH):
            break
    if width:
        size = _largest_size(stacked, 72.27 * width) or size
    return _tabular(stacked, size or "scriptsize")


def _stack(table: tables.Table, length: float) -> tables.Table:
    """With line breaks in names over `length`, and in headings, so that none widens its column."""

    def broken(text: str, room: float) -> str:
        lines = wrap(text, room, printed_length, break_words=False)
        longest_word = max(room, length / 3, 13)
        return "\n".join(wrap("\n".join(lines), longest_word, printed_length))

    n = table.text_columns
    rows = [[*(broken(name, length) for name in row[:n]), *row[n:]] for row in table.rows]
    rooms = [max(_longest(row[i] for row in rows), 8) for i in range(len(table.header))]
    return replace(table, header=list(map(broken, table.header, rooms)), rows=rows)


def _longest(cells: Iterable[str]) -> float:
    return max((printed_length(line) for cell in cells for line in cell.split("\n")), default=0)


def _largest_size(table: tables.Table, points: float) -> str | None:
    characters = sum(map(_longest, zip(table.header, *table.rows, strict=True)))
    fitting = (
        size
        for size, (character, padding) in _SIZES.items()
        if characters * character + 2 * padding * len(table.header) <= points
    )
    return next(fitting, None)


def _tabular(table: tables.Table, size: str) -> str:
    sides = ["l" if i < table.text_columns else "r" for i in range(len(table.header))]
    header = [_cell(text, side, "b") for text, side in zip(table.header, sides, strict=True)]
    body = table.styled(lambda text: _cell(text, "l", "t"), lambda text: rf"\textbf{{{text}}}")
    lines = [
        rf"\begin{{tabular}}{{{''.join(sides)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    opening = rf"{{\{size}\setlength{{\tabcolsep}}{{{_SIZES[size][1]}pt}}%"
    return "\n".join([opening, *fallback_commands("".join(lines)), *lines]) + "\n"


def _cell(marked: str, side: str, level: str) -> str:
    """`level` says whether its top or its bottom line is level with the rest of the row."""
    text = r"\\".join(map(escape, marked.split("\n")))
    return rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}" if "\n" in marked else text
