"""Reading a cell as one of a column's levels, or as a code, in any spelling that `predict` takes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from costbench.analyst.sql.cells import (
    ERROR_GLOBS,
    MISSING_LABELS,
    SPACES,
    STATA_GLOB,
    foldings,
    is_one_of,
    replaced,
)
from costbench.analyst.sql.expressions import case, greatest, looked_up
from costbench.analyst.sql.query import Query
from costbench.columns.choices import level_positions
from costbench.common.names import name_key
from costbench.learners.derived.codes import CodeEffects
from costbench.problems.rare_levels import RARE
from costbench.problems.texts import CODE_BYTES

_MISSING = -1
_NUMBER_KEY = re.compile(r"-?\d+\.\d*")
# What a database's loader may have turned into a boolean.
_BOOLEANS = {"true": ("true", "yes", "y", "t", "on"), "false": ("false", "no", "n", "f", "off")}
# Two spaces become one, however many follow each other. The marker is no part of any text.
_SINGLE_SPACES = ({" ": " \x01"}, {"\x01 ": "", "\x01": ""})


def read_level(query: Query, cell: str, text: str, levels: Sequence[str], aliases: Mapping[str, str]) -> str:
    """The position of a cell's `text` among the levels, or NULL.

    `aliases` has what training had in place of some other spellings, which is empty for a missing value.
    """
    dialect = query.dialect
    spellings = [*levels, *aliases, "true", "false", "1", "0"]
    meanings = [aliases.get(spelling, spelling) for spelling in spellings]
    found = dict(zip(spellings, level_positions(meanings, levels), strict=True))
    found = {own: at for own, at in found.items() if at >= 0 or aliases.get(own) == ""}
    by_key: dict[str, set[int]] = {}
    for spelling, at in found.items():
        by_key.setdefault(name_key(spelling), set()).add(at)
    unique = {key: min(positions) for key, positions in by_key.items() if len(positions) == 1}
    # Levels that differ only in case or padding are told apart by their exact spellings.
    for level in [level for level in levels if name_key(level) not in unique]:
        variants = [unicodedata.normalize("NFD", level), *(level + end for end in (".0", ".00", ",0", ",00"))]
        found |= {
            own: at for own, at in zip(variants, level_positions(variants, levels), strict=True) if at >= 0
        }

    booleans = [
        (f"{dialect.is_boolean(cell)} AND {text} = '{value}'", unique[word])
        for value, words in _BOOLEANS.items()
        for word in words[1:]
        if word in unique
    ]
    exact = query.let(case(booleans, _positions(query, text, found)), "level")
    other = query.let(case([(f"{exact} IS NULL", text)]), "spelling")
    choices = [exact, _positions(query, _key(query, other, list(found)), unique)]
    if RARE in levels:
        is_marker = dialect.matches(other, [STATA_GLOB, *ERROR_GLOBS])
        is_new = f"NOT ({is_one_of(query, other, MISSING_LABELS)} OR {is_marker})"
        choices.append(case([(is_new, levels.index(RARE))]))
    return query.let(f"nullif(coalesce({', '.join(choices)}), {_MISSING})", "level")


def _positions(query: Query, text: str, by_text: Mapping[str, int]) -> str:
    branches = [(query.dialect.text(own), at) for own, at in by_text.items()]
    return case(branches, of=text) if branches else "CAST(NULL AS INTEGER)"


def _key(query: Query, text: str, known: Sequence[str]) -> str:
    """A text's `name_key`, wherever that could be the key of a known text."""

    def fold(letters: str) -> str:
        return unicodedata.normalize("NFKC", letters).casefold()

    key = replaced(query, f"lower({text})", foldings(known, fold, str.lower))
    keys = list(map(name_key, known))
    if any(" " in own for own in keys):
        key = replaced(query, key, dict.fromkeys(SPACES, " "))
        for changes in _SINGLE_SPACES:
            key = replaced(query, key, changes)
    return _number_key(query, key) if any(map(_NUMBER_KEY.fullmatch, keys)) else key


def _number_key(query: Query, text: str) -> str:
    """The same text, unless it is a number. That gets one point, and loses its padding."""
    matches = query.dialect.matches
    is_other = matches(text, ["*[^0-9.,+-]*", "?*[+-]*", "*[.,]*[.,]*"])
    point = case([(matches(text, ["*[.,]*"]), "''")], "'.'")
    digits = query.let(f"trim(replace(ltrim({text}, '+-'), ',', '.') || {point}, '0')", "spelling")
    sign = case([(f"substr({text}, 1, 1) = '-'", "'-'")], "''")
    zero = case([(f"substr({digits}, 1, 1) = '.'", "'0'")], "''")
    is_number = f"{matches(text, ['*[0-9]*'])} AND NOT {is_other}"
    return query.let(case([(is_number, f"{sign} || {zero} || {digits}")], text), "spelling")


def code_effects(query: Query, feature: CodeEffects, text: str) -> list[str]:
    """The effects of a code: those of its longest prefix that the model knows."""
    prefixes = [[bytes(row).rstrip(b"\0") for row in depth.prefixes] for depth in feature.depths]
    known = [prefix.decode(errors="ignore") for own in prefixes for prefix in own]
    code = query.let(query.dialect.hexadecimal(_spelling(query, text, known, feature.n_digits)), "code")
    by_depth = []
    for depth, own in zip(feature.depths, prefixes, strict=True):
        start = query.let(f"substr({code}, 1, {2 * min(depth.prefixes.shape[1], CODE_BYTES)})", "code")
        keys = [prefix.hex().upper() for prefix in own]
        tables = (dict(zip(keys, effects, strict=True)) for effects in np.transpose(depth.effects))
        by_depth.append([looked_up(query, table, start) for table in tables])
    zero = query.dialect.number(0)
    if not by_depth:
        return [query.let(zero, "effect")] * feature.n_outputs
    return [
        query.let(f"coalesce({', '.join(own[::-1])}, {zero})", "effect")
        for own in zip(*by_depth, strict=True)
    ]


def _spelling(query: Query, text: str, known: Sequence[str], n_digits: int) -> str:
    """A code as `Texts.codes` has it, with its leading zeros back. A missing one is empty."""
    matches = query.dialect.matches
    stem = query.let(f"rtrim({text}, '0')", "spelling")
    is_other = matches(stem, ["[^0-9-]*", "?*[^0-9]*?", "0??*", "-0??*", "-."])
    is_whole = f"{stem} <> {text} AND {matches(stem, ['?*.'])} AND NOT {is_other}"  # as 1234.0 is
    canonical = case([(is_whole, f"rtrim({stem}, '.')")], text)
    upper = f"upper(coalesce({canonical}, ''))"
    changes = foldings(known, str.upper, str.upper) | dict.fromkeys(" " + SPACES, "")
    code = replaced(query, query.let(upper, "spelling"), changes)
    if not n_digits:
        return code
    zeros = f"substr('{'0' * n_digits}', 1, {greatest(query, [f'{n_digits} - length({code})', '0'])})"
    return case([(f"{code} <> '' AND NOT {matches(code, ['*[^0-9]*'])}", f"{zeros} || {code}")], code)
