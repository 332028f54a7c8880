"""Costs described in words, with warnings, so that a user can see whether they are the right way round."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.cells import ANY_OTHER, Cell, action_phrase, cost_phrase
from costbench.costs.degeneracy import dominance, never_optimal
from costbench.costs.formula import Formula, Negation, Node, Operation, precedence
from costbench.costs.matrix import CostMatrix

_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "**": "to the power of"}
_CHOICES = {"min": ("smaller", "smallest"), "max": ("larger", "largest")}


def cost_sentences(costs: CostMatrix) -> list[str]:
    """A sentence for each cost: formulas, then mistakes by falling cost, then correct decisions."""
    entries = [
        (action, actual, cell)
        for action, row in zip(costs.actions, costs.cells, strict=True)
        for actual, cell in zip(costs.classes, row, strict=True)
    ]
    entries.sort(key=lambda entry: (entry[0] == entry[1], -_sort_value(entry[2])))
    if len(costs.otherwise) == len(costs.actions) and ANY_OTHER not in costs.classes:
        entries += [(action, ANY_OTHER, cell) for action, cell in costs.otherwise.items()]
    return [
        f"{cost_phrase(action, actual, costs.classes, str)} {_cell_in_words(cell)}"
        for action, actual, cell in entries
    ]


def _sort_value(cell: Cell) -> float:
    return np.inf if isinstance(cell, Formula) else cell


def _cell_in_words(cell: Cell) -> str:
    if not isinstance(cell, Formula):
        return f"earns {-cell:.12g} (a benefit)" if cell < 0 else f"costs {cell:.12g}"
    if gain := _as_a_gain(cell.root):
        return f"earns {Formula(gain)}, that is, {_formula_in_words(gain)}"
    if isinstance(cell.root, str):
        return f"costs the row's {cell.root}"
    return f"costs {cell}, that is, {_formula_in_words(cell.root)}"


def _as_a_gain(node: Node) -> Node | None:
    """A product that starts with a minus, such as ``-0.15 * amount``, without it. Otherwise None."""
    if isinstance(node, Negation):
        return node.operand
    if isinstance(node, Operation) and precedence(node) == 1 and isinstance(node.operands[0], Negation):
        return Operation(node.operators, (node.operands[0].operand, *node.operands[1:]))
    return None


def _formula_in_words(node: Node, is_part: bool = False) -> str:
    """A formula in words. Every inner calculation gets brackets, since words have no precedence."""
    if isinstance(node, float):
        return f"{node:.12g}"
    if isinstance(node, str):
        return node
    if isinstance(node, Negation):
        text = f"minus {_formula_in_words(node.operand, is_part=True)}"
    elif node.operators[0] in _CHOICES:
        *others, last = (_formula_in_words(part, is_part=precedence(part) != 1) for part in node.operands)
        text = f"the {_CHOICES[node.operators[0]][len(others) > 1]} of {', '.join(others)} and {last}"
    else:
        text, *others = (_formula_in_words(part, is_part=True) for part in node.operands)
        for sign, operand in zip(node.operators, others, strict=True):
            text += f" {_SIGNS[sign]} {operand}"
    return f"({text})" if is_part else text


def stated_cost_warnings(costs: CostMatrix) -> list[str]:
    """The warnings that need no data. An action with a formula is left out, since its costs are unknown."""
    known = {
        action: row
        for action, row in zip(costs.actions, costs.cells, strict=True)
        if not any(isinstance(cell, Formula) for cell in row)
    }
    warnings = _missing_action_warnings(costs.actions, costs.classes)
    if len(known) > 1:
        warnings += _dominance_warnings(np.array([list(known.values())]), list(known), costs.classes)
    return warnings


def cost_warnings(costs: Costs) -> list[str]:
    """Warnings about actions that are never optimal, and mistakes that cost less than being right."""
    warnings = _missing_action_warnings(costs.actions, costs.classes)
    # An action that is never the cheapest still takes the rows that a limit turns away.
    return (
        warnings if costs.limits else warnings + _dominance_warnings(costs.only, costs.actions, costs.classes)
    )


def _missing_action_warnings(actions: Sequence[Any], classes: Sequence[Any]) -> list[str]:
    """Warn of classes without an action of their name, if others have one: a line may be missing."""
    if not set(actions) & set(classes):
        return []
    lacking = [name for name in classes if name not in actions and name != ANY_OTHER]
    return [f"No action is named {name}, so that class is never predicted." for name in lacking]


def _dominance_warnings(values: np.ndarray, actions: Sequence[Any], classes: Sequence[Any]) -> list[str]:
    """`values` is [row or 1, action, class]."""
    doing = [action_phrase(action, classes) for action in actions]
    beaten = dominance(values)
    warnings = []
    for i in never_optimal(values):
        better = np.flatnonzero(beaten[i] & ~beaten[:, i])
        twins = np.flatnonzero(beaten[i] & beaten[:, i])
        if len(better):
            reason = f"{doing[better[0]]} never costs more, whatever the truth"
        elif len(twins):
            reason = (
                f"it ties with {actions[twins[0]]}, whose costs are the same. A tie goes to the first by name"
            )
        else:
            reason = "no single action always beats it, but a mixture of the others does"
        warnings.append(f"{actions[i]} is never optimal: {reason}.")
    means = values.mean(axis=0)
    for j, name in enumerate(classes):
        if name in actions and means[:, j].min() < means[list(actions).index(name), j]:
            warnings.append(f"When it is {name}, {doing[means[:, j].argmin()]} costs less than being right.")
    return warnings


def threshold_sentence(costs: CostMatrix) -> str | None:
    """The probabilities at which the decision changes. None unless there are two classes and no formulas."""
    if len(costs.classes) != 2 or costs.columns:
        return None
    useless = costs.never_optimal()
    # From the action that is best when the first class is certain, to the best when the second is.
    rows = zip(costs.values.tolist(), costs.actions, strict=True)
    usable = sorted((row, action) for row, action in rows if action not in useless)
    if len(usable) < 2:
        return None
    thresholds = []
    for (above, _), (below, _) in pairwise(usable):
        gain_if_first, gain_if_second = np.subtract(below, above)
        thresholds.append(gain_if_second / (gain_if_second - gain_if_first))

    first, second = costs.classes
    choices = [action for _, action in usable]
    verb = "predict" if choices[0] in costs.classes else "choose"
    shown = [_probability(threshold) for threshold in thresholds]
    opening = f"{verb} {choices[0]} when the probability of {first} is above {shown[0]}"
    if len(choices) == 2:
        rest = _probability(1 - thresholds[0])
        return f"Threshold: {opening}, and {choices[1]} when that of {second} is above {rest}."
    between = "".join(
        f"{action} down to {low}, " for action, low in zip(choices[1:], shown[1:], strict=False)
    )
    return f"Thresholds: {opening}, {between}and {choices[-1]} below that."


def _probability(value: float) -> str:
    """With enough digits not to round a value near 1 up to it."""
    distance = max(min(value, 1 - value), 1e-12)
    digits = 4 + max(0, -int(np.log10(distance)) - 1)
    return f"{value:.{digits}g}"
