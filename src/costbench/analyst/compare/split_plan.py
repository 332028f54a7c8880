"""How a comparison holds rows out: at random, forward in time, or in a test file.

No model is tested on a row after training on one of its group, or on a copy of it.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from costbench.analyst.inputs import Inputs
from costbench.common.errors import InputError, counted
from costbench.common.seeds import derive_seed
from costbench.problems.copies import find_copies, fixed_by_codes
from costbench.problems.problem import Problem
from costbench.problems.rare_levels import without_rare_levels
from costbench.problems.splits import FixedSplit, ForwardFolds, KFold, Split, count_units, trained_on_outcomes

FOLDS = 10
FORWARD_FOLDS = 5  # With ten, the first models would learn from too few rows to be like the saved one.
LARGE_LOG_FOLDS = 5  # A log has twice the models to train, and with so many rows they hardly need more.
LARGE_LOG_ROWS = 50_000
LARGE_ROWS = 20_000  # From here on, a comparison takes short cuts.
FEW_FOLDS = 3
_MANY_REPEATS = 0.05  # of the rows. Fewer hardly move the inner folds, which are slower with groups.
_WORTH_A_WARNING = 0.01  # of the rows
_FEWEST_ORIGINALS = 20  # Below this, or a twentieth of the rows, equal rows are more likely kinds of case.


@dataclass(frozen=True)
class SplitPlan:
    """The splits of a comparison."""

    problem: Problem  # as the methods get it
    splits: list[Split]
    few_splits: list[Split]  # of the same kind, for work that cannot afford them all
    units: np.ndarray | None  # the groups, or else the sets of copies: what the intervals count as one
    description: str
    warnings: list[str]

    @property
    def is_random(self) -> bool:
        """Whether the tested rows are like the training rows by construction."""
        return self.problem.folds is None and self.problem.times is None

    @property
    def is_large(self) -> bool:
        return len(self.problem.data.y) >= LARGE_ROWS

    @property
    def has_test_file(self) -> bool:
        return self.problem.folds is not None

    @property
    def final_rows(self) -> np.ndarray:
        """The positions of the rows that a saved model learns from. None is a test file's."""
        return np.flatnonzero(self.splits[0].train if self.has_test_file else self.problem.has_outcome)

    @property
    def typical_rows(self) -> np.ndarray:
        """Those of the rows that new ones should be like. In a log, they need no outcome."""
        is_tested = self.splits[0].test & self.has_test_file
        return np.union1d(self.final_rows, np.flatnonzero(~self.problem.has_outcome & ~is_tested))


def plan_splits(inputs: Inputs) -> SplitPlan:
    """Split the rows as their columns and files ask.

    With a time and a group, each group is tested in one period only, by a model that saw none of its rows.
    The inner folds of a user's own estimator do not go forward in time.
    """
    n_folds, seed = inputs.options.folds, inputs.options.seed
    problem, copies = inputs.labelled.problem, _copies(inputs)
    units = copies if problem.groups is None else problem.groups
    by_unit = replace(problem, groups=units)
    try:
        if problem.folds is not None:
            split_plan = _by_test_file(by_unit, Path(inputs.labelled.sheet.files[1]).name, n_folds)
        elif problem.times is not None:
            split_plan = _forward(by_unit, n_folds, seed)
        else:
            split_plan = _at_random(by_unit, n_folds, seed)
        if problem.groups is not None and split_plan.has_test_file:
            advice = "If that column does not say who the case is, give --group none."
            split_plan = _purged(split_plan, problem.groups, f"have the {inputs.roles.group!r} of", advice)
        if copies is not None:
            split_plan = _purged(split_plan, copies, "are copies of", "Remove the copies.")
            split_plan.warnings.extend(_copy_warnings(inputs, copies))
        split_plan = _on_outcomes(split_plan)
    except InputError as error:
        raise InputError(f"{inputs.source}: {error}") from None

    n_rows = len(problem.data.y)
    has_many_repeats = n_rows - count_units(by_unit) >= _MANY_REPEATS * n_rows
    data = without_rare_levels(problem.data, split_plan.typical_rows, units)
    problem = replace(problem, data=data, groups=units if has_many_repeats else None)
    return replace(split_plan, problem=problem)


def _copies(inputs: Inputs) -> np.ndarray | None:
    """A number for each row that only its copies share. None if there are no copies.

    A copy may have been given an identifier or a date of its own. Scores alone are too few columns to tell.
    """
    labelled, data = inputs.labelled, inputs.labelled.dataset
    ignored = {*labelled.identifiers, *labelled.form.dates, *fixed_by_codes(data)}
    compared = [column.name not in ignored for column in data.columns]
    if not any(compared) or inputs.has_only_scores:
        return None
    copies = find_copies(data.X if all(compared) else data.X[:, compared])
    n_originals = int(copies.max()) + 1
    return copies if max(_FEWEST_ORIGINALS, len(copies) / 20) <= n_originals < len(copies) else None


def _by_test_file(problem: Problem, source: str, n_folds: int | None) -> SplitPlan:
    splits = FixedSplit().split(problem, 0)
    warnings = [] if n_folds is None else ["The number of folds is not used: the test file is the one split."]
    return SplitPlan(problem, splits, splits, problem.groups, f"testing on {source}", warnings)


def _forward(problem: Problem, n_folds: int | None, seed: int) -> SplitPlan:
    n_folds = n_folds or max(min(FORWARD_FOLDS, problem.n_times - 1), 1)
    try:
        splits = ForwardFolds(n_folds).split(problem, derive_seed(seed, "folds"))
    except InputError as error:
        raise InputError(f"{error} Give fewer --folds, or --time none.") from None
    if not splits:
        raise InputError("there are too few groups to test forward in time. Give --time none.")
    description = f"testing on {counted(len(splits), 'period')}, each after training on earlier rows"
    warnings = []
    if n_undated := int(np.isnan(np.asarray(problem.times)).sum()):
        warnings.append(f"Only the saved model learns from the {counted(n_undated, 'row')} without a time.")
    return SplitPlan(problem, splits, splits[::-1][:FEW_FOLDS], problem.groups, description, warnings)


def _at_random(problem: Problem, n_folds: int | None, seed: int) -> SplitPlan:
    is_large_log = problem.actions is not None and len(problem.actions) >= LARGE_LOG_ROWS
    n_folds = n_folds or max(min(LARGE_LOG_FOLDS if is_large_log else FOLDS, count_units(problem)), 2)
    splits = KFold(n_folds).split(problem, derive_seed(seed, "folds"))
    few_splits = splits
    if n_folds > FEW_FOLDS:
        few_splits = KFold(FEW_FOLDS).split(problem, derive_seed(seed, "few"))
    return SplitPlan(problem, splits, few_splits, problem.groups, f"{n_folds}-fold cross-validation", [])


def _on_outcomes(split_plan: SplitPlan) -> SplitPlan:
    """The plan without the training rows of a log that have no outcome."""
    splits, few_splits = (
        trained_on_outcomes(each, split_plan.problem) for each in (split_plan.splits, split_plan.few_splits)
    )
    if not all(split.train.any() for split in (*splits, *few_splits)):
        raise InputError("too few rows have an outcome for every fold to learn from some.")
    return replace(split_plan, splits=splits, few_splits=few_splits)


def _purged(split_plan: SplitPlan, cases: np.ndarray, relation: str, advice: str) -> SplitPlan:
    """The plan without the training rows that are the same case as a test row. `cases` numbers them."""

    def purged(split: Split) -> Split:
        train = split.train & ~np.isin(cases, cases[split.test])
        if train.sum() < split.train.sum() / 2:
            raise InputError(
                f"most training rows {relation} a test row, so a test would only show what the models "
                f"remember. {advice}"
            )
        return replace(split, train=train)

    splits = [purged(split) for split in split_plan.splits]
    warnings = list(split_plan.warnings)
    n_purged = int(split_plan.splits[0].train.sum() - splits[0].train.sum())
    if split_plan.has_test_file and n_purged:
        warnings.append(f"No model learns from the {n_purged:,} training rows that {relation} a test row.")
    few_splits = [purged(split) for split in split_plan.few_splits]
    return replace(split_plan, splits=splits, few_splits=few_splits, warnings=warnings)


def _copy_warnings(inputs: Inputs, copies: np.ndarray) -> list[str]:
    originals = np.unique(copies, return_index=True)[1][copies]
    repeats = np.flatnonzero(originals != np.arange(len(copies)))
    if len(repeats) < _WORTH_A_WARNING * len(copies):
        return []
    line_of = inputs.labelled.sheet.line_of
    return [
        f"{len(repeats):,} of {len(copies):,} rows are copies of an earlier row (duplicates in every "
        f"predictor), such as {line_of(repeats[0])}, which repeats {line_of(originals[repeats[0]])}. "
        "None was tested after a copy was trained on."
    ]
