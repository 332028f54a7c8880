"""Join some jobs' parts into the result tables that need no training."""

from pathlib import Path

from costbench.workflow.work_files.archive import join_parts


def run(parts: list[Path], out: list[Path]) -> None:
    for table in out:
        join_parts(parts, table.stem, table.parent)
