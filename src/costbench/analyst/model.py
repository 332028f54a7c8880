"""A method fitted to all rows, with all that it needs to decide new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias
from warnings import warn

import numpy as np
import pandas as pd

from costbench.analyst import model_file
from costbench.analyst.inputs import Inputs, as_sheet
from costbench.costs.limits import read_limits
from costbench.costs.matrix import CostMatrix
from costbench.costs.policy import expected_costs
from costbench.data.cells import CellReader, is_missing
from costbench.data.dataset import Column
from costbench.data.labelled import IDENTIFIER_NAME, read_side_columns
from costbench.data.sheet import Sheet
from costbench.errors import InputError, listing
from costbench.learning.training import Training
from costbench.methods.contracts import Method
from costbench.methods.deciders import ByExpectedCost, ByLabel, Decider
from costbench.names import positions
from costbench.parts import CannotSaveError

Table: TypeAlias = pd.DataFrame | Path | str


@dataclass(frozen=True)
class CostModel:
    """A fitted method with its costs: what `compare` finds and saves, and `load_model` opens.

    Attributes
    ----------
    method : str
        The method's name.
    target : str
        The column that it was trained to predict.
    columns : tuple of Column
        Its predictors, each with a `name` and, if it is nominal, `levels`.
    costs : CostMatrix
        New rows need the columns of its formulas too.
    limits : dict
        By action, the most rows of each new table that may get it.
    has_probabilities : bool
        Whether it can give class probabilities and expected costs.
    """

    method: str
    target: str
    columns: tuple[Column, ...]
    carried: tuple[str, ...]  # Columns that were dropped or look like identifiers. Scores repeat them.
    costs: CostMatrix
    decider: Decider
    limits: dict[str, str]
    has_probabilities: bool

    @classmethod
    def of(cls, method: Method, training: Training, inputs: Inputs) -> "CostModel":
        """Fit a method to all rows of a comparison."""
        labelled = inputs.labelled
        return cls(
            method.name,
            labelled.target,
            labelled.dataset.columns,
            labelled.identifiers + labelled.unused,
            inputs.stated,
            method.fit(training, inputs.costs),
            {str(action): str(limit) for action, limit in inputs.limits.items()},
            method.has_probabilities,
        )

    def predict(self, data: Table, *, limits: Mapping[Any, Any] | None = None) -> np.ndarray:
        """The action for each row, as text.

        Parameters
        ----------
        data : DataFrame, str or Path
            Columns are matched by name, and a level that training never saw counts as missing.
        limits : dict, optional
            By action, the most rows that may get it, as in ``{"call": 500}`` or ``{"call": "5%"}``. Each
            replaces the model's own limit on that action.
        """
        scores, warnings = self.score(data, limits=limits)
        _issue(warnings)
        return scores["decision"].to_numpy(str)

    def predict_proba(self, data: Table) -> np.ndarray:
        """Each row's class probabilities, with a column for each of ``costs.classes``.

        Parameters
        ----------
        data : DataFrame, str or Path
        """
        if not self.has_probabilities:
            raise InputError(f"{self.method} has no class probabilities to give.")
        X, warnings = self._encode(CellReader(self._read(data)))
        _issue(warnings)
        return self.decider.model.probabilities(X)

    def score(
        self, data: Table, *, keep: Sequence[str] = (), decimal: str | None = None, limits: Any = None
    ) -> tuple[pd.DataFrame, list[str]]:
        """The table that ``costbench predict`` writes, and a list of warnings.

        Parameters
        ----------
        data, limits
            As for `predict`.
        keep : list of str
            More columns to copy to the table.
        decimal : {".", ","}, optional
            The decimal mark, which settles a number such as 1,234.
        """
        sheet = self._read(data)
        reader = CellReader(sheet, decimal)
        X, warnings = self._encode(reader)
        scores = self._scores(X, reader, limits)
        copied = {
            f"input_{name}" if name in scores else name: sheet.text(name).tolist()
            for name in self._columns_to_copy(sheet, keep)
        }
        index = data.index if isinstance(data, pd.DataFrame) else None
        return pd.DataFrame(copied | scores, index=index), warnings

    def save(self, path: Path | str) -> None:
        """Write the model for `load_model` and ``costbench predict``. Only built-in methods can be saved.

        Parameters
        ----------
        path : str or Path
        """
        try:
            model_file.write(vars(self), Path(path))
        except CannotSaveError as cause:
            raise InputError(f"{self.method} cannot be saved: {cause}.") from cause

    def _read(self, data: Table) -> Sheet:
        return as_sheet(data, [column.name for column in self.columns])

    def _columns_to_copy(self, sheet: Sheet, keep: Sequence[str]) -> list[str]:
        asked = {sheet.find(name) for name in keep}
        used = {self.target, *(column.name for column in self.columns)}
        return [
            name
            for name, carried_at in zip(sheet.cells, positions(sheet.cells, self.carried), strict=True)
            if name in asked or carried_at >= 0 or (IDENTIFIER_NAME.fullmatch(name) and name not in used)
        ]

    def _scores(self, X: np.ndarray, reader: CellReader, limits: Any) -> dict[str, np.ndarray]:
        limits = read_limits(self.limits, self.costs.actions) | read_limits(limits, self.costs.actions)
        if limits and isinstance(self.decider, ByLabel):
            raise InputError(f"{self.method} cannot honour a limit on an action: it does not rank the rows.")
        costs = self.costs.for_rows(read_side_columns(reader, self.costs.columns), len(X), limits)
        names = np.array(costs.actions, str)
        if not (self.has_probabilities and isinstance(self.decider, ByExpectedCost)):
            return {"decision": names[self.decider.decide(X, costs)[0]]}

        probabilities = self.decider.model.probabilities(X)
        (chosen,) = self.decider.decide_from(probabilities, costs)
        expected = expected_costs(probabilities, costs)
        scores = {"decision": names[chosen], "expected_cost": expected[np.arange(len(X)), chosen]}
        return scores | {
            f"expected_cost_{name}": column for name, column in zip(names, expected.T, strict=True)
        }

    def _encode(self, reader: CellReader) -> tuple[np.ndarray, list[str]]:
        """The rows as the model takes them, and what was odd about them."""
        sheet = reader.sheet
        names = list(sheet.cells)
        found = positions((column.name for column in self.columns), names)
        absent = [c.name for c, at in zip(self.columns, found, strict=True) if at < 0 or found.count(at) > 1]
        if absent:
            raise InputError(
                f"{sheet.source}: missing the model's column(s) {listing(absent)}. It has {listing(names)}."
            )
        X = np.empty((len(sheet.lines), len(self.columns)))
        warnings = list(sheet.warnings)
        for j, (column, at) in enumerate(zip(self.columns, found, strict=True)):
            is_new = np.zeros(len(X), bool)
            if column.levels is None:
                X[:, j] = reader.numbers(names[at])
            else:
                X[:, j] = reader.codes(names[at], column.levels)
                cells = sheet.text(names[at])
                is_new = np.isnan(X[:, j]) & ~is_missing(cells)
            if is_new.any():
                levels = listing(dict.fromkeys(cells[is_new].tolist()), 5)
                warnings.append(
                    f"Column {column.name!r}: {is_new.sum()} row(s) have a new level, "
                    f"treated as missing: {levels}."
                )
            if missing := (np.isnan(X[:, j]) & ~is_new).sum():
                warnings.append(f"Column {column.name!r}: {missing} missing cell(s).")
        return X, warnings


def load_model(path: Path | str) -> CostModel:
    """Open a saved model, of this release or an earlier one. It runs no code from the file.

    Parameters
    ----------
    path : str or Path
        A ``model.skops``. A damaged or foreign file raises `InputError`.
    """
    return CostModel(**model_file.read(Path(path)))


def _issue(warnings: list[str]) -> None:
    for warning in warnings:
        warn(warning, stacklevel=3)
