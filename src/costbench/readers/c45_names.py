"""C4.5's pair of files: a .data file of rows, and beside it a .names file that declares its columns."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from costbench.common.names import positions
from costbench.readers.declared import Attribute, declared_sheet
from costbench.readers.records import Record
from costbench.readers.sheet import DATE, NOMINAL, NUMERIC, Sheet
from costbench.readers.text import format_suffix, lines_of, plain_name, read_utf8

_COMMENT = re.compile(r"(?<!\\)\|.*")
_ENTRY_END = re.compile(r"(?<!\\)\.(?=\s|$)|\n(?=[^\n,]*(?<!\\):)")  # A new name ends an entry too.
_KINDS = {"continuous": NUMERIC, "date": DATE, "time": DATE, "timestamp": DATE, "ignore": "", "label": ""}


def read_c45(path: Path, expected: Sequence[str]) -> Sheet | None:
    """None unless the file has a .names file in C4.5's form. Many of UCI's are only prose."""
    stem = Path(plain_name(path)).stem
    found = [file for ending in (".names", ".NAMES") if (file := path.with_name(stem + ending)).is_file()]
    if format_suffix(path) not in (".data", ".test", ".cases") or not found:
        return None
    attributes = _attributes(read_utf8(found[0]), expected)
    return declared_sheet(path, attributes, _records(read_utf8(path))) if attributes else None


def _attributes(content: bytes, expected: Sequence[str]) -> list[Attribute]:
    """The first entry lists the classes, which are the last column, or it names the column that has them."""
    text = "\n".join(_COMMENT.sub("", line).strip() for line in lines_of(content))
    first, *entries = [entry.strip() for entry in _ENTRY_END.split(text) if entry.strip()] or [""]
    attributes = []
    for entry in entries:
        name, *declared = re.split(r"(?<!\\):", entry)
        if len(declared) != 1 or not declared[0].strip():
            return []
        attributes.append(_attribute(_unescaped(name), declared[0].strip()))
    names = [attribute.name for attribute in attributes]
    classes = _values(first)
    if not attributes or (len(classes) == 1 and classes[0] not in names):
        return []
    if len(classes) == 1:
        return attributes
    # C4.5 gives this column no name, so it takes the one that the user has for the target.
    is_target = len(expected) == 1 and positions(expected, names) == [-1]
    return [*attributes, Attribute(expected[0] if is_target else "class", NOMINAL, classes)]


def _attribute(name: str, declared: str) -> Attribute:
    if declared in _KINDS:
        return Attribute(name, _KINDS[declared], is_ignored=not _KINDS[declared])
    if re.fullmatch(r"discrete\s+\d+", declared):
        return Attribute(name, NOMINAL)
    return Attribute(name, NOMINAL, _values(declared.removeprefix("[ordered]")))


def _records(content: bytes) -> Iterator[Record]:
    for number, line in enumerate(lines_of(content), start=1):
        if row := re.sub(r"(?<!\\)\.$", "", _COMMENT.sub("", line).strip()):
            yield number, ["" if value == "?" else value for value in _values(row)]


def _values(text: str) -> list[str]:
    return [_unescaped(value) for value in re.split(r"(?<!\\),", text)]


def _unescaped(text: str) -> str:
    return " ".join(re.sub(r"\\(.)", r"\1", text).split())
