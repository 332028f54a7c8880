"""The outputs that `compare` and `evaluate` share: summary.csv, verdict.json and tables for a terminal."""

import json
import math
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from costbench import __version__
from costbench.analyst.explain.segments import Segment
from costbench.analyst.explain.separation import gini
from costbench.analyst.options import Units
from costbench.analyst.report.money import Money
from costbench.common.files import write_csv, write_text
from costbench.evaluation.evaluator import Evaluator, MethodResult
from costbench.evaluation.intervals import Interval


def summary_of(results: Iterable[MethodResult]) -> pd.DataFrame:
    """Each method's cost per row, and its interval."""
    lines = [(result.method, *result.cost) for result in results]
    return pd.DataFrame(lines, columns=["method", "cost", "ci_low", "ci_high"])


def cost_table(results: Collection[MethodResult], money: Money) -> list[list[str]]:
    """Each method's cost and its range, under a header. If the first one earns, they are all earnings."""
    are_gains = next(iter(results)).cost.estimate < 0
    rows = [["Method", "Earnings per case" if are_gains else "Cost per case", "95% range"]]
    for result in results:
        amount = result.cost.negated() if are_gains else result.cost
        rows.append([result.method, money.number(amount.estimate), money.span(amount)])
    return rows


def segment_table(segments: Sequence[Segment], actions: Sequence[Any]) -> pd.DataFrame:
    """As segments.csv."""
    header = ["column", "value", "rows", "cost", "baseline_cost", "saving", "ci_low", "ci_high"]
    lines = [
        (
            each.column,
            each.value,
            each.n_rows,
            each.cost,
            each.baseline_cost,
            *each.saving,
            *each.action_shares,
        )
        for each in segments
    ]
    return pd.DataFrame(lines, columns=header + [f"share_{action}" for action in actions])


def review_fields(area: float | None, segments: Sequence[Segment]) -> dict[str, Any]:
    """The fields on the AUC and the segments, which both commands write."""
    return {
        "auc": area,
        "gini": None if area is None else gini(area),
        "segments": [
            {"column": each.column, "value": each.value, "verdict": each.verdict} for each in segments
        ],
    }


def verdict_of(
    command: str,
    evaluator: Evaluator,
    chosen: MethodResult,
    baseline: MethodResult,
    saving: Interval,
    units: Units,
) -> dict[str, Any]:
    """The fields that both commands write."""
    per_year = units.per_year and float(units.per_year)
    shares = zip(evaluator.costs.actions, evaluator.action_shares(chosen).tolist(), strict=True)
    return {
        "written_by": f"costbench {command}",
        "version": __version__,
        "saved": chosen.method,
        "chosen": chosen.method,
        "baseline": baseline.method,
        "beats_baseline": bool(saving.low > 0),
        "cost": plain_interval(chosen.cost),
        "baseline_cost": plain_interval(baseline.cost),
        "saving": plain_interval(saving),
        "saving_per_year": per_year and plain_interval(saving, per_year),
        "per_year": per_year,
        "currency": units.currency,
        "tested_rows": len(evaluator.rows),
        "action_shares": {str(action): share for action, share in shares},
    }


def plain_interval(interval: Interval, factor: float = 1) -> dict[str, float | None]:
    """An interval as a dict for JSON, with None in place of infinity."""
    return {name: float(x * factor) if math.isfinite(x) else None for name, x in interval._asdict().items()}


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a DataFrame as CSV."""
    write_csv(path, list(table), table.itertuples(index=False, name=None))


def write_verdict(path: Path, verdict: dict[str, Any]) -> None:
    """Write verdict.json."""
    write_text(path, json.dumps(verdict, indent=2, ensure_ascii=False) + "\n")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table as lines for a terminal."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows]
