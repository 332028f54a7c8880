"""A method fitted to all rows, with all that it needs to decide new ones."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from costbench.data.dataset import Column
from costbench.data.formats import header_as_trained
from costbench.data.forms import TableForm
from costbench.data.new_rows import NewRows
from costbench.data.sheet import Sheet
from costbench.errors import InputError
from costbench.learning.training import Training
from costbench.methods.contracts import Method
from costbench.methods.deciders import ByExpectedCost, ByLabel, Decider
from costbench.names import IDENTIFIER_NAME, positions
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
    form: TableForm = field(default_factory=TableForm)  # how the training table was written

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
            labelled.form,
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
        rows = NewRows(self._read(data), self.columns, self.form, None)
        X = rows.predictors()
        _issue(rows.warnings)
        return self.decider.model.probabilities(X)

    def score(
        self,
        data: Table,
        *,
        keep: Sequence[str] = (),
        decimal: str | None = None,
        limits: Any = None,
        header: Sequence[str] = (),
        missing: Sequence[str] = (),
    ) -> tuple[pd.DataFrame, list[str]]:
        """The table that ``costbench predict`` writes, and a list of warnings.

        Parameters
        ----------
        data, limits
            As for `predict`.
        keep : list of str
            More columns to copy to the table.
        decimal : {".", ","}, optional
            The decimal mark, if it is not that of the training table.
        header : list of str
            Names for the columns of a file that has none, if they are not those of the training file.
        missing : list of str
            More marks for a missing value than training had.
        """
        sheet = self._read(data, header)
        rows = NewRows(
            sheet, self.columns, replace(self.form, missing=(*self.form.missing, *missing)), decimal
        )
        scores = self._scores(rows, limits)
        copied = {
            f"input_{name}" if name in scores else name: sheet.cells[name].to_list()
            for name in self._columns_to_copy(sheet, keep)
        }
        index = data.index if isinstance(data, pd.DataFrame) else None
        return pd.DataFrame(copied | scores, index=index), rows.warnings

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

    def _read(self, data: Table, header: Sequence[str] = ()) -> Sheet:
        """A file without a header has the training file's columns, with or without the target."""
        if not header and isinstance(data, str | os.PathLike):
            header = header_as_trained(Path(data), self.form, self.target)
        return as_sheet(data, [column.name for column in self.columns], header)

    def _columns_to_copy(self, sheet: Sheet, keep: Sequence[str]) -> list[str]:
        asked = {sheet.find(name) for name in keep}
        used = {self.target, *(column.name for column in self.columns)}
        return [
            name
            for name, carried_at in zip(sheet.cells, positions(sheet.cells, self.carried), strict=True)
            if name in asked or carried_at >= 0 or (IDENTIFIER_NAME.fullmatch(name) and name not in used)
        ]

    def _scores(self, rows: NewRows, limits: Any) -> dict[str, np.ndarray]:
        X = rows.predictors()
        limits = read_limits(self.limits, self.costs.actions) | read_limits(limits, self.costs.actions)
        if limits and isinstance(self.decider, ByLabel):
            raise InputError(f"{self.method} cannot honour a limit on an action: it does not rank the rows.")
        costs = self.costs.for_rows(rows.side_columns(self.costs.columns), len(X), limits)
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
