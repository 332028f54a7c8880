"""A calculation on one row, as named values, and the SELECT that carries it out for a whole table.

SQL has no variables. So the values are grouped into *steps*. Each step is a SELECT from the one before,
which adds the values that are ready, and passes on those that are still needed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from costbench.analyst.sql.dialects import Dialect, DuckDB, SQLite
from costbench.common.errors import InputError

MAX_BYTES = 40_000_000
MAX_WIDTH = 1_500  # values at a time. PostgreSQL allows 1,664 columns, and SQLite 2,000.
# How many values to finish before starting on later ones. Fewer make narrower steps, but more of them.
_AT_ONCE = (10**9, 1_200, 300)
_LONGEST_PREFIX = 30  # PostgreSQL cuts a name off after 63 bytes.
_ROW, _PLACE = "costbench_row", "costbench_place"
_NAME = re.compile(r"""'[^']*'|"[^"]*"|\b([a-z_]+\d+)\b""")  # It passes over whatever is quoted.


class NotExportableError(Exception):
    """A model has no query. The message is a clause with the cause, and `advice` says what would work."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause)
        self.advice = advice

    def for_user(self, model: str) -> InputError:
        """The error as the user of a model with this name gets it."""
        return InputError(f"{model} cannot be exported to SQL: {self}. {self.advice}")


def too_large(cause: str = f"its query would be above the limit of {MAX_BYTES // 10**6} MB") -> Exception:
    """The error for a model that is beyond a limit of size."""
    advice = "Run compare with --methods boosting,logistic,rules, whose queries are far smaller."
    return NotExportableError(cause, advice)


@dataclass(frozen=True)
class _Value:
    expression: str
    needs: frozenset[str]


class Query:
    """Collects named values and tables of constants. Only what the result needs is written."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._values: dict[str, _Value] = {}  # Each needs only earlier ones.
        self._names: dict[str, str] = {}  # by expression
        self._refusals: dict[str, NotExportableError] = {}
        self._tables: list[str] = []
        self._size = 0
        self._prefix = ""

    def cell(self, column: str) -> str:
        """A cell of the user's table. Unqualified, SQLite would take an unknown name for a text."""
        return f"{_ROW}.{self.dialect.identifier(column)}"

    @contextmanager
    def about(self, column: str) -> Iterator[None]:
        """Within the block, names start as a column's does, for whoever reads the query."""
        self._prefix = "".join(f"{word}_" for word in re.findall("[a-z]+", column.lower()[:_LONGEST_PREFIX]))
        yield
        self._prefix = ""

    def let(self, expression: str, stem: str = "value") -> str:
        """A name for an expression, which is then computed once for each row."""
        if expression in self._values:
            return expression
        if expression not in self._names:
            self._count(expression)
            name = self._names[expression] = f"{self._prefix}{stem}{len(self._values)}"
            needs = frozenset(filter(self._values.__contains__, _NAME.findall(expression)))
            self._values[name] = _Value(expression, needs)
        return self._names[expression]

    def unavailable(self, cause: str, advice: str) -> str:
        """A name for a value that SQL cannot compute. That is an error only if the result needs it."""
        name = f"unavailable{len(self._values)}"
        self._values[name] = _Value("NULL", frozenset())
        self._refusals[name] = NotExportableError(cause, advice)
        return name

    def table(self, select: str) -> str:
        """A name for a table of constants."""
        self._count(select)
        name = f"costbench_table_{len(self._tables)}"
        self._tables.append(f"{name} AS MATERIALIZED ({select})")
        return name

    def select(self, result: str, table: str, column: str) -> str:
        """The SELECT of a table's columns and of a value, as `column`. Both names are quoted already."""
        steps = self._steps(result)
        # A second column of this name would go unnoticed in some databases. This way it is "ambiguous".
        source = f"FROM {table} AS {_ROW}, (SELECT 1 AS {column}) AS new_column WHERE {column} = 1"
        if isinstance(self.dialect, DuckDB):
            return self._over_all_rows(steps, f"{result} AS {column}", source)
        select = f"SELECT {_ROW}.*, (\n{self._for_one_row(steps, result)}\n) AS {column}\n{source}"
        return f"SELECT * FROM (\n{_with(self._tables)}\n{select}\n) AS decided" if self._tables else select

    def _for_one_row(self, steps: Sequence[Sequence[str]], result: str) -> str:
        """A subquery that refers to the row. No other way returns just the table's own columns beside it."""
        sources = ["", *(f"\n  FROM {_step(number)}" for number in range(len(steps) - 1))]
        selects = [f"SELECT {_lines(step)}{source}" for step, source in zip(steps, sources, strict=True)]
        last = f"SELECT {result} FROM {_step(len(steps) - 1)}"
        # Each form keeps its planner from copying a step's expressions into the next.
        if isinstance(self.dialect, SQLite):
            named = (f"{_step(at)} AS ({select} LIMIT -1 OFFSET 0)" for at, select in enumerate(selects))
            return f"{_with(named)}\n{last}"
        named = (f"{_step(at)} AS MATERIALIZED ({select})" for at, select in enumerate(selects))
        # PostgreSQL compiles a query that it expects to be expensive, which for a model can take minutes.
        # So the answer is made the first of a million rows, and is charged only that share of its cost.
        # The steps refer to `once`, since they would otherwise be charged in full before the first row.
        answer = f"(\n{_with(named)}\n{last} WHERE once = 1\n) AS {result}"
        many = f"SELECT {answer}, generate_series(1, 1000000) FROM (SELECT 1 AS once OFFSET 0) AS one_row"
        return f"SELECT {result} FROM ({many}) AS without_jit LIMIT 1"

    def _over_all_rows(self, steps: Sequence[Sequence[str]], result: str, source: str) -> str:
        """Steps that each carry the table's row as one value, and its number, by which the order is kept."""
        selects = [*self._tables, f"{_step(0)} AS (SELECT {_ROW}, row_number() OVER () AS {_PLACE} {source})"]
        for number, step in enumerate(steps):
            columns = _lines([f"{_ROW}, {_PLACE}", *step])
            selects.append(f"{_step(number + 1)} AS (SELECT {columns}\n  FROM {_step(number)})")
        # Without the OFFSET, a user's WHERE would be pushed down, and copy each step into the next.
        inner = f"{_with(selects)}\nSELECT * FROM {_step(len(steps))} OFFSET 0"
        return f"SELECT {_ROW}.*, {result} FROM (\n{inner}\n) AS decided ORDER BY {_PLACE}"

    def _steps(self, result: str) -> list[list[str]]:
        """For each step, the items of its SELECT."""
        needed = self._needed_for(result)
        for at_once in _AT_ONCE:
            made, passed_on = self._schedule(needed, at_once)
            width = max(len(new) + len(old) for new, old in zip(made, passed_on, strict=True))
            if width <= MAX_WIDTH:
                break
        check_width(width)
        return [
            [", ".join(old)] * bool(old) + [f"{self._values[name].expression} AS {name}" for name in new]
            for new, old in zip(made, passed_on, strict=True)
        ]

    def _schedule(self, needed: Sequence[str], at_once: int) -> tuple[list[list[str]], list[list[str]]]:
        """For each step, the values that it makes, and those that it passes on."""
        made_in: dict[str, int] = {}
        last_used: dict[str, int] = {}
        earliest = 0
        for count, name in enumerate(needed, start=1):
            needs = self._values[name].needs
            made_in[name] = max([earliest, *(made_in[need] + 1 for need in needs)])
            for need in needs:
                last_used[need] = max(last_used.get(need, 0), made_in[name])
            if count % at_once == 0:
                earliest = max(made_in.values())

        made: list[list[str]] = [[] for _ in range(max(made_in.values()) + 1)]
        passed_on: list[list[str]] = [[] for _ in made]
        for name, step in made_in.items():
            made[step].append(name)
            for later in range(step + 1, last_used.get(name, 0)):
                passed_on[later].append(name)
        return made, passed_on

    def _needed_for(self, result: str) -> list[str]:
        needed = {result}
        for name in reversed(self._values):
            if name in needed:
                needed |= self._values[name].needs
        for name, refusal in self._refusals.items():
            if name in needed:
                raise refusal
        return [name for name in self._values if name in needed]

    def _count(self, text: str) -> None:
        self._size += len(text)
        if self._size > MAX_BYTES:
            raise too_large()


def check_width(n_values: int) -> None:
    """Refuse more columns than a database takes in one SELECT."""
    if n_values > MAX_WIDTH:
        raise NotExportableError(
            f"its query would hold more than {MAX_WIDTH:,} values for a row at once",
            "Run compare with fewer columns, by --drop, or with --methods rules.",
        )


def _step(number: int) -> str:
    return f"costbench_step_{number}"


def _lines(items: Iterable[str]) -> str:
    return ",".join(f"\n  {item}" for item in items)


def _with(selects: Iterable[str]) -> str:
    return "WITH " + ",\n".join(selects)
