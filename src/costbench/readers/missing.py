"""The markers that programs write for a missing value."""

import re

_SPREADSHEET_ERROR = r"#(N/[A-Z]|NV|[¡¿]?[A-Z/0]{3,12}[!?])"  # in any of Excel's languages with these letters
_STATA_OR_SAS = r"\.[a-z_]?"
_AMONG_WORDS = re.compile(_SPREADSHEET_ERROR)
_AMONG_LABELS = re.compile(
    rf"NA|N/A|n/a|n\.a\.|NaN|nan|NULL|null|<NA>|\\N|(?i:{_STATA_OR_SAS})|{_SPREADSHEET_ERROR}"
)
_AMONG_NUMBERS = re.compile(rf"|\?|none|-nan|{_AMONG_LABELS.pattern}", re.IGNORECASE)


def is_missing_number(text: str) -> bool:
    """Among numbers, every program's marker is safe to take for a missing value."""
    return bool(_AMONG_NUMBERS.fullmatch(text))


def is_missing_label(text: str) -> bool:
    """Among labels that are words, `none` and `Na` may well be classes."""
    return bool(_AMONG_LABELS.fullmatch(text))


def is_missing_level(text: str) -> bool:
    """In a nominal predictor, `NA` may be a region. As a level it loses nothing, even if it is a marker."""
    return not text or bool(_AMONG_WORDS.fullmatch(text))
