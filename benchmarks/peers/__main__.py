"""python -m benchmarks.peers FOLDER [--python PEERS_PYTHON]: writes a table and a figure."""

import argparse
import os
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before numpy reads them

import pandas as pd

from benchmarks.peers.drawing import draw, summarise
from benchmarks.peers.measuring import COLUMNS, measure
from costbench.common.files import write_csv

parser = argparse.ArgumentParser(prog="python -m benchmarks.peers")
parser.add_argument("folder", type=Path)
parser.add_argument("--python", type=Path, help="of the peers' environment; without it, only redraw")
arguments = parser.parse_args()
table = arguments.folder / "peers.csv"
if arguments.python:
    lines = []
    for line in measure(arguments.python):
        print(*line, sep="\t", flush=True)
        lines.append(line)
    write_csv(table, COLUMNS, lines)
summary = summarise(pd.read_csv(table))
print(summary.round(3).to_string())
draw(summary, arguments.folder / "cost_against_time")
