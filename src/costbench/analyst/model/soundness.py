"""Checks on a model that was read from a file. They take the fields of a `CostModel`.

The checksum does not make them needless: files before format 5 have none, and an editor can renew it.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from costbench.analyst.model.overlap import Overlap
from costbench.analyst.model.profile import ColumnProfile
from costbench.columns.table_form import TableForm
from costbench.common.parts import is_plain, parts_within
from costbench.learners.by_action import ActionAsColumn, ModelPerAction
from costbench.learners.derived.codes import CodeEffects
from costbench.learners.derived.dates import DateFeature
from costbench.learners.derived.features import NO_FEATURES, Features
from costbench.learners.derived.words import WordEffects
from costbench.learners.pool.kernels import Regions
from costbench.learners.pool.level_effects import LevelEffects, WithLevelEffects
from costbench.learners.rules import Rules
from costbench.learners.training import as_frame
from costbench.methods.contracts import ByLabel
from costbench.problems.problem import Column, Kind
from costbench.trees.c45.model import Tree

_MISFIT = "the model and its costs do not fit together"
_WIDTHS = ("n_actions", "n_classes", "n_outputs")  # fields that say how large an array to make
_WIDEST = 10_000
_READS = {DateFeature: Kind.DATE, WordEffects: Kind.TEXT, CodeEffects: Kind.CODE}
_ROUNDING = 1e-5  # how far beyond 0 or 1 a sum of single-precision shares may lie


def check_structure(fields: Mapping[str, Any]) -> None:
    """All that can be checked without running the model. It goes first: compiled code checks no bounds."""
    decider, costs = fields["decider"], fields["costs"]
    predictors = predictors_of(fields)
    n_actions, n_classes = len(costs.actions), len(costs.classes)
    if fields["features"] is as_frame:  # Only a user's own estimator takes a frame, and no tree of ours.
        check_parts(decider, ())
    else:
        check_features(fields["features"], predictors, fields["form"], n_classes)
        check_parts(decider, fields["features"].describe(predictors, costs.classes))
    if fields["overlap"] is not None:
        check_parts(fields["overlap"], NO_FEATURES.describe(predictors, ()))
    if isinstance(decider, ByLabel):
        actions = decider.actions
        fits = actions.shape[:-1] == (1,) and np.can_cast(actions.dtype, np.int64)
        fits &= set(actions.flat) <= set(range(n_actions))
    else:
        fits = _are_costs(decider.averaged, (1, 1, n_actions, n_classes))
    if not (fits and all(_records_fit(fields, n_actions, n_classes))):
        raise ValueError(_MISFIT)


def check_answers(fields: Mapping[str, Any]) -> None:
    """Run the model on made-up rows, and check what it answers."""
    decider = fields["decider"]
    costs, overlap = fields["costs"], fields["overlap"]
    rows = _made_up_rows(fields["features"].describe(predictors_of(fields), costs.classes))
    shape = (len(costs.actions), len(costs.classes)) if fields["log"] else (len(costs.classes),)
    if isinstance(decider, ByLabel):
        shape = decider.actions.shape[-1:]
    if overlap:
        overlap.choices(_made_up_rows(fields["columns"]), fields["columns"])
    # With two numbers of rows, since an array of the wrong shape may broadcast against one of them.
    # The second have no blanks, which go down every branch of a C4.5 tree, and so take long.
    for X in (rows, np.zeros((3, rows.shape[1]))):
        probabilities = decider.model.probabilities(X)
        if probabilities.shape != (len(X), *shape):
            raise ValueError(_MISFIT)
        if not (isinstance(decider, ByLabel) or are_probabilities(probabilities).all()):
            raise ValueError(_MISFIT)
    for part in _all_parts(decider):
        if isinstance(part, Regions):  # Those rows reach only some of the regions.
            X = np.zeros((len(rows), len(part.direction)))
            if part.low(X).shape != part.high(X).shape:
                raise ValueError("a model's regions do not fit together")


def are_probabilities(answers: np.ndarray) -> np.ndarray:
    """[row]: whether a model's answers for it are all from 0 to 1."""
    return np.all((answers >= -_ROUNDING) & (answers <= 1 + _ROUNDING), axis=tuple(range(1, answers.ndim)))


def predictors_of(fields: Mapping[str, Any]) -> Sequence[Column]:
    """A model's columns, without today's decision."""
    overlap = fields["overlap"]
    if not isinstance(overlap, Overlap | None):
        raise TypeError("a model's overlap is of no known kind")
    return fields["columns"][:-1] if overlap and overlap.is_overlay else fields["columns"]


def _made_up_rows(columns: Sequence[Column]) -> np.ndarray:
    last_levels = [len(column.levels) - 1 if column.levels else np.nan for column in columns]
    return np.array([last_levels, [np.nan] * len(columns)])


def check_parts(whole: Any, columns: Sequence[Column]) -> None:
    """Raise an error if a part of a model, whose rows have these columns, is malformed."""
    for part in _all_parts(whole):
        if any(getattr(part, name, 0) > _WIDEST for name in _WIDTHS):
            raise ValueError(_MISFIT)
        if isinstance(part, Rules) and not all(0 <= rule.action < part.n_actions for rule in part.rules):
            raise ValueError(_MISFIT)
        if isinstance(part, ModelPerAction | ActionAsColumn) and not _are_positions(part.sources, _WIDEST):
            raise ValueError(_MISFIT)
    _check_inputs(whole, list(columns))


def _all_parts(part: Any) -> Iterator[Any]:
    yield part
    for inner in parts_within(part):
        yield from _all_parts(inner)


def check_features(features: Any, columns: Sequence[Column], form: TableForm, n_classes: int) -> None:
    """Raise an error unless each feature reads its own kind of column, and its arrays fit together."""
    if not isinstance(features, Features) or not all(type(each) in _READS for each in features.derived):
        raise TypeError("a model's features are of no known kind")
    fits = [(column.kind is Kind.DATE) <= (column.name in form.dates) for column in columns]
    fits += [column.levels is None for column in columns if column.kind or column.name in form.dates]
    for feature in features.derived:
        n_values = len(feature.describe(columns, [""] * n_classes))
        fits += [columns[at].kind is _READS[type(feature)] for at in feature.reads.values()]
        fits.append(feature.is_sound(n_values))
    if not all(fits):
        raise ValueError("the model's columns and their features do not fit together")


def _check_inputs(part: Any, columns: list[Column]) -> None:
    """Raise an error if a C4.5 tree or a table of levels in `part` does not fit the columns that it gets."""
    if isinstance(part, Tree) and not part.is_well_formed(len(columns), part.counts.shape[-1]):
        raise ValueError("a tree's nodes do not fit together")
    if not is_plain(part) and _is_malformed_list(part, len(columns)):
        raise ValueError("a list's rules do not fit together")
    if isinstance(part, LevelEffects) and not _has_each_level(part, columns[part.column]):
        raise ValueError("a column's levels and their effects do not fit together")
    if isinstance(part, ActionAsColumn):
        columns = [*columns, part.column]
    if isinstance(part, WithLevelEffects):
        columns = columns + [Column("effect")] * sum(column.effects.shape[1] for column in part.columns)
    for inner in parts_within(part):
        _check_inputs(inner, columns)


def _is_malformed_list(rules: Any, n_columns: int) -> bool:
    """Whether it is a list of C4.5 rules that tests an absent column, or whose last rule may not fire."""
    # These import numba, and only a model with an estimator in it gets here.
    from costbench.trees.c45_rules.conditions import TESTED, VALUE
    from costbench.trees.c45_rules.model import RuleList

    if not isinstance(rules, RuleList):
        return False
    conditions, ends = rules.conditions, rules.ends
    lengths = np.diff(ends, prepend=0)
    return not (
        conditions.shape == (ends[-1], VALUE + 1)
        and ((conditions[:, TESTED] >= 0) & (conditions[:, TESTED] < n_columns)).all()
        and _are_positions(ends, len(conditions) + 1)
        and (lengths >= 0).all()
        and lengths[-1] == 0
    )


def _are_positions(values: np.ndarray, n_places: int) -> bool:
    return (
        values.ndim == 1 and values.dtype.kind in "iu" and bool(((values >= 0) & (values < n_places)).all())
    )


def _has_each_level(table: LevelEffects, column: Column) -> bool:
    return column.levels is not None and len(table.merged) == len(table.effects) == len(column.levels) + 1


def _records_fit(fields: Mapping[str, Any], n_actions: int, n_classes: int) -> Iterator[bool]:
    """Whether each thing that is stored beside the decider is what its name says."""
    fallback, profile = fields["fallback"], fields["profile"]
    promise, prices = fields["promise"], fields["prices"]
    yield _are_shares(fallback.class_shares, (n_classes,))
    yield _are_costs(fallback.costs, (n_actions, n_classes))
    yield all(0 < record.n_rows < np.inf for record in (profile, promise, prices) if record)
    if promise:
        yield _are_shares(promise.class_shares, (n_classes,))
        yield _are_shares(promise.action_shares, (n_actions,))
        yield promise.limit_shares.shape == (n_actions,)
    if log := fields["log"]:
        yield _are_shares(log.action_shares, (n_actions,)) and _are_shares(log.shows_outcome, (n_actions,))
    if overlap := fields["overlap"]:
        yield _are_positions(overlap.usual, n_actions)
        yield _are_shares(overlap.is_open, (len(overlap.usual), n_actions))
    if prices:
        yield not np.isnan(list(prices.by_action.values())).any() and bool(np.isfinite(prices.tie_width))
    if profile:
        yield any(_are_shares(profile.action_shares, (2, width)) for width in (n_actions, 0))
        levels = {column.name: column.levels for column in fields["columns"]}
        for name, summary in profile.columns.items():
            yield _is_summary(summary, levels.get(name))


def _is_summary(summary: ColumnProfile, levels: tuple[Any, ...] | None) -> bool:
    if not (_are_shares(np.append(summary.shares, summary.missing)) and np.isfinite(summary.n_rows)):
        return False
    if levels is not None:
        return set(summary.values) <= set(range(len(levels)))
    if not len(summary.values):  # Without a value in training, none can be out of bounds.
        return summary.bounds[:3] == (-np.inf, np.inf, 0)
    return bool(np.isfinite(summary.values).all())


def _are_shares(shares: np.ndarray, shape: tuple[int, ...] | None = None) -> bool:
    return shape in (None, shares.shape) and bool(((shares >= 0) & (shares <= 1 + _ROUNDING)).all())


def _are_costs(costs: np.ndarray | None, shape: tuple[int, ...]) -> bool:
    """None is allowed, and means that each row's own are used."""
    return costs is None or (costs.shape == shape and costs.dtype == float and bool(np.isfinite(costs).all()))
