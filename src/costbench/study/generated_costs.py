"""Cost models whose matrices come from a function that the config names."""

import inspect
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from costbench.costs.arrays import Costs
from costbench.costs.matrix import CostMatrix
from costbench.costs.models import CostSource, Draws, drawn_matrices
from costbench.data.dataset import Dataset
from costbench.data.problem import Problem
from costbench.errors import InputError, listing
from costbench.names import positions
from costbench.study.user_code import UserCode


@dataclass(frozen=True)
class GeneratedCosts(CostSource):
    """Matrices from `draw(classes, frequencies, rng)`, which suits a data set of any classes."""

    is_random = True
    generator: dict[str, Any]  # the fields of a UserCode

    @property
    def code(self) -> UserCode:
        return UserCode(**self.generator)

    def check(self) -> None:
        """Raise InputError unless the function exists, and takes its arguments."""
        code = self.code
        code.other_files()
        try:
            inspect.signature(code.load("function")).bind("classes", "frequencies", "rng", **code.params)
        except TypeError as error:
            raise InputError(f"cannot call {code.name}(classes, frequencies, rng): {error}.") from None

    def scenarios(self, problem: Problem, draws: Draws) -> Iterator[Costs]:
        draw = partial(self._draw, self.code.load("function"), problem.data)
        for matrix in drawn_matrices(draw, draws):
            yield Costs.of_matrices([matrix], problem.data.classes)

    def _draw(self, function: Any, data: Dataset, rng: np.random.Generator) -> np.ndarray:
        name = self.code.name
        try:
            drawn = function(list(data.classes), data.frequencies, rng, **self.code.params)
        except InputError:
            raise
        except Exception as error:
            traceback.print_exception(error)
            raise InputError(f"the generator {name} failed: {error!r}") from None
        size = len(data.classes)
        try:
            matrix = _in_class_order(drawn, data.classes)
        except (TypeError, ValueError) as error:
            raise InputError(f"the generator {name} gave no matrix of numbers: {error}") from None
        if matrix.shape != (size, size):
            raise InputError(f"the generator {name} gave the shape {matrix.shape}, for {size} classes.")
        if not (np.abs(matrix) <= 1e100).all():
            raise InputError(f"the generator {name} gave a cost that is missing, infinite or above 1e100.")
        return matrix


def _in_class_order(drawn: Any, classes: Sequence[str]) -> np.ndarray:
    """A copy, since a generator may fill one array again and again. Names count where there are any."""
    if isinstance(drawn, CostMatrix):
        names, values = (drawn.actions, drawn.classes), drawn.values
    elif hasattr(drawn, "columns") and type(drawn.columns).__name__ != "RangeIndex":
        names, values = (list(drawn.index), list(drawn.columns)), drawn
    else:
        return np.array(drawn, float)
    rows, columns = (positions(classes, along) for along in names)
    if min(*rows, *columns) < 0:
        raise InputError(f"its rows and its columns must be named for the classes {listing(classes)}.")
    return np.array(values, float)[np.ix_(rows, columns)]
