"""The outputs that `compare` and `evaluate` share: summary.csv, verdict.json and tables for a terminal."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from costbench import __version__
from costbench.analyst.options import Units
from costbench.common.files import write_csv, write_text
from costbench.evaluation.claims import Saving
from costbench.evaluation.evaluator import Evaluator, MethodResult
from costbench.evaluation.intervals import Interval


def summary_of(results: Iterable[MethodResult]) -> pd.DataFrame:
    """Each method's cost per row, and its interval."""
    lines = [(result.method, *result.cost) for result in results]
    return pd.DataFrame(lines, columns=["method", "cost", "ci_low", "ci_high"])


def verdict_of(
    command: str,
    evaluator: Evaluator,
    chosen: MethodResult,
    baseline: MethodResult,
    saving: Saving,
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
        "beats_baseline": bool(saving.is_shown),
        "cost": plain_interval(chosen.cost),
        "baseline_cost": plain_interval(baseline.cost),
        "saving": plain_interval(saving.interval),
        "saving_per_year": per_year and plain_interval(saving.interval, per_year),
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
