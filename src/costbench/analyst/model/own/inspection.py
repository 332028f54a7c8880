"""Looking through a fitted estimator: are its trees safe to run, and does it keep training rows?

skops trusts no tree of scikit-learn's, because compiled code follows the indices in its nodes unchecked.
So we check them, and that each tree will get rows with all the columns that it reads.
"""

import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from inspect import isfunction
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from sklearn.ensemble._gb import BaseGradientBoosting
from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import BaseHistGradientBoosting
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.tree import BaseDecisionTree
from sklearn.tree._tree import TREE_LEAF, Tree

from costbench.analyst.model.soundness import check_features, check_parts
from costbench.columns.table_form import TableForm
from costbench.estimators.base import CostSensitiveClassifier
from costbench.estimators.c45_base import C45Base
from costbench.estimators.codes import Effects
from costbench.learners.pool.kernels import KernelRidge

_LIBRARIES = ("sklearn.", "costbench.", "functools")
_OWNERS = {Tree: BaseDecisionTree, TreePredictor: BaseHistGradientBoosting}
_BITSET_WORDS = 8
# Where scikit-learn keeps training rows: in neighbours, SVMs, Gaussian processes, kernels and graphs.
_ROW_ATTRIBUTES = ("_fit_X", "support_vectors_", "X_train_", "X_fit_", "X_", "component_indices_")
_MISFIT = "a tree's nodes do not fit together"


def check_estimators(whole: Any) -> None:
    """Raise an error unless all that came from a file is safe to run, as far as we know its classes."""
    held = list(_contents(whole))
    for holder, value in held:
        if type(value) in _OWNERS and _is_known(holder) and not isinstance(holder, _OWNERS[type(value)]):
            raise ValueError("a tree is outside its estimator")
    known = {id(value): value for _, value in held if _is_known(value)}.values()
    for value in known:
        _check_alone(value)
    # These checks run a part of the estimator, so they come after all others.
    with warnings.catch_warnings(action="ignore"):
        if not all(map(_trees_get_their_columns, known)):
            raise ValueError(_MISFIT)


def keeps_rows(whole: Any, n_rows: int) -> bool:
    """Whether it seems to keep some of the `n_rows` that it learnt from, be they scaled or encoded."""
    for holder, value in _contents(whole):
        if isinstance(value, KernelRidge) or any(name in _attributes(value) for name in _ROW_ATTRIBUTES):
            return True
        is_table = isinstance(value, np.ndarray | pd.DataFrame) and value.ndim == 2
        if is_table and len(value) == n_rows and not _is_known(holder):
            return True
    return False


def _contents(whole: Any) -> Iterator[tuple[Any, Any]]:
    """All that an object holds at any depth, each after its holder. A list or a dict is no holder."""
    pending, seen = [(whole, whole)], {}
    while pending:
        holder, value = pending.pop()
        if isinstance(value, str | int | float | None) or (id(holder), id(value)) in seen:
            continue
        seen[id(holder), id(value)] = value  # While it lives, nothing else gets its id.
        yield holder, value
        pending += [(holder, item) for item in _items(value)]
        pending += [(value, attribute) for attribute in _attributes(value).values()]


def _items(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return value
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series | pd.Index | ExtensionArray):
        cells = np.asarray(value)
        return cells.flat if cells.dtype == object else ()
    return ()


def _attributes(value: Any) -> dict[str, Any]:
    if isinstance(value, partial):
        return vars(value) | {"call": [value.func, value.args, value.keywords]}
    is_opaque = isinstance(value, type) or isfunction(value) or type(value).__module__.startswith("pandas")
    return {} if is_opaque else getattr(value, "__dict__", {})


def _is_known(value: Any) -> bool:
    """Whether its class is one that needs no `--allow`. The others are for the user to vouch for."""
    return type(value).__module__.startswith(_LIBRARIES)


def _check_alone(value: Any) -> None:
    kind, attributes = type(value), _attributes(value)
    if any(
        isfunction(getattr(kind, name, None)) for name in attributes
    ):  # It could skip a check of its input.
        raise ValueError(f"a method of a {kind.__name__} has been replaced")
    if isinstance(value, CountVectorizer | HashingVectorizer) and value.input != "content":
        raise ValueError(f"a {kind.__name__} would read files")
    if attributes.get("memory") is not None:
        value.memory = None  # A Pipeline's cache is a folder of pickles, and only fitting needs it.
    if isinstance(value, C45Base | CostSensitiveClassifier):
        _check_ours(value)
    if isinstance(value, BaseDecisionTree) and "tree_" in attributes and not _is_sound_tree(value):
        raise ValueError(_MISFIT)
    if isinstance(value, BaseHistGradientBoosting):
        rounds = attributes.get("_predictors", [])
        if not all(_is_sound_predictor(tree, value) for trees in rounds for tree in trees):
            raise ValueError(_MISFIT)


def _check_ours(estimator: Any) -> None:
    """Check one of our own estimators as a built-in method is checked."""
    columns = getattr(estimator, "columns_" if isinstance(estimator, C45Base) else "_columns", ())
    effects = estimator._effects
    if not isinstance(effects, Effects) or (columns and estimator.n_features_in_ != len(columns)):
        raise ValueError(_MISFIT)
    check_features(effects.features, columns, TableForm(), len(effects.classes))
    check_parts(list(vars(estimator).values()), effects.describe(columns))


def _is_sound_tree(estimator: Any) -> bool:
    tree = estimator.tree_
    if type(tree) is not Tree or not 0 < tree.node_count == tree.capacity or not tree.value.size:
        return False
    is_split = tree.children_left != TREE_LEAF
    leads_on = _leads_on(is_split, tree.children_left, tree.children_right)
    return leads_on and _are_below(tree.feature[is_split], estimator.n_features_in_)


def _is_sound_predictor(tree: Any, estimator: Any) -> bool:
    if type(tree) is not TreePredictor or "_in_fit" in vars(estimator):
        return False
    nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
    has_levels = np.asarray(estimator._bin_mapper.is_categorical_) != 0
    is_split = nodes["is_leaf"] == 0
    by_level = nodes[is_split & (nodes["is_categorical"] != 0)]
    return bool(
        type(nodes) is np.ndarray
        and _leads_on(is_split, nodes["left"], nodes["right"])
        and has_levels.shape == (estimator.n_features_in_,)
        and _are_below(nodes["feature_idx"][is_split], len(has_levels))
        and has_levels[by_level["feature_idx"]].all()
        and bitsets.shape[1] == _BITSET_WORDS
        and _are_below(by_level["bitset_idx"], len(bitsets))
    )


def _leads_on(is_split: np.ndarray, left: np.ndarray, right: np.ndarray) -> bool:
    """Whether there is a root, and each split leads to later nodes, so that every path ends at a leaf."""
    splits = np.flatnonzero(is_split)
    children = np.stack([left[splits], right[splits]])
    return len(is_split) > 0 and bool(((children > splits) & (children < len(is_split))).all())


def _are_below(positions: np.ndarray, n_places: int) -> bool:
    return bool(((positions >= 0) & (positions < n_places)).all())


def _trees_get_their_columns(estimator: Any) -> bool:
    """A single tree checks the width of its rows. Boosting does that once, for all of its trees."""
    if isinstance(estimator, BaseGradientBoosting) and hasattr(estimator, "estimators_"):
        trees, width = estimator.estimators_, estimator.n_features_in_
        for tree in np.asarray(trees).flat:
            if not (isinstance(tree, BaseDecisionTree) and tree.tree_ and tree.n_features_in_ == width):
                return False
        # Compiled code adds each tree's answers to a column of these.
        starts = [estimator._raw_predict_init(np.zeros((n_rows, width))) for n_rows in (2, 3)]
        return [start.shape for start in starts] == [(2, trees.shape[1]), (3, trees.shape[1])]
    if (
        isinstance(estimator, BaseHistGradientBoosting)
        and getattr(estimator, "_preprocessor", None) is not None
    ):
        width = estimator.n_features_in_
        names = getattr(estimator, "feature_names_in_", range(width))
        blank = pd.DataFrame(np.full((1, width), np.nan, object), columns=names)
        return estimator._preprocessor.transform(blank).shape == (1, width)
    return True
