"""Reading an analyst's data and costs, and checking them against each other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from costbench.analyst.checks.date_parts import date_predictors
from costbench.analyst.checks.dates import find_time
from costbench.analyst.checks.identifiers import find_identifiers
from costbench.analyst.checks.table import Roles, Table
from costbench.analyst.current_policy import CurrentDecisions, Scores, score_columns
from costbench.analyst.descriptions import counts_of, describe_table
from costbench.analyst.logs.reading import LoggedActions
from costbench.analyst.options import Options
from costbench.columns.choices import read_choices
from costbench.columns.column_reader import ColumnReader
from costbench.columns.groups import read_groups
from costbench.columns.labelled import LabelledTable, label_sheet
from costbench.columns.labels import read_labels
from costbench.columns.segments import Segmentation, read_segmentations
from costbench.columns.times import read_times
from costbench.columns.weights import read_shares, with_shares
from costbench.common.errors import InputError, counted, listing
from costbench.common.faults import MOST_EXAMPLES, MOST_LISTED, Faults
from costbench.common.names import positions
from costbench.costs.arrays import Costs
from costbench.costs.limits import Limit, read_limits
from costbench.costs.matrix import CostMatrix
from costbench.costs.words import cost_sentences, cost_warnings
from costbench.readers.formats import as_sheet
from costbench.readers.joined import join
from costbench.readers.recoding import as_named, as_numbers
from costbench.readers.sheet import Sheet
from costbench.readers.sheet_choice import SheetChoice


@dataclass(frozen=True)
class Inputs:
    """Data and costs that fit each other."""

    options: Options
    table: Table
    roles: Roles
    labelled: LabelledTable
    stated: CostMatrix  # in the order and the spelling of the data's classes
    limits: dict[Any, Limit]
    costs: Costs  # the stated costs and limits, as numbers for the data's rows
    logged: LoggedActions | None  # with `action`
    current: CurrentDecisions | None  # the baseline column, or else the logged actions
    scores: Scores | None
    segmentations: list[Segmentation]
    warnings: list[str]

    @property
    def source(self) -> str:
        """The data's name, for a title."""
        sheet = self.labelled.sheet
        return Path((sheet.files or [sheet.source])[0]).name

    @property
    def n_limited_rows(self) -> int:
        """The number of rows that a limit such as "500 calls" is for: the table's, or the test file's."""
        return len(self.labelled.sheet.rows_by_file()[-1])

    @property
    def has_only_scores(self) -> bool:
        """Whether the scores are all that there is to predict from."""
        return self.scores is not None and set(self.labelled.dataset.columns) <= set(self.scores.data.columns)

    def describe_data(self) -> list[str]:
        """How the data was read, for its owner to check."""
        lines = describe_table(self.labelled)
        if self.logged:
            counts = counts_of(self.logged.actions, self.costs.actions)
            lines.insert(1, f"Actions in {self.logged.columns.action}: {counts}.")
        return lines

    def describe_costs(self) -> list[str]:
        """The limits and the costs, in words."""
        limits = [f"{action} is limited to {limit} of the rows" for action, limit in self.limits.items()]
        return limits + cost_sentences(self.stated)


def read_inputs(data: Any, costs: CostMatrix | Path | str, options: Options) -> Inputs:
    """Read a DataFrame or a file and its costs, and find the columns of times and identifiers."""
    sheet = as_sheet(data, [options.target], options.header, choice=SheetChoice(options.sheet))
    if options.test is not None:
        choice = SheetChoice(options.test_sheet, "--test-sheet")
        test = as_sheet(options.test, [options.target], options.header, "the test DataFrame", choice)
        sheet = join(sheet, test)
    try:
        return _inputs_of(sheet, costs, options)
    except InputError as first:
        faults = Faults(sheet.source, [*sheet.faults, first])
        if len(faults) <= MOST_LISTED:
            faults.attempt(_find_further_faults, sheet, costs, options, faults)
        raise faults.error() from None


def _declared_classes(sheet: Sheet, options: Options) -> list[str]:
    return sheet.declared_levels.get(sheet.find(options.target, "target column"), [])


def _matrix_of(costs: CostMatrix | Path | str, declared: list[str], options: Options) -> CostMatrix:
    if isinstance(costs, str | os.PathLike):
        costs = CostMatrix.read(
            costs, rows=options.rows, classes=options.classes or declared, decimal=options.decimal
        )
    if not isinstance(costs, CostMatrix):
        raise InputError("costs must be a cost file's path, or a CostMatrix(values, classes=[...]).")
    return costs


def _inputs_of(sheet: Sheet, given: CostMatrix | Path | str, options: Options) -> Inputs:
    declared = _declared_classes(sheet, options)
    costs = _matrix_of(given, declared, options)
    scored = score_columns(options.scores)
    score_names = [sheet.find(name, "score column") for name in scored]
    cost_names = [sheet.find(name, "cost column") for name in costs.columns]
    sheet = as_numbers(as_named(sheet, sheet.find(options.target), costs.classes), cost_names)
    table = Table(sheet, options, score_names + cost_names, costs.classes)
    check_limits_and_weights(bool(options.limit), table.weight is not None or options.shares is not None)
    roles = Roles()
    find_time(table, roles)
    find_identifiers(table, roles)
    labelled = _labelled(sheet, table, roles, costs.classes, costs.columns, score_names)

    present = labelled.dataset.classes
    all_declared = -1 not in positions(costs.classes, declared)
    stated = _for_labels(costs, given, table, present, declared)
    limits = read_limits(options.limit, stated.actions)
    computed = _computed_costs(stated, limits, labelled, table)

    warnings = list(labelled.warnings)
    found_at = positions(costs.classes, present)
    absent = [name for name, at in zip(costs.classes, found_at, strict=True) if at < 0]
    if absent and all_declared:
        warnings.append(f"No row has the declared class(es) {listing(absent)}, so they are never predicted.")
    if options.classes and declared and positions(options.classes, declared) != list(range(len(declared))):
        warnings.append(f"--classes overrides the order in the ARFF header, which is {listing(declared)}.")

    logged = current = scores = None
    if table.log:
        logged = table.log.read(labelled.sheet, computed.actions, options.decimal)
        labelled = replace(labelled, problem=replace(labelled.problem, actions=logged.actions))
        if not np.ptp(logged.actions) and computed.needs_outcome.all():
            raise InputError(
                f"{sheet.source}: every row got {computed.actions[logged.actions[0]]!r}, so the table cannot "
                "show what another action does. If cases were declined, keep their rows. If the outcome "
                "would have been the same under every action, leave out --action, and --drop and --trust "
                "that column."
            )
        current = CurrentDecisions(table.log.action, logged.actions, is_logged=True)
    else:  # An offer costs more than none whatever comes of it, and may pay all the same.
        warnings += cost_warnings(computed)
    if options.baseline is not None and not (current and current.column == table.baseline):
        current = CurrentDecisions.read(labelled.sheet, options.baseline, computed)
    if scored:
        scores = Scores.read(ColumnReader(labelled.sheet, options.decimal), scored, labelled.dataset)
        warnings += scores.warnings()
    segmentations = read_segmentations(
        ColumnReader(labelled.sheet, options.decimal),
        options.segment,
        [table.target, table.log.action if table.log else None],
        options.nominal,
    )
    return Inputs(
        options,
        table,
        roles,
        labelled,
        stated,
        limits,
        computed,
        logged,
        current,
        scores,
        segmentations,
        warnings,
    )


def _for_labels(
    costs: CostMatrix, given: object, table: Table, present: Sequence[str], declared: list[str]
) -> CostMatrix:
    """The costs for the classes that are present. `given` is the costs as the user gave them."""
    all_declared = -1 not in positions(costs.classes, declared)  # ARFF may declare a class that no row has.
    try:
        return costs.for_classes(present, drop_absent=all_declared)
    except InputError as error:
        costs_source = "the costs" if isinstance(given, CostMatrix) else given
        place = f"{costs_source} and {table.sheet.source}, column {table.target!r}"
        raise InputError(f"{place}: {error}{_unknown_labels(table, present, costs)}") from None


def _find_further_faults(
    sheet: Sheet, given: CostMatrix | Path | str, options: Options, faults: Faults
) -> None:
    """After a fault, take each step of `_inputs_of` that can do without those that fail."""
    declared = _declared_classes(sheet, options)
    costs = faults.attempt(_matrix_of, given, declared, options)
    classes, in_formulas = (costs.classes, costs.columns) if costs else ((), ())
    cost_names = [own for name in in_formulas if (own := faults.attempt(sheet.find, name, "cost column"))]
    score_names = [sheet.find(name, "score column") for name in score_columns(options.scores)]
    sheet = as_numbers(as_named(sheet, sheet.find(options.target), classes), cost_names)
    table, roles = Table(sheet, options, score_names + cost_names, classes), Roles()
    find_time(table, roles)
    find_identifiers(table, roles)
    unclear_times = list(roles.questions)
    faults.attempt(_labelled, sheet, table, roles, classes, cost_names, score_names)

    labels = faults.attempt(
        read_labels, table.reader, table.target, classes, table.target in table.nominal, []
    )
    if labels and costs:
        faults.attempt(_for_labels, costs, given, table, labels[0], declared)
    known = table.sheet.keep(np.flatnonzero(labels[1] >= 0)) if labels else table.sheet
    reader = ColumnReader(known, options.decimal)
    if roles.time:
        faults.attempt(read_times, reader, roles.time, allow_missing=options.time is None)
    if table.baseline and costs:
        known = as_named(known, table.baseline, costs.actions)
        faults.attempt(read_choices, known, table.baseline, list(map(str, costs.actions)), "costs' actions")
    if table.log and costs:
        faults.attempt(table.log.read, table.sheet, costs.actions, options.decimal)
    for name in score_names:
        faults.attempt(reader.numbers, name)
    for question in unclear_times:
        faults.add(InputError(question))


def check_limits_and_weights(has_limits: bool, has_weights: bool) -> None:
    """Raise an InputError if there are both limits and weights."""
    if has_limits and has_weights:
        raise InputError(
            "A limit cannot be combined with weights or shares: it counts rows, and these rows stand for "
            "different numbers of cases. Compare without the limit, and give it to predict."
        )


def _labelled(
    sheet: Sheet,
    table: Table,
    roles: Roles,
    classes: Sequence[object],
    cost_columns: Sequence[str],
    scored: list[str],
) -> LabelledTable:
    """The labelled rows. The user's decisions and scores are no predictors: a model has to beat them."""
    options = table.options
    dates = date_predictors(table, roles)
    left_out = {name: why for name, why in roles.left_out.items() if name != roles.group}
    is_time_explained = roles.time != roles.decision and roles.time in left_out  # It gets a warning.
    hidden = [
        table.baseline,
        *(table.log.names if table.log else ()),
        None if roles.time in dates or is_time_explained else roles.time,
        roles.group if roles.group in roles.left_out else None,
    ]
    labelled = label_sheet(
        replace(sheet, ignored=left_out | sheet.ignored),
        options.target,
        drop=[*options.drop, *filter(None, hidden)],
        nominal=[*options.nominal, *(name for name in roles.codes if name not in sheet.ignored)],
        group=roles.group if options.group else None,
        weight=table.weight,
        spare=scored,
        decimal=options.decimal,
        missing=options.missing,
        spellings=classes,
        cost_columns=cost_columns,
        dates=dates,
        needs_no_label=table.is_due(roles.time) if table.log else None,
    )
    problem, reader = labelled.problem, ColumnReader(labelled.sheet, options.decimal)
    if roles.group and problem.groups is None:
        problem = replace(problem, groups=read_groups(reader, roles.group))
    if roles.time:
        times = read_times(reader, roles.time, allow_missing=options.time is None)
        problem = replace(problem, times=times.ranks)
    if options.shares is not None:
        problem = with_shares(problem, read_shares(options.shares, labelled.dataset.classes))
    return replace(labelled, problem=problem)


def _computed_costs(
    stated: CostMatrix, limits: dict[Any, Limit], labelled: LabelledTable, table: Table
) -> Costs:
    """The costs as numbers for each row. With a test file, a limit of so many rows is for that file."""
    trusted = [name for name in stated.columns if table.sheet.find(name) in table.trusted]
    costs = stated.for_training(labelled.problem.side, labelled.dataset.y, limits, trusted)
    n_rows = len(labelled.sheet.rows_by_file()[-1])
    shares = {costs.actions.index(action): limit.share(n_rows) for action, limit in limits.items()}
    return replace(costs, limits=shares)


def _unknown_labels(table: Table, present: Sequence[str], costs: CostMatrix) -> str:
    """Where to find the labels that the costs lack."""
    lacking = [name for name, at in zip(present, positions(present, costs.classes), strict=True) if at < 0]
    codes = table.reader.codes(table.target, lacking)
    places = [
        f" {name!r} is first on {table.sheet.line_of(rows[0])}, and in {counted(len(rows), 'row')}."
        for code, name in enumerate(lacking[:MOST_EXAMPLES])
        if len(rows := np.flatnonzero(codes == code))
    ]
    return "".join(places) + " If it means no outcome, give --missing." if places else ""
