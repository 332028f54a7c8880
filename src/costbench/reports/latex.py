"""Tables for a paper. Each file is one `tabular` that needs only the booktabs package."""

import textwrap
import unicodedata
from pathlib import Path

from costbench.files import write_text
from costbench.reports import real_tables, tables
from costbench.study.questions import QUESTIONS, latex_tables
from costbench.study.results import Results

_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, these two would be read as arguments of the \\ before.
    "*": "{*}",
}


def escape(text: str) -> str:
    """Text that LaTeX will set as it is."""
    return "".join(_ESCAPES.get(character, character) for character in unicodedata.normalize("NFC", text))


def as_latex(table: tables.Table) -> str:
    """A table as a `tabular`."""
    sides = ["l" if i < table.text_columns else "r" for i in range(len(table.header))]

    def heading(text: str, side: str) -> str:
        """Stacked, so that a long name does not widen its column."""
        lines = textwrap.wrap(
            text.replace("_zero", " zero"), 12, break_long_words=False, break_on_hyphens=False
        )
        stacked = r"\\".join(map(escape, lines))
        return (
            rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
            if len(lines) > 1
            else stacked
        )

    header = " & ".join(map(heading, table.header, sides)) + r" \\"
    body = [" & ".join(map(escape, row)) + r" \\" for row in table.rows]
    opening = rf"\begin{{tabular}}{{{''.join(sides)}}}"
    return "\n".join([opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def build_table(name: str, results: Results) -> tables.Table:
    """One of the tables that `study.questions` names."""
    module = real_tables if name in QUESTIONS["real_costs"].latex_tables else tables
    return getattr(module, name)(results)


def write_latex_tables(results: Results, folder: Path) -> None:
    """Write a .tex file for each table of the study's questions."""
    for name in latex_tables(results.questions):
        write_text(folder / f"{name}.tex", as_latex(build_table(name, results)))
