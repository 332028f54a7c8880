"""Tables for a paper. Each file is one `tabular` that needs only the booktabs package."""

import textwrap
import unicodedata
from importlib import import_module
from pathlib import Path

from costbench.files import write_text
from costbench.reports import tables
from costbench.study.questions import QUESTIONS, latex_tables
from costbench.study.results import Results

_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "[": "{[}",  # At the start of a row, these two would be read as arguments of the \\ before.
    "*": "{*}",
}
PAGE_WIDTH = 469  # points: 6.5 inches
# By font size: about the width of a character, and the space on each side of a column, in points.
_SIZES = {"normalsize": (5.0, 6), "small": (4.6, 4), "footnotesize": (4.25, 3), "scriptsize": (3.85, 2)}


def escape(text: str) -> str:
    """Text that LaTeX will set as it is."""
    return "".join(_ESCAPES.get(character, character) for character in unicodedata.normalize("NFC", text))


def as_latex(table: tables.Table) -> str:
    """A table as a `tabular`, in the largest font that lets it fit a page's width."""
    sides = ["l" if i < table.text_columns else "r" for i in range(len(table.header))]
    lengths = [max((len(row[i]) for row in table.rows), default=0) for i in range(len(sides))]
    # Stacked, so that a long heading does not widen its column.
    headings = [
        textwrap.wrap(text, max(length, 8), break_long_words=False, break_on_hyphens=False)
        for text, length in zip(table.header, lengths, strict=True)
    ]
    characters = sum(max([length, *map(len, lines)]) for length, lines in zip(lengths, headings, strict=True))
    fitting = (
        size
        for size, (character, padding) in _SIZES.items()
        if characters * character + 2 * padding * len(sides) <= PAGE_WIDTH
    )
    size = next(fitting, "scriptsize")
    body = table.styled(escape, lambda text: rf"\textbf{{{text}}}")
    lines = [
        rf"{{\{size}\setlength{{\tabcolsep}}{{{_SIZES[size][1]}pt}}%",
        rf"\begin{{tabular}}{{{''.join(sides)}}}",
        r"\toprule",
        " & ".join(map(_heading, headings, sides)) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    return "\n".join(lines) + "\n"


def _heading(lines: list[str], side: str) -> str:
    stacked = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}" if len(lines) > 1 else stacked


def build_table(name: str, results: Results) -> tables.Table:
    """One of the tables that `study.questions` names."""
    homes = (item for question in QUESTIONS.values() for item in question.tables_by_module.items())
    module = next((module for module, names in homes if name in names), "tables")
    return getattr(import_module(f"costbench.reports.{module}"), name)(results)


def write_latex_tables(results: Results, folder: Path) -> None:
    """Write a .tex file for each table of the study's questions."""
    for name in latex_tables(results.questions):
        write_text(folder / f"{name}.tex", as_latex(build_table(name, results)))
