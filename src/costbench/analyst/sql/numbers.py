"""Reading a cell as a number: a stored one, or text that is written as in training."""

from collections.abc import Sequence
from typing import NamedTuple

from costbench.analyst.sql.cells import SPACES, cell_text, is_no_number, replaced
from costbench.analyst.sql.dialects import EXACT_DIGITS, EXACT_POWER, SQLite
from costbench.analyst.sql.expressions import case
from costbench.analyst.sql.query import Query
from costbench.columns.column_reader import LARGEST, NumberForm
from costbench.readers.currencies import SAME_CURRENCY
from costbench.readers.marks import marks_of
from costbench.readers.numbers import PERCENT

_NO_NUMBER = 1e200  # stands for text that is none. It is too large to be taken.
_MALFORMED = ("*[^0-9.e+-]*", "*.*.*", "*e*[e.]*", "*[^e][+-]*", "*[e+-]")
_STARTS = ("[0-9]*", "[.+-][0-9]*", "[+-].[0-9]*")
# For a number with ' between its thousands, and a letter after its end.
_BADLY_GROUPED = (
    *("*'[^0-9]*", "*'?[^0-9]*", "*'??[^0-9]*", "*'???[0-9]*"),
    *("'*", "*[^0-9]'*", "*[0-9][0-9][0-9][0-9]'*", "0*", "[+-]0*", "*[.,e]*'*"),
)


class Reading(NamedTuple):
    """A cell as the model takes it."""

    value: str  # NULL if it is missing, or cannot be read
    is_unreadable: str  # a condition


def read_number(query: Query, column: str, form: NumberForm, marks: Sequence[str]) -> Reading:
    """A column's number, with the user's `marks` for a missing one."""
    dialect, cell = query.dialect, query.cell(column)
    is_text = dialect.is_text(cell)
    # Only SQLite would lose digits on the way through text.
    as_text = case([(is_text, cell)]) if isinstance(dialect, SQLite) else cell
    text = cell_text(query, as_text, marks)
    lowered = query.let(f"lower({text})", "spelling")
    plain = query.let(case([(is_text, _plainly_written(query, text, form))], lowered), "spelling")
    is_number = f"{dialect.matches(plain, _STARTS)} AND NOT {dialect.matches(plain, _MALFORMED)}"
    branches = [
        (is_number, _parsed(query, plain)),
        (is_no_number(query, lowered), "NULL"),
        (f"{lowered} = 'true'", dialect.number(1)),
        (f"{lowered} = 'false'", dialect.number(0)),
    ]
    if isinstance(dialect, SQLite):
        branches.insert(0, (f"NOT {is_text}", f"CAST({cell} AS REAL)"))
    number = query.let(case(branches, dialect.number(_NO_NUMBER)), "number")
    if marked := marks_of(tuple(marks)).numbers:
        is_marked = dialect.is_in(number, list(map(dialect.exact, marked)))
        number = query.let(case([(f"NOT {is_marked}", number)]), "number")
    largest = dialect.number(LARGEST)
    value = query.let(case([(f"abs({number}) <= {largest}", number)]), "number")
    return Reading(value, f"abs({number}) > {largest}")


def _plainly_written(query: Query, text: str, form: NumberForm) -> str:
    """A text in lower case, without training's unit and thousands, and with a decimal point."""
    changes = {"\u2212": "-"}
    if form.unit:
        same = [code for code, sign in SAME_CURRENCY.items() if sign == form.unit]
        changes |= dict.fromkeys([*same, form.unit], "") | dict.fromkeys(SPACES, " ")
    bare = query.let(f"lower(trim({replaced(query, text, changes)}))", "spelling")

    separators = {".": ",", ",": "."}.get(form.decimal, "") + " \u00a0\u202f\u2019"
    grouped = replaced(query, bare, dict.fromkeys(separators, "'"))
    with_end = query.let(f"{grouped} || 'x'", "spelling")
    is_bad = query.dialect.matches(with_end, _BADLY_GROUPED)
    plain = case([(f"{grouped} NOT LIKE '%''%' OR {is_bad}", bare)], f"replace({grouped}, '''', '')")
    if form.decimal == ",":
        plain = f"replace({plain}, ',', '.')"
    if form.unit == PERCENT:  # Without its sign, 12 could be 12% or 1,200%.
        return case([(f"{text} <> replace({text}, '%', '') OR {text} = '0'", f"{plain} || 'e-2'")])
    return plain


def _parsed(query: Query, plain: str) -> str:
    """The double that is nearest to a plain number."""
    cast = f"CAST({plain} AS {query.dialect.double})"
    if not isinstance(query.dialect, SQLite):
        return cast
    # Its own reading is now and then one bit off, which is enough to cross a threshold.
    end = query.let(f"instr({plain} || 'e', 'e')")
    digits = query.let(f"CAST(replace(substr({plain}, 1, {end} - 1), '.', '') AS INTEGER)")
    n_decimals = case([(f"instr({plain}, '.')", f"{end} - 1 - instr({plain}, '.')")], 0)
    power = query.let(f"{n_decimals} - CAST(substr({plain}, {end} + 1) AS INTEGER)")
    is_short = f"{digits} BETWEEN -1e{EXACT_DIGITS} AND 1e{EXACT_DIGITS}"
    quotient = f"{digits} / CAST('1e' || {power} AS REAL)"
    return case([(f"{is_short} AND {power} BETWEEN 1 AND {EXACT_POWER}", quotient)], cast)
