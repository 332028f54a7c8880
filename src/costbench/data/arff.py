"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from costbench.data.records import Record
from costbench.data.sheet import DATE, NOMINAL, NUMERIC, Sheet, build_sheet, checked_names
from costbench.data.text import lines_of, read_text
from costbench.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_FIELD = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,'\"][^,]*|)\s*(?:,|$)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=\S)%)*")
_KINDS = {"numeric": NUMERIC, "real": NUMERIC, "integer": NUMERIC, "string": NOMINAL, "date": DATE}


def read_arff(path: Path) -> Sheet:
    lines = _content_lines(read_text(path))
    header, kinds, levels = [], [], []
    for number, line in lines:
        if line.lower() == "@data":
            break
        if attribute := _ATTRIBUTE.fullmatch(line):
            declaration = attribute[2]
            nominal = declaration.startswith("{") and declaration.endswith("}")
            kind = NOMINAL if nominal else _KINDS.get(re.split(r"[\s\[]", declaration.lower())[0])
            if kind is None:
                raise InputError(f"{path}, line {number}: unsupported attribute type {declaration!r}.")
            header.append(_unquoted(attribute[1]))
            kinds.append(kind)
            levels.append([_unquoted(v) for v in _fields(declaration[1:-1], path, number)] if nominal else [])
        elif not re.match(r"@(relation|inputs?|outputs?)\b", line, re.IGNORECASE):
            raise InputError(f"{path}, line {number}: expected @attribute or @data, not {line[:40]!r}.")
    if not header:
        raise InputError(f"{path}: not an ARFF file: it declares no @attribute.")

    # What a sparse row leaves out is 0, or the first declared level.
    defaults = [
        known[0] if known else "0" if kind == NUMERIC else ""
        for kind, known in zip(kinds, levels, strict=True)
    ]
    records = (_record(path, number, line, defaults) for number, line in lines)
    names = checked_names(path, header)
    return replace(
        build_sheet(path, names, records),
        kinds=dict(zip(names, kinds, strict=True)),
        declared_levels={name: known for name, known in zip(names, levels, strict=True) if known},
    )


def _content_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines_of(text), start=1):
        if "%" in line and (content := _BEFORE_COMMENT.match(line)):
            line = content[0]
        if line := line.strip():
            yield number, line


def _fields(text: str, path: Path, number: int) -> list[str]:
    if "'" not in text and '"' not in text:
        return text.split("," if "," in text else "\t")
    fields, at = [], 0
    while at < len(text):
        field = _FIELD.match(text, at)
        if field is None:
            raise InputError(f"{path}, line {number}: a quote is misplaced or never closed.")
        fields.append(field[1])
        at = field.end()
    return fields


def _unquoted(field: str) -> str:
    field = field.strip()
    if field[:1] in ("'", '"'):
        return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t", "r": "\r"}.get(m[1], m[1]), field[1:-1])
    return "?" if field == "<null>" else field


def _record(path: Path, number: int, line: str, defaults: list[str]) -> Record:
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
