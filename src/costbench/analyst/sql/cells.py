"""A table's cells as text. The query does not know the columns' types, so it reads any cell this way."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping

from costbench.analyst.sql.query import Query
from costbench.readers.marks import marks_of

SPACES = "\t\n\r\u00a0\u2009\u202f\u3000"  # besides the ordinary one
# The markers of readers/missing.py.
ERROR_GLOBS = ("#N/[A-Z]", "#NV", "#[A-Z/0¡¿][A-Z/0][A-Z/0]*[!?]")
MISSING_LABELS = ("NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NULL", "null", "<NA>", "\\N", ".")
STATA_GLOB = ".[a-zA-Z_]"
_MOST_NESTED = 8  # calls. SQLite's parser has a small stack.


def cell_text(query: Query, cell: str, marks: Iterable[str]) -> str:
    """A cell without the spaces around it. It is NULL if it is empty, `?`, or one of the user's `marks`."""
    dialect = query.dialect
    text = query.let(f"trim({dialect.as_text(cell)}, {dialect.text(' ' + SPACES)})", "cell")
    spellings = {"", "?"}
    for mark in marks_of(tuple(marks)).texts:  # Not every database's `lower` knows letters beyond ASCII.
        spellings |= {mark, *(own.encode().lower().decode() for own in (mark.upper(), mark.capitalize()))}
    is_marked = is_one_of(query, f"lower({text})", sorted(spellings))
    return query.let(f"CASE WHEN NOT {is_marked} THEN {text} END", "cell")


def is_one_of(query: Query, text: str, choices: Iterable[str]) -> str:
    return f"({query.dialect.is_in(text, list(map(query.dialect.text, choices)))})"


def is_no_number(query: Query, text: str, others: Iterable[str] = ()) -> str:
    """Whether a text in lower case is NULL, or some program's marker of a missing number."""
    words = sorted({"none", "-nan", *map(str.lower, MISSING_LABELS), *others})
    fits = query.dialect.matches(text, [STATA_GLOB, *map(str.lower, ERROR_GLOBS)])
    return f"({text} IS NULL OR {is_one_of(query, text, words)} OR {fits})"


def replaced(query: Query, text: str, changes: Mapping[str, str]) -> str:
    """A name for a text after some replacements, which are made in turn."""
    quoted = query.dialect.text
    for count, (old, new) in enumerate(changes.items(), start=1):
        text = f"replace({text}, {quoted(old)}, {quoted(new)})"
        if count % _MOST_NESTED == 0:
            text = query.let(text, "spelling")
    return query.let(text, "spelling")


def foldings(
    known: Iterable[str], fold: Callable[[str], str], in_sql: Callable[[str], str]
) -> dict[str, str]:
    """Replacements that finish what SQL's `lower` or `upper` begins, for the letters of some known texts.

    They cover each letter beyond ASCII in either case, with its accents joined or apart. `in_sql` is what
    the database has done to ASCII by then.
    """
    letters = {letter for text in known for letter in text + fold(text) if not letter.isascii()}
    cased = {own for letter in letters for own in (letter, letter.lower(), letter.upper())}
    changes = {}
    for letter in cased:
        for spelling in (letter, unicodedata.normalize("NFD", letter)):
            seen = "".join(in_sql(own) if own.isascii() else own for own in spelling)
            if seen != fold(letter) and not seen.isascii() and not seen.isspace():
                changes[seen] = fold(letter)
    return {old: changes[old] for old in sorted(changes, key=lambda old: (-len(old), old))}
