"""Cost models: where a study's costs come from. Each gives a data set one or more scenarios."""

import inspect
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from costbench.common.errors import InputError, listing
from costbench.common.names import positions
from costbench.common.plain import Plain
from costbench.common.user_code import UserCode
from costbench.costs.arrays import CostFeature, Costs, cost_features
from costbench.costs.axes import is_named
from costbench.costs.cells import LARGEST_COST
from costbench.costs.degeneracy import is_degenerate
from costbench.costs.matrix import CostMatrix
from costbench.problems.problem import Dataset, Problem

MAX_REJECTIONS = 2_000  # in a row, when only non-degenerate matrices are wanted


@dataclass(frozen=True)
class Draws:
    """How many matrices a random cost model draws, and from which seed."""

    count: int
    seed: int
    sound_only: bool = False  # Draw again whenever a matrix is degenerate.


@dataclass(frozen=True)
class CostSource(Plain, ABC):
    """A cost model: the source of one data set's scenarios."""

    is_random: ClassVar[bool] = False  # If so, it gives as many scenarios as are asked for.

    @abstractmethod
    def scenarios(self, problem: Problem, draws: Draws) -> Iterator[Costs]:
        """The costs for the problem's rows, one scenario at a time."""

    @property
    def columns(self) -> list[str]:
        """The data set's columns that it needs."""
        return []

    @property
    def features(self) -> list[CostFeature]:
        """What its costs have beyond a square matrix, as far as that is known without the data."""
        return []


@dataclass(frozen=True)
class RandomCosts(CostSource):
    """Uniform entries. With `prior_ratio`, the range for predicting i when it is j grows by p_i / p_j."""

    is_random = True
    off_diagonal: tuple[float, float] = (0, 10_000)
    diagonal: tuple[float, float] = (0, 1_000)
    prior_ratio: bool = False

    def scenarios(self, problem: Problem, draws: Draws) -> Iterator[Costs]:
        for matrix in drawn_matrices(partial(self._draw, problem.data.frequencies), draws):
            yield Costs.of_matrices([matrix], problem.data.classes)

    def sample(self, frequencies: np.ndarray, count: int, seed: int) -> Iterator[np.ndarray]:
        """Draw matrices for classes of these shares, without a data set."""
        return drawn_matrices(partial(self._draw, frequencies), Draws(count, seed))

    def _draw(self, frequencies: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        n = len(frequencies)
        matrix = rng.uniform(*self.off_diagonal, size=(n, n))
        if self.prior_ratio:
            matrix *= frequencies[:, None] / frequencies
        np.fill_diagonal(matrix, rng.uniform(*self.diagonal, size=n))
        return matrix


@dataclass(frozen=True)
class MinorityRatio(CostSource):
    """For two classes: missing the rarer costs 2, 5 or 10 false alarms."""

    def scenarios(self, problem: Problem, draws: Draws) -> Iterator[Costs]:
        frequencies = problem.data.frequencies
        for ratio in (2, 5, 10) if len(frequencies) == 2 else ():
            yield Costs.of_matrices([minority_costs(frequencies, 1000 * ratio, 1000)], problem.data.classes)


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
        if not (np.abs(matrix) <= LARGEST_COST).all():
            raise InputError(f"the generator {name} gave a cost that is missing, infinite or above 1e100.")
        return matrix


@dataclass(frozen=True)
class StatedCosts(CostSource):
    """The one set of costs that a data set's owner states, with any limits on its actions."""

    stated: dict[str, Any]  # from `CostMatrix.as_plain`
    limits: dict[str, str] = field(default_factory=dict)

    @cached_property
    def matrix(self) -> CostMatrix:
        return CostMatrix.from_plain(self.stated)

    @property
    def columns(self) -> list[str]:
        return self.matrix.columns

    @property
    def features(self) -> list[CostFeature]:
        matrix = self.matrix
        # A * may hide classes, which only the data can name.
        classes = matrix.actions if matrix.covers_others else matrix.classes
        return cost_features(matrix.actions, classes, by_row=bool(matrix.columns), limited=bool(self.limits))

    def scenarios(self, problem: Problem, draws: Draws) -> Iterator[Costs]:
        matrix = self.matrix.for_classes(problem.data.classes)
        yield matrix.for_training(problem.side, problem.data.y, self.limits)


RANDOM_MODELS = {
    "uniform": RandomCosts(),
    "prior_ratio": RandomCosts((0, 2_000), prior_ratio=True),
    "uniform_zero_diagonal": RandomCosts(diagonal=(0, 0)),
    "prior_ratio_zero_diagonal": RandomCosts((0, 2_000), (0, 0), prior_ratio=True),
}

# The costs that came with two data sets. In German credit 1 is good and 2 is bad.
PUBLISHED = {
    "german-credit": CostMatrix([[0, 5], [1, 0]], ["1", "2"]),
    "heart-statlog": CostMatrix([[0, 5], [1, 0]], ["absent", "present"]),
}


def minority_costs(frequencies: np.ndarray, missed: float, false_alarm: float) -> np.ndarray:
    """A matrix for two classes. Of two equal ones, the second counts as the minority."""
    matrix = np.array([[0, missed], [false_alarm, 0]], float)
    return matrix if frequencies[1] <= frequencies[0] else matrix.T


def drawn_matrices(draw: Callable[[np.random.Generator], np.ndarray], draws: Draws) -> Iterator[np.ndarray]:
    """Matrices from one stream of random numbers. A larger count only appends to them."""
    rng = np.random.default_rng(draws.seed)
    for _ in range(draws.count):
        for _ in range(MAX_REJECTIONS):
            matrix = draw(rng)
            if not (draws.sound_only and is_degenerate(matrix)):
                yield matrix
                break
        else:
            raise InputError(
                f"sound matrices are too rare: {MAX_REJECTIONS:,} draws in a row were degenerate. Use a "
                "cost model with a zero diagonal, leave this data set out, or turn sound_only off."
            )


def _in_class_order(drawn: Any, classes: Sequence[str]) -> np.ndarray:
    """A generator's matrix as an array, ordered by name if it has names.

    It is a copy, since a generator may fill one array again and again.
    """
    if isinstance(drawn, CostMatrix):
        names, values = (drawn.actions, drawn.classes), drawn.values
    elif hasattr(drawn, "columns") and is_named(drawn.columns):
        names, values = (list(drawn.index), list(drawn.columns)), drawn
    else:
        return np.array(drawn, float)
    rows, columns = (positions(classes, along) for along in names)
    if min(*rows, *columns) < 0:
        raise InputError(f"its rows and its columns must be named for the classes {listing(classes)}.")
    return np.array(values, float)[np.ix_(rows, columns)]
