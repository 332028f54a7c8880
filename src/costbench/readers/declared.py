"""Tables whose columns are declared before their rows, as in ARFF, Orange's files and C4.5's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from costbench.common.errors import InputError, listing
from costbench.common.names import canonical
from costbench.readers.cells import Cells
from costbench.readers.layout import grid_of, no_rows, ragged_row
from costbench.readers.records import Record
from costbench.readers.sheet import Sheet, checked_names


class Attribute(NamedTuple):
    """A declared column."""

    name: str
    kind: str  # empty if the cells must show it
    levels: Sequence[str] = ()  # If there are any, no other value is allowed.
    is_ignored: bool = False
    is_weight: bool = False


def declared_sheet(source: object, attributes: Sequence[Attribute], records: Iterable[Record]) -> Sheet:
    """Gather records, whose missing cells are already empty, and hold them against the declarations."""
    names = checked_names(source, [attribute.name for attribute in attributes])
    by_name = dict(zip(names, attributes, strict=True))
    grid = grid_of(source, records, len(names))
    for line, cells in grid.ragged[:1]:
        raise ragged_row(f"{source}, line {line}", len(cells), len(names))
    if not len(grid.lines):
        raise no_rows(source)
    sheet = Sheet(
        str(source),
        dict(zip(names, grid.columns, strict=True)),
        grid.lines,
        decimal=".",
        kinds={name: attribute.kind for name, attribute in by_name.items() if attribute.kind},
        declared_levels={
            name: list(attribute.levels) for name, attribute in by_name.items() if attribute.levels
        },
        ignored={name: "the file marks it as no attribute" for name in names if by_name[name].is_ignored},
        weight=next((name for name in names if by_name[name].is_weight), None),
    )
    return replace(sheet, cells={name: _as_declared(sheet, name) for name in names})


def _as_declared(sheet: Sheet, name: str) -> Cells:
    """A column's cells, each in the spelling of its declared level."""
    cells = sheet.cells[name]
    levels = sheet.declared_levels.get(name)
    if not levels:
        return cells
    spelling = {canonical(level): level for level in levels} | {level: level for level in ["", *levels]}
    groups = cells.distinct
    for group, text in enumerate(groups.texts.to_pylist()):
        if text not in spelling and canonical(text) not in spelling:
            raise InputError(
                f"{sheet.place(name, groups.first_row(group))}: {text!r} is not one of the declared values "
                f"{listing(levels)}."
            )
    return cells.mapped(lambda text: spelling[text if text in spelling else canonical(text)])
