"""A cost matrix said back in words, so that its owner can see whether it is the right way round."""

import numpy as np

from costbench.costs.degeneracy import dominance, never_optimal
from costbench.costs.matrix import CostMatrix


def cost_sentences(costs: CostMatrix) -> list[str]:
    """The mistakes, dearest first, and then the correct decisions."""
    values, names = costs.values, costs.classes
    cells = sorted(np.ndindex(values.shape), key=lambda cell: (cell[0] == cell[1], -values[cell]))
    return [
        f"predicting {names[i]} when it is {names[j]} costs {values[i, j]:.12g}"
        + (" (a benefit)" if values[i, j] < 0 else "")
        for i, j in cells
    ]


def cost_warnings(costs: CostMatrix) -> list[str]:
    """Why each label that is never optimal is not, and any mistake that is cheaper than being right."""
    values, names = costs.values, costs.classes
    beaten, warnings = dominance(values), []
    for i in never_optimal(values):
        better, twins = np.flatnonzero(beaten[i] & ~beaten[:, i]), np.flatnonzero(beaten[i] & beaten[:, i])
        if len(better):
            reason = f"predicting {names[better[0]]} never costs more, whatever the truth"
        elif len(twins):
            reason = (
                f"it ties with {names[twins[0]]}, whose costs are the same. A tie goes to the first by name"
            )
        else:
            reason = "no single label always beats it, but a mixture of the others does"
        warnings.append(f"{names[i]} is never optimal: {reason}.")
    return warnings + [
        f"When it is {names[j]}, predicting {names[values[:, j].argmin()]} costs less than being right."
        for j in np.flatnonzero(values.min(axis=0) < values.diagonal())
    ]


def threshold_sentence(costs: CostMatrix) -> str | None:
    """Where the decision turns, for two classes that can both be chosen."""
    if len(costs.classes) != 2 or costs.never_optimal():
        return None
    (first, second), (gain_if_first, gain_if_second) = costs.classes, costs.values[1] - costs.values[0]
    threshold = gain_if_second / (gain_if_second - gain_if_first)
    choice, other = (first, second) if gain_if_first > 0 else (second, first)
    smaller = max(min(threshold, 1 - threshold), 1e-12)
    digits = 4 + max(0, -int(np.log10(smaller)) - 1)  # Enough not to round the larger one to 1.
    return (
        f"Threshold: predict {choice} when the probability of {first} is above {threshold:.{digits}g}, "
        f"and {other} when that of {second} is above {1 - threshold:.{digits}g}."
    )
