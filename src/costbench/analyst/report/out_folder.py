"""The folder that `compare` or `evaluate` writes: which files it may replace, and the two that both write."""

import json
import math
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from costbench import __version__
from costbench.analyst.ledger import Ledger, Outcome
from costbench.analyst.options import Units
from costbench.common.files import atomic, check_outputs, check_replaceable, opening_of, write_csv, write_text
from costbench.evaluation.claims import Saving
from costbench.evaluation.intervals import Interval

OUTPUTS = {
    "compare": ("summary.csv", "report.html", "model.skops", "verdict.json", "held_out.csv"),
    "evaluate": ("summary.csv", "report.html", "verdict.json"),
}
# What releases have written. A later one may add columns and fields, but has to keep these.
_SUMMARY_HEADER = re.compile(r"method,cost,ci_low,ci_high[,\n]")
_HELD_OUT_HEADER = re.compile(r"(.*,)?row,fold,actual,decision,cost[,\n]")
_FORMAT_1_REPORT = '<link rel="icon" href="data:,">\n<title>Cheapest method for '
_MODEL_FIELDS = {"format_version", "method", "target"}


def check_out_folder(folder: Path, inputs: Iterable[Path] = (), command: str = "compare") -> None:
    """Raise an InputError if the outputs would replace an input, or a file that the command did not write."""
    is_ours: dict[str, Callable[[Path], bool]] = {
        "summary.csv": lambda path: bool(_SUMMARY_HEADER.match(opening_of(path))),
        "report.html": partial(_is_report, command),
        "model.skops": _is_model,
        "verdict.json": lambda path: f'"written_by": "costbench {command}"' in opening_of(path),
        "held_out.csv": lambda path: bool(_HELD_OUT_HEADER.match(opening_of(path))),
    }
    check_outputs([folder / name for name in OUTPUTS[command]], inputs)
    for name in OUTPUTS[command]:
        check_replaceable(folder / name, is_ours[name], writer=command)


def make_out_folder(folder: Path) -> None:
    """Create the folder, and raise an OSError if it cannot be written to."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def output_drafts(folder: Path, command: str = "compare") -> Iterator[dict[str, Path]]:
    """A draft for each of the command's outputs. All are written before any replaces an earlier file."""
    check_out_folder(folder, command=command)  # Something else may have written there meanwhile.
    with ExitStack() as stack:
        yield {name: stack.enter_context(atomic(folder / name)) for name in OUTPUTS[command]}


def _is_report(command: str, path: Path) -> bool:
    opening = opening_of(path)
    is_marked = f'<meta name="generator" content="costbench {command}">' in opening
    return is_marked or (command == "compare" and _FORMAT_1_REPORT in opening)


def _is_model(path: Path) -> bool:
    """By its list of contents, so that a model of a later format counts too."""
    try:
        with zipfile.ZipFile(path) as archive:
            schema = json.loads(archive.read("schema.json"))
        return set(schema["content"]) >= _MODEL_FIELDS
    except Exception:  # Another kind of file can surface as any error of zipfile, zlib or json.
        return False


def summary_of(outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """Each method's cost per row, and its interval."""
    lines = [(outcome.method, *outcome.cost) for outcome in outcomes]
    return pd.DataFrame(lines, columns=["method", "cost", "ci_low", "ci_high"])


def verdict_of(
    command: str, ledger: Ledger, chosen: Outcome, baseline: Outcome, saving: Saving, units: Units
) -> dict[str, Any]:
    """The fields that both commands write."""
    per_year = units.per_year and float(units.per_year)
    shares = zip(ledger.costs.actions, ledger.action_shares(chosen).tolist(), strict=True)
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
        "tested_rows": len(ledger.rows),
        "action_shares": {str(action): share for action, share in shares},
    }


def plain_interval(interval: Interval, factor: float = 1) -> dict[str, float | None]:
    """For JSON, which has no infinity."""
    return {name: float(x * factor) if math.isfinite(x) else None for name, x in interval._asdict().items()}


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a DataFrame as CSV."""
    write_csv(path, list(table), table.itertuples(index=False, name=None))


def write_verdict(path: Path, verdict: dict[str, Any]) -> None:
    """Write verdict.json."""
    write_text(path, json.dumps(verdict, indent=2, ensure_ascii=False) + "\n")
