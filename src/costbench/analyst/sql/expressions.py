"""Small calculations in SQL. They keep within the databases' limits on depth, and never underflow."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from costbench.analyst.sql.dialects import DuckDB
from costbench.analyst.sql.query import Query
from costbench.costs.policy import TIE

_LONGEST_CHAIN = 50  # terms or arguments. Each + nests one deeper, and SQLite's functions take only 127.
_BRANCHES = 12  # of each CASE in a search
_LEAST_EXPONENT = -200  # PostgreSQL raises an error where others round to 0.
_ROUNDING = 1e-13  # what is left of 1 after shares that add up to it


def case(branches: Iterable[tuple[str, object]], otherwise: object = "NULL", of: str = "") -> str:
    """The result of the first branch whose condition holds, or whose literal is the value `of`."""
    whens = "".join(f" WHEN {condition} THEN {result}" for condition, result in branches)
    if not whens:
        return str(otherwise)
    ending = "" if otherwise == "NULL" else f" ELSE {otherwise}"
    return f"CASE{' ' if of else ''}{of}{whens}{ending} END"


def chain(operator: str, terms: Sequence[str]) -> str:
    """One or more terms with an operator between them, in brackets."""
    while len(terms) > _LONGEST_CHAIN:
        terms = [chain(operator, group) for group in _groups(terms, _LONGEST_CHAIN)]
    return f"({f' {operator} '.join(terms)})" if len(terms) > 1 else terms[0]


def total(terms: Sequence[str]) -> str:
    """The sum of any number of terms."""
    return chain("+", terms or ["0"])


def any_of(query: Query, conditions: Sequence[str], stem: str) -> str:
    """A condition that is computed once, and is never NULL: whether any of these holds."""
    return f"{query.let(case([(chain('OR', conditions), 1)], 0), stem)} = 1" if conditions else "1 = 0"


def weighted_sum(query: Query, values: Sequence[str], weights: Iterable[float], start: float = 0.0) -> str:
    number = query.dialect.number
    terms = [f"{value} * {number(weight)}" for value, weight in zip(values, weights, strict=True) if weight]
    return total([*terms, number(start)] if start or not terms else terms)


def least(query: Query, values: Sequence[str]) -> str:
    """The least of some values. The databases differ on NULL."""
    return _extreme(query.dialect.least, values)


def greatest(query: Query, values: Sequence[str]) -> str:
    return _extreme(query.dialect.greatest, values)


def clipped(query: Query, value: str, low: float, high: float) -> str:
    number = query.dialect.number
    return least(query, [greatest(query, [value, number(low)]), number(high)])


def exponential(query: Query, value: str) -> str:
    """Of a value that is not above 0."""
    return f"exp({greatest(query, [value, query.dialect.number(_LEAST_EXPONENT)])})"


def normalised(query: Query, values: Sequence[str]) -> list[str]:
    """Each value's share of their sum."""
    names = [query.let(value) for value in values]
    whole = query.let(total(names))
    return [query.let(f"{name} / nullif({whole}, 0)", "chance") for name in names]


def softmax(query: Query, scores: Sequence[str]) -> list[str]:
    names = [query.let(score, "score") for score in scores]
    highest = query.let(greatest(query, names))
    return normalised(query, [exponential(query, f"{name} - {highest}") for name in names])


def from_logits(query: Query, logits: Sequence[str]) -> list[str]:
    """Probabilities. A single logit is the second class's log odds."""
    return softmax(query, [query.dialect.number(0), *logits] if len(logits) == 1 else logits)


def remainder(query: Query, shares: Sequence[str]) -> str:
    """The share that is left over, which is exactly 0 if only rounding is."""
    number = query.dialect.number
    rest = query.let(f"{number(1)} - {total(shares)}")
    return query.let(case([(f"{rest} > {_ROUNDING}", rest)], number(0)), "chance")


def likeliest(query: Query, probabilities: Sequence[str]) -> str:
    """The position of the largest, as `policy.likeliest` finds it."""
    bar = query.let(f"{greatest(query, probabilities)} * {query.dialect.number(1 - TIE)}")
    branches = [(f"{value} >= {bar}", label) for label, value in enumerate(probabilities[:-1])]
    return query.let(case(branches, len(branches)), "label")


def indicator(query: Query, condition: str) -> str:
    """1 where a condition holds, and otherwise 0."""
    return case([(condition, query.dialect.number(1))], query.dialect.number(0))


def by_position(position: str, results: Sequence[object], otherwise: object = "NULL") -> str:
    """The result at a position, which counts from 0."""
    return case(((str(at), result) for at, result in enumerate(results)), otherwise, of=position)


def count_below(query: Query, edges: np.ndarray, value: str) -> str:
    """How many of some ascending edges are below a value, or NULL for NULL."""
    dialect = query.dialect
    if isinstance(dialect, DuckDB):
        count = f"len([edge FOR edge IN {dialect.numbers(edges)} IF edge < {value}])"
    else:
        count = _search(value, list(map(dialect.exact, edges)), list(map(str, range(len(edges) + 1))))
    return case([(f"{value} IS NOT NULL", count)])


def looked_up(query: Query, numbers: Mapping[str, float], key: str) -> str:
    """The exact number that a key has, or NULL. The keys are in ASCII, and may be thousands."""
    dialect = query.dialect
    keys = sorted(numbers)
    if isinstance(dialect, DuckDB):
        position = f"nullif(list_position([{', '.join(map(dialect.text, keys))}], {key}), 0)"
        return f"list_extract({dialect.numbers(numbers[own] for own in keys)}, {position})"
    groups = _groups(keys, _BRANCHES)
    results = [
        case(((dialect.text(own), dialect.exact(numbers[own])) for own in group), of=key) for group in groups
    ]
    return _search(key, [dialect.text(group[-1]) for group in groups[:-1]], results)


def _search(value: str, edges: Sequence[str], results: Sequence[str]) -> str:
    """The result of the first edge that a value does not exceed, or else the last. It tries only a few."""
    while len(results) > 1:
        groups = zip(_groups([*edges, ""], _BRANCHES), _groups(results, _BRANCHES), strict=True)
        results = [
            case(zip((f"{value} <= {edge}" for edge in bounds), own[:-1], strict=False), own[-1])
            for bounds, own in groups
        ]
        edges = edges[_BRANCHES - 1 :: _BRANCHES]
    return results[0]


def _extreme(function: str, values: Sequence[str]) -> str:
    while len(values) > _LONGEST_CHAIN:
        values = [_extreme(function, group) for group in _groups(values, _LONGEST_CHAIN)]
    return f"{function}({', '.join(values)})" if len(values) > 1 else values[0]


def _groups(items: Sequence[str], size: int) -> list[Sequence[str]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
