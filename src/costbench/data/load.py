"""Loading a study's data set from its files, which a job must find as they were when the run was planned."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from costbench.columns.labelled import LabelledTable, label_sheet
from costbench.common.errors import InputError
from costbench.common.files import atomic, sha256
from costbench.data.catalogue import Source, cached_copy
from costbench.problems.problem import Column, Dataset, Problem, SideColumns
from costbench.readers.formats import read_sheet
from costbench.readers.joined import join
from costbench.readers.numbers import values_by_mark
from costbench.readers.recoding import as_numbers
from costbench.readers.sheet import Sheet
from costbench.readers.sheet_choice import SheetChoice


def load_source(
    source: Source, path: Path | str, cost_columns: Sequence[str] = (), test_path: Path | str = ""
) -> LabelledTable:
    """Read the file at `path` as `source` describes it, and check it against the catalogue's counts.

    With a `test_path`, that file's rows follow, as the test rows of a fixed split.
    """
    if source.bundled:
        problem = _bundled(source, cost_columns)
        rows = np.arange(len(problem.data.y))
        return LabelledTable(problem, "class", Sheet(source.name, {}, rows + 1, "row"), rows, rows)
    sheet = read_sheet(path, [source.target], source.header, SheetChoice(source.sheet, "sheet:"))
    if test_path:
        choice = SheetChoice(source.test_sheet, "test_sheet:")
        sheet = join(sheet, read_sheet(test_path, [source.target], source.header, choice))
    sheet = as_numbers(sheet, [sheet.find(name, "cost column") for name in cost_columns])
    if source.counts:
        sheet = replace(sheet, ignored={})  # The catalogue alone says what to drop.
    filters = [_meets(sheet, condition) for condition in source.keep]
    if source.distinct:
        filters.append(_is_first(sheet, ignoring=[source.target, *source.drop]))
    if filters:
        kept = np.flatnonzero(np.all(filters, axis=0))
        sheet = sheet.keep(kept)
    labelled = label_sheet(
        sheet,
        source.target,
        drop=source.drop,
        nominal=source.nominal,
        group=source.group,
        fold_column=source.fold_column,
        time=source.time,
        decimal=source.decimal,
        missing=source.missing,
        cost_columns=cost_columns,
    )
    warnings = [
        f"Column {name!r} looks like an identifier. If it is one, drop it." for name in labelled.identifiers
    ]
    labelled = replace(labelled, warnings=(*labelled.warnings, *warnings))
    if filters:
        labelled = replace(labelled, rows=kept[labelled.rows])
    if source.counts and labelled.dataset.counts() != source.counts:
        raise InputError(
            f"{source.name}: read {labelled.dataset.counts()}; the catalogue has {source.counts}."
        )
    if source.missing_is_level:
        problem = replace(labelled.problem, data=labelled.dataset.with_missing_as_level())
        return replace(labelled, problem=problem)
    return labelled


def _meets(sheet: Sheet, condition: str) -> np.ndarray:
    """Which rows meet a catalogue's `column < number` or `column > number`. A cell without a number fails."""
    name, sign, bound = condition.rsplit(maxsplit=2)
    cells = sheet.cells[sheet.find(name)].to_list()
    numbers = {text: values_by_mark(text).get(".", np.nan) for text in set(cells)}
    compare = {"<": np.less, ">": np.greater}[sign]
    return compare([numbers[text] for text in cells], float(bound))


def _is_first(sheet: Sheet, ignoring: Sequence[str]) -> np.ndarray:
    """Which rows repeat no earlier row's text, in the columns that are not ignored."""
    ignored = {sheet.find(name) for name in ignoring}
    columns = [cells.to_list() for name, cells in sheet.cells.items() if name not in ignored]
    _, firsts = np.unique(np.array(columns, str), axis=1, return_index=True)
    return np.isin(np.arange(len(sheet.lines)), firsts)


def _bundled(source: Source, cost_columns: Sequence[str]) -> Problem:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{source.bundled}")()
    labels = np.asarray(bunch.target_names).astype(str)[bunch.target]
    classes, y = np.unique(labels, return_inverse=True)
    names = [str(name) for name in bunch.feature_names]
    data = Dataset(bunch.data, y, tuple(map(Column, names)), tuple(classes.tolist()))
    table = dict(zip(names, bunch.data.T, strict=True))
    return Problem(data, side=SideColumns.of_table(table, cost_columns, source.name))


def read_raw(source: Source, raw: Sequence[Path | str], cost_columns: Sequence[str] = ()) -> LabelledTable:
    """Read a data set. `raw` is its file and any test file, or nothing if scikit-learn bundles it."""
    for file, checksum in zip(map(Path, raw), (source.sha256, source.test_sha256), strict=False):
        if not file.exists() or sha256(file) != checksum:
            _restore(source, file)
    path, test_path = [*raw, "", ""][:2]
    return load_source(source, path, cost_columns, test_path)


def _restore(source: Source, altered: Path) -> None:
    """Replace a damaged download from the cache alone, since this may be a compute node without a network."""
    if not source.is_downloaded:
        raise InputError(f"{altered} changed while the study ran. Run it again.")
    cached = cached_copy(source)
    if cached is None:
        altered.unlink(missing_ok=True)
        raise InputError(f"{altered} was damaged, and has been removed. Run the study again to download it.")
    with atomic(altered) as draft:
        shutil.copyfile(cached, draft)
