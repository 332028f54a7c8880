"""From a sheet to a labelled data set, with an account of all that was decided on the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costbench.data.cells import CellReader
from costbench.data.dataset import Column, Dataset
from costbench.data.folds import check_folds, check_split_options, read_folds
from costbench.data.joined import JoinedSheet
from costbench.data.limits import MAX_CLASSES, MAX_LEVELS, check_limit
from costbench.data.numbers import NO_NUMBER, readings
from costbench.data.problem import Problem, SideColumns
from costbench.data.sheet import DATE, NOMINAL, Sheet
from costbench.data.times import read_times
from costbench.errors import InputError, listing
from costbench.names import loose, positions

IDENTIFIER_NAME = re.compile(r"(?i:(.*[_ .-])?(id|uuid|key)|index|row|column 1|unnamed: 0)|.*[a-z](Id|ID)")


@dataclass(frozen=True)
class Labelled:
    """A problem as it was read from a table, and what became of the table's other columns."""

    problem: Problem
    target: str
    rows: np.ndarray  # each row's position among its file's data rows, from 0
    unused: tuple[str, ...] = ()  # the other columns, which are no predictors
    identifiers: tuple[str, ...] = ()  # predictors that look like identifiers
    warnings: tuple[str, ...] = ()

    @property
    def dataset(self) -> Dataset:
        return self.problem.data


def label_sheet(
    sheet: Sheet,
    target: str,
    *,
    drop: Sequence[str] = (),
    nominal: Sequence[str] = (),
    group: str | None = None,
    fold_column: str | None = None,
    time: str | None = None,
    decimal: str | None = None,
    spellings: Sequence[object] = (),
    cost_columns: Sequence[str] = (),
) -> Labelled:
    """Type the sheet's columns. Labels that match the same one of `spellings` are one class."""
    check_split_options(isinstance(sheet, JoinedSheet), fold_column, time, group)
    target = sheet.find(target, "target column")
    group = None if group is None else sheet.find(group, "group column")
    fold_column = None if fold_column is None else sheet.find(fold_column, "fold column")
    time = None if time is None else sheet.find(time, "time column")
    forced = {sheet.find(name) for name in nominal}
    unused = {sheet.find(name) for name in drop} | {name for name in (group, fold_column, time) if name}
    if target in unused:
        raise InputError(
            f"{sheet.source}: the target {target!r} cannot also be dropped or be the group, fold or time."
        )
    if target in {sheet.find(name, "cost column") for name in cost_columns}:
        raise InputError(
            f"{sheet.source}: a cost formula uses the target {target!r}, which is not known when the "
            "decision is made. Give each outcome a line of its own in the cost file."
        )
    warnings = list(sheet.warnings)
    if flagged := [name for name in sheet.ignored if name != target and name not in unused]:
        warnings.append(f"Left out {listing(flagged)}, which the file marks as no attributes.")
        unused.update(flagged)

    classes, y = _labels(CellReader(sheet), target, spellings, warnings)
    unlabelled = np.isnan(y)
    rows = _positions_in_file(sheet)[~unlabelled]
    if unlabelled.any():
        first = _line_of(sheet, int(unlabelled.argmax()))
        warnings.append(f"Left out {unlabelled.sum()} row(s) without a label; the first is {first}.")
        sheet = sheet.keep(~unlabelled)
        y = y[~unlabelled]

    reader = CellReader(sheet, decimal)
    side = read_side_columns(reader, cost_columns)
    columns, values, identifiers = [], [], []
    for name in sheet.cells:
        if name == target or name in unused:
            continue
        attribute = _attribute(reader, name, name in forced, warnings)
        if attribute is None:
            unused.add(name)
            continue
        column, cells = attribute
        columns.append(column)
        values.append(cells)
        if _looks_like_identifier(column, cells):
            identifiers.append(name)
            warnings.append(f"Column {name!r} looks like an identifier. If it is one, drop it.")
    if not columns:
        raise InputError(
            f"{sheet.source}: no column is left to predict {target!r} from. " + " ".join(warnings)
        )
    data = Dataset(np.column_stack(values), y.astype(np.int64), tuple(columns), classes)
    problem = Problem(
        data,
        groups=_groups(reader, group) if group else None,
        side=side,
        folds=read_folds(reader, fold_column, warnings),
        times=read_times(reader, time) if time else None,
    )
    check_folds(problem, sheet, group, warnings)
    return Labelled(
        problem,
        target,
        rows,
        unused=tuple(name for name in sheet.cells if name in unused),
        identifiers=tuple(identifiers),
        warnings=tuple(warnings),
    )


def read_side_columns(reader: CellReader, names: Sequence[str]) -> SideColumns:
    """The columns that cost formulas use, as numbers."""
    sheet = reader.sheet
    values = {
        name: reader.numbers(sheet.find(name, "cost column"), "A cost formula uses it.") for name in names
    }
    if not values:
        return SideColumns()
    files = []
    if isinstance(sheet, JoinedSheet):
        files = [(0, sheet.files[0]), (sheet.n_training, sheet.files[1])]
    return SideColumns(values, sheet.source, sheet.unit, sheet.lines, files)


def _positions_in_file(sheet: Sheet) -> np.ndarray:
    rows = np.arange(len(sheet.lines))
    return rows - sheet.n_training * sheet.is_test if isinstance(sheet, JoinedSheet) else rows


def _line_of(sheet: Sheet, row: int) -> str:
    line = f"{sheet.unit} {sheet.lines[row]}"
    return f"{line} of {sheet.file_of(row)}" if isinstance(sheet, JoinedSheet) else line


def _labels(
    reader: CellReader, target: str, spellings: Sequence[object], warnings: list[str]
) -> tuple[tuple[str, ...], np.ndarray]:
    """The sorted classes, and each row's position among them, or NaN if it has no label."""
    place = f"{reader.sheet.source}, column {target!r}"
    counts = reader.levels(target)
    numbers = {label: found for label in counts if (found := readings(label))}
    if numbers and all(label in numbers or label.lower() in NO_NUMBER for label in counts):
        fractional = any(value % 1 for found in numbers.values() for value in found.values())
        crowded = len(numbers) > max(counts.total() / 2, 2)
        if crowded or len(numbers) > (10 if fractional else MAX_CLASSES):
            raise InputError(
                f"{place}: the target looks continuous, with {len(numbers)} different numbers. "
                "costbench predicts classes: group the values first."
            )
        real = {label for label, at in zip(counts, positions(counts, spellings), strict=True) if at >= 0}
        counts = type(counts)({label: n for label, n in counts.items() if label in numbers or label in real})
    check_limit(place, len(counts), MAX_CLASSES, "classes")

    labels = [label for label, _ in counts.most_common()]
    commonest: dict[object, str] = {}
    merged = [
        commonest.setdefault(at if at >= 0 else label, label)
        for label, at in zip(labels, positions(labels, spellings), strict=True)
    ]
    for label, kept in zip(labels, merged, strict=True):
        if label != kept:
            warnings.append(f"Read the label {label!r} as {kept!r}.")
    classes = tuple(sorted(set(merged)))
    if len(classes) < 2:
        has = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise InputError(f"{place}: the target has {has}. At least two classes are needed.")
    if not spellings:
        _warn_of_twins(target, classes, warnings)
    class_of_label = np.array([*map(classes.index, merged), np.nan])
    codes = np.nan_to_num(reader.codes(target, labels), nan=-1).astype(int)
    return classes, class_of_label[codes]


def _attribute(
    reader: CellReader, name: str, forced: bool, warnings: list[str]
) -> tuple[Column, np.ndarray] | None:
    """A column as a predictor with its encoded cells, or None if it is of no use as one."""
    kind = NOMINAL if forced else reader.kind(name)
    if name not in reader.sheet.kinds and reader.is_empty(name):
        warnings.append(f"Left out column {name!r}: it is empty.")
        return None
    if kind == DATE:
        warnings.append(
            f"Left out column {name!r}: it holds dates or times. Turn it into a number, such as an age "
            "in days, or mark it nominal."
        )
        return None
    if kind != NOMINAL:
        values = reader.numbers(name, "Correct it, mark the column nominal, or drop the column.")
        if _looks_like_date(name, values[~np.isnan(values)]):
            warnings.append(f"Column {name!r} looks like dates written as numbers. It is used as numbers.")
        if name not in reader.sheet.kinds and (padded := reader.zero_padded(name)):
            warnings.append(
                f"Column {name!r} is used as numbers, but {padded!r} looks like a code. Is it nominal?"
            )
        return Column(name), values
    counts = reader.levels(name)
    if not forced and len(counts) >= max(20, 0.95 * counts.total()):
        warnings.append(f"Left out column {name!r}: it looks like an identifier, with hardly a value twice.")
        return None
    place = f"{reader.sheet.source}, column {name!r}"
    check_limit(place, len(counts), MAX_LEVELS, "levels", "Group its values, or drop the column.")
    levels = tuple(sorted(counts))
    _warn_of_twins(name, levels, warnings)
    measured = [level for level in levels if re.fullmatch(r"[-+]?\d[\d.,]* ?[^\d\s]{0,6}", level)]
    if not forced and name not in reader.sheet.kinds and len(measured) > max(10, len(levels) / 2):
        word = next((level for level in levels if not readings(level)), "")
        warnings.append(
            f"Column {name!r} is used as levels, though most look like numbers. See values such as {word!r}."
        )
    return Column(name, levels), reader.codes(name, levels)


def _warn_of_twins(name: str, levels: Sequence[str], warnings: list[str]) -> None:
    first: dict[str, str] = {}
    for level in levels:
        if (twin := first.setdefault(loose(level).rstrip("."), level)) != level:
            warnings.append(
                f"Column {name!r} has both {twin!r} and {level!r}, which differ only in letter case or "
                "spelling. They are kept apart."
            )
            return


def _looks_like_date(name: str, values: np.ndarray) -> bool:
    """As 20240301, or as a spreadsheet's day number under a telling name."""
    packed = (
        (values >= 19_000_101) & (values <= 21_001_231) & (values % 10_000 <= 1231) & (values % 100 <= 31)
    )
    return bool(len(values) and packed.all()) or "date" in re.split(r"[\W_]", name.lower())


def _looks_like_identifier(column: Column, values: np.ndarray) -> bool:
    distinct = len(np.unique(values))
    if IDENTIFIER_NAME.fullmatch(column.name):
        return distinct > len(values) / 10
    if column.levels is not None or not (values % 1 == 0).all() or not distinct == len(values) >= 20:
        return False
    same_length = values.min() >= 10_000 and values.max() < 2 * values.min()
    return bool(np.ptp(values) < 2 * len(values) or (np.diff(values) > 0).all() or same_length)


def _groups(reader: CellReader, name: str) -> np.ndarray:
    groups = reader.codes(name, sorted(reader.levels(name)))
    if (missing := np.isnan(groups)).any():
        raise InputError(f"{reader.sheet.place(name, int(missing.argmax()))}: the row has no group.")
    return groups.astype(np.int64)
