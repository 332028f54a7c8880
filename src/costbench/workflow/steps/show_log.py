"""Show a finished job's warnings among Snakemake's messages. Windows has no `cat` to do so."""

import sys
from pathlib import Path


def run(log: Path) -> None:
    sys.stderr.buffer.write(log.read_bytes())
