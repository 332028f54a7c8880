"""Stand-ins for what skops cannot store, or would give back changed: pandas' objects, for example.

skops stores a stand-in as a call of `StandIn`, and that call returns the real object. So the name of the
class, its module and the names in `_BUILDERS` are part of the file format.
"""

import io
import pickle
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype
from sklearn.neighbors import KDTree

from costbench.common.errors import InputError
from costbench.common.parts import CannotSaveError, as_plain, from_plain, is_part
from costbench.common.user_code import first_line
from costbench.costs.matrix import CostMatrix
from costbench.estimators.codes import Effects
from costbench.learners.training import as_frame
from costbench.learners.wrapped.learner import Wrapped
from costbench.problems.problem import Column
from costbench.trees.c45_rules.model import RuleList

Recipe = tuple[Any, ...]  # a name in `_BUILDERS`, and then that builder's arguments
_MODELS = (Wrapped, RuleList)  # A part may hold these, although they are no parts.


class StandIn:
    """Calling the class builds an object by a recipe. An instance, made by `of`, only holds the recipe."""

    recipe: Recipe

    def __new__(cls, kind: str, *arguments: Any) -> Any:
        return _BUILDERS[kind](*arguments)

    @classmethod
    def of(cls, recipe: Recipe) -> "StandIn":
        stand_in = object.__new__(cls)
        stand_in.recipe = recipe
        return stand_in

    def __reduce__(self) -> tuple[type, Recipe]:
        return StandIn, self.recipe


class Reopened(Wrapped):
    """An estimator from a file. Its errors are put as faults of the new rows, which they usually are."""

    def probabilities(self, X: Any) -> np.ndarray:
        return self._answer(super().probabilities, X, np.empty((0, self.n_classes)))

    def labels(self, X: Any, **options: Any) -> np.ndarray:
        return self._answer(partial(super().labels, **options), X, np.empty(0, int))

    def _answer(self, ask: Callable[[Any], np.ndarray], X: Any, for_no_rows: np.ndarray) -> np.ndarray:
        try:
            return ask(X) if len(X) else for_no_rows  # scikit-learn refuses an empty table.
        except (InputError, MemoryError):
            raise
        except Exception as error:  # The user's code may raise anything.
            raise InputError(
                f"The model's {type(self.estimator).__name__} failed on these rows ({first_line(error)}). "
                "It gets a blank cell, and a level that training never saw, as a missing value."
            ) from error


def with_stand_ins(whole: Any) -> Any:
    """A deep copy that has the stand-ins. pickle makes the copy, and its bytes never leave this function."""
    buffer = io.BytesIO()
    _Replacer(buffer).dump(whole)
    buffer.seek(0)
    return _Copier(buffer).load()


def example_of(column: Column) -> pd.Series | None:
    """A column's `example`, without the labels of the user's rows and without anyone's code."""
    example = column.example
    if example is None:
        return None
    if column.levels is None:
        example = example.iloc[:0]
        if isinstance(example.dtype, pd.CategoricalDtype):
            example = example.cat.remove_unused_categories()
    return example.reset_index(drop=True)


class _Replacer(pickle.Pickler):
    def persistent_id(self, value: Any) -> Recipe | None:
        if isinstance(value, io.IOBase):
            raise CannotSaveError("it holds an open file")
        if isinstance(value, FunctionType | type) and not value.__qualname__.isidentifier():
            raise CannotSaveError(
                f"it holds {value.__qualname__}, which another process could not import. Define that with "
                "def or class, at the top level of a file"
            )
        return _recipe_of_ours(value) or _recipe_of_pandas(value) or _recipe_of_others(value)


class _Copier(pickle.Unpickler):
    def persistent_load(self, recipe: Recipe) -> StandIn:
        return StandIn.of(recipe)


def _recipe_of_ours(value: Any) -> Recipe | None:
    match value:
        case _ if is_part(value):
            return "part", as_plain(value, also=_MODELS)
        case _ if value is as_frame:
            return ("as_frame",)
        case partial() if value.func is as_frame:
            return "as_frame_of", value.keywords["columns"]
        case Wrapped():
            return "wrapped", value.estimator, value.known, value.positions, value.n_classes, value.transform
        case RuleList():
            arrays = value.conditions, value.ends, value.classes, value.decided, value.covered
            return "rule_list", *arrays, value.tolerances
        case Column():  # Its texts are the training table's, and stay behind.
            return "column", value.as_plain(), example_of(value)
        case Effects():
            return "effects", value.features, value.classes
        case CostMatrix():
            return "costs", value.as_plain()
    return None


def _recipe_of_pandas(value: Any) -> Recipe | None:
    match value:
        case pd.DataFrame():
            return "frame", [_values_of(series) for _, series in value.items()], value.index, value.columns
        case pd.Series():
            return "series", _values_of(value), value.index, value.name
        case pd.MultiIndex():
            return "multi_index", [value.get_level_values(level) for level in range(value.nlevels)]
        case pd.Index():
            return "index", _values_of(value), value.name
        case pd.Categorical():
            return "categorical", value.codes, value.dtype
        case ExtensionArray():
            return "array", np.asarray(value, object), value.dtype
        case pd.CategoricalDtype():
            return "categorical_type", value.categories, value.ordered
        case pd.StringDtype():
            return "text_type", value.na_value is pd.NA
        case ExtensionDtype():
            return "type", str(value)
        case pd.Timestamp():
            return "moment", value.asm8, value.tz and str(value.tz)
        case pd.Timedelta():
            return "duration", value.asm8
        case pd.Interval():
            return "interval", value.left, value.right, value.closed
        case _ if value is pd.NA or value is pd.NaT:
            return "missing", value is pd.NaT
    return None


def _recipe_of_others(value: Any) -> Recipe | None:
    if type(value) is dict and not all(type(key) is str for key in value):  # skops turns keys into text.
        return "dict", list(value), list(value.values())
    if isinstance(value, Enum) and not type(value).__module__.startswith("costbench."):
        return "member", type(value), value.name
    if type(value) is KDTree:  # Its stored indices could not be trusted, and it is quickly built again.
        rows, _, _, _, leaf_size, *_, metric, weights = value.__getstate__()
        if type(metric).__name__ == "EuclideanDistance64" and weights is None:
            return "kd_tree", rows, leaf_size
    return None


def _values_of(cells: pd.Series | pd.Index) -> Any:
    return cells.array if isinstance(cells.dtype, ExtensionDtype) else cells.to_numpy()


def _frame(by_column: list[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    columns = {at: pd.Series(values, dtype=values.dtype) for at, values in enumerate(by_column)}
    return pd.DataFrame(columns, range(len(index))).set_axis(index).set_axis(names, axis=1)


def _text_type(is_nullable: bool) -> Any:
    """Before pandas 3, "str" is no type that keeps a missing value."""
    usual = pd.Series([""]).dtype
    return pd.StringDtype() if is_nullable else usual


def _moment(utc: np.datetime64, zone: str | None) -> pd.Timestamp:
    return pd.Timestamp(utc) if zone is None else pd.Timestamp(utc, tz="UTC").tz_convert(zone)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "part": partial(from_plain, also=_MODELS),
    "as_frame": lambda: as_frame,
    "as_frame_of": lambda columns: partial(as_frame, columns=columns),
    "wrapped": Reopened,
    "rule_list": lambda *arrays: RuleList(*map(from_plain, arrays)),
    "column": lambda plain, example: replace(Column.from_plain(*plain), example=example),
    "effects": Effects,
    "costs": CostMatrix.from_plain,
    "frame": _frame,
    "series": lambda values, index, name: pd.Series(values, index, values.dtype, name),
    "multi_index": pd.MultiIndex.from_arrays,
    "index": lambda values, name: pd.Index(values, values.dtype, name=name, tupleize_cols=False),
    "categorical": lambda codes, dtype: pd.Categorical.from_codes(codes, dtype=dtype),
    "array": pd.array,
    "categorical_type": pd.CategoricalDtype,
    "text_type": _text_type,
    "type": pd.api.types.pandas_dtype,
    "moment": _moment,
    "duration": pd.Timedelta,
    "interval": pd.Interval,
    "missing": lambda is_time: pd.NaT if is_time else pd.NA,
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "member": lambda kind, name: kind.__members__[name],
    "kd_tree": KDTree,
}
