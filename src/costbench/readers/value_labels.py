"""Whether a column with value labels holds levels or a quantity, and what its labelled codes then become."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import starmap

import numpy as np

from costbench.common.names import canonical
from costbench.readers.cells import Cells, take, text_array
from costbench.readers.coding import Coding, distinct_labels, number_of
from costbench.readers.sheet import NOMINAL, NUMERIC, Sheet

_NO_ANSWER = re.compile(
    r"\b(refus\w*|declined?|missing|unknown|inap\w*|iap|niu|dk|na|n/a|skip\w*|invalid|blank|non-?response"
    r"|(don.?t|do not|doesn.?t|does not) (know|apply)|can.?t say|prefer not|no (answer|response|data|opinion)"
    r"|not (applicable|available|answered|asked|ascertained|known|stated|reported|recorded|sure"
    r"|in universe))\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"\b((top|bottom)[- ]?cod\w*|capped)\b", re.IGNORECASE)
_SENTINEL = re.compile(r"-.*|9+\d(\.9+\d?)?|7{2,}|8{2,}")  # Surveys give such codes to what is no answer.
_FEW_VALUES = 30
_MOST_SHOWN = 5
_AS_LEVELS = "Among labelled codes, took those without a label for levels too, such as"
_AS_MISSING = "Among numbers, took these labelled codes for missing values"
_AS_NUMBERS = "Among numbers, kept these labelled codes as numbers"


def with_value_labels(sheet: Sheet, codings: Mapping[str, Coding]) -> Sheet:
    """A sheet of codes, with labels for its levels. The `codings` so far show only the missing codes."""
    kinds, cells, decided = {}, {}, {}
    remarks = defaultdict(list)
    for name, coding in codings.items():
        codes = sheet.cells[name].distinct.texts.to_pylist()
        present = {code for code in codes if coding.cell(code)}
        labels = {code: label for code, label in coding.labels.items() if coding.cell(code)}
        unlabelled = present - labels.keys()
        shown: dict[str, str] = {}
        if labels and (sheet.cells[name].stored is None or _are_levels(labels, unlabelled)):
            kinds[name] = NOMINAL
            shown = distinct_labels(labels, unlabelled)
            if unlabelled:
                remarks[_AS_LEVELS].append(f"{min(unlabelled)} in {name!r}")
        elif labels:
            shown = _shown_in_quantity(labels, present)
            for code in (code for code, label in labels.items() if code in present and label != code):
                if shown.get(code):
                    kinds[name] = NUMERIC  # So the label is refused, with advice, if the column is used.
                else:
                    remark = _AS_MISSING if code in shown else _AS_NUMBERS
                    remarks[remark].append(f"{code} ({labels[code]!r}) in {name!r}")
        decided[name] = replace(coding, shown=shown | coding.shown)
        cells[name] = recoded(sheet.cells[name], {code: decided[name].cell(code) for code in codes})
    return replace(
        sheet,
        cells=sheet.cells | cells,
        kinds=sheet.kinds | kinds,
        codings=decided,
        warnings=(*sheet.warnings, *starmap(_warning, remarks.items())),
    )


def recoded(cells: Cells, changes: Mapping[str, str]) -> Cells:
    """The cells with other texts for some values. A stored number that does not change stays one."""
    rows, distinct = cells.distinct
    old = distinct.to_pylist()
    new = [changes.get(text, text) for text in old]
    if new == old:
        return cells
    if cells.stored is None:
        return Cells(take(text_array(new), rows))
    stays = np.array([one == other for one, other in zip(old, new, strict=True)])[rows] & ~np.isnan(
        cells.stored
    )
    text = take(text_array([*new, ""]), np.where(stays, len(new), rows))
    return Cells(text, np.where(stays, cells.stored, np.nan) if stays.any() else None)


def _are_levels(labels: Mapping[str, str], unlabelled: set[str]) -> bool:
    """A quantity has labels only for its ends, the points of a scale, and the reasons for having no value."""
    plain = {code for code, label in labels.items() if canonical(label) == code}
    if any(np.isfinite(number_of(labels[code])) for code in labels.keys() - plain):
        return True  # The labels are the values, and the codes only count them.
    answers = {code for code in labels.keys() - plain if not _NO_ANSWER.search(labels[code])}
    numbers = unlabelled | plain
    if not numbers:
        return True
    names = {code for code in answers if not _SENTINEL.fullmatch(code) and not _is_bound(code, labels[code])}
    has_three_in_a_row = any({canonical(float(code) + step) for step in (1, 2)} <= names for code in names)
    return len(names) > len(numbers) or (has_three_in_a_row and len(numbers) <= _FEW_VALUES)


def _shown_in_quantity(labels: Mapping[str, str], present: set[str]) -> dict[str, str]:
    """The codes that are no amounts. A doubtful one keeps its label, so that the user is asked about it."""
    numbers = [float(code) for code in present if canonical(labels.get(code, code)) == code]
    lowest, highest = min(numbers, default=np.inf), max(numbers, default=-np.inf)
    shown = {}
    for code, label in labels.items():
        is_beside_them = lowest - 1 <= float(code) <= highest + 1
        is_usual = not _SENTINEL.fullmatch(code) or (float(code) == lowest - 1 and lowest < 0)
        if _NO_ANSWER.search(label):
            shown[code] = ""
        elif not (code == "0" or _is_bound(code, label) or (is_beside_them and is_usual)):
            shown[code] = label
    return dict.fromkeys(shown, "") | distinct_labels({code: text for code, text in shown.items() if text})


def _is_bound(code: str, label: str) -> bool:
    """Whether a label gives the code's own amount, as `90 or more` and `over 89` do for 90."""
    words = re.sub(rf"^(\[{re.escape(code)}\]|{re.escape(code)}\s?[.:=)-])\s*(?=[^\d\s])", "", label)
    amounts = re.findall(r"-?\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", words))
    return bool(_LIMIT.search(label)) or any(abs(float(amount) - float(code)) <= 1 for amount in amounts)


def _warning(remark: str, examples: list[str]) -> str:
    more = f" and {len(examples) - _MOST_SHOWN} more" if len(examples) > _MOST_SHOWN else ""
    return f"{remark}: {', '.join(examples[:_MOST_SHOWN])}{more}."
