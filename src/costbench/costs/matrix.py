"""A cost matrix whose classes have names."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from costbench.costs import degeneracy
from costbench.costs.decision import cheapest
from costbench.errors import InputError, listing
from costbench.names import canonical, positions

LARGEST_COST = 1e100


class CostMatrix:
    """What each decision costs: ``values[i, j]`` is for predicting class i when the truth is class j.

    Parameters
    ----------
    values : array-like of shape (n_classes, n_classes)
        Row = predicted, column = actual. Negative costs are benefits.
    classes : sequence
        The names of the rows and of the columns. They meet a data set's labels by name.

    Examples
    --------
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> costs.decide([[0.1, 0.9], [0.2, 0.8]]).tolist()
    ['good', 'bad']
    """

    def __init__(self, values: Any, classes: Iterable[Any]) -> None:
        self._classes = [label.item() if isinstance(label, np.generic) else label for label in classes]
        n = len(self._classes)
        if n < 2 or len(set(map(canonical, self._classes))) < n or isinstance(classes, str | set):
            raise InputError(
                f"Costs need a list of two or more different classes, not {listing(self._classes)}."
            )
        try:
            self._values = np.array(values, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"The costs are not a square table of numbers: {error}") from error
        if self._values.shape != (n, n):
            raise InputError(f"{n} classes need {n} by {n} costs, but the shape is {self._values.shape}.")
        for i, j in np.argwhere(~(np.abs(self._values) <= LARGEST_COST)):
            raise InputError(
                f"The cost of predicting {self._classes[i]!r} when it is {self._classes[j]!r} is "
                f"{self._values[i, j]}. It must be a finite number, of size at most {LARGEST_COST:g}."
            )
        if hasattr(values, "columns"):
            if self._is_named(values.index) != self._is_named(values.columns):
                raise InputError(f"Name both the index and the columns {listing(self._classes)}, or neither.")
            self._values = self._values[self._frame_order(values.index)][:, self._frame_order(values.columns)]

    @classmethod
    def read(
        cls,
        path: Path | str,
        *,
        rows: str | None = None,
        classes: Sequence[str] | None = None,
        decimal: str | None = None,
    ) -> "CostMatrix":
        """Read a list, a grid or a Weka ``.cost`` file. The classes come out sorted.

        `rows` (``"predicted"`` or ``"actual"``) is for a grid whose corner does not say; `classes` is the
        class order of a Weka file; `decimal` (``"."`` or ``","``) settles a number such as 1,000.
        """
        from costbench.costs.reader import read_costs

        values, names = read_costs(Path(path), rows, classes, decimal)
        try:
            return cls(values, names).for_classes(sorted(names))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def classes(self) -> list[Any]:
        return list(self._classes)

    @property
    def values(self) -> np.ndarray:
        return self._values.copy()

    def expected_costs(self, probabilities: ArrayLike) -> np.ndarray:
        """The expected cost of each decision for each row. The columns of both follow `classes`."""
        return self._checked(probabilities) @ self._values.T

    def decide(self, probabilities: ArrayLike) -> np.ndarray:
        """The label of least expected cost for each row. A tie goes to the first class in sorted order."""
        mixed = len({isinstance(label, str) for label in self._classes}) > 1
        labels = np.array(self._classes, dtype=object if mixed else None)
        order = np.argsort(labels.astype(str) if mixed else labels)
        ordered = self._checked(probabilities)[:, order]
        return labels[order][cheapest(ordered, self._values[np.ix_(order, order)])]

    def never_optimal(self) -> list[Any]:
        """The labels that no probabilities make strictly the cheapest. Identical rows are among them."""
        return [self._classes[i] for i in degeneracy.never_optimal(self._values)]

    def locate(self, labels: Sequence[Any], *, all_present: bool = False) -> list[int]:
        """Each distinct label's position in `classes`. With `all_present`, no class may be left over."""
        found = positions(labels, self._classes)
        if -1 in found or len(set(found)) < len(found) or (all_present and len(found) < len(self._classes)):
            raise InputError(
                f"The costs do not match the classes. The data has {listing(labels)}; "
                f"the costs have {listing(self._classes)}."
            )
        return found

    def for_classes(self, labels: Sequence[Any]) -> "CostMatrix":
        """The same costs, in the order and the spelling of `labels`."""
        found = self.locate(labels, all_present=True)
        return CostMatrix(self._values[np.ix_(found, found)], labels)

    def _is_named(self, axis: Sequence[Any]) -> bool:
        return type(axis).__name__ != "RangeIndex" and -1 not in positions(self._classes, list(axis))

    def _frame_order(self, axis: Sequence[Any]) -> list[int]:
        """A DataFrame's axis that carries the classes' names is read by name."""
        return positions(self._classes, list(axis)) if self._is_named(axis) else list(range(len(axis)))

    def _checked(self, probabilities: Any) -> np.ndarray:
        table = np.atleast_2d(np.asarray(probabilities, dtype=float))
        if table.ndim != 2 or table.shape[1] != len(self._classes):
            raise InputError(
                f"Expected one column for each of {listing(self._classes)}, not shape {table.shape}."
            )
        if not (np.isfinite(table) & (table >= -1e-9)).all():
            raise InputError("Probabilities must be finite and not negative.")
        table = np.maximum(table, 0)
        return (
            table[:, self._frame_order(probabilities.columns)] if hasattr(probabilities, "columns") else table
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, CostMatrix):
            return NotImplemented
        return self._classes == other._classes and np.array_equal(self._values, other._values)

    def __hash__(self) -> int:
        return hash(tuple(self._classes))

    def __repr__(self) -> str:
        return f"CostMatrix({self._values.tolist()}, classes={self._classes})"
