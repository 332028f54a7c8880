"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from costbench.common.errors import InputError
from costbench.readers.declared import Attribute, declared_sheet
from costbench.readers.numbers import values_by_mark
from costbench.readers.records import Record
from costbench.readers.sheet import DATE, NOMINAL, NUMERIC, Sheet
from costbench.readers.text import lines_of, read_utf8

# records.py says why the groups that repeat are atomic.
_QUOTED = r"""'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*?)(?:(?<=[\s}}])\s*\{{[\d.]+\}})?", re.IGNORECASE
)
_BEFORE_COMMENT = re.compile(rf"(?>(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
# Commas and white space separate Weka's tokens alike. Other writers leave spaces in a value without quotes.
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_WEIGHTED = re.compile(r"(.*[^\s,])[\s,]*\{\s*([-+\d.eE]+)\s*\}[\s,]*")
_KINDS = {"numeric": NUMERIC, "real": NUMERIC, "integer": NUMERIC, "string": NOMINAL, "date": DATE}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_WEIGHT = "row weight"

Line = tuple[int, str]


def read_arff(path: Path) -> Sheet:
    """Read an ARFF file, with the types and levels that its header declares."""
    lines = _content_lines(read_utf8(path))
    declarations = _read_header(path, lines)
    data = list(lines)
    attributes = [_attribute(path, declaration, data) for declaration in declarations]
    weights = {}
    for position, (number, line) in enumerate(data):
        if line.rstrip(", ").endswith("}") and (weighted := _WEIGHTED.fullmatch(line)):
            data[position] = number, weighted[1]
            weights[number] = weighted[2]
    defaults = [_sparse_default(attribute) for attribute in attributes]
    records: Iterator[Record] = ((number, _cells(path, number, line, defaults)) for number, line in data)
    if all(values_by_mark(weight).get(".") == 1 for weight in weights.values()):
        return declared_sheet(path, attributes, records)

    records = ((number, [*cells, weights.get(number, "1")]) for number, cells in records)
    sheet = declared_sheet(path, [*attributes, Attribute(_WEIGHT, NUMERIC, is_weight=True)], records)
    return replace(sheet, ignored={_WEIGHT: "it holds the weights in braces, and every row counts once"})


class _Declaration(NamedTuple):
    line: int
    name: str
    type: str


def _read_header(path: Path, lines: Iterator[Line]) -> list[_Declaration]:
    """Consumes `lines` up to and including @data."""
    declarations = []
    for number, line in lines:
        if line.lower() == "@data":
            break
        if match := _ATTRIBUTE.fullmatch(line):
            name = _value(path, number, match[1]) or match[1]
            declared = match[2] or line[match.end(1) :].strip()
            declarations.append(_Declaration(number, name, declared))
        elif not re.match(r"@(relation|inputs?|outputs?)\b", line, re.IGNORECASE):
            raise InputError(f"{path}, line {number}: expected @attribute or @data, not {line[:40]!r}.")
    if not declarations:
        raise InputError(f"{path}: not an ARFF file: it declares no @attribute.")
    return declarations


def _attribute(path: Path, declaration: _Declaration, data: list[Line]) -> Attribute:
    number, name, declared = declaration
    if declared.startswith("{"):
        if not declared.endswith("}"):
            raise InputError(
                f"{path}, line {number}: the values lack a closing brace. Quote any that has a %."
            )
        tokens = _TOKEN.findall(declared[1:-1])
        fields = [field.strip() for field in _BETWEEN_COMMAS.findall(declared[1:-1])]
        spaced = [field for field in fields if len(_TOKEN.findall(field)) > 1]
        if len(fields) > 1 and any(field in line for field in spaced for _, line in data):
            tokens = fields
        return Attribute(name, NOMINAL, [_value(path, number, token) or token for token in tokens])
    type_name = re.split(r"[\s\[]", declared.lower())[0]  # A date's format or KEEL's range may follow.
    if type_name not in _KINDS:
        raise InputError(f"{path}, line {number}: unsupported attribute type {declared!r}.")
    return Attribute(name, _KINDS[type_name])


def _content_lines(content: bytes) -> Iterator[Line]:
    """The numbered lines, without comments and blank lines."""
    for number, line in enumerate(lines_of(content), start=1):
        if "%" in line and (code := _BEFORE_COMMENT.match(line)):
            line = code[0]
        if line := line.strip():
            yield number, line


def _value(path: Path, number: int, token: str) -> str:
    """What a token says, which is nothing for a missing value. In quotes, ? and '' are ordinary values."""
    if token[:1] not in ("'", '"'):
        return "" if token in ("?", "<null>") else token  # The second is KEEL's.
    if not re.fullmatch(_QUOTED, token):
        raise InputError(f"{path}, line {number}: a quote is misplaced or never closed.")
    text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return text.strip() or f"'{text}'"


def _sparse_default(attribute: Attribute) -> str:
    """The value of an attribute in a sparse row that leaves it out."""
    if attribute.levels:
        return attribute.levels[0]
    return "0" if attribute.kind == NUMERIC else ""


def _cells(path: Path, number: int, line: str, defaults: list[str]) -> list[str]:
    """One line of data, dense or sparse, as a full row."""
    if not line.startswith("{"):
        tokens = _TOKEN.findall(line)
        if len(tokens) != len(defaults) and len(fields := _BETWEEN_COMMAS.findall(line)) == len(defaults):
            tokens = [field.strip() for field in fields]
        return [_value(path, number, token) for token in tokens]

    cells = list(defaults)
    tokens = _TOKEN.findall(line[1:].removesuffix("}"))
    for index, value in zip_longest(tokens[::2], tokens[1::2], fillvalue=""):
        if not (
            re.fullmatch(r"[0-9]{1,9}", index) and int(index) < len(cells) and value and line.endswith("}")
        ):
            entry = f"{index} {value}".strip()
            raise InputError(f"{path}, line {number}: {entry!r} is not an attribute's index and value.")
        cells[int(index)] = _value(path, number, value)
    return cells
