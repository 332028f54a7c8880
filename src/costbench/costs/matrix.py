"""`CostMatrix`: a user's costs, by the names of actions and classes, as numbers or formulas."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from costbench.common.errors import InputError, listing
from costbench.common.names import positions
from costbench.costs import degeneracy, policy
from costbench.costs.arrays import Costs
from costbench.costs.axes import as_labels, checked_names, is_named, order_by_name, spelt_as
from costbench.costs.cells import (
    ANY_OTHER,
    LARGEST_COST,
    Cell,
    cost_phrase,
    parse_cell,
    plain_cell,
    row_costs,
)
from costbench.costs.formula import Formula
from costbench.costs.leaks import refuse_leaks
from costbench.costs.limits import read_limits
from costbench.problems.problem import SideColumns

MAX_ROW_COSTS = 50_000_000  # rows times actions times classes
_RENUMBERED = (
    " scikit-learn may have renumbered the labels from 0, as cross_val_predict does for probabilities, and "
    "as voting, stacking and bagging do. The costs do not change probabilities, so for those leave the "
    "costs out. Otherwise give the costs classes=[0, 1, ...], in the sorted order of your labels."
)


class CostMatrix:
    """What each action costs: ``values[i, j]`` is for taking action i when the truth is class j.

    Parameters
    ----------
    values : array-like of shape (n_actions, n_classes)
        Numbers, or formulas over a table's columns such as ``"0.75 * amount"``. Negative costs are benefits.
    classes : sequence
        The names of the columns. They are matched to a data set's labels by name.
    actions : sequence, optional
        The names of the rows. By default the actions are to predict each of the classes.
    otherwise : dict, optional
        By action, its cost for any class that `classes` does not name.

    Examples
    --------
    >>> costs = CostMatrix([[0, 1], [5, 0]], classes=["bad", "good"])
    >>> costs.decide([[0.1, 0.9], [0.2, 0.8]]).tolist()
    ['good', 'bad']
    >>> costs = CostMatrix([["0.75 * amount", 0], [0, 50]], ["bad", "good"], actions=["approve", "decline"])
    >>> costs.decide([[0.1, 0.9], [0.1, 0.9]], rows={"amount": [100, 9000]}).tolist()
    ['approve', 'decline']
    """

    # These stand in for what an instance that was pickled by an earlier release lacks.
    _actions: Sequence[Any] = ()
    _formulas: Mapping[tuple[int, int], Formula] = {}
    _otherwise: Mapping[Any, Cell] = {}

    def __init__(
        self,
        values: Any,
        classes: Iterable[Any],
        actions: Iterable[Any] | None = None,
        *,
        otherwise: Mapping[Any, Any] | None = None,
    ) -> None:
        self._classes = checked_names(classes, "classes")
        if actions is not None:
            self._actions = spelt_as(checked_names(actions, "actions"), self._classes)
        table = self._table(values)
        self._values: np.ndarray = np.zeros(table.shape)
        self._formulas = {}
        for (i, j), value in np.ndenumerate(table):
            cell = self._cell(value, self.actions[i], self._classes[j])
            if isinstance(cell, Formula):
                self._formulas[i, j] = cell
            else:
                self._values[i, j] = cell
        otherwise = otherwise or {}
        self._otherwise = {
            self.actions[i]: self._cell(value, self.actions[i], ANY_OTHER)
            for i, value in zip(self.locate_actions(list(otherwise)), otherwise.values(), strict=True)
        }

    @classmethod
    def read(
        cls,
        path: Path | str,
        *,
        rows: str | None = None,
        classes: Sequence[str] | None = None,
        decimal: str | None = None,
    ) -> "CostMatrix":
        """Read a cost file. Its classes and actions come out sorted.

        Parameters
        ----------
        path : str or Path
            A list, a grid or a Weka ``.cost`` file.
        rows : {"predicted", "actual"}, optional
            What the rows are, for a grid whose corner does not say.
        classes : sequence of str, optional
            The class order of a Weka file.
        decimal : {".", ","}, optional
            The decimal mark, which settles a number such as 1,000.
        """
        from costbench.costs.reader import read_costs

        plain = read_costs(Path(path), rows, classes, decimal)
        try:
            return cls.from_plain(plain)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "CostMatrix":
        """The reverse of `as_plain`."""
        return cls(plain["values"], plain["classes"], plain["actions"], otherwise=dict(plain["otherwise"]))

    def as_plain(self) -> dict[str, Any]:
        """The costs as lists of numbers and text, for JSON or a saved model."""
        return {
            "values": [[plain_cell(cell) for cell in row] for row in self.cells],
            "classes": self.classes,
            "actions": self.actions,
            "otherwise": [[action, plain_cell(cell)] for action, cell in self._otherwise.items()],
        }

    @property
    def classes(self) -> list[Any]:
        """The outcomes, in the order of the columns."""
        return list(self._classes)

    @property
    def actions(self) -> list[Any]:
        """What can be decided, in the order of the rows."""
        return list(self._actions or self._classes)

    @property
    def sorted_actions(self) -> list[Any]:
        """The actions in the order that settles ties."""
        names = as_labels(self.actions)
        return [self.actions[i] for i in np.argsort(names.astype(str) if names.dtype == object else names)]

    @property
    def cells(self) -> list[list[Cell]]:
        """[action][class]: each cost, as a number or a formula."""
        return [
            [self._formulas.get((i, j), number) for j, number in enumerate(row)]
            for i, row in enumerate(self._values.tolist())
        ]

    @property
    def otherwise(self) -> dict[Any, Cell]:
        """By action, its cost for a class that is not named."""
        return dict(self._otherwise)

    @property
    def covers_others(self) -> bool:
        """Whether it can price a class that it does not name. One action may have that class's name."""
        return len(self._otherwise) >= len(self.actions) - 1

    @property
    def values(self) -> np.ndarray:
        """[action, class]: the numbers, or objects with each formula as text if there are any."""
        return np.array(self.as_plain()["values"], object) if self._formulas else self._values.copy()

    @property
    def columns(self) -> list[str]:
        """The names of the columns that the formulas use. Empty if the costs are numbers."""
        cells = [*self._formulas.values(), *self._otherwise.values()]
        names = (name for cell in cells if isinstance(cell, Formula) for name in cell.columns)
        return list(dict.fromkeys(names))

    def expected_costs(self, probabilities: ArrayLike, *, rows: Any = None) -> np.ndarray:
        """The expected cost of each action for each row, with a column for each of `actions`.

        Parameters
        ----------
        probabilities, rows
            As for `decide`.
        """
        matrix, table = self._aligned(probabilities)
        costs = matrix.for_rows(SideColumns.of_table(rows, self.columns), len(table), sort_actions=False)
        return policy.expected_costs(table, costs)[:, matrix.locate_actions(self.actions)]

    def decide(
        self, probabilities: ArrayLike, *, rows: Any = None, limits: Mapping[Any, Any] | None = None
    ) -> np.ndarray:
        """The action of least expected cost for each row. A tie goes to the first in sorted order.

        Parameters
        ----------
        probabilities : array-like of shape (n_rows, n_classes)
            The columns follow `classes`, unless they are a DataFrame's and have the classes' names.
        rows : DataFrame or dict of columns, optional
            Holds the formulas' columns, for the same rows in the same order.
        limits : dict, optional
            By action, the most rows that may get it: a number such as ``500``, or a share such as ``"5%"``.
            The limits are met at the least total expected cost.
        """
        matrix, table = self._aligned(probabilities)
        costs = matrix.for_rows(SideColumns.of_table(rows, self.columns), len(table), limits)
        return as_labels(costs.actions)[policy.decide(table, costs)[0]]

    def never_optimal(self, *, rows: Any = None) -> list[Any]:
        """The actions that no probabilities make strictly the cheapest. Identical ones are among them.

        Parameters
        ----------
        rows : DataFrame or dict of columns, optional
            Needed for formulas. An action is then listed if it is never the cheapest on any of these rows.
        """
        values = self._evaluated(SideColumns.of_table(rows, self.columns))
        return [self.actions[i] for i in degeneracy.never_optimal(values)]

    def for_classes(self, labels: Sequence[Any], *, drop_absent: bool = False) -> "CostMatrix":
        """The same costs, in the order and the spelling of `labels`.

        Parameters
        ----------
        labels : sequence
            A data set's classes, each once.
        drop_absent : bool, default=False
            Leave out a class that `labels` lacks, and the action of its name, in place of refusing.
        """
        labels = list(labels)
        found = positions(labels, self._classes)
        named = [j for j in found if j >= 0]
        absent = self._absent(found)
        if len(set(named)) < len(named) or (absent and not drop_absent):
            raise self._mismatch(labels)

        respelt = {self._classes[j]: label for label, j in zip(labels, found, strict=True) if j >= 0}
        table = {
            respelt.get(action, action): [
                row[j] if j >= 0 else self._unnamed_cost(action, label, labels)
                for label, j in zip(labels, found, strict=True)
            ]
            for action, row in zip(self.actions, self.cells, strict=True)
            if action not in absent
        }
        actions = spelt_as(list(table), labels)
        rows = dict(zip(actions, table.values(), strict=True))
        actions = labels if set(actions) == set(labels) else actions
        return CostMatrix([rows[action] for action in actions], labels, actions)

    def covering(self, labels: Sequence[Any]) -> "CostMatrix":
        """The same costs, with a column for each of `labels` that only `otherwise` provides for."""
        found = positions(labels, self._classes)
        unnamed = [label for label, j in zip(labels, found, strict=True) if j < 0]
        if not unnamed:
            return self
        if not self.covers_others:
            raise self._mismatch(labels)
        if (absent := self._absent(found)) and len(labels) > 1:
            raise InputError(
                f"The costs name {listing(absent)}, which no label is, and {listing(unnamed)} would get the "
                "costs of *. Are they spelt alike? If so, name all classes with costs.for_classes([...])."
            )
        return self.for_classes([name for name in self._classes if name != ANY_OTHER] + unnamed)

    def locate(self, labels: Sequence[Any]) -> list[int]:
        """Each distinct label's position in `classes`."""
        found = positions(labels, self._classes)
        if -1 in found or len(set(found)) < len(found):
            raise self._mismatch(labels)
        return found

    def locate_actions(self, names: Sequence[Any]) -> list[int]:
        """Each name's position in `actions`."""
        found = positions(names, self.actions)
        if -1 in found:
            raise InputError(
                f"The costs do not match the decisions. The decisions are {listing(names)}; "
                f"the costs have {listing(self.actions)}."
            )
        return found

    def for_rows(
        self, side: SideColumns, n_rows: int, limits: Any = None, *, sort_actions: bool = True
    ) -> Costs:
        """The costs as numbers for `n_rows` rows."""
        for column in side.values.values():
            if len(column) != n_rows:
                raise InputError(f"{side.source} has {len(column):,} rows, where {n_rows:,} are expected.")
        actions = tuple(self.sorted_actions if sort_actions else self.actions)
        order = [self.actions.index(action) for action in actions]
        shares = {
            actions.index(name): limit.share(n_rows) for name, limit in read_limits(limits, actions).items()
        }
        return Costs(self._evaluated(side)[None, :, order], actions, tuple(self._classes), shares)

    def for_training(
        self, side: SideColumns, y: np.ndarray, limits: Any = None, trusted: Sequence[str] = ()
    ) -> Costs:
        """`for_rows` for labelled rows. It refuses a column that leaks the label, unless it is `trusted`."""
        refuse_leaks(list(self._formulas.values()), side, y, self._classes, trusted)
        costs = self.for_rows(side, len(y), limits)
        if len(costs.limits) == len(costs.actions):
            raise InputError("limits: leave one action without a limit, for the rows that are left over.")
        return costs

    def _evaluated(self, side: SideColumns) -> np.ndarray:
        """[row or 1, action, class]. Formulas that come to the same on every row are a plain matrix."""
        if not self._formulas:
            return self._values[None]
        n_rows = len(next(iter(side.values.values())))
        if n_rows * self._values.size > MAX_ROW_COSTS:
            raise InputError(
                f"{side.source}: rows times actions times classes may be at most {MAX_ROW_COSTS:,}."
            )
        values = np.tile(self._values, (n_rows, 1, 1))
        for (i, j), formula in self._formulas.items():
            phrase = cost_phrase(self.actions[i], self._classes[j], self._classes)
            values[:, i, j] = row_costs(formula, side, phrase)
        return values[:1] if (values == values[:1]).all() else values

    def _table(self, values: Any) -> np.ndarray:
        """`values` as objects [action, class]. A DataFrame whose axes have the names is read by name."""
        table = np.array(values, dtype=object)
        shape = len(self.actions), len(self._classes)
        if table.ndim != 2:
            form = "square table" if shape[0] == shape[1] else "table"
            raise InputError(f"The costs are not a {form} of numbers or formulas.")
        if table.shape != shape:
            owners = f"{shape[0]} actions and {shape[1]} classes" if self._actions else f"{shape[1]} classes"
            raise InputError(f"{owners} need {shape[0]} by {shape[1]} costs, but the shape is {table.shape}.")
        if not hasattr(values, "columns"):
            return table
        columns = order_by_name(values.columns, self._classes)
        if not hasattr(values, "index"):  # polars names only the columns, which leaves the rows in doubt.
            if columns not in (None, list(range(shape[1]))):
                raise InputError(f"Put the costs' columns in the order of {listing(self._classes)}.")
            return table
        rows = order_by_name(values.index, self.actions)
        if (rows is None) != (columns is None):
            names = listing(dict.fromkeys([*self.actions, *self._classes]))
            raise InputError(f"Name both the index and the columns {names}, or neither.")
        return table if rows is None else table[rows][:, columns]

    def _cell(self, value: Any, action: Any, actual: Any) -> Cell:
        subject = f"The cost of {cost_phrase(action, actual, self._classes)}"
        try:
            cell = parse_cell(value)
        except (TypeError, ValueError) as cause:
            raise InputError(f"{subject}: {cause}.") from None
        if not isinstance(cell, Formula) and not abs(cell) <= LARGEST_COST:
            raise InputError(
                f"{subject} is {cell}. It must be a finite number, of size at most {LARGEST_COST:g}."
            )
        return cell

    def _absent(self, found: Sequence[int]) -> list[Any]:
        """The named classes whose positions are not among `found`."""
        return [name for j, name in enumerate(self._classes) if j not in found and name != ANY_OTHER]

    def _unnamed_cost(self, action: Any, label: Any, labels: Sequence[Any]) -> Cell:
        if action in self._otherwise:
            return self._otherwise[action]
        if self._otherwise and positions([action], [label]) == [0]:  # A correct decision may be left out.
            return 0.0
        raise self._mismatch(labels)

    def _mismatch(self, labels: Sequence[Any]) -> InputError:
        message = (
            f"The costs do not match the classes. The data has {listing(labels)}; "
            f"the costs have {listing(self._classes)}."
        )
        is_number = [isinstance(label, Integral) and not isinstance(label, bool) for label in labels]
        if all(is_number) and set(labels) <= set(range(len(self._classes))):
            message += _RENUMBERED
        return InputError(message)

    def _aligned(self, probabilities: Any) -> tuple["CostMatrix", np.ndarray]:
        """Costs and probabilities with the same columns. `otherwise` needs the columns to be named."""
        names = getattr(probabilities, "columns", range(0))
        matrix = self.for_classes(list(names)) if is_named(names) and self.covers_others else self
        if ANY_OTHER in matrix._classes:
            raise InputError(
                "The costs leave a class to *, so the order of the probabilities is unknown. Name their "
                "columns, or call for_classes(labels) first."
            )
        return matrix, matrix._checked(probabilities)

    def _checked(self, probabilities: Any) -> np.ndarray:
        table = np.atleast_2d(np.asarray(probabilities, dtype=float))
        if table.ndim != 2 or table.shape[1] != len(self._classes):
            raise InputError(
                f"Expected one column for each of {listing(self._classes)}, not shape {table.shape}."
            )
        if not (np.isfinite(table) & (table >= -1e-9)).all():
            raise InputError("Probabilities must be finite and not negative.")
        order = order_by_name(getattr(probabilities, "columns", []), self._classes)
        return np.maximum(table if order is None else table[:, order], 0)

    def __eq__(self, other: object) -> bool:
        return self.as_plain() == other.as_plain() if isinstance(other, CostMatrix) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._classes))

    def __repr__(self) -> str:
        plain = self.as_plain()
        actions = f", actions={self.actions}" if self.actions != self._classes else ""
        otherwise = f", otherwise={dict(plain['otherwise'])}" if self._otherwise else ""
        return f"CostMatrix({plain['values']}, classes={self._classes}{actions}{otherwise})"
