"""Compile the tree once, before the jobs that use it."""

from pathlib import Path

from costbench.files import write_text
from costbench.tree.warm_up import warm_up


def run(out: Path) -> None:
    warm_up()
    write_text(out, "")
