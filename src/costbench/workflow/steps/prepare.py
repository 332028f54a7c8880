"""Read a data set, check it, and split it."""

import sys
from pathlib import Path
from typing import Any

from costbench.common.errors import InputError
from costbench.common.seeds import derive_seed
from costbench.data.catalogue import Source
from costbench.data.load import read_raw
from costbench.problems.splits import Splitter, repeated
from costbench.workflow.work_files.prepared import Prepared


def preload() -> None:
    import chardet  # noqa: F401 (The readers import it late.)


def run(
    source: dict[str, Any],
    splitter: dict[str, Any],
    repeats: int,
    seed: int,
    raw: list[Path],
    out: Path,
) -> None:
    """Warnings go to standard error, which is the job's log, and to standard output, which the user sees."""
    origin = Source(**source)
    labelled = read_raw(origin, raw)
    for warning in labelled.warnings:
        line = f"Warning: {origin.name}: {warning}\n"
        sys.stderr.write(line)
        sys.stdout.buffer.write(line.encode(sys.stdout.encoding, "backslashreplace"))
    seeds = [derive_seed(seed, origin.name, "folds", repeat) for repeat in range(repeats)]
    try:
        splits = repeated(Splitter.from_plain(splitter), labelled.problem, seeds)
    except InputError as error:
        raise InputError(f"{origin.name}: {error}") from None
    Prepared(origin.name, labelled.problem, splits, labelled.rows).save(out)
