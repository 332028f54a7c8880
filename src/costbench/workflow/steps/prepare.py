"""Read a data set, check it, and split it."""

import shutil
import sys
from pathlib import Path
from typing import Any

from costbench.data.catalogue import Source
from costbench.data.download import cached_copy
from costbench.data.load import load_source
from costbench.errors import InputError
from costbench.files import atomic, sha256
from costbench.learning.splits import Splitter, repeated
from costbench.seeds import derive_seed
from costbench.workflow.prepared import Prepared


def run(
    source: dict[str, Any],
    cost_columns: list[str],
    splitter: dict[str, Any],
    repeats: int,
    seed: int,
    raw: list[Path],
    out: Path,
) -> None:
    """`raw` is the data file, or nothing for a set that scikit-learn bundles."""
    origin = Source(**source)
    if raw and sha256(raw[0]) != origin.sha256:
        _restore(origin, raw[0])
    labelled = load_source(origin, raw[0] if raw else "", cost_columns)
    for warning in labelled.warnings:
        print(f"{origin.name}: {warning}", file=sys.stderr)
    seeds = [derive_seed(seed, origin.name, "folds", repeat) for repeat in range(repeats)]
    try:
        splits = repeated(Splitter.from_plain(splitter), labelled.problem, seeds)
    except InputError as error:
        raise InputError(f"{origin.name}: {error}") from None
    Prepared(origin.name, labelled.problem, splits).save(out)


def _restore(source: Source, altered: Path) -> None:
    """From the cache alone, since this may be a compute node without a network."""
    if not source.is_downloaded:
        raise InputError(f"{altered} changed while the study ran. Run it again.")
    cached = cached_copy(source)
    if cached is None:
        altered.unlink()
        raise InputError(f"{altered} was damaged, and has been removed. Run the study again to download it.")
    with atomic(altered) as draft:
        shutil.copyfile(cached, draft)
