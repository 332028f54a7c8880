"""costbench audit: say a cost file back in words."""

from pathlib import Path

from costbench.analyst.options import Options
from costbench.cli.terminal import say
from costbench.costs.matrix import CostMatrix
from costbench.costs.words import cost_sentences, stated_cost_warnings, threshold_sentence


def run(costs: Path, options: Options) -> None:
    matrix = CostMatrix.read(costs, rows=options.rows, classes=options.classes, decimal=options.decimal)
    has_actions = matrix.actions != matrix.classes
    say([f"{len(matrix.classes)} classes: {', '.join(matrix.classes)}"])
    if has_actions:
        say([f"{len(matrix.actions)} actions: {', '.join(matrix.actions)}"])
    say(["", *(f"  {sentence}" for sentence in cost_sentences(matrix)), ""])
    say(stated_cost_warnings(matrix))
    if matrix.columns:
        say([f"The costs differ by row, and need these columns: {', '.join(matrix.columns)}."])
        say(["Given the data, compare checks that every action is the cheapest somewhere."])
    elif not matrix.never_optimal():
        say([f"Each {'action' if has_actions else 'label'} is the cheapest for some probabilities."])
    if threshold := threshold_sentence(matrix):
        say([threshold])
