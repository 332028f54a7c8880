"""Checking and encoding what the estimators are given: rows, labels and `sample_weight`."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple
from warnings import warn

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_random_state,
    column_or_1d,
    validate_data,
)

from costbench.common.errors import InputError
from costbench.costs.matrix import CostMatrix
from costbench.estimators.codes import Effects, fit_effects
from costbench.problems.frames import columns_of, encode_frame, from_polars, with_codes_numbered
from costbench.problems.problem import Column, Dataset
from costbench.trees.c45.fit import TreeSettings

LARGEST_WEIGHT = 1e100  # Sums and squares of such weights are still finite.
SMALL_WEIGHT = 0.1  # Below this mean, ten rows count as less than one, and pruning takes most of a tree.


def checked_labels(y: Any) -> np.ndarray:
    """`y` as a flat array of class labels."""
    if y is None:
        raise InputError("This classifier requires y to be passed, but the target y is None.")
    y = from_polars(y)
    # scikit-learn would turn pandas' nullable integers and booleans into floats.
    y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series | pd.DataFrame) else y, warn=True)
    if pd.isna(y).any():
        raise InputError("Input y contains NaN: every row needs a label.")
    y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
    check_classification_targets(y)
    return y


def with_frozen_classes(classes: np.ndarray, frozen: np.ndarray) -> np.ndarray:
    """The sorted classes, with any that only a frozen model knows."""
    seen = classes.tolist()
    known = np.asarray(frozen).tolist()
    unseen = [label for label in known if label not in seen]
    if len(unseen) == len(known):
        raise InputError(
            f"The frozen model's classes are {known}, but y has {seen}. Give it the same labels."
        )
    return np.union1d(classes, unseen) if unseen else classes


def classes_and_costs(classes: np.ndarray, costs: CostMatrix | None) -> tuple[np.ndarray, CostMatrix | None]:
    """The sorted classes, with any that only the costs name, and the costs in that order."""
    if costs is None:
        return classes, None
    if not isinstance(costs, CostMatrix):
        raise InputError(
            "costs must be a CostMatrix, which names its classes: CostMatrix(values, classes=[...])."
        )
    costs = costs.covering(classes.tolist())
    seen = costs.locate(classes.tolist())
    # A fold may lack a rare class, which is still a decision that can be the cheapest.
    if unseen := [label for i, label in enumerate(costs.classes) if i not in seen]:
        try:
            extra = np.array(unseen).astype(str if isinstance(classes[0], str) else classes.dtype)
        except ValueError:
            extra = classes[:0]  # They cannot be labels of this type, as for_classes will say.
        classes = np.unique(np.concatenate([classes, extra]))
    return classes, costs.for_classes(classes.tolist())


def seed_from(random_state: Any) -> int:
    """A whole number is the seed itself, so that an estimator can repeat a study's fold."""
    drawn = check_random_state(random_state).randint(2**31)
    return int(random_state if isinstance(random_state, Integral) else drawn)


class TrainingRows(NamedTuple):
    """The rows as our own learners take them, and what it takes to encode new rows likewise."""

    data: Dataset
    columns: tuple[Column, ...]  # the table's own
    effects: Effects


def training_rows(estimator: Any, X: Any, labels: np.ndarray, weights: np.ndarray | None) -> TrainingRows:
    """Encode `X`. `labels` are positions in the estimator's `classes_`. Sets its `n_features_in_`."""
    table = _table(estimator, X, reset=True)
    check_consistent_length(table, labels)
    if isinstance(table, np.ndarray):
        columns = tuple(Column(f"x{j}") for j in range(table.shape[1]))
        rows, with_texts = table, columns
    else:
        columns = columns_of(table)
        table, with_texts = with_codes_numbered(table, columns)
        rows = encode_frame(table, columns)
    classes = tuple(map(str, estimator.classes_))
    effects, data = fit_effects(Dataset(rows, labels, with_texts, classes), weights)
    return TrainingRows(data, columns, effects)


def new_rows(estimator: Any, X: Any, columns: Sequence[Column], effects: Effects) -> np.ndarray:
    """Rows to predict, encoded as the training rows were."""
    table = _table(estimator, X, reset=False)
    if isinstance(table, np.ndarray) and all(column.is_numeric for column in columns):
        return table
    table, with_texts = with_codes_numbered(pd.DataFrame(table), columns)
    return effects(encode_frame(table, columns), with_texts)


def _table(estimator: Any, X: Any, reset: bool) -> Any:
    X = from_polars(X)
    if not isinstance(X, pd.DataFrame) and _holds_text(X):
        X = pd.DataFrame(np.asarray(X, dtype=object))
        for j, cells in X.items() if reset else ():
            if isinstance(cells[0], str) and pd.to_numeric(cells, errors="coerce").notna().all():
                raise InputError(
                    f"Column {j} holds numbers as text. Pass a DataFrame, in which types are clear."
                )
    if not isinstance(X, pd.DataFrame):
        return validate_data(
            estimator, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan", order="C"
        )
    if X.empty:
        raise InputError(f"X has the shape {X.shape}, but at least one row and one column are required.")
    return validate_data(estimator, X, reset=reset, skip_check_array=True)


def _holds_text(X: Any) -> bool:
    array = np.asarray(X)
    return array.ndim == 2 and array.dtype.kind in "OU" and any(isinstance(cell, str) for cell in array.flat)


def checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    """The weights as floats, or None if there are none."""
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has the shape {weights.shape}, but there are {n_rows} rows.")
    if (weights < 0).any() or not weights.any():
        raise InputError("Sample weights must not be negative, and at least one weight must be non-zero.")
    if weights.max() > LARGEST_WEIGHT:
        raise InputError(f"Sample weights may be at most {LARGEST_WEIGHT:g}. Scale them down.")
    return weights


def without_absent_rows(
    X: Any, labels: np.ndarray, weights: np.ndarray | None
) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """The rows, labels and weights, without the rows of weight 0."""
    if weights is None or weights.all():
        return X, labels, weights
    check_consistent_length(X, labels)
    kept = np.flatnonzero(weights)
    (rows,) = indexable(X)
    return _safe_indexing(rows, kept), labels[kept], weights[kept]


def as_row_counts(weights: np.ndarray | None, settings: TreeSettings) -> np.ndarray | None:
    """The weights for C4.5, which counts each as so many rows. It warns if they are too small for that.

    Boosting gives shares that sum to 1, on which no test could be made. Those are scaled to a mean of 1.
    """
    if weights is None:
        return None
    n_rows = np.count_nonzero(weights)
    total = weights.sum()
    least_to_split = 2 * settings.min_leaf
    if np.isclose(total, 1) and total < least_to_split:
        return weights * (n_rows / total)
    is_pruned_away = settings.prune and total < SMALL_WEIGHT * n_rows
    if is_pruned_away or total < least_to_split <= n_rows:
        warn(
            f"The sample weights are too small for C4.5: it counts a weight as that many rows, so these "
            f"{n_rows:,} rows count as {total:.3g}, and the tree will be small or one leaf. Scale the "
            "weights to a mean of 1.",
            stacklevel=3,
        )
    return weights
