"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from costbench.data.records import Record
from costbench.data.sheet import DATE, NOMINAL, NUMERIC, Sheet, build_sheet, checked_names
from costbench.data.text import lines_of, read_text
from costbench.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_FIELD = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,'\"][^,]*|)\s*(?:,|$)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=\S)%)*")
_KINDS = {"numeric": NUMERIC, "real": NUMERIC, "integer": NUMERIC, "string": NOMINAL, "date": DATE}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class _Attribute(NamedTuple):
    """One @attribute declaration. Only a list in braces gives it levels."""

    name: str
    kind: str
    levels: list[str]

    @property
    def sparse_default(self) -> str:
        """The value of this attribute in a sparse row that leaves it out."""
        if self.levels:
            return self.levels[0]
        return "0" if self.kind == NUMERIC else ""


def read_arff(path: Path) -> Sheet:
    """Read an ARFF file, with the types and levels that its header declares."""
    lines = _content_lines(read_text(path))
    attributes = _read_header(path, lines)
    names = checked_names(path, [attribute.name for attribute in attributes])
    by_name = dict(zip(names, attributes, strict=True))
    defaults = [attribute.sparse_default for attribute in attributes]
    records = (_record(path, number, line, defaults) for number, line in lines)
    return replace(
        build_sheet(path, names, records),
        kinds={name: attribute.kind for name, attribute in by_name.items()},
        declared_levels={name: attribute.levels for name, attribute in by_name.items() if attribute.levels},
    )


def _read_header(path: Path, lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    """The declared attributes. Consumes `lines` up to and including @data."""
    attributes = []
    for number, line in lines:
        if line.lower() == "@data":
            break
        if match := _ATTRIBUTE.fullmatch(line):
            attributes.append(_attribute(path, number, _unquoted(match[1]), match[2]))
        elif not re.match(r"@(relation|inputs?|outputs?)\b", line, re.IGNORECASE):
            raise InputError(f"{path}, line {number}: expected @attribute or @data, not {line[:40]!r}.")
    if not attributes:
        raise InputError(f"{path}: not an ARFF file: it declares no @attribute.")
    return attributes


def _attribute(path: Path, number: int, name: str, declaration: str) -> _Attribute:
    if declaration.startswith("{") and declaration.endswith("}"):
        levels = _fields(declaration[1:-1], path, number)
        return _Attribute(name, NOMINAL, [_unquoted(level) for level in levels])
    type_name = re.split(r"[\s\[]", declaration.lower())[0]  # A date's format or KEEL's range may follow.
    if type_name not in _KINDS:
        raise InputError(f"{path}, line {number}: unsupported attribute type {declaration!r}.")
    return _Attribute(name, _KINDS[type_name], [])


def _content_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines, without comments and blank lines."""
    for number, line in enumerate(lines_of(text), start=1):
        if "%" in line and (content := _BEFORE_COMMENT.match(line)):
            line = content[0]
        if line := line.strip():
            yield number, line


def _fields(text: str, path: Path, number: int) -> list[str]:
    """Split a line at its separators, except inside quotes. The quotes are kept."""
    if "'" not in text and '"' not in text:
        return text.split("," if "," in text else "\t")
    fields = []
    position = 0
    while position < len(text):
        field = _FIELD.match(text, position)
        if field is None:
            raise InputError(f"{path}, line {number}: a quote is misplaced or never closed.")
        fields.append(field[1])
        position = field.end()
    return fields


def _unquoted(field: str) -> str:
    field = field.strip()
    if field[:1] in ("'", '"'):
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), field[1:-1])
    return "?" if field == "<null>" else field  # KEEL's mark for a missing value


def _record(path: Path, number: int, line: str, defaults: list[str]) -> Record:
    """One line of data, dense or sparse, as a full row of cells."""
    if re.search(r",\s*\{[\d.]+\}$", line):
        raise InputError(f"{path}, line {number}: row weights in braces are not supported.")
    if not line.startswith("{"):
        return number, [_unquoted(field) for field in _fields(line, path, number)]
    cells = list(defaults)
    for field in filter(str.strip, _fields(line[1:-1], path, number)):
        entry = re.fullmatch(r"\s*(\d+)\s+(.+)", field)
        if entry is None or int(entry[1]) >= len(cells) or not line.endswith("}"):
            raise InputError(
                f"{path}, line {number}: {field.strip()!r} is not an attribute's index and value."
            )
        cells[int(entry[1])] = _unquoted(entry[2])
    return number, cells
