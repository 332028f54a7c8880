"""The parts of a model that work on encoded numbers: scaling, linear and quadratic scores, and kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from costbench.analyst.sql import expressions as sql
from costbench.analyst.sql.dialects import DuckDB
from costbench.analyst.sql.query import NotExportableError, Query, check_width
from costbench.learners.encoding import FARTHEST, Encoder
from costbench.learners.pool.features import LARGEST_VALUE, LINEAR_RANGE, Scaler, WithRanks
from costbench.learners.pool.kernels import NEAR_ZERO, SHARPNESS, KernelRidge, Regions
from costbench.learners.pool.logistic import Linear
from costbench.learners.pool.quadratic import Quadratic


def unknown_part() -> NotExportableError:
    """The error for a part that has no SQL."""
    return NotExportableError(
        "it is an estimator of your own, or has a part from an early release",
        "Run compare again with a built-in method, as in --methods recommended or --methods logistic.",
    )


def transformed(query: Query, step: Any, row: Sequence[str]) -> list[str]:
    """What an encoder or a scorer makes of a row."""
    match step:
        case Encoder():
            return _encoded(query, step, row)
        case Scaler():
            return _scaled(query, step, row)
        case WithRanks():
            scaled = _scaled(query, step.scaler, row)
            by_number = zip(scaled, step.knots, step.ranks, strict=False)
            return [*scaled, *(_interpolated(query, *own) for own in by_number)]
        case Linear():
            by_logit = zip(step.coefficients, step.intercepts, strict=True)
            return sql.from_logits(query, [sql.weighted_sum(query, row, *own) for own in by_logit])
        case Quadratic():
            check_width(len(row))
            return sql.from_logits(query, _quadratic_logits(query, step, [query.let(value) for value in row]))
        case KernelRidge() | Regions():
            check_width(len(row))
            scores = _kernel_scores(query, step, [query.let(value) for value in row], "1 = 1")
            sharp = [query.let(f"{score} * {query.dialect.number(SHARPNESS)}") for score in scores]
            return sql.normalised(query, [softplus(query, score) for score in sharp])
    raise unknown_part()


def softplus(query: Query, value: str) -> str:
    """log(1 + exp(value)), which does not overflow."""
    positive = sql.greatest(query, [value, query.dialect.number(0)])
    return f"({positive} + ln(1 + {sql.exponential(query, f'-abs({value})')}))"


def standardised(query: Query, value: str, centre: float, spread: float) -> str:
    """(value - centre) / spread, clipped as in `Encoder`. It is 0 where it might underflow."""
    number = query.dialect.number
    distance = query.let(f"{value} - {number(centre)}")
    bounded = sql.clipped(query, distance, -FARTHEST * spread, FARTHEST * spread)
    is_apart = f"abs({distance}) > {number(spread / FARTHEST)}"
    return query.let(sql.case([(is_apart, f"{bounded} / {number(spread)}")], number(0)))


def _encoded(query: Query, encoder: Encoder, row: Sequence[str]) -> list[str]:
    summaries = zip(encoder.numeric, encoder.medians, encoder.means, encoder.scales, strict=True)
    numbers = [
        standardised(query, f"coalesce({row[column]}, {query.dialect.exact(median)})", mean, scale)
        for column, median, mean, scale in summaries
    ]
    indicators = [
        sql.indicator(query, f"{row[column]} IS NULL" if np.isnan(code) else f"{row[column]} = {code:.0f}")
        for column, code in zip(encoder.indicated, encoder.codes, strict=True)
    ]
    return [*numbers, *indicators]


def _scaled(query: Query, scaler: Scaler, row: Sequence[str]) -> list[str]:
    number = query.dialect.number
    values = _encoded(query, scaler.encoder, row)
    for at in range(len(scaler.encoder.numeric)):
        compressed = f"{number(LINEAR_RANGE)} * asinh({values[at]} / {number(LINEAR_RANGE)})"
        values[at] = query.let(sql.clipped(query, compressed, -LARGEST_VALUE, LARGEST_VALUE))
    by_value = zip(values, scaler.means, scaler.scales, strict=True)
    return [f"(({value} - {number(mean)}) * {number(scale)})" for value, mean, scale in by_value]


def _interpolated(query: Query, value: str, knots: np.ndarray, ranks: np.ndarray) -> str:
    number, value = query.dialect.number, query.let(value)
    knots, firsts = np.unique(knots, return_index=True)
    ranks = ranks[firsts]
    slopes = np.diff(ranks) / np.diff(knots)
    lines = [
        f"{number(rank)} + ({value} - {number(knot)}) * {number(slope)}"
        for knot, rank, slope in zip(knots, ranks, slopes, strict=False)
    ]
    branches = zip((f"{value} <= {number(knot)}" for knot in knots), [number(ranks[0]), *lines], strict=True)
    return query.let(sql.case(branches, number(ranks[-1])), "rank")


def _quadratic_logits(query: Query, step: Quadratic, row: Sequence[str]) -> list[str]:
    """Each class's logit, less the first one's."""
    number = query.dialect.number
    fields, terms = _products(row, step.axes)
    fields["shift"] = step.shifts
    square = f"power({sql.total([*terms, 'point.shift'])}, 2)"
    sums = _sums_over_points(query, fields, square, step.weights.T[1:] - step.weights.T[0], "1 = 1")
    by_class = zip(sums, step.intercepts[1:] - step.intercepts[0], strict=True)
    return [number(0), *(f"{own} + {number(intercept)}" for own, intercept in by_class)]


def _kernel_scores(query: Query, step: Any, row: Sequence[str], is_needed: str) -> list[str]:
    """Each class's score. The sums are taken only for a row of the region, on which `is_needed` holds."""
    number = query.dialect.number
    if isinstance(step, Regions):
        is_low = f"{query.let(sql.weighted_sum(query, row, step.direction))} <= {number(step.threshold)}"
        low = _kernel_scores(query, step.low, row, f"{is_needed} AND {is_low}")
        high = _kernel_scores(query, step.high, row, f"{is_needed} AND NOT {is_low}")
        return [query.let(sql.case([(is_low, a)], b), "score") for a, b in zip(low, high, strict=True)]
    if not isinstance(step, KernelRidge):
        raise unknown_part()
    # What a point adds to one class it takes from the others, so the first needs no sum of its own.
    sums = _kernel_sums(query, step, row, is_needed)
    sums.insert(0, f"-{sql.total(sums)}")
    return [f"({own} + {number(share)})" for own, share in zip(sums, step.shares, strict=True)]


def _kernel_sums(query: Query, ridge: KernelRidge, row: Sequence[str], is_needed: str) -> list[str]:
    """For each class but the first: the points' coefficients, each times its similarity to the row."""
    dialect = query.dialect
    # The squared distance is the sum of both squared lengths, less twice the product.
    fields, terms = _products(row, -2 * ridge.rows)
    terms += [query.let(sql.total([f"{value} * {value}" for value in row])), "point.square"]
    fields["square"] = (ridge.rows**2).sum(axis=1)
    distance = f"{sql.greatest(query, [sql.total(terms), dialect.number(0)])} * {dialect.number(ridge.gamma)}"
    if not ridge.is_gaussian:
        distance = f"sqrt({distance} + {dialect.number(NEAR_ZERO)})"
    similarity = sql.exponential(query, f"-{distance}")
    return _sums_over_points(query, fields, similarity, ridge.pulls.T[1:], is_needed)


def _products(row: Sequence[str], points: np.ndarray) -> tuple[dict[str, np.ndarray], list[str]]:
    """The fields of a table of points, and the terms of the row's dot product with one of them."""
    fields = {f"along_{at}": values for at, values in enumerate(points.T)}
    return fields, [f"{value} * point.{field}" for value, field in zip(row, fields, strict=True)]


def _sums_over_points(
    query: Query, fields: dict[str, np.ndarray], term: str, all_weights: np.ndarray, is_needed: str
) -> list[str]:
    """For each line of [sum, point]: the weighted sum of `term`, which reads the fields of a `point`."""
    dialect = query.dialect
    if isinstance(dialect, DuckDB):
        kinds = ", ".join(f"{field} DOUBLE" for field in fields)
        points = f"CAST('[{_tuples(fields)}]' AS STRUCT({kinds})[])"
        zeros = f"list_resize([0e0], {all_weights.shape[1]}, 0e0)"  # Its dot product fails on NULL.
        each = query.let(sql.case([(is_needed, f"[{term} FOR point IN {points}]")], zeros))
        return [query.let(f"list_dot_product({each}, {dialect.numbers(own)})") for own in all_weights]
    weights = {f"weight_{at}": own for at, own in enumerate(all_weights)}
    casts = (f"CAST(column{at} AS {dialect.double}) AS {name}" for at, name in enumerate(fields | weights, 1))
    table = query.table(f"SELECT {', '.join(casts)} FROM (VALUES {_tuples(fields | weights)}) AS points")
    sums = (f"(SELECT sum({term} * point.{weight}) FROM {table} AS point)" for weight in weights)
    return [query.let(sql.case([(is_needed, own)])) for own in sums]


def _tuples(fields: dict[str, np.ndarray]) -> str:
    rows = np.column_stack(list(fields.values())).tolist()
    return ",\n".join(f"({','.join(map(repr, row))})" for row in rows)
