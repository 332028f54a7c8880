"""Putting the costs that a file states together, into a table by action and class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from costbench.common.errors import MANY_CLASSES, InputError, listing
from costbench.common.faults import Faults
from costbench.common.names import name_key
from costbench.common.size_limits import MAX_CLASSES, check_limit
from costbench.costs.cells import ANY_OTHER, Cell, cost_phrase

_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class Entry:
    """One stated cost, and where in the file it stands."""

    place: str
    action: str
    actual: str
    cost: Cell


def as_matrix(entries: Sequence[Entry], path: Path, faults: Faults) -> dict[str, Any]:
    """The costs as `CostMatrix.from_plain` takes them, or an InputError with all of the faults."""
    matrix = faults.attempt(_matrix_of, entries, path, faults)
    if faults or matrix is None:
        raise faults.error()
    return matrix


def _matrix_of(entries: Sequence[Entry], path: Path, faults: Faults) -> dict[str, Any]:
    """The costs, with the classes and the actions sorted."""
    entries = _with_one_spelling(_with_wildcards(entries))
    classes, actions = _classes_and_actions(entries)
    if ANY_OTHER in classes and all(entry.actual != ANY_OTHER for entry in entries):
        raise InputError(f"{path}: the costs name only one actual class, {entries[0].actual!r}.")
    check_limit(path, len(classes), MAX_CLASSES, "classes", MANY_CLASSES)
    check_limit(path, len(actions), MAX_CLASSES, "actions")
    stated: dict[tuple[str, str], Cell] = {}
    for entry in entries:
        if entry.action not in classes and name_key(entry.action) in _TOTALS:
            raise InputError(f"{entry.place}: {entry.action!r} looks like a row of totals. Remove it.")
        if (entry.action, entry.actual) in stated:
            phrase = cost_phrase(entry.action, entry.actual, classes)
            faults.add(InputError(f"{entry.place}: a second cost for {phrase}."))
        stated[entry.action, entry.actual] = entry.cost

    absent: list[str] = []

    def cost(action: str, actual: str) -> Cell:
        found = stated.get((action, actual), stated.get((action, ANY_OTHER)))
        if found is None and action != actual:
            absent.append(cost_phrase(action, actual, classes))
        return 0.0 if found is None else found

    values = [[cost(action, actual) for actual in classes] for action in actions]
    advice = f" Only an action that has the class's name may be left out. The classes are {listing(classes)}."
    for phrase in absent:
        faults.add(InputError(f"{path}: the cost of {phrase} is missing.{advice}"))
        advice = ""
    return {
        "values": values,
        "classes": classes,
        "actions": actions,
        "otherwise": [(action, cell) for (action, actual), cell in stated.items() if actual == ANY_OTHER],
    }


def _with_wildcards(entries: Sequence[Entry]) -> Sequence[Entry]:
    """A * stands for any other class, unless it can be predicted too and so is a class's own name."""
    predicted = {entry.action for entry in entries}
    if "*" not in predicted:
        return [replace(entry, actual=ANY_OTHER) if entry.actual == "*" else entry for entry in entries]
    if predicted != {entry.actual for entry in entries}:
        place = next(entry.place for entry in entries if entry.action == "*")
        raise InputError(f"{place}: * stands for any outcome. An action needs a name.")
    return entries


def _with_one_spelling(entries: Sequence[Entry]) -> Sequence[Entry]:
    """`Good` and `good` become one, unless the file gives costs for both and so tells them apart."""
    first: dict[str, str] = {}
    for name in (name for entry in entries for name in (entry.action, entry.actual)):
        first.setdefault(name_key(name), name)
    merged = [
        replace(entry, action=first[name_key(entry.action)], actual=first[name_key(entry.actual)])
        for entry in entries
    ]
    pairs_before, pairs_after = ({(e.action, e.actual) for e in version} for version in (entries, merged))
    return merged if len(pairs_after) == len(pairs_before) else entries


def _classes_and_actions(entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
    actions = {entry.action for entry in entries}
    classes = {entry.actual for entry in entries} - {ANY_OTHER}
    with_default = {entry.action for entry in entries if entry.actual == ANY_OTHER}
    if len(actions) == 1 and not with_default:  # Half a matrix: name the other half as missing.
        actions |= classes
    if len(classes) < 2:
        # The second class is either left to *, or is an action whose correct decision was left out.
        without_default = actions - with_default - classes
        classes |= without_default if len(without_default) == 1 else {ANY_OTHER}
    return sorted(classes - {ANY_OTHER}) + sorted(classes & {ANY_OTHER}), sorted(actions)
