"""Each kind of model's probabilities and labels. A part that is not listed here is refused."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from costbench.analyst.model.overlap import AsGiven
from costbench.analyst.sql import expressions as sql
from costbench.analyst.sql.forests import binned_forest, c45_forest
from costbench.analyst.sql.query import Query
from costbench.analyst.sql.scorers import softplus, standardised, transformed, unknown_part
from costbench.analyst.sql.trees import leaf_sums
from costbench.learners.adaboost import WeightedVote
from costbench.learners.bagging import Bag
from costbench.learners.by_action import ActionAsColumn, ModelPerAction
from costbench.learners.calibration import Calibrated
from costbench.learners.models import Constant
from costbench.learners.pool.features import Scored, TreeModel
from costbench.learners.pool.level_effects import WithLevelEffects
from costbench.learners.rules import Condition, Rules
from costbench.learners.sample_weights import Shifted
from costbench.methods.user_scores import LEAST_SCORE, GivenScores, RecalibratedScores
from costbench.trees.c45.model import Tree


def probabilities(query: Query, model: Any, row: Sequence[str]) -> list[str]:
    """A value for each class."""
    number = query.dialect.number
    match model:
        case Constant():
            return list(map(number, model.frequencies))
        case Rules():
            return _one_hot(query, label(query, model, row), model.n_actions)
        case AsGiven():
            return _one_hot(query, row[0], model.n_actions)
        case Tree():
            return _mean_of_trees(query, [model], row)
        case Bag():
            return _bag(query, model, row)
        case WeightedVote():
            votes = [_one_hot(query, label(query, own, row), model.n_classes) for own in model.members]
            return _mean(query, votes, model.says)
        case TreeModel():
            return _binned_trees(query, model, row)
        case Scored():
            return transformed(query, model.scorer, transformed(query, model.encoder, row))
        case Calibrated():
            return _calibrated(query, model, row)
        case Shifted():
            return _shifted(query, probabilities(query, model.model, row), model.factors)
        case WithLevelEffects():
            return probabilities(query, model.model, _with_level_effects(query, model, row))
        case GivenScores():
            return _given_scores(query, model, row)
        case RecalibratedScores():
            return _recalibrated_scores(query, model, row)
    raise unknown_part()


def probabilities_by_action(query: Query, model: Any, row: Sequence[str]) -> list[list[str]] | None:
    """[action][class], or None for a model in which the action changes no outcome."""
    match model:
        case ModelPerAction():
            answers = [probabilities(query, own, row) for own in model.models]
            return [answers[source] for source in model.sources]
        case ActionAsColumn():
            levels = [query.let(str(level)) for level in range(model.sources.max() + 1)]
            answers = [probabilities(query, model.model, [*row, level]) for level in levels]
            return [answers[source] for source in model.sources]
        case Shifted():
            by_action = probabilities_by_action(query, model.model, row)
            return by_action and [_shifted(query, own, model.factors) for own in by_action]
    return None


def label(query: Query, model: Any, row: Sequence[str]) -> str:
    """The position of the model's own answer."""
    if not isinstance(model, Rules):
        return sql.likeliest(query, probabilities(query, model, row))
    branches = []
    for rule in reversed(model.rules):
        tests = [_test(query, row, *own) for own in zip(rule.conditions, rule.answers, strict=True)]
        branches.append((" AND ".join(tests) or "1 = 1", rule.action))
    return query.let(sql.case(branches, 0).replace(" WHEN ", "\n    WHEN "), "rule")


def _test(query: Query, row: Sequence[str], condition: Condition, answer: bool) -> str:
    value = row[condition.column]
    if condition.levels is None:
        test = f"{value} {'<=' if answer else '>'} {query.dialect.exact(condition.threshold)}"
    else:
        test = query.dialect.is_in(value, [f"{level:.0f}" for level in condition.levels])
        test = test if answer else f"NOT {test}"
    return f"({test} OR {value} IS NULL)" if condition.takes_missing == answer else test


def _one_hot(query: Query, position: str, n_classes: int) -> list[str]:
    return [sql.indicator(query, f"{position} = {own}") for own in range(n_classes)]


def _mean(query: Query, votes: Sequence[Sequence[str]], weights: np.ndarray) -> list[str]:
    """The weighted mean of [member][class]."""
    whole = query.dialect.number(weights.sum())
    by_class = zip(*votes, strict=True)
    return [query.let(f"{sql.weighted_sum(query, own, weights)} / {whole}", "chance") for own in by_class]


def _bag(query: Query, bag: Bag, row: Sequence[str]) -> list[str]:
    if not bag.hard and all(isinstance(member, Tree) for member in bag.members):
        return _mean_of_trees(query, list(bag.members), row)
    votes = [probabilities(query, member, row) for member in bag.members]
    if bag.hard:
        votes = [_one_hot(query, sql.likeliest(query, vote), len(vote)) for vote in votes]
    return _mean(query, votes, np.ones(len(votes)))


def _mean_of_trees(query: Query, trees: Sequence[Any], row: Sequence[str]) -> list[str]:
    forest = c45_forest(query, trees, row)
    sums = leaf_sums(query, forest, range(1, forest.answers.shape[1]))
    shares = [query.let(f"{own} / {query.dialect.number(len(trees))}", "chance") for own in sums]
    return [sql.remainder(query, shares), *shares]


def _binned_trees(query: Query, model: TreeModel, row: Sequence[str]) -> list[str]:
    forest = binned_forest(query, model.binner, model.sums, row)
    outputs = range(model.sums.n_outputs)
    if model.baseline is not None:
        by_logit = zip(leaf_sums(query, forest, outputs), model.baseline, strict=True)
        return sql.from_logits(query, [f"{own} + {query.dialect.number(start)}" for own, start in by_logit])
    in_leaves = forest.answers[forest.n_children == 0].sum(axis=1)
    if not np.allclose(in_leaves * len(forest.roots), 1, rtol=0, atol=1e-12):
        return leaf_sums(query, forest, outputs)
    shares = leaf_sums(query, forest, outputs[1:])  # For two classes, this halves the query.
    return [sql.remainder(query, shares), *shares]


def _calibrated(query: Query, pool: Calibrated, row: Sequence[str]) -> list[str]:
    floor = query.dialect.number(pool.floor)
    by_member = [probabilities(query, member, row) for member in pool.models]
    scores = [
        sql.weighted_sum(query, [f"ln({own[at]} + {floor})" for own in by_member], pool.slopes, offset)
        for at, offset in enumerate(pool.offsets)
    ]
    return sql.softmax(query, scores)


def _shifted(query: Query, chances: Sequence[str], factors: np.ndarray) -> list[str]:
    number = query.dialect.number
    return sql.normalised(query, [f"{own} * {number(by)}" for own, by in zip(chances, factors, strict=True)])


def _with_level_effects(query: Query, model: WithLevelEffects, row: Sequence[str]) -> list[str]:
    recoded = list(row)
    for table in model.columns:
        level = row[table.column]
        recoded[table.column] = query.let(
            sql.by_position(level, table.merged[:-1].tolist(), table.merged[-1])
        )
        for effects in table.effects.T:
            *known, missing = map(query.dialect.exact, effects)
            recoded.append(query.let(sql.by_position(level, known, missing), "effect"))
    return recoded


def _given_scores(query: Query, model: GivenScores, row: Sequence[str]) -> list[str]:
    number = query.dialect.number
    scores = [query.let(sql.clipped(query, value, 0, 1)) for value in row]
    result = [sql.greatest(query, [f"1 - {sql.total(scores)}", number(0)])] * len(model.shares)
    for position, score in zip(model.labels, scores, strict=True):
        result[position] = score
    return _unless_missing(query, row, sql.normalised(query, result), model.shares)


def _recalibrated_scores(query: Query, model: RecalibratedScores, row: Sequence[str]) -> list[str]:
    scale = model.scale
    if scale.centres is None or scale.spreads is None:
        both = [*row, *(f"1 - {value}" for value in row)]
        logs = [f"ln({sql.clipped(query, value, LEAST_SCORE, 1)})" for value in both]
    else:
        odds = [standardised(query, *own) for own in zip(row, scale.centres, scale.spreads, strict=True)]
        logs = [f"(-{softplus(query, value)})" for value in [*(f"(-{own})" for own in odds), *odds]]
    result = [query.dialect.number(0)] * len(model.shares)
    for position, chance in zip(model.labels, transformed(query, model.linear, logs), strict=True):
        result[position] = chance
    return _unless_missing(query, row, result, model.shares)


def _unless_missing(
    query: Query, row: Sequence[str], chances: Sequence[str], shares: np.ndarray
) -> list[str]:
    """The chances, or the class shares for a row that lacks a score or has only zeros."""
    is_missing = " OR ".join(f"{value} IS NULL" for value in [*row, chances[0]])
    by_class = zip(chances, map(query.dialect.number, shares), strict=True)
    return [query.let(sql.case([(is_missing, share)], chance), "chance") for chance, share in by_class]
