"""Turn one data set's stored decisions into its part of every result table."""

from pathlib import Path

from costbench.study.scoring import Scoring
from costbench.workflow.archive import table_writer
from costbench.workflow.prepared import Prepared
from costbench.workflow.work_files import StoredRecords, read_batches


def run(
    methods: list[str],
    baselines: list[str],
    pairs: list[tuple[str, str]],
    bags: int,
    data: Path,
    matrices: Path,
    predictions: list[Path],
    out: Path,
) -> None:
    prepared = Prepared.load(data)
    store = StoredRecords(predictions, prepared.splits)
    scoring = Scoring(prepared.problem, store, methods, baselines, pairs, bags)
    with table_writer(out, dataset=prepared.name) as write:
        write("costs", scoring.cost_rows(read_batches(matrices)))
        for name, rows in scoring.tables.items():
            write(name, rows)
