"""A labelled column by its codes or by its labels, whichever the costs or the training rows have.

Two files may give a label different codes, so labels are matched first.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from costbench.common.errors import InputError, listing
from costbench.common.names import canonical, name_key, positions, truth
from costbench.problems.rare_levels import RARE
from costbench.readers.blocks import lazy_map
from costbench.readers.coding import Coding, number_of
from costbench.readers.missing import is_missing_label
from costbench.readers.sheet import NOMINAL, Sheet
from costbench.readers.value_labels import recoded

Levels = Sequence[str] | None  # None for numbers, and empty for values that are too many to list
_SAMPLE = 100  # of each block's values
_ADVICE = "Save the column with the values that training had."


def as_named(sheet: Sheet, name: str, choices: Sequence[object]) -> Sheet:
    """The sheet with a column's labels or its codes, whichever are among the `choices`, such as classes."""
    if name not in sheet.codings:
        return sheet
    coding = sheet.codings[name]
    codes = [coding.code(text) for text in _values(sheet, name)]

    def n_named(shown: dict[str, str]) -> int:
        return sum(at >= 0 for at in positions((shown.get(code, code) for code in codes), choices))

    return _showing(sheet, name, max([coding.shown, coding.labels, {}], key=n_named))


def as_numbers(sheet: Sheet, names: Iterable[str]) -> Sheet:
    """The sheet with codes for the labels in some columns, such as 36 for `three years` in a formula's."""
    for name in names:
        if (
            name in sheet.codings
            and sheet.kinds.get(name) == NOMINAL
            and not _are_numbers(_values(sheet, name))
        ):
            sheet = _showing(sheet, name, {})
    return sheet


def as_trained(
    sheets: Sequence[Sheet], codings: Mapping[str, Coding], levels: Mapping[str, Levels]
) -> Sequence[Sheet]:
    """New rows, with the values that training had in the columns for which `levels` has an entry."""
    first = sheets[0]
    names = list(first.cells)
    own_names = {
        name: names[at] for name, at in zip(levels, positions(levels, names), strict=True) if at >= 0
    }
    coded = {name: own for name, own in own_names.items() if name in codings or own in first.codings}

    def translated(sheet: Sheet) -> Sheet:
        cells = {
            own: recoded(sheet.cells[own], _changes(sheet, own, codings.get(name), levels[name]))
            for name, own in coded.items()
        }
        others = {own: coding for own, coding in sheet.codings.items() if own not in cells}
        trained = {
            own: codings[name].completed_by(sheet.codings.get(own))
            for name, own in coded.items()
            if name in codings
        }
        return replace(
            sheet,
            cells=sheet.cells | cells,
            kinds={own: kind for own, kind in sheet.kinds.items() if own not in cells},
            codings=others | trained,
        )

    result = lazy_map(translated, sheets) if coded else sheets
    top = result[0] if coded else first
    for name, own in own_names.items():
        known = levels[name]
        if (known or (known is not None and name in coded)) and _has_no_known_value(top, own, known):
            _refuse_other_terms(result, own, known, codings.get(name), first.codings.get(own))
    return result


def as_in_training_file(train: Sheet, test: Sheet) -> Sheet:
    """A test file, with the labels or the codes that the training file has."""
    levels: dict[str, Levels] = {}
    for name in train.codings.keys() | test.codings.keys():
        is_nominal = train.kinds.get(name) == NOMINAL or not _are_numbers(_values(train, name))
        levels[name] = _values(train, name) if is_nominal else None
    return as_trained([test], train.codings, levels)[0] if levels else test


def _showing(sheet: Sheet, name: str, shown: dict[str, str]) -> Sheet:
    old = sheet.codings[name]
    new = replace(old, shown=shown | {code: "" for code, text in old.shown.items() if not text})
    cells = recoded(sheet.cells[name], {text: new.cell(old.code(text)) for text in _values(sheet, name)})
    marked = {other: own for other, own in sheet.marked.items() if other != name}
    return replace(
        sheet, cells=sheet.cells | {name: cells}, codings=sheet.codings | {name: new}, marked=marked
    )


def _changes(sheet: Sheet, name: str, trained: Coding | None, levels: Levels) -> dict[str, str]:
    """What each of a column's values was in training."""
    own = sheet.codings.get(name, Coding())
    values = _values(sheet, name)
    place = f"{sheet.source}, column {name!r}"
    if trained is None or not (trained.labels or trained.lacks_labels):
        trained = trained or Coding()
        has_codes = sheet.kinds.get(name) == NOMINAL and _training_had_codes(place, own, levels)
        return {text: trained.cell(own.code(text) if has_codes else text) for text in values}

    codes_of = _codes_by_label(trained)
    if not own.labels and _are_codes(place, values, trained, codes_of):
        codes_of = {}
    change = partial(_as_in_training, place, own, trained, codes_of, set(levels or ()))
    return {text: change(text) for text in values}


def _training_had_codes(place: str, own: Coding, levels: Levels) -> bool:
    """For a column that has labels now, and had none in the training file."""
    if levels is None:
        return not _are_numbers(own.labels.values())
    if not levels:
        raise InputError(f"{place}: it has value labels, and training had none. {_ADVICE}")
    return _any_among(own.labels, levels) and not _any_among(own.labels.values(), levels)


def _codes_by_label(coding: Coding) -> dict[str, list[str]]:
    codes = defaultdict(list)
    for code, label in coding.labels.items():
        for key in {name_key(label), name_key(coding.shown.get(code) or label)}:
            codes[key].append(code)
    return dict(codes)


def _are_codes(place: str, values: list[str], trained: Coding, codes_of: dict[str, list[str]]) -> bool:
    """Whether plain values are codes. If the labels are numbers too, the column as a whole must tell."""
    doubtful = [
        text
        for text in values
        if canonical(text) in trained.labels
        and canonical(text) not in codes_of.get(name_key(text), [canonical(text)])
    ]
    if not doubtful:
        return False
    all_codes = all(canonical(text) in trained.labels for text in values)
    if all_codes == all(name_key(text) in codes_of for text in values):
        raise InputError(
            f"{place}: in training, {doubtful[0]!r} was both a code and another code's label. "
            "Give a file that has value labels."
        )
    return all_codes


def _as_in_training(
    place: str, own: Coding, trained: Coding, codes_of: dict[str, list[str]], levels: set[str], text: str
) -> str:
    code = own.code(text)
    if not own.labels and text in levels and code not in trained.labels:
        return text  # Labels that differ only in letter case are told apart.
    matches = codes_of.get(name_key(own.labels.get(code, text)), [])
    cells = {trained.cell(match) for match in ([code] if code in matches else matches)}
    if len(cells) > 1 and text not in cells:
        raise InputError(
            f"{place}: in training, {text!r} was the label of {listing(matches)}. Give the codes."
        )
    if cells:
        return text if text in cells else cells.pop()
    if code in own.labels:  # Training did not have this label, but it may have had the bare code.
        return code if code in levels and code not in trained.labels else text
    return text if trained.cell(code) == code else trained.cell(code)


def _has_no_known_value(sheet: Sheet, name: str, levels: Sequence[str]) -> bool:
    values = _values(sheet, name)
    return not set(values) & set(levels) and not _any_among(values, levels)


def _refuse_other_terms(
    sheets: Sequence[Sheet], name: str, levels: Sequence[str], trained: Coding | None, own: Coding | None
) -> None:
    """Refuse codes for labels and labels for codes, which would all count as new levels."""
    has_rare = RARE in levels
    levels = [level for level in levels if level != RARE]
    values: set[str] = set()
    for sheet in sheets:
        if not _has_no_known_value(sheet, name, levels):
            return
        values.update(text for text in _values(sheet, name)[:_SAMPLE] if not is_missing_label(text))
    values.difference_update(trained.shown.values() if trained else ())  # the labels of the user's marks
    if own and own.labels:
        known = [*levels, *(trained.labels.values() if trained else ())]
        is_other = bool(levels) and not _any_among([*own.labels.values(), *own.labels], known)
    elif not levels:
        is_other = bool(trained and trained.lacks_labels) and _are_numbers(values)
    elif _are_numbers(levels):
        is_other = len(values) > 1 and _are_words(values) and None in map(truth, levels)  # TRUE matches 1.
    else:
        # A lone new level gets a warning, unless it counts as rare.
        is_other = (len(values) > 1 or has_rare) and _are_numbers(values) and _are_words(levels)
        is_other = is_other and None in map(truth, levels)
    if values and is_other:
        had = listing(levels, 3) or "labels"
        raise InputError(
            f"{sheets[0].source}, column {name!r}: it has {listing(sorted(values), 3)}, "
            f"where training had {had}. One may have the codes, and the other the labels. {_ADVICE}"
        )


def _values(sheet: Sheet, name: str) -> list[str]:
    return [text for text in sheet.cells[name].distinct.texts.to_pylist() if text]


def _any_among(texts: Iterable[str], known: Sequence[str]) -> bool:
    return any(position >= 0 for position in positions(texts, known))


def _are_words(texts: Iterable[str]) -> bool:
    return not any(math.isfinite(number_of(text)) for text in texts)


def _are_numbers(texts: Iterable[str]) -> bool:
    return all(math.isfinite(number_of(text)) for text in texts)
