"""Refusing cost columns that give the label away.

A cost must be known when the decision is made. "Amount lost" is 0 for every loan that was repaid, so a
policy that is given it has been told the outcome, and promises a saving that will never come. Only plain
patterns are found.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from costbench.common.errors import InputError
from costbench.costs.formula import Formula
from costbench.problems.problem import NO_OUTCOME, SideColumns

CHANCE = 1e-6  # A pattern counts only if a column that is unrelated to the label shows it more rarely.
NEARLY_ALL = 0.98  # Real files have a few stray rows.


def refuse_leaks(
    formulas: Sequence[Formula],
    side: SideColumns,
    y: np.ndarray,
    classes: Sequence[Any],
    trusted: Collection[str] = (),
) -> None:
    """Raise InputError if a formula's column, or a formula over several, shows the class."""
    names = [name for formula in formulas for name in formula.columns if name not in trusted]
    suspects = {f"column {name!r}": side.values[name] for name in names}
    for formula in formulas:
        # As in `owed - repaid`, each can be innocent alone. A trusted column may explain the pattern.
        is_explained = set(formula.columns) <= set(trusted) or any(
            any(_leak_patterns(side.values[name], y, classes)) for name in formula.columns if name in trusted
        )
        if len(formula.columns) > 1 and not is_explained:
            suspects[f"formula {str(formula)!r}"] = formula.evaluate(side.values)
    for name, values in suspects.items():
        for pattern in _leak_patterns(values, y, classes):
            raise InputError(
                f"{side.source}: the cost {name} gives the label away: {pattern}. A cost must be known when "
                "the decision is made, before the outcome is. Use what is at stake, such as the amount "
                "lent, in place of what was lost or gained. If it is known then, compare takes --trust."
            )


def _leak_patterns(values: np.ndarray, y: np.ndarray, classes: Sequence[Any]) -> Iterator[str]:
    """A description of each way in which the values reveal a class."""
    values, y = values[y != NO_OUTCOME], y[y != NO_OUTCOME]
    counts = np.bincount(y)
    for label in np.argsort(-counts, kind="stable"):
        if not 0 < counts[label] < len(y):
            continue
        in_class, name = y == label, str(classes[label])
        distinct, repeats = np.unique(values[in_class], return_counts=True)
        mode = distinct[repeats.argmax()]
        has_mode = np.isnan(values) if np.isnan(mode) else values == mode
        if _marks_class(has_mode, in_class):
            shown = "empty" if np.isnan(mode) else f"{mode:.12g}"
            yield (
                f"it is {shown} for {has_mode[in_class].mean():.0%} of the {name!r} rows, "
                f"and something else for {(~has_mode[~in_class]).mean():.0%} of the others"
            )
        if _is_separable(values, in_class):
            yield (
                f"it runs from {values[in_class].min():.6g} to {values[in_class].max():.6g} for the "
                f"{name!r} rows, and is outside that range for all others"
            )


def _marks_class(has_value: np.ndarray, in_class: np.ndarray) -> bool:
    """Whether one value belongs to the class alone, or any other value rules the class out."""
    if has_value.all():
        return False
    inside = has_value[in_class].mean()
    outside = has_value[~in_class].mean()
    is_exclusive = inside >= 0.9 and outside <= 1 - NEARLY_ALL
    others_rule_it_out = inside >= NEARLY_ALL and in_class[~has_value].mean() <= 0.05
    # A rare class may honestly share a value that most other rows have too, such as no discount.
    may_be_honest = in_class.mean() < 0.25 and outside > 0.5
    is_suspect = is_exclusive or (others_rule_it_out and not may_be_honest)
    return bool(is_suspect) and _is_beyond_chance(has_value, in_class)


def _is_separable(values: np.ndarray, in_class: np.ndarray) -> bool:
    """Whether one threshold separates the class from all other rows, as the sign of a profit does."""
    own, others = values[in_class], values[~in_class]
    apart = own.max() < others.min() or own.min() > others.max()
    return bool(apart) and _is_beyond_chance(in_class, in_class)


def _is_beyond_chance(marked: np.ndarray, in_class: np.ndarray) -> bool:
    """Whether marking as many rows at random would hardly ever hit just so many of the class."""
    from scipy.stats import hypergeom  # It is slow to import, and only a suspect column gets here.

    log_chance = hypergeom.logpmf(marked[in_class].sum(), len(marked), in_class.sum(), marked.sum())
    return bool(log_chance < np.log(CHANCE))
