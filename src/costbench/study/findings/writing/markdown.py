"""Text, tables and answers in Markdown."""

import re
from collections.abc import Iterable

from costbench.study.findings.markup import Markup, atoms, is_formula
from costbench.study.findings.writing.tables import Table

_SIGNS = re.compile(r"([\\`*\[\]|$~]|(?<!\w)_|_(?!\w))")  # Underscores inside a word are safe as they are.
_IN_FORMULAS = str.maketrans({"|": r"\vert ", "<": r"\lt ", "*": r"\ast "})


class Markdown:
    """Writes text so that it shows as it is. The formulas of `math_labels` are the only mathematics."""

    def __init__(self, labels: Iterable[str] = (), math_labels: Iterable[str] = ()) -> None:
        self._mark = Markup(labels, math_labels)

    def text(self, text: str) -> str:
        written = plain = ""
        for atom in atoms(self._mark(text)):
            if is_formula(atom):
                written += _escape(plain) + atom.translate(_IN_FORMULAS)
                plain = ""
            else:
                plain += atom[-1]  # A dollar sign comes with a backslash.
        return written + _escape(plain)

    def table(self, table: Table) -> str:
        if not table.rows:
            return "This study has no rows for this table."
        rule = ["---" if i < table.text_columns else "--:" for i in range(len(table.header))]
        body = table.styled(self.text, lambda text: f"**{text}**")
        lines = [list(map(self.text, table.header)), rule, *body]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

    def answer(self, sentences: list[str]) -> str:
        """A paragraph whose first sentence is bold."""
        first, *rest = map(self.text, sentences)
        return " ".join([f"**{first}**", *rest])


def _escape(text: str) -> str:
    return _SIGNS.sub(r"\\\1", text).replace("&", "&amp;").replace("<", "&lt;")
