"""The target column: which classes there are, and each row's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from costbench.columns.column_reader import ColumnReader
from costbench.columns.predictors import warn_of_similar_levels
from costbench.common.errors import MANY_CLASSES, InputError, listing
from costbench.common.names import canonical, positions
from costbench.common.size_limits import MAX_CLASSES
from costbench.readers.missing import is_missing_label, is_missing_number
from costbench.readers.numbers import values_by_mark
from costbench.readers.sheet import NUMERIC

_MOST_SPELLINGS = 10 * MAX_CLASSES  # More labels than this are refused without a look at each.


def read_labels(
    reader: ColumnReader, target: str, spellings: Sequence[object], is_nominal: bool, warnings: list[str]
) -> tuple[tuple[str, ...], np.ndarray]:
    """The sorted classes, and each row's position among them, or -1 if it has no label.

    `spellings` are the costs' classes. `is_nominal` says that the user has marked the target so.
    """
    place = f"{reader.sheet.source}, column {target!r}"
    cells = reader.sheet.cells[target]
    n_spellings = len(cells.distinct.texts) - (not cells.is_filled().all())
    if n_spellings > _MOST_SPELLINGS:
        raise _too_many(place, n_spellings, reader.kind(target) == NUMERIC)
    counts = reader.names(target)
    named = [*spellings, *reader.sheet.declared_levels.get(target, [])]
    certain = {label for label, at in zip(counts, positions(counts, named), strict=True) if at >= 0}
    numbers = {label: found for label in counts if (found := values_by_mark(label))}
    is_numeric = bool(numbers) and all(label in numbers or is_missing_number(label) for label in counts)
    is_missing = is_missing_number if is_numeric else is_missing_label
    markers = [label for label in counts if is_missing(label) and label not in certain]
    if markers and not is_numeric:
        if is_nominal:
            markers = []
        else:
            warnings.append(
                f"Took {listing(markers)} for a missing label. For a class, mark the target nominal."
            )

    markers += [label for label in numbers if reader.sheet.is_missing_number(label) and label not in certain]
    numbers = {label: found for label, found in numbers.items() if label not in markers}
    class_of = {label: label for label, _ in counts.most_common() if label not in markers}
    if is_numeric:
        class_of |= _equal_numbers(numbers, named)
        _refuse_continuous(place, {class_of[label] for label in numbers}, counts, named)
    class_of = _merged_by_spelling(class_of, spellings, warnings)
    classes = tuple(sorted(set(class_of.values())))
    if len(classes) > MAX_CLASSES:
        raise _too_many(place, len(classes), is_numeric)
    if len(classes) < 2:
        has = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise InputError(f"{place}: the target has {has}. At least two classes are needed.")
    if not spellings:
        warn_of_similar_levels(target, classes, warnings)
    class_of_code = np.array([*map(classes.index, class_of.values()), -1])
    return classes, class_of_code[reader.codes(target, list(class_of))]


def _too_many(place: str, n_classes: int, is_numeric: bool) -> InputError:
    has = f"looks continuous, with {n_classes:,} different numbers" if is_numeric else f"has {n_classes:,}"
    return InputError(
        f"{place}: too many classes: the limit is {MAX_CLASSES}, and the target {has}. {MANY_CLASSES} "
        "costbench predicts classes: name the column that has the outcome, or group the values first."
    )


def _equal_numbers(numbers: dict[str, dict[str, float]], named: Sequence[object]) -> dict[str, str]:
    """One name for all spellings of a number: the shortest. Classes that are named apart stay apart."""
    exact = set(map(canonical, named))
    shortest: dict[float, str] = {}
    names = {}
    for label in sorted(numbers, key=lambda label: (label not in exact, len(label), label)):
        value = numbers[label]["," if "," in label and "," in numbers[label] else next(iter(numbers[label]))]
        plain = canonical(value) if "e" in label.lower() and label not in exact else label
        first = shortest.setdefault(value, plain)
        names[label] = label if label in exact else first
    return names


def _refuse_continuous(place: str, classes: set[str], counts: Counter[str], named: Sequence[object]) -> None:
    if len(classes) > MAX_CLASSES or -1 not in positions(classes, named):
        return
    is_fractional = any(value % 1 for name in classes for value in values_by_mark(name).values())
    is_crowded = len(classes) > max(counts.total() / 2, 2)
    if is_crowded or (is_fractional and len(classes) > 10):
        raise InputError(
            f"{place}: the target looks continuous, with {len(classes)} different numbers. "
            "costbench predicts classes: group the values first."
        )


def _merged_by_spelling(
    class_of: dict[str, str], spellings: Sequence[object], warnings: list[str]
) -> dict[str, str]:
    """Classes that match the same one of `spellings` become the first of them, which is the commonest."""
    names = list(dict.fromkeys(class_of.values()))
    first: dict[object, str] = {}
    merged = {}
    for name, at in zip(names, positions(names, spellings), strict=True):
        merged[name] = first.setdefault(at if at >= 0 else name, name)
        if merged[name] != name:
            warnings.append(f"Read the label {name!r} as {merged[name]!r}.")
    return {label: merged[name] for label, name in class_of.items()}
