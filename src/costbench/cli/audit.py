"""costbench audit"""

from pathlib import Path

from costbench.cli.terminal import say
from costbench.costs.matrix import CostMatrix
from costbench.costs.words import cost_sentences, cost_warnings, threshold_sentence


def run(costs: Path, rows: str | None, classes: list[str], decimal: str | None) -> None:
    matrix = CostMatrix.read(costs, rows=rows, classes=classes, decimal=decimal)
    say([f"{len(matrix.classes)} classes: {', '.join(matrix.classes)}", ""])
    say(f"  {sentence}" for sentence in cost_sentences(matrix))
    say(["", *cost_warnings(matrix)])
    if not matrix.never_optimal():
        say(["Each label is the cheapest for some probabilities."])
    if threshold := threshold_sentence(matrix):
        say([threshold])
