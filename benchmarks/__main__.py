"""python -m benchmarks [PART ...]: prints a Markdown table."""

import argparse
import os
from importlib import import_module

PARTS = (
    "pool",
    "comparing",
    "first_run",
    "tree",
    "script",
    "study",
    "scale",
    "levels",
    "monotone",
    "reading",
    "columns",
    "logs",
    "predicting",
    "reasons",
    "sql",
    "million",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
print("| Measure | Result |\n|---|---|")
for part in parser.parse_args().parts or PARTS:
    for measure, result in import_module(f"benchmarks.{part}").run():
        print(f"| {measure} | {result} |", flush=True)
