"""How a comparison holds rows out: at random, forward in time, or in a test file. Copies stay together."""

from dataclasses import dataclass, replace

import numpy as np

from costbench.analyst.inputs import Inputs
from costbench.data.copies import find_copies
from costbench.data.folds import early_test_rows
from costbench.data.problem import Problem
from costbench.errors import InputError, counted, listing
from costbench.learning.splits import FixedSplit, ForwardFolds, KFold, Split, count_units
from costbench.seeds import derive_seed

FOLDS = 10
FORWARD_FOLDS = 5  # With ten, the first models would learn from too few rows to be like the saved one.
_FEW_FOLDS = 3
_MANY_COPIES = 0.05  # of the rows. Fewer hardly move the inner folds, which are slower with groups.
_WORTH_A_WARNING = 0.01  # of the rows
_FEWEST_ORIGINALS = 20  # Below this, or a twentieth of the rows, equal rows are more likely kinds of case.


@dataclass(frozen=True)
class Folding:
    """The splits of a comparison."""

    problem: Problem  # as the methods get it
    splits: list[Split]
    few_splits: list[Split]  # of the same kind, for work that cannot afford them all
    units: np.ndarray | None  # the groups, or else the sets of copies: what the intervals count as one
    description: str
    doubts: list[str]  # reasons why the held-out rows may flatter the methods
    warnings: list[str]

    @property
    def is_random(self) -> bool:
        """Whether the tested rows are like the training rows by construction."""
        return self.problem.folds is None and self.problem.times is None

    @property
    def has_test_file(self) -> bool:
        return self.problem.folds is not None


def fold(inputs: Inputs, n_folds: int | None, seed: int) -> Folding:
    """Split the rows as their columns and files ask."""
    problem = inputs.labelled.problem
    copies = _copies(inputs)
    n_originals = int(copies.max()) + 1
    n_copies = len(copies) - n_originals
    are_kept_together = (
        n_copies > 0 and problem.groups is None and n_originals >= max(_FEWEST_ORIGINALS, len(copies) / 20)
    )
    try:
        if problem.folds is not None:
            folding = _by_test_file(inputs, n_folds)
        elif problem.times is not None:
            folding = _forward(problem, n_folds)
        else:
            folding = _at_random(inputs, copies if are_kept_together else None, n_folds, seed)
    except InputError as error:
        raise InputError(f"{inputs.source}: {error}") from None

    if are_kept_together:
        folding = replace(folding, units=copies)
        if n_copies >= _MANY_COPIES * len(copies) and problem.times is None:
            folding = replace(folding, problem=replace(problem, groups=copies))
    if n_copies >= _WORTH_A_WARNING * len(copies):
        _report_copies(inputs, copies, folding)
    return folding


def _copies(inputs: Inputs) -> np.ndarray:
    """A copy may have been given an identifier of its own. Scores alone are too few columns to tell."""
    data = inputs.labelled.dataset
    compared = [column.name not in inputs.labelled.identifiers for column in data.columns]
    if not any(compared) or inputs.has_only_scores:
        return np.arange(len(data.y))
    return find_copies(data.X if all(compared) else data.X[:, compared])


def _by_test_file(inputs: Inputs, n_folds: int | None) -> Folding:
    problem = inputs.labelled.problem
    splits = FixedSplit().split(problem, 0)
    description = f"testing on {inputs.test_source}"
    warnings = [] if n_folds is None else ["The number of folds is not used: the test file is the one split."]
    return Folding(problem, splits, splits, problem.groups, description, early_test_rows(problem), warnings)


def _forward(problem: Problem, n_folds: int | None) -> Folding:
    n_times = len(np.unique(np.asarray(problem.times)))
    splits = ForwardFolds(n_folds or max(min(FORWARD_FOLDS, n_times - 1), 1)).split(problem, 0)
    description = f"testing on {counted(len(splits), 'period')}, each after training on all earlier rows"
    return Folding(problem, splits, splits[::-1][:_FEW_FOLDS], None, description, [], [])


def _at_random(inputs: Inputs, copies: np.ndarray | None, n_folds: int | None, seed: int) -> Folding:
    problem = inputs.labelled.problem
    dealt = problem if copies is None else replace(problem, groups=copies)
    n_folds = n_folds or max(min(FOLDS, count_units(dealt)), 2)
    splits = KFold(n_folds).split(dealt, derive_seed(seed, "folds"))
    few_splits = splits if n_folds <= _FEW_FOLDS else KFold(_FEW_FOLDS).split(dealt, derive_seed(seed, "few"))
    doubts = []
    if dates := inputs.labelled.dates:
        doubts.append(
            f"The folds ignore the dates in {listing(dates)}, so the models learn from later rows than they "
            "are tested on. If cases change over time, the saving will be smaller. Name one with --time."
        )
    return Folding(
        problem, splits, few_splits, problem.groups, f"{n_folds}-fold cross-validation", doubts, []
    )


def _report_copies(inputs: Inputs, copies: np.ndarray, folding: Folding) -> None:
    """Add a warning that names the first copy, or a doubt if copies lie on both sides of a split."""
    originals = np.unique(copies, return_index=True)[1][copies]
    repeats = np.flatnonzero(originals != np.arange(len(copies)))
    line_of = inputs.labelled.sheet.line_of
    found = (
        f"{len(repeats):,} of {len(copies):,} rows are copies of an earlier row (duplicates in every "
        f"predictor), such as {line_of(repeats[0])}, which repeats {line_of(originals[repeats[0]])}."
    )
    seen = sum(int(np.isin(copies[split.test], copies[split.train]).sum()) for split in folding.splits)
    if seen:
        folding.doubts.append(
            f"{found} {seen:,} were tested after a copy was trained on. If they are the same case twice, the "
            "costs look too low: remove them."
        )
    else:
        folding.warnings.append(f"{found} None was tested after a copy was trained on.")
