r"""Text with mathematics in it, for figures and LaTeX tables.

In *marked* text, formulas stand between dollar signs, and any other dollar sign is written `\$`.
Matplotlib reads this as it is.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from costbench.common.errors import InputError

# What cannot be broken: a dollar sign that is text, a formula, or any one character.
_ATOM = re.compile(r"\\\$|\$(?:\\.|[^$\\])+\$|.", re.DOTALL)
# Where a line may end, best first. Each is matched against the characters before and after the break.
_BREAKS = [" ", "[-=/,]", "_|[a-z][A-Z]", "."]


class Markup:
    """Marks texts, in which the formulas of `math_labels` are the only mathematics.

    `labels` are all labels, so that a plain one stays text even if one with mathematics is a part of it.
    """

    def __init__(self, labels: Iterable[str] = (), math_labels: Iterable[str] = ()) -> None:
        self._marked = {label: label.replace("$", r"\$") for label in ["$", *labels] if "$" in label}
        self._marked |= {label: checked_maths(label) for label in math_labels if "$" in label}
        longest_first = sorted(self._marked, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda label: self._marked[label[0]], text)


def checked_maths(label: str) -> str:
    """The label, if its mathematics can be set."""
    from matplotlib.mathtext import MathTextParser  # Slow to import, and most tables have no need of it.

    if "$" in atoms(label):
        raise InputError(
            f"The label '{label}' has a dollar sign that encloses no mathematics. Write \\$ to show one."
        )
    try:
        MathTextParser("path").parse(label)
    except ValueError as error:
        symbol = re.search(r"Unknown symbol: (\\\w+)", str(error))  # The rest is the parser's grammar.
        cause = f"{symbol[1]} is unknown" if symbol else "look for a missing brace or argument"
        raise InputError(f"The label '{label}' has mathematics that cannot be set: {cause}.") from error
    return label


def atoms(marked: str) -> list[str]:
    """The characters and the whole formulas of a marked text."""
    return _ATOM.findall(marked)


def is_formula(atom: str) -> bool:
    """Whether one of `atoms` is mathematics."""
    return atom.startswith("$")


def wrap(marked: str, room: float, length: Callable[[str], float], break_words: bool = True) -> list[str]:
    """A marked text as lines whose `length` is within `room`. A formula is never broken.

    A word that is too long is broken at a sign or a capital if it has one, and otherwise anywhere.
    """

    def pieces(text: str, breaks: Sequence[str]) -> Iterator[str]:
        if not breaks or length(text.rstrip()) <= room:
            yield text
            return
        for piece in _split_after(text, breaks[0]):
            yield from pieces(piece, breaks[1:])

    lines: list[str] = []
    for paragraph in marked.split("\n"):
        line = ""
        for piece in pieces(paragraph, _BREAKS if break_words else _BREAKS[:1]):
            if line and length((line + piece).rstrip()) > room:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line.rstrip())
    return lines


def _split_after(marked: str, pattern: str) -> list[str]:
    pieces = [""]
    for atom, following in pairwise([*atoms(marked), ""]):
        pieces[-1] += atom
        if re.match(pattern, atom + following):
            pieces.append("")
    return [piece for piece in pieces if piece]
