"""Turn one data set's stored records into its part of every result table."""

from itertools import chain
from pathlib import Path
from typing import Any

from costbench.common.files import relative_path
from costbench.study.experiments.recipes import Recipe
from costbench.study.experiments.scoring import Scoring
from costbench.study.experiments.variants import side_variants
from costbench.workflow.work_files.archive import archive_writer
from costbench.workflow.work_files.batches import read_batches
from costbench.workflow.work_files.prepared import Prepared
from costbench.workflow.work_files.records import StoredRecords


def run(
    recipes: list[dict[str, Any]],
    methods: list[str],
    baselines: list[str],
    pairs: list[tuple[str, str]],
    bags: int,
    data: Path,
    matrices: Path,
    predictions: list[Path],
    out: Path,
) -> None:
    """`recipes` has all that were trained, and `methods` those that are compared."""
    prepared = Prepared.load(data)
    trained = [Recipe.from_plain(plain).method for plain in recipes]
    store = StoredRecords(predictions, prepared, chain(trained, *side_variants(trained, bags).values()))
    scoring = Scoring(prepared.problem, store, methods, baselines, pairs, bags)
    with archive_writer(out, dataset=prepared.name) as archive:
        archive.table("costs", scoring.cost_rows(read_batches(matrices)))
        for name, rows in scoring.tables.items():
            archive.table(name, rows)
        # For `load_study`. Their paths are kept from this file, so that a results folder can be moved.
        files = {"data": [data], "matrices": [matrices], "predictions": predictions}
        relative = {kind: [relative_path(path, out.parent) for path in files[kind]] for kind in files}
        archive.notes({"recipes": recipes, **relative})
