"""Leaks: columns that are filled in once the outcome is known, and training rows from the future."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from costbench.analyst.checks.column_names import names_a_status
from costbench.analyst.checks.dates import TIME_OFF_HINT
from costbench.analyst.checks.table import sample_of
from costbench.analyst.inputs import Inputs
from costbench.analyst.logs.reading import ESTIMATE
from costbench.common.errors import listing
from costbench.learners.derived.words import fit_words
from costbench.learners.training import Training
from costbench.problems.problem import NEVER_TESTED, Column, Dataset, Kind, Problem
from costbench.readers.missing import is_missing_label

NEARLY_ALL = 0.9  # of the errors of always guessing the commonest class
COPY = 0.965  # of each class's rows, on average, that a column tells rightly
MOST, HARDLY_ANY = 0.8, 0.05  # of one class's rows and of all others, that a blank or an amount marks
PURE = 0.98  # of the rows that a blank or an unusual value marks, in one class
_FEWEST_ERRORS = 5
_FEWEST_MARKED = 20
_FEW_CLASSES = 5  # Among many, some legitimate trait will belong to a single class.


def leaking_columns(inputs: Inputs) -> Iterator[str]:
    """A question for each predictor or score that tells the class all by itself, unless it is trusted."""
    problem = inputs.labelled.problem
    if not problem.has_outcome.all():
        problem = problem.for_training(problem.has_outcome)
    datasets = [problem.data, *([inputs.scores.data] if inputs.scores else [])]
    found = dict(_leaking_words(problem))
    found |= {name: why for data in datasets for name, why in _leaks(data, problem.groups)}
    # Known propensities are tested against the columns, but only once no question is left.
    if inputs.logged and (found or inputs.logged.columns.propensity == ESTIMATE):
        found = dict(_steps_to_a_class(problem.data)) | found
    for name, evidence in found.items():
        if name not in {*inputs.table.trusted, inputs.roles.decision}:
            yield (
                f"Column {name!r} may give the answer away: {evidence}. If it is filled in after the "
                "decision, leave it out with --drop. If it is known when the decision is made, say so with "
                "--trust."
            )


def test_rows_from_the_past(inputs: Inputs) -> Iterator[str]:
    """A question if a test file has rows from before the latest training row."""
    problem = inputs.labelled.problem
    if problem.folds is None or problem.times is None:
        return
    is_training = problem.folds == NEVER_TESTED
    latest = np.nanmax(problem.times[is_training], initial=0)
    if n_early := int((problem.times[~is_training] < latest).sum()):
        yield (
            f"By {inputs.roles.time!r}, {n_early:,} of the {(~is_training).sum():,} test rows are earlier "
            "than some training rows, so the models would learn from the future. Test on later rows, or "
            f"leave --test out. {TIME_OFF_HINT}"
        )


def _leaks(data: Dataset, groups: np.ndarray | None) -> Iterator[tuple[str, str]]:
    """The name of each column that gives the class away, and the evidence in words."""
    rows = sample_of(len(data.y))
    for position, column in enumerate(data.columns):
        values, y = data.X[rows, position], data.y[rows]
        if groups is not None:  # One customer's rows are no more evidence than the first of them.
            first = np.unique(
                [groups[rows], np.nan_to_num(values, nan=np.inf), y], axis=1, return_index=True
            )[1]
            values, y = values[first], y[first]
        marks = [code for code, level in enumerate(column.levels or ()) if is_missing_label(str(level))]
        is_blank = np.isnan(values) | np.isin(values, marks)
        evidence = (
            _blank_for_a_class(is_blank, y, data.classes)
            or _predicts_alone(values, y, is_nominal=bool(column.levels or column.texts))
            or _unusual_for_a_class(values, y, data.classes)
            or _status_of_a_class(values, y, data.classes, column)
        )
        if evidence:
            yield column.name, evidence


def _steps_to_a_class(data: Dataset) -> Iterator[tuple[str, str]]:
    """As `_leaks`, for a column that a class cannot do without, as a purchase needs a visit.

    An action may have brought it about. Known propensities would show that, but estimated ones hide it.
    """
    rows = sample_of(len(data.y))
    for column, values in zip(data.columns, data.X[rows].T, strict=True):
        found = _only_class(_is_usual(values), data.y[rows], least_coverage=0.5)
        if found and column.kind is None:
            yield column.name, f"wherever it has its usual value, the outcome is {data.classes[found[0]]!r}"


def _leaking_words(problem: Problem) -> Iterator[tuple[str, str]]:
    """As `_leaks`, for free text. No two cells need be the same, so it is their words that are tried."""
    texts = [position for position, column in enumerate(problem.data.columns) if column.kind is Kind.TEXT]
    if not texts:
        return
    training = Training(replace(problem, times=None).for_training(sample_of(len(problem.data.y))), seed=0)
    y = training.data.y
    for position in texts:
        _, effects = fit_words(training, position)
        is_single = effects.shape[1] == 1
        best = effects[:, 0] if is_single else effects.argmax(axis=1)
        if evidence := _predicts_alone(best, y, is_nominal=not is_single):
            yield problem.data.columns[position].name, evidence


def _predicts_alone(values: np.ndarray, y: np.ndarray, is_nominal: bool) -> str | None:
    """Evidence that guessing the commonest class of each level or range is nearly always right."""
    sizes = np.bincount(y)
    guessing_errors = len(y) - sizes.max()
    cells = np.unique(values if is_nominal else _ranges(values, y), return_inverse=True)[1]
    counts = _counts(cells, y, len(sizes))
    errors = len(y) - counts.max(axis=1).sum()
    # A cell of one row is right by construction, so it is no evidence.
    n_singletons = int((counts.sum(axis=1) == 1).sum())
    unproven = n_singletons if is_nominal else max(n_singletons - 2 * len(sizes), 0)
    is_nearly_perfect = errors + unproven <= (1 - NEARLY_ALL) * guessing_errors + 1e-9
    # For a rare class, a few slips in a copy of the outcome are a large share of the errors.
    recall_sum = (counts / sizes).max(axis=1).sum()
    if len(np.unique(values)) > len(sizes) + 1:  # Each cell is fitted to the rows, and so flatters one.
        recall_sum = (np.maximum(counts - 1, 0) / sizes).max(axis=1).sum()
    is_copy = sizes.min() >= _FEWEST_MARKED and recall_sum >= COPY * len(sizes)
    if guessing_errors < _FEWEST_ERRORS or not (is_nearly_perfect or is_copy):
        return None
    return f"alone it tells the outcome of {np.floor(1000 * (1 - errors / len(y))) / 1000:.1%} of the rows"


def _ranges(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Numbered ranges, cut where each class begins and ends. Blanks and the commonest value stand apart."""
    is_known = ~np.isnan(values)
    cuts = []
    for label in np.unique(y[is_known]):
        own = values[is_known & (y == label)]
        cuts.append(np.nextafter(np.quantile(own, 0.01, method="lower"), -np.inf))
        cuts.append(np.quantile(own, 0.99, method="higher"))
    ranges = np.searchsorted(np.unique(cuts), values)
    is_usual = _is_usual(values)
    if is_usual.mean() > 0.1:
        ranges[is_usual] = -2
    return np.where(is_known, ranges, -1)


def _blank_for_a_class(is_blank: np.ndarray, y: np.ndarray, classes: tuple[str, ...]) -> str | None:
    """Evidence that a column is blank, or is filled in, for one class alone."""
    for how, is_marked in (("filled in", ~is_blank), ("blank", is_blank)):
        if found := _only_class(is_marked, y, least_coverage=0.2) or _nearly_a_class(is_marked, y):
            return f"it is {how} for {_rows_of(found, classes)}, and for hardly any other"
    return None


def _unusual_for_a_class(values: np.ndarray, y: np.ndarray, classes: tuple[str, ...]) -> str | None:
    """Evidence that a column is mostly 0, say, and is anything else for one class alone."""
    if len(classes) > _FEW_CLASSES:
        return None
    is_usual = _is_usual(values)
    # A yes or no that is mostly right may well be a legitimate test. An amount seldom is.
    is_amount = len(np.unique(values[~np.isnan(values)])) > 2
    leaves = _only_class(~is_usual, y, least_coverage=0.2 if is_amount else 0.5)
    if is_amount:
        leaves = leaves or _nearly_a_class(~is_usual, y)
    if leaves:
        return f"it leaves its usual value in {_rows_of(leaves, classes)}, and hardly elsewhere"
    keeps = _only_class(is_usual, y, least_coverage=COPY)
    if keeps and keeps[1] >= COPY:
        return f"it has its usual value in {_rows_of(keeps, classes)}, and hardly elsewhere"
    return None


def _status_of_a_class(
    values: np.ndarray, y: np.ndarray, classes: tuple[str, ...], column: Column
) -> str | None:
    """Evidence that a status has levels, such as "written off", that only a smaller class has.

    Other columns are not tested: a shop's levels may be as pure without being a leak.
    """
    levels = column.levels
    if levels is None or not names_a_status(column.name):
        return None
    sizes = np.bincount(y)
    is_known = ~np.isnan(values)
    counts = _counts(values[is_known].astype(int), y[is_known], len(sizes))
    is_own = (counts == counts.sum(axis=1, keepdims=True)) & (counts >= _FEWEST_MARKED / 2)
    for label in np.flatnonzero(sizes < sizes.max()):
        n_marked = counts[is_own[:, label], label].sum()
        if n_marked >= max(sizes[label] / 2, _FEWEST_MARKED):
            names = listing((levels[code] for code in np.flatnonzero(is_own[:, label])), 3)
            rows = _rows_of((int(label), n_marked / sizes[label]), classes)
            return f"it is {names} in {rows}, and in no other"
    return None


def _nearly_a_class(is_marked: np.ndarray, y: np.ndarray) -> tuple[int, float] | None:
    """A class of which most rows are marked while hardly any other is, and the share that is."""
    sizes = np.bincount(y)
    marked = np.bincount(y[is_marked], minlength=len(sizes))
    label = int((marked / np.maximum(sizes, 1)).argmax())
    n_others = len(y) - sizes[label]
    if min(sizes[label], n_others) < _FEWEST_MARKED:
        return None
    coverage, elsewhere = marked[label] / sizes[label], (marked.sum() - marked[label]) / n_others
    return (label, coverage) if coverage >= MOST and elsewhere <= HARDLY_ANY else None


def _only_class(is_marked: np.ndarray, y: np.ndarray, least_coverage: float) -> tuple[int, float] | None:
    """The class that all marked rows have, and the share of its rows that are marked."""
    sizes = np.bincount(y)
    marked = np.bincount(y[is_marked], minlength=len(sizes))
    label = int(marked.argmax())
    share, coverage = sizes[label] / len(y), marked[label] / sizes[label]
    # Most rows have the commonest class anyway, and many a legitimate value rules a rare one out.
    is_enough = coverage >= (least_coverage if share <= 0.5 else 0.5)
    others_by_chance = marked.sum() * (1 - share)
    others = marked.sum() - marked[label]
    if is_enough and others_by_chance >= _FEWEST_MARKED / 2 and marked.sum() >= _FEWEST_MARKED:
        return (label, coverage) if others <= (1 - PURE) * others_by_chance else None
    return None


def _counts(cells: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    """[cell, class]: how many rows there are."""
    counts = np.zeros((cells.max(initial=0) + 1, n_classes), int)
    np.add.at(counts, (cells, y), 1)
    return counts


def _rows_of(found: tuple[int, float], classes: tuple[str, ...]) -> str:
    label, coverage = found
    return f"{coverage:.0%} of the {classes[label]!r} rows"


def _is_usual(values: np.ndarray) -> np.ndarray:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return codes == counts.argmax()
