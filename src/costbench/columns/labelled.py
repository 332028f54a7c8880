"""From a sheet to a labelled data set, with a warning for each row or column that is left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from costbench.columns.column_reader import ColumnReader, NumberForm
from costbench.columns.date_parsing.forms import DateForm
from costbench.columns.folds import check_folds, read_folds
from costbench.columns.groups import read_groups
from costbench.columns.labels import read_labels
from costbench.columns.predictors import (
    Predictor,
    UselessColumnError,
    looks_like_identifier,
    read_predictor,
)
from costbench.columns.table_form import TableForm
from costbench.columns.times import read_times
from costbench.columns.weights import read_weights, rows_with_weight
from costbench.common.errors import InputError, counted
from costbench.common.faults import Faults
from costbench.problems.problem import Dataset, Kind, Problem, SideColumns, check_split_options
from costbench.readers.cells import map_over_table
from costbench.readers.sheet import Sheet, refuse_totals

_BLOCK_ROWS = 4096
_COST_ADVICE = "A cost formula uses it."
_COST_RULES = {"the value is missing, and a cost formula needs it": np.isnan}


@dataclass(frozen=True)
class LabelledTable:
    """A problem as it was read from a table, and what became of the table's other columns."""

    problem: Problem
    target: str
    sheet: Sheet  # with the problem's rows only
    rows: np.ndarray  # each row's position among its file's data rows, from 0
    kept: np.ndarray  # and in the sheet as it was given
    unlabelled: Sequence[int] = ()  # the positions there of the rows that were left out for want of a label
    unused: tuple[str, ...] = ()  # the other columns, which are no predictors
    identifiers: tuple[str, ...] = ()  # predictors that look like identifiers
    warnings: tuple[str, ...] = ()
    form: TableForm = field(default_factory=TableForm)

    @property
    def dataset(self) -> Dataset:
        return self.problem.data

    @property
    def carried(self) -> tuple[str, ...]:
        """The columns that may say which case a row is, and so are repeated beside its decision."""
        texts = [column.name for column in self.dataset.columns if column.kind is Kind.TEXT]
        return (*self.identifiers, *self.unused, *self.form.dates, *texts)


def label_sheet(
    sheet: Sheet,
    target: str,
    *,
    drop: Sequence[str] = (),
    nominal: Sequence[str] = (),
    group: str | None = None,
    fold_column: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    spare: Sequence[str] = (),
    decimal: str | None = None,
    missing: Sequence[str] = (),
    spellings: Sequence[object] = (),
    cost_columns: Sequence[str] = (),
    dates: Mapping[str, Predictor] | None = None,
    needs_no_label: np.ndarray | None = None,
) -> LabelledTable:
    """Read the sheet's labels, and its other columns as predictors.

    Labels that match the same one of `spellings` are one class. The `spare` columns predict only if no
    other can. Of the columns of dates, only `dates` predict. They have a value for each of the sheet's rows.
    A row without a label is left out, unless it is in the mask `needs_no_label`, as a log's rows are.
    """
    check_split_options(sheet.is_test is not None, fold_column)
    target = sheet.find(target, "target column")
    group = None if group is None else sheet.find(group, "group column")
    fold_column = None if fold_column is None else sheet.find(fold_column, "fold column")
    time = None if time is None else sheet.find(time, "time column")
    weight = None if weight is None else sheet.find(weight, "weight column")
    spare = [sheet.find(name) for name in spare]
    forced = {sheet.find(name) for name in nominal}
    unused = {sheet.find(name) for name in [*drop, *spare, *filter(None, (group, fold_column, time, weight))]}
    _check_target(sheet, target, unused, cost_columns)

    faults = Faults(sheet.source, sheet.faults)
    sheet = sheet.without_users_marks(missing, target, spellings)
    labels = sheet.cells[target]
    faults.attempt(
        refuse_totals, sheet, lambda _, row: bool(labels[row]) and labels.to_list().count(labels[row]) > 1
    )
    warnings = list(sheet.warnings)
    rows = np.concatenate([np.arange(len(own)) for own in sheet.rows_by_file()])
    kept = np.arange(len(rows))
    if weight:
        counting = faults.attempt(rows_with_weight, ColumnReader(sheet, decimal), weight, warnings)
        kept = kept if counting is None else counting
        sheet, rows = sheet.keep(kept), rows[kept]
    read = faults.attempt(read_labels, ColumnReader(sheet), target, spellings, target in forced, warnings)
    classes, y = read or ((), np.zeros(len(kept), np.int64))  # The other columns may have faults too.
    stays = y >= 0 if needs_no_label is None else (y >= 0) | needs_no_label[kept]
    rows, kept, unlabelled = rows[stays], kept[stays], kept[~stays].tolist()
    if unlabelled:
        first = sheet.line_of(int(stays.argmin()))
        warnings.append(f"Left out {counted(len(unlabelled), 'row')} without a label; the first is {first}.")
        sheet = sheet.keep(np.flatnonzero(stays))
        y = y[stays]

    reader = ColumnReader(sheet, decimal)
    cost_numbers = {}
    for name in cost_columns:
        if numbers := faults.attempt(reader.numbers, sheet.find(name), _COST_ADVICE, _COST_RULES):
            cost_numbers[name] = numbers
    candidates = [name for name in sheet.cells if name != target and name not in unused]
    ready = {name: each._replace(values=each.values[kept]) for name, each in (dates or {}).items()}
    predictors = _predictors(reader, candidates, forced, ready, warnings, faults)
    folds = faults.attempt(read_folds, reader, fold_column, warnings)
    times = faults.attempt(read_times, reader, time) if time else None
    weights = faults.attempt(read_weights, reader, weight) if weight else None
    predictors = predictors or _predictors(reader, spare, set(), {}, [], faults)
    faults.raise_any()
    if not predictors:
        raise InputError(
            f"{sheet.source}: no column is left to predict {target!r} from. " + " ".join(warnings)
        )
    is_identifier = map_over_table(looks_like_identifier, predictors.values(), len(y))
    identifiers = list(compress(predictors, is_identifier))

    X = _column_stack([predictor.values for predictor in predictors.values()])
    problem = Problem(
        Dataset(X, y, tuple(predictor.column for predictor in predictors.values()), classes),
        groups=read_groups(reader, group) if group else None,
        side=side_columns(sheet, {name: numbers.values for name, numbers in cost_numbers.items()}),
        folds=folds,
        times=times.ranks if times else None,
        weights=weights,
    )
    check_folds(problem, sheet, group, warnings)
    forms = {name: each.form for name, each in predictors.items() if isinstance(each.form, NumberForm)}
    date_forms = {name: each.form for name, each in predictors.items() if isinstance(each.form, DateForm)}
    forms |= {name: numbers.form for name, numbers in cost_numbers.items()}
    return LabelledTable(
        problem,
        target,
        sheet,
        rows,
        kept,
        unlabelled,
        unused=tuple(name for name in sheet.cells if name != target and name not in predictors),
        identifiers=tuple(identifiers),
        warnings=tuple(warnings),
        form=TableForm(forms, tuple(missing), sheet.header, sheet.separator, date_forms),
    )


def side_columns(sheet: Sheet, values: dict[str, np.ndarray]) -> SideColumns:
    """The columns that cost formulas use, with the places of their rows."""
    if not values:
        return SideColumns()
    first_rows = np.cumsum([0, *map(len, sheet.rows_by_file())]).tolist()
    files = list(zip(first_rows, sheet.files, strict=False))
    return SideColumns(values, sheet.source, sheet.unit, sheet.lines, files, sheet.worksheets)


def _check_target(sheet: Sheet, target: str, unused: set[str], cost_columns: Sequence[str]) -> None:
    if target in unused:
        raise InputError(
            f"{sheet.source}: the target {target!r} cannot also be dropped or have another role."
        )
    if target in {sheet.find(name, "cost column") for name in cost_columns}:
        raise InputError(
            f"{sheet.source}: a cost formula uses the target {target!r}, which is not known when the "
            "decision is made. Give each outcome a line of its own in the cost file."
        )


def _predictors(
    reader: ColumnReader,
    names: Sequence[str],
    nominal: set[str],
    ready: dict[str, Predictor],
    warnings: list[str],
    faults: Faults,
) -> dict[str, Predictor]:
    def attempt(name: str) -> tuple[Predictor | InputError | None, list[str]]:
        own_warnings: list[str] = []
        try:
            if name in reader.sheet.ignored and name not in nominal:
                raise UselessColumnError(reader.sheet.ignored[name])
            return ready.get(name) or read_predictor(
                reader, name, name in nominal, own_warnings
            ), own_warnings
        except UselessColumnError as cause:
            return None, [f"Left out column {name!r}: {cause}."]
        except InputError as fault:
            return fault, []

    attempts = map_over_table(attempt, names, len(reader.sheet.lines))
    warnings += [warning for _, own_warnings in attempts for warning in own_warnings]
    for fault in (each for each, _ in attempts if isinstance(each, InputError)):
        faults.add(fault)
    return {each.column.name: each for each, _ in attempts if isinstance(each, Predictor)}


def _column_stack(columns: Sequence[np.ndarray]) -> np.ndarray:
    """As `np.column_stack`, but in blocks of rows that fit the processor's cache."""
    X = np.empty((len(columns[0]), len(columns)))

    def fill(start: int) -> None:
        block = slice(start, start + _BLOCK_ROWS)
        X[block] = np.array([column[block] for column in columns]).T

    map_over_table(fill, range(0, len(X), _BLOCK_ROWS), len(X))
    return X
