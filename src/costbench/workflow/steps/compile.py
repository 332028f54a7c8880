"""Compile the trees once, before the jobs that use them."""

import logging
import sys
from pathlib import Path

from costbench.common.files import write_text
from costbench.trees.warm_up import warm_up


def run(out: Path) -> None:
    # Standard error goes to the job's log, where the user would not see why the run waits.
    logging.getLogger("costbench").addHandler(logging.StreamHandler(sys.stdout))
    warm_up()
    write_text(out, "")
